#include "jdk/options/hotspot_flags.h"

#include "base/command_line.h"
#include "base/options.h"
#include "base/os/os.h"
#include "jdk/options/option_words.h"
#include "runtime/classes/load/loader.h"
#include "runtime/faults/error_actions.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/thread_list.h"

#include <locale.h>

/* Below this the stock JVM gives the heap a larger share of memory. */
#define SMALL_HEAP_BYTES (125 * MB)

/* Of HotSpot's levels of compilation, only the last is its optimizer. */
enum { OPTIMIZING_LEVEL = 4 };

static uint64_t assumed_memory_bytes;
static double heap_percentage = 25;
static double small_heap_percentage = 50;

/* The stock JVM rounds up like this, and a program that just fits there must fit here. */
static uint64_t round_to_regions(uint64_t heap_bytes) {
  enum { REGION_COUNT = 2048 };
  uint64_t region_bytes = 2 * MB;
  while (region_bytes * REGION_COUNT < heap_bytes) region_bytes *= 2;
  return align_up(heap_bytes, region_bytes);
}

uint64_t hotspot_default_heap_bytes(void) {
  double memory_bytes = (double)(assumed_memory_bytes ? assumed_memory_bytes : os_memory_bytes());
  uint64_t small_bytes = (uint64_t)(memory_bytes * small_heap_percentage / 100);
  if (small_bytes < SMALL_HEAP_BYTES) return small_bytes;
  uint64_t share_bytes = (uint64_t)MIN(memory_bytes * heap_percentage / 100, (double)HEAP_LIMIT);
  return round_to_regions(MAX(share_bytes, SMALL_HEAP_BYTES));
}

static bool is(const char *name, const char *candidate) { return strcmp(name, candidate) == 0; }

/* ---- Switches ---- */

static const struct {
  const char *name;
  bool *setting;
  bool is_opposite;
} switches[] = {
    {"CheckJNICalls", &vm_arguments.checks_jni, false},
    {"CrashOnOutOfMemoryError", &error_actions.crashes_when_out_of_memory, false},
    {"CreateCoredumpOnCrash", &error_actions.avoids_core_dump, true},
    {"DisableExplicitGC", &vm_arguments.ignore_explicit_gc, false},
    {"DisplayVMOutputToStderr", &options.displays_to_stderr, false},
    {"DumpPerfMapAtExit", &options.perf_map, false},
    {"ErrorFileToStdout", &error_actions.reports_to_stdout, false},
    {"ExitOnOutOfMemoryError", &error_actions.exits_when_out_of_memory, false},
    {"MaxFDLimit", &vm_arguments.keep_file_limit, true},
    {"PrintCommandLineFlags", &vm_arguments.prints_given_flags, false},
    {"PrintFlagsFinal", &vm_arguments.prints_all_flags, false},
    {"PrintGC", &vm_arguments.heap.verbose, false},
    {"PrintGCDetails", &vm_arguments.heap.verbose, false},
    {"PrintVMOptions", &vm_arguments.prints_options, false},
    {"PrintWarnings", &vm_arguments.hides_warnings, true},
    {"ReduceSignalUsage", &vm_arguments.reduce_signals, false},
    {"ShowCodeDetailsInExceptionMessages", &vm_arguments.plain_null_messages, true},
    {"SuppressFatalErrorMessage", &error_actions.omits_report, false},
    {"UseCompiler", &vm_arguments.asks_for_interpreter, true},
    {"UseContainerSupport", &options.ignores_cgroups, true},
};

bool hotspot_switch_is_honoured(const char *name) {
  for (size_t i = 0; i < COUNT_OF(switches); i++)
    if (is(name, switches[i].name)) return true;
  return false;
}

