#include "counters/profile_writer.h"

#include "base/atomic_file.h"
#include "base/base.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ADLER_MODULUS = 65521 }; /* RFC 1950, section 8.2 */
enum { BUFFER_BYTES = 1 << 16, MAX_DIGITS = 20 };

struct ProfileWriter {
  AtomicFile file;
  uint32_t adler_low, adler_high;
  uint32_t method_count, context_count;
  size_t buffered_bytes;
  uint8_t buffer[BUFFER_BYTES];
};

static const char *const record_words[] = {PROFILE_RECORDS(PROFILE_WORD)};
static const char *const stamp_words[] = {PROFILE_STAMPS(PROFILE_WORD)};
static const char *const metric_words[] = {PROFILE_METRICS(PROFILE_WORD)};
static const char *const bank_words[] = {PROFILE_BANKS(PROFILE_WORD)};
static const char *const origin_words[] = {PROFILE_ORIGINS(PROFILE_WORD)};
static const char *const variation_words[] = {PROFILE_VARIATIONS(PROFILE_WORD)};

/* The sums of one buffer fit 64 bits, so they are reduced only at its end. */
static void flush(ProfileWriter *writer) {
  uint64_t low = writer->adler_low;
  uint64_t high = writer->adler_high;
  for (size_t i = 0; i < writer->buffered_bytes; i++) {
    low += writer->buffer[i];
    high += low;
  }
  writer->adler_low = low % ADLER_MODULUS;
  writer->adler_high = high % ADLER_MODULUS;
  (void)fwrite(writer->buffer, 1, writer->buffered_bytes, writer->file.stream);
  writer->buffered_bytes = 0;
}

static void put_byte(ProfileWriter *writer, char byte) {
  if (writer->buffered_bytes == BUFFER_BYTES) flush(writer);
  writer->buffer[writer->buffered_bytes++] = (uint8_t)byte;
}

/* For the format's own words, which are short and need no escapes. */
static void put_word(ProfileWriter *writer, const char *word) {
  size_t length = strlen(word);
  if (writer->buffered_bytes + length > BUFFER_BYTES) flush(writer);
  memcpy(writer->buffer + writer->buffered_bytes, word, length);
  writer->buffered_bytes += length;
}

static void put_digits(ProfileWriter *writer, uint64_t value) {
  char digits[MAX_DIGITS];
  size_t count = 0;
  do {
    digits[count++] = (char)('0' + value % 10);
    value /= 10;
  } while (value);
  while (count > 0) put_byte(writer, digits[--count]);
}

static void text_field(ProfileWriter *writer, const char *text) {
  put_byte(writer, '\t');
  for (; text && *text; text++) {
    switch (*text) {
    case '\t': put_word(writer, "\\t"); break;
    case '\n': put_word(writer, "\\n"); break;
    case '\r': put_word(writer, "\\r"); break;
    case '\\': put_word(writer, "\\\\"); break;
    default: put_byte(writer, *text);
    }
  }
}

static void number_field(ProfileWriter *writer, uint64_t value) {
  put_byte(writer, '\t');
  put_digits(writer, value);
}

static void place_fields(ProfileWriter *writer, ProfilePlace place) {
  number_field(writer, place.method.value);
  number_field(writer, place.bci);
  number_field(writer, place.line);
}

static void counts_field(ProfileWriter *writer, const ProfileCounts *counts) {
  put_byte(writer, '\t');
  const char *separator = "";
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++) {
    if (counts->of[metric] == 0) continue;
    put_word(writer, separator);
    put_word(writer, metric_words[metric]);
    put_byte(writer, '=');
    put_digits(writer, counts->of[metric]);
    separator = " ";
  }
}

/* A record ends when the next begins. */
static void begin(ProfileWriter *writer, ProfileRecord record) {
  put_byte(writer, '\n');
  put_word(writer, record_words[record]);
}

static void begin_in_bank(ProfileWriter *writer, ProfileRecord record, ProfileBank bank) {
  begin(writer, record);
  text_field(writer, bank_words[bank]);
}

char *profile_writer_path(const char *pattern) {
  char pid[16];
  size_t pid_length = (size_t)snprintf(pid, sizeof pid, "%d", getpid());
  char *path = checked_calloc(strlen(pattern) + 1, pid_length);
  for (char *end = path; *pattern; pattern++) {
    if (pattern[0] == '%' && pattern[1] == 'p') {
      end = stpcpy(end, pid);
      pattern++;
    } else {
      if (pattern[0] == '%' && pattern[1] == '%') pattern++;
      *end++ = *pattern;
    }
  }
  return path;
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
  put_word(writer, PROFILE_MAGIC);
  number_field(writer, PROFILE_VERSION);
  return writer;
}

int profile_writer_close(ProfileWriter *writer) {
  put_byte(writer, '\n');
  flush(writer);
  uint32_t checksum = writer->adler_high << 16 | writer->adler_low;
  put_word(writer, record_words[PROFILE_RECORD_END]);
  number_field(writer, checksum);
  put_byte(writer, '\n');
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
