#include "base/base.h"
#include "base/command_line.h"
#include "base/files/atomic_file.h"
#include "counters/profile/profile_writer.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

static char folder[] = "/tmp/profile-writer-XXXXXX";

static int enter_folder(void **state UNUSED) { return mkdtemp(folder) ? chdir(folder) : -1; }
static int remove_folder(void **state UNUSED) { return rmdir(folder); }

static char *read_file(const char *path) {
  enum { LIMIT = 4096 };
  FILE *stream = fopen(path, "r");
  assert_non_null(stream);
  char *text = checked_calloc(LIMIT + 1, 1);
  assert_true(fread(text, 1, LIMIT, stream) < LIMIT);
  fclose(stream);
  return text;
}

static void assert_like_version1(const char *path) {
  char *actual = read_file(path), *expected = read_file(TEST_SOURCE_DIR "/version1.tally");
  assert_string_equal(actual, expected);
  free(actual);
  free(expected);
}

static int count_files(void) {
  DIR *entries = opendir(".");
  int count = -2;
  while (readdir(entries)) count++;
  closedir(entries);
  return count;
}

static void write_every_record(ProfileWriter *writer) {
  profile_write_stamp(writer, PROFILE_STAMP_RULES, "1");
  profile_write_stamp(writer, PROFILE_STAMP_JDK, "17.0.1+12");
  profile_write_command(writer, (const char *[]){"java", "shop.Till", "a\tb\r\n\\"}, 3);
  ProfileMethodId main = {1}, init = {2};
  profile_write_method(writer, main,
                       &(ProfileMethod){"shop/Till", "main", "([Ljava/lang/String;)V", "Till.java",
                                        4, PROFILE_ORIGIN_APPLICATION, 2, false});
  profile_write_method(
      writer, init,
      &(ProfileMethod){"java/util/Map", "<clinit>", "()V", NULL, 0, PROFILE_ORIGIN_JDK, 1, false});
  profile_write_line(writer, main, 4, 77);
  profile_write_line(writer, main, 9, 78);

  ProfilePlace place = {main, 0, 4};
  ProfileCounts own = {{[PROFILE_METRIC_BYTECODES] = 5000000000, [PROFILE_METRIC_CALLS] = 1}};
  ProfileCounts vm = {{[PROFILE_METRIC_BYTECODES] = 7, [PROFILE_METRIC_CALLS] = 1}};
  profile_write_site(writer, PROFILE_BANK_PROGRAM, place, &own);
  profile_write_site(writer, PROFILE_BANK_VM, (ProfilePlace){init, 0, 0}, &vm);
  profile_write_allocation(writer, PROFILE_BANK_PROGRAM, place, "[[I", 2, 48);
  profile_write_branch(writer, PROFILE_BANK_PROGRAM, place, 3, 10);
  profile_write_branch(writer, PROFILE_BANK_PROGRAM, place, 20, 0);

  own.of[PROFILE_METRIC_ALLOCATIONS] = 2;
  own.of[PROFILE_METRIC_ALLOCATED_BYTES] = 48;
  profile_write_thread(writer, PROFILE_BANK_PROGRAM, "main", &own);
  profile_write_context(writer, PROFILE_BANK_PROGRAM, &(ProfileContext){{1}, {0}, 0, main}, &own);
  profile_write_context(writer, PROFILE_BANK_VM, &(ProfileContext){{2}, {1}, 4, init}, &vm);
  profile_write_counter(writer, PROFILE_BANK_PROGRAM, "cache", "misses", 2, UINT64_MAX);
  profile_write_overflow(writer, "cache/misses");
  profile_write_variation(writer, PROFILE_VARIATION_CLOCK, place, 3, "java.lang.System.nanoTime");
}