static void apply_switch(const char *name, bool is_on) {
  for (size_t i = 0; i < COUNT_OF(switches); i++)
    if (is(name, switches[i].name)) *switches[i].setting = is_on != switches[i].is_opposite;
  if (is(name, "DisplayVMOutputToStdout") && is_on) options.displays_to_stderr = false;
  if (is(name, "ErrorFileToStderr") && is_on) error_actions.reports_to_stdout = false;
  if (is(name, "StackTraceInThrowable") && !is_on) stack_trace_limit = 0;
  if (is(name, "BytecodeVerificationRemote"))
    loader_settings.verify = is_on ? VERIFY_APPLICATION : VERIFY_NONE;
  if (is(name, "BytecodeVerificationLocal") && is_on) loader_settings.verify = VERIFY_ALL;
}

/* ---- Flags with a value. Each function returns NULL, or what it expected instead. ---- */

static const char *apply_fraction(const char *name, const char *value) {
  uint64_t whole = 0;
  double number = 0;
  if (option_parse_size(value, &whole)) {
    number = (double)whole;
  } else {
    /* strtod would follow an embedder's locale. glibc has this one built in. */
    locale_t locale = newlocale(LC_ALL_MASK, "C", NULL);
    char *end = NULL;
    number = strtod_l(value, &end, locale);
    freelocale(locale);
    if (end == value || *end || value[strspn(value, "0123456789.eE+-")]) return "a number";
  }
  double *percentage = is(name, "MaxRAMPercentage")   ? &heap_percentage
                       : is(name, "MinRAMPercentage") ? &small_heap_percentage
                                                      : NULL;
  if (percentage && (number < 0 || number > 100)) return "a number from 0 to 100";
  if (percentage) *percentage = number;
  return NULL;
}

static void set_number_property(const char *key, uint64_t number) {
  arguments_set_property(key,
                         arena_format(&vm_arguments.arena, "%llu", (unsigned long long)number));
}

/* Returns whether the flag is one of those that matter here. */
static bool apply_size(const char *name, uint64_t number) {
  if (is(name, "MaxHeapSize")) {
    vm_arguments.heap.max_bytes = number;
  } else if (is(name, "InitialHeapSize")) {
    vm_arguments.heap.initial_bytes = number;
  } else if (is(name, "MaxRAM")) {
    assumed_memory_bytes = number;
  } else if (is(name, "MaxRAMFraction")) {
    heap_percentage = 100.0 / (double)MAX(number, 1U);
  } else if (is(name, "MinRAMFraction")) {
    small_heap_percentage = 100.0 / (double)MAX(number, 1U);
  } else if (is(name, "MaxMetaspaceSize")) {
    options.max_metaspace_bytes = number;
  } else if (is(name, "MaxDirectMemorySize")) {
    set_number_property("sun.nio.MaxDirectMemorySize", number);
  } else if (is(name, "AutoBoxCacheMax")) {
    set_number_property("java.lang.Integer.IntegerCache.high", number);
  } else if (is(name, "ThreadStackSize")) {
    if (number) thread_default_stack_bytes = number * KB;
  } else if (is(name, "MaxJavaStackTraceDepth")) {
    stack_trace_limit = number ? (uint32_t)MIN(number, (uint64_t)INT32_MAX / 2) : INT32_MAX / 2;
  } else if (is(name, "TieredStopAtLevel")) {
    vm_arguments.stops_below_optimizer = number < OPTIMIZING_LEVEL;
  } else {
    return false;
  }
  return true;
}

static const char *apply_integer(const char *name, const char *value) {
  bool is_negative = value[0] == '-';
  uint64_t number = 0;
  if (!option_parse_size(value + is_negative, &number)) return "a whole number, as in 64 or 64m";
  if (is(name, "ActiveProcessorCount"))
    options.active_processor_count = is_negative ? 0 : (int)MIN(number, (uint64_t)INT32_MAX);
  if (is(name, "MaxHeapSize") && number == 0) return "a size above 0";
  if (is(name, "ThreadStackSize") && number > GB / KB) return "at most 1048576, in KB";
  if (is(name, "TieredStopAtLevel") && number > OPTIMIZING_LEVEL) return "a level from 0 to 4";
  return apply_size(name, number) && is_negative ? "a number that is not negative" : NULL;
}

