/* Formats a profile's records as lines of tab-separated fields, and ends the file with their
 * checksum. */
#include "counters/profile/profile_writer.h"

#include "base/sync/mutex.h"
#include "counters/profile/profile_output.h"

#include <endian.h>
#include <errno.h>

enum { BUFFER_BYTES = 1 << 17, MAX_DIGITS = 20, MAX_WORD_BYTES = 31 };
/* More than a record has apart from its texts. That much room is made before each record, and after
 * each text, so that the other fields need no check. */
enum { RECORD_BYTES = (PROFILE_METRIC_COUNT + 8) * (MAX_WORD_BYTES + MAX_DIGITS + 2) };

struct ProfileWriter {
  uint8_t *next, *end, *buffer;
  ProfileOutput *output; /* NULL in the writer of a part, whose buffer grows instead */
  ProfileWriter *next_spare;
};

/* One of the format's own words, which need no escapes. All have one size, which is quick to copy.
 */
typedef struct Word {
  char text[MAX_WORD_BYTES];
  uint8_t length;
} Word;

#define WORD(text) \
  { text, sizeof(text) - 1 }
#define X(id, text) WORD(text),
static const Word record_words[] = {PROFILE_RECORDS(X)};
static const Word metric_words[] = {PROFILE_METRICS(X)};
static const Word bank_words[] = {PROFILE_BANKS(X)};
#undef X
static const char *const stamp_words[] = {PROFILE_STAMPS(PROFILE_WORD)};
static const char *const origin_words[] = {PROFILE_ORIGINS(PROFILE_WORD)};
static const char *const variation_words[] = {PROFILE_VARIATIONS(PROFILE_WORD)};

static ProfileWriter *new_writer(ProfileOutput *output) {
  ProfileWriter *writer = checked_calloc(1, sizeof *writer);
  uint8_t *buffer = checked_realloc(NULL, BUFFER_BYTES);
  *writer = (ProfileWriter){buffer, buffer + BUFFER_BYTES, buffer, output, NULL};
  return writer;
}

static void free_writer(ProfileWriter *writer) {
  free(writer->buffer);
  free(writer);
}

static void flush(ProfileWriter *writer, ProfileOutput *output) {
  profile_output_write(output, writer->buffer, writer->next);
  writer->next = writer->buffer;
}

static NOINLINE void find_room(ProfileWriter *writer) {
  if (writer->output) {
    flush(writer, writer->output);
    return;
  }
  size_t used_bytes = (size_t)(writer->next - writer->buffer);
  size_t size_bytes = 2 * (size_t)(writer->end - writer->buffer);
  writer->buffer = checked_realloc(writer->buffer, size_bytes);
  writer->next = writer->buffer + used_bytes;
  writer->end = writer->buffer + size_bytes;
}

/* The size is at most BUFFER_BYTES. */
static inline void make_room(ProfileWriter *writer, size_t size_bytes) {
  if (UNLIKELY(size_bytes > (size_t)(writer->end - writer->next))) find_room(writer);
}

/* ---- Fields ---- */

/* These return where they have ended, and may write some bytes beyond that. */

static inline uint8_t *put_word(uint8_t *at, char separator, const Word *word) {
  *at++ = (uint8_t)separator;
  memcpy(at, word, sizeof *word);
  return at + word->length;
}

enum { EIGHT_DIGITS = 100000000 };

/* A profile has millions of numbers, of lengths that no processor predicts. So this splits one into
 * its eight digits without a branch: in halves, and then all lanes of a word at once. The products
 * and shifts divide by 100 and by 10. The first digit is the lowest byte. */
static inline uint64_t digits_of(uint32_t value) {
  uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
  uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
  uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  uint64_t tens = twos * 103 >> 10 & 0xf000f000f000f;
  return tens | (twos - 10 * tens) << 8;
}

static inline uint8_t *put_digits(uint8_t *at, uint64_t digits, int skipped) {
  uint64_t text = htole64((digits + '0' * 0x101010101010101) >> 8 * skipped);
  memcpy(at, &text, sizeof text);
  return at + sizeof text - skipped;
}

static inline uint8_t *put_short_number(uint8_t *at, uint32_t value) {
  uint64_t digits = digits_of(value);
  return put_digits(at, digits, __builtin_ctzll(digits | 1ULL << 56) / 8);
}

static NOINLINE uint8_t *put_long_number(uint8_t *at, uint64_t value) {
  if (value < EIGHT_DIGITS) return put_short_number(at, (uint32_t)value);
  return put_digits(put_long_number(at, value / EIGHT_DIGITS), digits_of(value % EIGHT_DIGITS), 0);
}

