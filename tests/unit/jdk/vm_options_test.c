/* Reading the VM's options, from the words that the launcher passes to the settings that they make.
 * No VM is started. */
#include "base/command_line.h"
#include "base/log/log.h"
#include "base/options.h"
#include "jdk/options/flag_values.h"
#include "jdk/options/option_words.h"
#include "runtime/classes/load/loader.h"
#include "runtime/faults/error_actions.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/thread_list.h"

#include <setjmp.h>
#include <unistd.h>

#include <cmocka.h>

enum { MAX_OPTIONS = 8 };

static char printed[1024]; /* to standard error, by the latest parse */
static bool ignores_unrecognized;

/* `texts` ends with NULL. */
static bool parse(const char *const *texts) {
  JavaVMOption list[MAX_OPTIONS] = {0};
  JavaVMInitArgs given = {JNI_VERSION_10, 0, list, ignores_unrecognized};
  while (*texts) list[given.nOptions++].optionString = (char *)*texts++;
  FILE *capture = tmpfile();
  int real_stderr = dup(STDERR_FILENO);
  dup2(fileno(capture), STDERR_FILENO);
  bool is_accepted = arguments_parse(&given);
  dup2(real_stderr, STDERR_FILENO);
  close(real_stderr);
  rewind(capture);
  printed[fread(printed, 1, sizeof printed - 1, capture)] = '\0';
  fclose(capture);
  return is_accepted;
}

#define PARSE(...) parse((const char *[]){__VA_ARGS__, NULL})

static void assert_printed(const char *part) {
  if (!strstr(printed, part)) fail_msg("\"%s\" is not in \"%s\"", part, printed);
}

/* arguments_parse resets vm_arguments, but not the settings of other modules. */
static int reset(UNUSED void **state) {
  unsetenv("JAVA_TOOL_OPTIONS");
  unsetenv("_JAVA_OPTIONS");
  ignores_unrecognized = false;
  loader_settings = (LoaderSettings){0};
  thread_default_stack_bytes = 1 * MB;
  return 0;
}

static void sizes_have_units_and_do_not_overflow(UNUSED void **state) {
  static const struct {
    const char *text;
    uint64_t size;
  } good[] = {{"0", 0},       {"010", 10},    {"0x10", 16},
              {"3k", 3 * KB}, {"3M", 3 * MB}, {"2t", 2048 * GB}};
  uint64_t size = 0;
  for (size_t i = 0; i < COUNT_OF(good); i++) {
    assert_true(command_line_parse_size(good[i].text, &size));
    assert_int_equal(size, good[i].size);
  }
  static const char *const bad[] = {"",    "k",    "-1",        " 1",
                                    "1kb", "1.5g", "16777216t", "18446744073709551616"};
  for (size_t i = 0; i < COUNT_OF(bad); i++) assert_false(command_line_parse_size(bad[i], &size));
}

static void only_whole_words_are_among_a_list(UNUSED void **state) {
  assert_true(option_is_among("-ea", " -eax -ea "));
  assert_false(option_is_among("-e", " -eax -ea "));
  assert_false(option_is_among("-eax -ea", " -eax -ea "));
  assert_false(option_is_among("", " -eax -ea "));
}

static void the_last_of_two_options_holds(UNUSED void **state) {
  assert_true(PARSE("-Xmx64m", "-XX:MaxHeapSize=32m", "-Xms8m", "-Da=1", "-Da=2=3", "-Db"));
  assert_int_equal(vm_arguments.heap.max_bytes, 32 * MB);
  assert_int_equal(vm_arguments.heap.initial_bytes, 8 * MB);
  assert_string_equal(arguments_property("a"), "2=3");
  assert_string_equal(arguments_property("b"), "");
  assert_true(PARSE("-Xint", "-Xmixed", "-Xverify:none", "-XX:+BytecodeVerificationLocal"));
  assert_false(arguments_rule_out_optimizer());
  assert_int_equal(loader_settings.verify, VERIFY_ALL);
  assert_string_equal(printed, "");
}

