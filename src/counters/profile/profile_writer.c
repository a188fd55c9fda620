/* Formats a profile's records as lines of tab-separated fields, and ends the file with their
 * Adler-32 checksum. */
#include "counters/profile/profile_writer.h"

#include "base/files/atomic_file.h"

#include <errno.h>

enum { ADLER_MODULUS = 65521, ADLER_BLOCK_BYTES = 64 }; /* RFC 1950, section 8.2 */
enum { BUFFER_BYTES = 1 << 18, MAX_DIGITS = 20, MAX_WORD_BYTES = 31 };
/* More than a record has apart from its texts. That much room is made before each record, and after
 * each text, so that the other fields need no check. */
enum { RECORD_BYTES = (PROFILE_METRIC_COUNT + 8) * (MAX_WORD_BYTES + MAX_DIGITS + 2) };

struct ProfileWriter {
  AtomicFile file;
  uint32_t adler_low, adler_high;
  uint32_t method_count, context_count;
  uint8_t *next; /* in the buffer */
  uint8_t buffer[BUFFER_BYTES];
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

/* The sums of one buffer fit 64 bits, so they are reduced only at its end. Within a block they are
 * independent of what came before, which lets the compiler use vectors. */
static void add_to_checksum(ProfileWriter *writer, const uint8_t *bytes, const uint8_t *end) {
  uint64_t low = writer->adler_low;
  uint64_t high = writer->adler_high;
  for (; end - bytes >= ADLER_BLOCK_BYTES; bytes += ADLER_BLOCK_BYTES) {
    uint32_t sum = 0, weighted_sum = 0;
    for (int16_t i = 0; i < (int16_t)ADLER_BLOCK_BYTES; i++) {
      sum += bytes[i];
      weighted_sum += (uint32_t)((int16_t)(ADLER_BLOCK_BYTES - i) * bytes[i]);
    }
    high += ADLER_BLOCK_BYTES * low + weighted_sum;
    low += sum;
  }
  for (; bytes < end; bytes++) {
    low += *bytes;
    high += low;
  }
  writer->adler_low = low % ADLER_MODULUS;
  writer->adler_high = high % ADLER_MODULUS;
}

static void flush(ProfileWriter *writer) {
  add_to_checksum(writer, writer->buffer, writer->next);
  atomic_file_write(&writer->file, writer->buffer, (size_t)(writer->next - writer->buffer));
  writer->next = writer->buffer;
}

static inline void make_room(ProfileWriter *writer, size_t size_bytes) {
  if (UNLIKELY(size_bytes > (size_t)(writer->buffer + BUFFER_BYTES - writer->next))) flush(writer);
}

/* These return where they have ended, and may write some bytes beyond that. */

static inline uint8_t *put_word(uint8_t *at, char separator, const Word *word) {
  *at++ = (uint8_t)separator;
  memcpy(at, word, sizeof *word);
  return at + word->length;
}

static NOINLINE uint8_t *put_long_number(uint8_t *at, uint64_t value) {
  uint8_t digits[2 * MAX_DIGITS], *end = digits + MAX_DIGITS, *first = end;
  for (; value >= 10; value /= 100) {
    *--first = (uint8_t)('0' + value % 100 % 10);
    *--first = (uint8_t)('0' + value % 100 / 10);
  }
  if (value) *--first = (uint8_t)('0' + value);
  memcpy(at, first, MAX_DIGITS);
  return at + (end - first);
}

static inline uint8_t *put_number(uint8_t *at, char separator, uint64_t value) {
  *at++ = (uint8_t)separator;
  if (value >= 10) return put_long_number(at, value);
  *at = (uint8_t)('0' + value);
  return at + 1;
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

ProfileWriter *profile_writer_open(const char *path) {
  AtomicFile file;
  int error = atomic_file_open(&file, path);
  if (error) {
    errno = error;
    return NULL;
  }
  ProfileWriter *writer = checked_calloc(1, sizeof *writer);
  writer->file = file;
  writer->adler_low = 1;
  writer->next = (uint8_t *)stpcpy((char *)writer->buffer, PROFILE_MAGIC);
  number_field(writer, PROFILE_VERSION);
  return writer;
}

int profile_writer_close(ProfileWriter *writer) {
  *writer->next++ = '\n';
  flush(writer);
  uint32_t checksum = writer->adler_high << 16 | writer->adler_low;
  writer->next = (uint8_t *)stpcpy((char *)writer->next, record_words[PROFILE_RECORD_END].text);
  number_field(writer, checksum);
  *writer->next++ = '\n';
  flush(writer);
  int error = atomic_file_commit(&writer->file);
  free(writer);
  return error;
}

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

ProfileMethodId profile_write_method(ProfileWriter *writer, const ProfileMethod *method) {
  begin(writer, PROFILE_RECORD_METHOD);
  number_field(writer, ++writer->method_count);
  text_field(writer, method->class_name);
  text_field(writer, method->name);
  text_field(writer, method->descriptor);
  text_field(writer, method->source_file);
  number_field(writer, method->first_line);
  text_field(writer, origin_words[method->origin]);
  number_field(writer, method->site_count);
  if (method->is_users) word_field(writer, &(Word)WORD(PROFILE_MARK_USER));
  return (ProfileMethodId){writer->method_count};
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

ProfileContextId profile_write_context(ProfileWriter *writer, ProfileBank bank,
                                       ProfileContextId parent, uint32_t call_line,
                                       ProfileMethodId method, const ProfileCounts *counts) {
  begin_in_bank(writer, PROFILE_RECORD_CONTEXT, bank);
  number_field(writer, ++writer->context_count);
  number_field(writer, parent.value);
  number_field(writer, call_line);
  number_field(writer, method.value);
  counts_field(writer, counts);
  return (ProfileContextId){writer->context_count};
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