static inline uint8_t *put_number(uint8_t *at, char separator, uint64_t value) {
  *at++ = (uint8_t)separator;
  return LIKELY(value < EIGHT_DIGITS) ? put_short_number(at, (uint32_t)value)
                                      : put_long_number(at, value);
}

static void word_field(ProfileWriter *writer, const Word *word) {
  writer->next = put_word(writer->next, '\t', word);
}

static void text_field(ProfileWriter *writer, const char *text) {
  static const char escaped[] = "\t\n\r\\", letters[] = "tnr\\";
  *writer->next++ = '\t';
  while (text && *text) {
    size_t length = MIN(strcspn(text, escaped), (size_t)BUFFER_BYTES / 2);
    make_room(writer, length + RECORD_BYTES);
    writer->next = mempcpy(writer->next, text, length);
    text += length;
    if (length > 0) continue;
    *writer->next++ = '\\';
    *writer->next++ = (uint8_t)letters[strchr(escaped, *text++) - escaped];
  }
  make_room(writer, RECORD_BYTES);
}

static void number_field(ProfileWriter *writer, uint64_t value) {
  writer->next = put_number(writer->next, '\t', value);
}

static void place_fields(ProfileWriter *writer, ProfilePlace place) {
  number_field(writer, place.method.value);
  number_field(writer, place.bci);
  number_field(writer, place.line);
}

static void counts_field(ProfileWriter *writer, const ProfileCounts *counts) {
  uint8_t *at = writer->next;
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++) {
    if (counts->of[metric] == 0) continue;
    at = put_word(at, at == writer->next ? '\t' : ' ', &metric_words[metric]);
    at = put_number(at, '=', counts->of[metric]);
  }
  if (at == writer->next) *at++ = '\t';
  writer->next = at;
}

/* A record ends when the next begins. */
static void begin(ProfileWriter *writer, ProfileRecord record) {
  make_room(writer, RECORD_BYTES);
  writer->next = put_word(writer->next, '\n', &record_words[record]);
}

static void begin_in_bank(ProfileWriter *writer, ProfileRecord record, ProfileBank bank) {
  begin(writer, record);
  word_field(writer, &bank_words[bank]);
}

/* ---- The file and its parts ---- */

ProfileWriter *profile_writer_open(const char *path) {
  ProfileOutput *output = checked_calloc(1, sizeof *output);
  int error = profile_output_open(output, path);
  if (error) {
    free(output);
    errno = error;
    return NULL;
  }
  ProfileWriter *writer = new_writer(output);
  writer->next = (uint8_t *)stpcpy((char *)writer->buffer, PROFILE_MAGIC);
  number_field(writer, PROFILE_VERSION);
  return writer;
}

int profile_writer_close(ProfileWriter *writer) {
  ProfileOutput *output = writer->output;
  *writer->next++ = '\n';
  flush(writer, output);
  writer->next = (uint8_t *)stpcpy((char *)writer->next, record_words[PROFILE_RECORD_END].text);
  number_field(writer, profile_output_checksum(output));
  *writer->next++ = '\n';
  flush(writer, output);
  int error = atomic_file_commit(&output->file);
  free(output);
  free_writer(writer);
  return error;
}

typedef struct Parts {
  ProfileOutput *output;
  WritePart *write_part;
  void *context;
  Mutex lock;               /* guards what follows */
  ProfileWriter **finished; /* by the share's number; one more stays NULL */
  uint32_t flushed_count;
  ProfileWriter *spare;
} Parts;

/* Whoever finishes the part that is due flushes it, and those that were waiting for it. */
static void finish_part(Parts *parts, ProfileWriter *writer, uint32_t number) {
  mutex_lock(&parts->lock);
  parts->finished[number] = writer;
  for (bool is_due = number == parts->flushed_count; is_due && writer;
       writer = parts->finished[++parts->flushed_count]) {
    mutex_unlock(&parts->lock);
    flush(writer, parts->output);
    mutex_lock(&parts->lock);
    writer->next_spare = parts->spare;
    parts->spare = writer;
  }
  mutex_unlock(&parts->lock);
}

static void write_share(void *context, Share share) {
  Parts *parts = context;
  mutex_lock(&parts->lock);
  ProfileWriter *writer = parts->spare;
  if (writer) parts->spare = writer->next_spare;
  mutex_unlock(&parts->lock);
  if (!writer) writer = new_writer(NULL);
  parts->write_part(parts->context, writer, share);
  finish_part(parts, writer, share.number);
}

void profile_write_parts(ProfileWriter *writer, uint32_t count, uint32_t share_length,
                         WritePart *write_part, void *context) {
  flush(writer, writer->output);
  Parts parts = {.output = writer->output, .write_part = write_part, .context = context};
  parts.finished =
      checked_calloc(parallel_share_count(count, share_length) + 1, sizeof(ProfileWriter *));
  parallel_for(count, share_length, write_share, &parts);
  for (ProfileWriter *spare; (spare = parts.spare); free_writer(spare))
    parts.spare = spare->next_spare;
  free(parts.finished);
}