static void faulty_options_are_refused_with_a_reason(UNUSED void **state) {
  static const char *const cases[][2] = {
      {"-Xmx1x", "Invalid maximum heap size"},
      {"-Xmx1k", "Too small maximum heap"},
      {"-Xss2g", "Invalid thread stack size"},
      {"-bogus", "Unrecognized option: -bogus"},
      {"-XX:+Bogus", "Unrecognized VM option 'Bogus'"},
      {"-XX:UseG1GC", "Missing +/- setting"},
      {"-XX:+MaxHeapSize", "Unexpected +/- setting"},
      {"-XX:MaxHeapSize", "a value, after an equals sign"},
      {"-XX:MaxHeapSize=0", "a size above 0"},
      {"-XX:MaxHeapSize=big", "a whole number"},
      {"-XX:InitialHeapSize=-1", "not negative"},
      {"-XX:ThreadStackSize=2000000", "at most 1048576"},
      {"-XX:TieredStopAtLevel=5", "a level from 0 to 4"},
      {"-XX:MaxRAMPercentage=101", "from 0 to 100"},
      {"-XX:MaxRAMPercentage=nan", "give it a number"},
      {"-Xlog:gc=loud", "the level 'loud'"},
      {"-Xtally:bogus", "bogus"},
      {"--patch-module=java.base", "Missing '='"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_false(PARSE(cases[i][0]));
    assert_printed(cases[i][1]);
  }
  assert_false(PARSE("-Xms64m", "-Xmx32m"));
  assert_printed("lower -Xms or raise -Xmx");
}

static void unknown_options_can_be_ignored(UNUSED void **state) {
  assert_true(PARSE("-XX:+Bogus", "-XX:+IgnoreUnrecognizedVMOptions"));
  assert_false(PARSE("-Xmx1x", "-XX:+IgnoreUnrecognizedVMOptions"));
  ignores_unrecognized = true;
  assert_true(PARSE("-Xbogus", "_bogus"));
  assert_false(PARSE("-bogus"));
}

static void flags_take_effect_and_are_reported(UNUSED void **state) {
  assert_true(PARSE("-XX:+DisableExplicitGC", "-XX:-MaxFDLimit", "-XX:MaxJavaStackTraceDepth=0",
                    "-XX:ActiveProcessorCount=-1", "-XX:MaxDirectMemorySize=1k", "-Xss2m"));
  assert_true(vm_arguments.ignore_explicit_gc && vm_arguments.keep_file_limit);
  assert_int_equal(stack_trace_limit, INT32_MAX / 2);
  assert_int_equal(options.active_processor_count, 0);
  char given[256] = "", *end = given;
  for (uint32_t i = 0; i < hotspot_reported_flag_count; i++) {
    FlagValue flag = flag_values_get(i);
    if (flag.origin == FLAG_FROM_COMMAND_LINE)
      end += sprintf(end, "%s%s%d ", flag.name, flag.type == FLAG_SWITCH ? ":" : "=",
                     (int)flag.number);
  }
  assert_string_equal(given, "MaxDirectMemorySize=1024 ThreadStackSize=2048 "
                             "MaxJavaStackTraceDepth=1073741823 ActiveProcessorCount=-1 "
                             "DisableExplicitGC:1 ");
}

static void the_default_heap_is_a_share_of_memory(UNUSED void **state) {
  assert_true(PARSE("-XX:MaxRAM=4g", "-XX:MaxRAMPercentage=12.5"));
  assert_true(vm_arguments.heap.has_default_max);
  assert_int_equal(vm_arguments.heap.max_bytes, 512 * MB);
  assert_true(PARSE("-XX:MaxRAM=100m", "-XX:MinRAMPercentage=50"));
  assert_int_equal(vm_arguments.heap.max_bytes, 50 * MB);
}

static void commands_add_up_unless_they_are_replaced(UNUSED void **state) {
  assert_true(PARSE("-XX:OnError=a", "-XX:OnError:=b; c", "-XX:OnError=d"));
  assert_int_equal(error_actions.on_crash.parts.count, 3);
  assert_string_equal(error_actions.on_crash.parts.items[0], "b");
  assert_string_equal(error_actions.on_crash.parts.items[1], "c");
  assert_string_equal(error_actions.on_crash.parts.items[2], "d");
}

static void module_options_become_reserved_properties(UNUSED void **state) {
  assert_true(PARSE("--add-modules=a", "--add-modules=b", "-Djdk.module.addmods.0=c"));
  assert_string_equal(arguments_property("jdk.module.addmods.0"), "a");
  assert_string_equal(arguments_property("jdk.module.addmods.1"), "b");
  assert_printed("reserved for the module system");
}

static void what_tally_lacks_gets_a_warning_but_tuning_does_not(UNUSED void **state) {
  assert_true(PARSE("-XX:+HeapDumpAfterFullGC"));
  assert_printed("-XX:+HeapDumpAfterFullGC has no effect");
  assert_true(PARSE("-XX:+HeapDumpAfterFullGC", "-XX:-HeapDumpAfterFullGC", "-XX:+UseG1GC",
                    "-XX:+PrintGC", "-Xlog:class+load"));
  assert_string_equal(printed, "");
  assert_true(log_is_on(LOG_GC) && log_is_on(LOG_CLASS_LOAD));
}

static void the_environment_surrounds_the_command_line(UNUSED void **state) {
  setenv("JAVA_TOOL_OPTIONS", " -Da='one two' -Db=first\t-Dc=first", true);
  setenv("_JAVA_OPTIONS", "-Dc=last", true);
  assert_true(PARSE("-Db=given", "-Dc=given"));
  assert_string_equal(arguments_property("a"), "one two");
  assert_string_equal(arguments_property("b"), "given");
  assert_string_equal(arguments_property("c"), "last");
  setenv("_JAVA_OPTIONS", "-Dc='open", true);
  assert_false(PARSE("-Db=given"));
  assert_printed("Unmatched quote in _JAVA_OPTIONS");
}

/* Parses the option `prefix` with the path of a file that holds `content`. */
static bool parse_with_file(const char *prefix, const char *content) {
  FILE *file = tmpfile();
  fputs(content, file);
  fflush(file);
  char option[64];
  snprintf(option, sizeof option, "%s/proc/self/fd/%d", prefix, fileno(file));
  bool is_accepted = PARSE(option);
  fclose(file);
  return is_accepted;
}

static void files_of_options_are_read_but_do_not_nest(UNUSED void **state) {
  assert_true(parse_with_file("-XX:VMOptionsFile=", "-Xmx48m\n\"-Da=b c\"\n"));
  assert_int_equal(vm_arguments.heap.max_bytes, 48 * MB);
  assert_string_equal(arguments_property("a"), "b c");
  assert_true(parse_with_file("-XX:Flags=", "# +Bogus\nMaxHeapSize=40m # +Bogus\n"));
  assert_int_equal(vm_arguments.heap.max_bytes, 40 * MB);
  assert_false(parse_with_file("-XX:VMOptionsFile=", "-XX:Flags=other"));
  assert_printed("may not name another");
}

#define TEST(name) cmocka_unit_test_setup(name, reset)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(sizes_have_units_and_do_not_overflow),
      TEST(only_whole_words_are_among_a_list),
      TEST(the_last_of_two_options_holds),
      TEST(faulty_options_are_refused_with_a_reason),
      TEST(unknown_options_can_be_ignored),
      TEST(flags_take_effect_and_are_reported),
      TEST(the_default_heap_is_a_share_of_memory),
      TEST(commands_add_up_unless_they_are_replaced),
      TEST(module_options_become_reserved_properties),
      TEST(what_tally_lacks_gets_a_warning_but_tuning_does_not),
      TEST(the_environment_surrounds_the_command_line),
      TEST(files_of_options_are_read_but_do_not_nest),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