/* As on the stock JVM, each part between semicolons gets a shell of its own. */
static void add_commands(ShellCommands *commands, HotspotFlag flag) {
  Arena *arena = &vm_arguments.arena;
  if (flag.replaces) *commands = (ShellCommands){0};
  if (!*flag.value) return;
  commands->given =
      commands->given ? arena_format(arena, "%s\n%s", commands->given, flag.value) : flag.value;
  for (char *rest = command_line_expand_pid(flag.value); rest;) {
    const char *command = strsep(&rest, ";");
    command += strspn(command, " ");
    if (*command) LIST_PUSH(arena, &commands->parts, command);
  }
}

static void apply_text(HotspotFlag flag) {
  if (is(flag.name, "OnError")) add_commands(&error_actions.on_crash, flag);
  if (is(flag.name, "OnOutOfMemoryError")) add_commands(&error_actions.on_out_of_memory, flag);
  if (is(flag.name, "ErrorFile"))
    error_actions.report_file = *flag.value ? command_line_expand_pid(flag.value) : NULL;
  if (is(flag.name, "CompilationMode"))
    vm_arguments.compiles_quickly = is(flag.value, "quick-only");
}

/* ---- The forms of a flag ---- */

HotspotFlag hotspot_flag_split(const char *text) {
  HotspotFlag flag = {.sign = (char)(text[0] == '+' || text[0] == '-' ? text[0] : '\0')};
  const char *start = text + (flag.sign != '\0');
  int length = (int)strcspn(start, "=:");
  flag.name = arena_format(&vm_arguments.arena, "%.*s", length, start);
  if (is(flag.name, "DefaultMaxRAMFraction")) flag.name = "MaxRAMFraction";
  if (is(flag.name, "CreateMinidumpOnCrash")) flag.name = "CreateCoredumpOnCrash";
  flag.replaces = option_after(start + length, ":=");
  if (start[length]) flag.value = start + length + 1 + flag.replaces;
  return flag;
}

/* The Flight Recorder's flags have a syntax of their own, and obsolete ones may take any form. */
static const char free_form_names[] =
    " FlightRecorderOptions StartFlightRecording AssertOnSuspendWaitFailure SuspendRetryCount "
    "SuspendRetryDelay TraceSuspendWaitFailures ";

static bool take_switch(HotspotFlag flag, const char *text) {
  if (!flag.sign || flag.value) {
    return option_error("%s VM option '%s'; write -XX:+%s or -XX:-%s",
                        flag.sign ? "Improperly specified" : "Missing +/- setting for",
                        text + (flag.sign != '\0'), flag.name, flag.name);
  }
  apply_switch(flag.name, flag.sign == '+');
  return true;
}

static bool take_value(HotspotFlag flag, const char *text) {
  if (flag.sign) {
    return option_error("Unexpected +/- setting in VM option '%s'; write -XX:%s=VALUE", text + 1,
                        flag.name);
  }
  const char *expected = NULL;
  if (!flag.value) {
    expected = "a value, after an equals sign";
  } else if (option_is_among(flag.name, hotspot_integer_names)) {
    expected = apply_integer(flag.name, flag.value);
  } else if (option_is_among(flag.name, hotspot_fraction_names)) {
    expected = apply_fraction(flag.name, flag.value);
  } else {
    apply_text(flag);
  }
  return !expected ||
         option_error("Improperly specified VM option '%s'; give it %s", text, expected);
}

OptionVerdict hotspot_flag_apply(const char *text) {
  HotspotFlag flag = hotspot_flag_split(text);
  if (option_is_among(flag.name, free_form_names)) return OPTION_ACCEPTED;
  if (option_is_among(flag.name, hotspot_switch_names))
    return take_switch(flag, text) ? OPTION_ACCEPTED : OPTION_REFUSED;
  if (option_is_among(flag.name, hotspot_integer_names) ||
      option_is_among(flag.name, hotspot_fraction_names) ||
      option_is_among(flag.name, hotspot_text_names))
    return take_value(flag, text) ? OPTION_ACCEPTED : OPTION_REFUSED;
  return OPTION_UNKNOWN;
}
