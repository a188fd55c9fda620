/* Parsing -Xtally: options, and the words of a command line. */
#include "base/command_line.h"
#include "base/options.h"

#include <setjmp.h>

#include <cmocka.h>

static void options_are_applied(UNUSED void **state) {
  assert_null(options_parse("gc-stress=12,stats,print=maps,print-only=java.util.Hash*.get"));
  assert_int_equal(options.gc_stress, 12);
  assert_true(options.stats);
  assert_true(options_prints("maps", "java/util/HashMap", "get"));
  assert_false(options_prints("maps", "java/util/HashMap", "put"));
  assert_false(options_prints("code", "java/util/HashMap", "get"));
  assert_null(options_parse("print=code,print-only=*.put"));
  assert_true(options_prints("code", "java/util/HashMap", "get"));
  assert_true(options_prints("maps", "java/util/HashMap", "put"));
  assert_null(options_parse("stats=off"));
  assert_false(options.stats);
}

static void bad_options_are_named(UNUSED void **state) {
  const char *const cases[][2] = {
      {"stats,nonsense", "unknown option -Xtally:nonsense"},
      {"gc-stress", "gc-stress needs a value"},
      {"gc-stress=-1", "gc-stress takes a whole number, not '-1'"},
      {"gc-stress=99999999999999999999", "takes a smaller number"},
      {"stats=yes", "takes on or off"},
      {"print=map", "not 'map'"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    char *message = (char *)options_parse(cases[i][0]);
    assert_non_null(strstr(message, cases[i][1]));
    free(message);
  }
}

static void flags_take_on_and_off(UNUSED void **state) {
  assert_true(options.branch_profile);
  assert_null(options_parse("branch-profile=off"));
  assert_false(options.branch_profile);
  assert_null(options_parse("branch-profile=off,branch-profile"));
  assert_true(options.branch_profile);
}

static void a_doubled_comma_is_part_of_the_value(UNUSED void **state) {
  assert_null(options_parse("count=a,,b=c,count-stacks"));
  assert_string_equal(options.count, "a,b=c");
  assert_true(options.count_stacks);
}

static void repeated_values_are_sorted_and_distinct(UNUSED void **state) {
  assert_null(options_parse("count-only=b.*,count-only=a.*,count-only=b.*"));
  assert_string_equal(options.count_only->text, "a.*");
  assert_string_equal(options.count_only->next->text, "b.*");
  assert_null(options.count_only->next->next);
}

static void a_bad_value_changes_nothing(UNUSED void **state) {
  assert_null(options_parse("tier=eager"));
  char *message = (char *)options_parse("tier=eage,nursery=7");
  assert_string_equal(message, "-Xtally:tier takes baseline|adaptive|eager, not 'eage'");
  assert_true(options_tier_is("eager"));
  assert_int_equal(options.nursery_mb, 0);
  free(message);
}

static void check_redaction(const char *command, const char *expected) {
  char *words[16], *copy = checked_strdup(command), *rest = copy, result[256] = "";
  size_t count = 0;
  while (rest) words[count++] = checked_strdup(strsep(&rest, " "));
  count = command_line_redact(words, command_line_redact(words, count));
  char *end = result;
  for (size_t i = 0; i < count; i++) {
    end += sprintf(end, "%s%s", i ? " " : "", words[i]);
    free(words[i]);
  }
  assert_string_equal(result, expected);
  free(copy);
}

static void redaction_keeps_only_what_names_the_run(UNUSED void **state) {
  check_redaction("java -Dkey=value -cp lib Main one two", "java -Dkey=... -cp ... Main ...");
  check_redaction("java -m app/app.Main one", "java -m app/app.Main ...");
  check_redaction("tally count -o out -jar app.jar", "tally count -o ... -jar app.jar");
  check_redaction("/jdk/bin/javac -d out A.java", "/jdk/bin/javac ...");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(options_are_applied),
      cmocka_unit_test(bad_options_are_named),
      cmocka_unit_test(flags_take_on_and_off),
      cmocka_unit_test(a_doubled_comma_is_part_of_the_value),
      cmocka_unit_test(repeated_values_are_sorted_and_distinct),
      cmocka_unit_test(a_bad_value_changes_nothing),
      cmocka_unit_test(redaction_keeps_only_what_names_the_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