/* ---- Records ---- */

void profile_write_stamp(ProfileWriter *writer, ProfileStamp stamp, const char *value) {
  begin(writer, PROFILE_RECORD_STAMP);
  text_field(writer, stamp_words[stamp]);
  text_field(writer, value);
}

void profile_write_command(ProfileWriter *writer, const char *const *arguments, size_t count) {
  begin(writer, PROFILE_RECORD_COMMAND);
  for (size_t i = 0; i < count; i++) text_field(writer, arguments[i]);
}

void profile_write_uncaught(ProfileWriter *writer, const char *class_name, uint64_t count) {
  begin(writer, PROFILE_RECORD_UNCAUGHT);
  text_field(writer, class_name);
  number_field(writer, count);
}

void profile_write_method(ProfileWriter *writer, ProfileMethodId id, const ProfileMethod *method) {
  begin(writer, PROFILE_RECORD_METHOD);
  number_field(writer, id.value);
  text_field(writer, method->class_name);
  text_field(writer, method->name);
  text_field(writer, method->descriptor);
  text_field(writer, method->source_file);
  number_field(writer, method->first_line);
  text_field(writer, origin_words[method->origin]);
  number_field(writer, method->site_count);
  if (method->is_users) word_field(writer, &(Word)WORD(PROFILE_MARK_USER));
}

void profile_write_line(ProfileWriter *writer, ProfileMethodId method, uint32_t line,
                        uint32_t fingerprint) {
  begin(writer, PROFILE_RECORD_LINE);
  number_field(writer, method.value);
  number_field(writer, line);
  number_field(writer, fingerprint);
}

void profile_write_site(ProfileWriter *writer, ProfileBank bank, ProfilePlace place,
                        const ProfileCounts *counts) {
  begin_in_bank(writer, PROFILE_RECORD_SITE, bank);
  place_fields(writer, place);
  counts_field(writer, counts);
}

void profile_write_allocation(ProfileWriter *writer, ProfileBank bank, ProfilePlace place,
                              const char *type, uint64_t objects, uint64_t size_bytes) {
  begin_in_bank(writer, PROFILE_RECORD_ALLOCATION, bank);
  place_fields(writer, place);
  text_field(writer, type);
  number_field(writer, objects);
  number_field(writer, size_bytes);
}

void profile_mark_charged(ProfileWriter *writer) {
  word_field(writer, &(Word)WORD(PROFILE_MARK_CHARGED));
}

void profile_write_charge(ProfileWriter *writer, ProfilePlace place, const char *callee,
                          const ProfileCounts *counts) {
  begin(writer, PROFILE_RECORD_CHARGE);
  place_fields(writer, place);
  text_field(writer, callee);
  counts_field(writer, counts);
}

void profile_write_branch(ProfileWriter *writer, ProfileBank bank, ProfilePlace place,
                          uint32_t target_bci, uint64_t count) {
  begin_in_bank(writer, PROFILE_RECORD_BRANCH, bank);
  place_fields(writer, place);
  number_field(writer, target_bci);
  number_field(writer, count);
}

void profile_write_thread(ProfileWriter *writer, ProfileBank bank, const char *name,
                          const ProfileCounts *counts) {
  begin_in_bank(writer, PROFILE_RECORD_THREAD, bank);
  text_field(writer, name);
  counts_field(writer, counts);
}

void profile_write_context(ProfileWriter *writer, ProfileBank bank, const ProfileContext *context,
                           const ProfileCounts *counts) {
  begin_in_bank(writer, PROFILE_RECORD_CONTEXT, bank);
  number_field(writer, context->id.value);
  number_field(writer, context->parent.value);
  number_field(writer, context->call_line);
  number_field(writer, context->method.value);
  counts_field(writer, counts);
}

void profile_write_counter(ProfileWriter *writer, ProfileBank bank, const char *group,
                           const char *name, uint32_t site_count, uint64_t value) {
  begin_in_bank(writer, PROFILE_RECORD_COUNTER, bank);
  text_field(writer, group);
  text_field(writer, name);
  number_field(writer, site_count);
  number_field(writer, value);
}

void profile_write_overflow(ProfileWriter *writer, const char *what) {
  begin(writer, PROFILE_RECORD_OVERFLOW);
  text_field(writer, what);
}

void profile_write_variation(ProfileWriter *writer, ProfileVariation kind, ProfilePlace place,
                             uint64_t count, const char *detail) {
  begin(writer, PROFILE_RECORD_VARIATION);
  text_field(writer, variation_words[kind]);
  place_fields(writer, place);
  number_field(writer, count);
  text_field(writer, detail);
}