/* The end-to-end tests read the same file, which ties the writer to the reader. */
static void writes_the_documented_format_and_only_at_the_end(void **state UNUSED) {
  ProfileWriter *writer = profile_writer_open("out.tally");
  write_every_record(writer);
  assert_int_equal(access("out.tally", F_OK), -1);
  assert_int_equal(profile_writer_close(writer), 0);
  assert_like_version1("out.tally");
  assert_int_equal(unlink("out.tally"), 0);
  assert_int_equal(count_files(), 0);
}

static void a_failed_write_leaves_the_old_file(void **state UNUSED) {
  ProfileWriter *writer = profile_writer_open("out.tally");
  write_every_record(writer);
  assert_int_equal(profile_writer_close(writer), 0);

  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
  writer = profile_writer_open("out.tally");
  for (int i = 0; i < 100; i++) write_every_record(writer);
  int error = profile_writer_close(writer);
  setrlimit(RLIMIT_FSIZE, &usual);

  assert_int_equal(error, EFBIG);
  assert_like_version1("out.tally");
  assert_int_equal(unlink("out.tally"), 0);
  assert_int_equal(count_files(), 0);
}

enum { NUMBERS = 60000 };

/* These take in each power of ten and its neighbours, and then numbers of every length. */
static uint64_t number_at(uint32_t i) {
  if (i >= 60) return i * 0x9e3779b97f4a7c15U >> i % 64;
  uint64_t power = 1;
  for (uint32_t zeros = i / 3; zeros > 0; zeros--) power *= 10;
  return power - 1 + i % 3;
}

static void write_numbers(void *context UNUSED, ProfileWriter *writer, Share share) {
  for (uint32_t i = share.first; i < share.end; i++)
    profile_write_uncaught(writer, "E", number_at(i));
}

/* The longest parts outgrow a writer's buffer. */
static void parts_come_in_order_with_their_numbers_in_decimal(void **state UNUSED) {
  for (uint32_t share_length = 7; share_length < 2 * NUMBERS; share_length *= 11) {
    ProfileWriter *writer = profile_writer_open("out.tally");
    profile_write_parts(writer, NUMBERS, share_length, write_numbers, NULL);
    assert_int_equal(profile_writer_close(writer), 0);
    FILE *stream = fopen("out.tally", "r");
    char line[64], expected[64];
    assert_non_null(fgets(line, sizeof line, stream));
    for (uint32_t i = 0; i < NUMBERS; i++) {
      snprintf(expected, sizeof expected, "uncaught\tE\t%" PRIu64 "\n", number_at(i));
      assert_string_equal(fgets(line, sizeof line, stream), expected);
    }
    assert_true(starts_with(fgets(line, sizeof line, stream), "end\t"));
    fclose(stream);
    assert_int_equal(unlink("out.tally"), 0);
  }
}

static void refuses_paths_that_cannot_be_written(void **state UNUSED) {
  assert_int_equal(atomic_file_check("missing/out.tally"), ENOENT);
  assert_int_equal(atomic_file_check(""), ENOENT);
  assert_int_equal(atomic_file_check("."), EISDIR);
  assert_int_equal(atomic_file_check("out.tally"), 0);
  assert_null(profile_writer_open("missing/out.tally"));
  assert_int_equal(errno, ENOENT);
  assert_int_equal(count_files(), 0);
}

static void puts_the_process_id_in_the_name(void **state UNUSED) {
  char *actual = command_line_expand_pid("%p-%%p-%q-%p%");
  char *expected = checked_format("%d-%%p-%%q-%d%%", getpid(), getpid());
  assert_string_equal(actual, expected);
  free(actual);
  free(expected);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(writes_the_documented_format_and_only_at_the_end),
      cmocka_unit_test(a_failed_write_leaves_the_old_file),
      cmocka_unit_test(parts_come_in_order_with_their_numbers_in_decimal),
      cmocka_unit_test(refuses_paths_that_cannot_be_written),
      cmocka_unit_test(puts_the_process_id_in_the_name),
  };
  return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
