/* The one list of the -XX flags that mean something on Tally, and the syntax of all of them. */
#include "jdk/options/hotspot_flags.h"

#include "base/command_line.h"
#include "base/options.h"
#include "base/os/os.h"
#include "jdk/options/flag_values.h"
#include "jdk/options/option_words.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/redefine/redefine.h"
#include "runtime/faults/error_actions.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/thread_list.h"

#include <inttypes.h>
#include <locale.h>

/* Below this the stock JVM gives the heap a larger share of memory. */
#define SMALL_HEAP_BYTES (125 * MB)

/* Of HotSpot's levels of compilation, only the last is its optimizer. */
enum { OPTIMIZING_LEVEL = 4 };

ManageableFlags manageable_flags;

static uint64_t assumed_memory_bytes;
enum { DEFAULT_HEAP_PERCENTAGE = 25 };
static double heap_percentage = DEFAULT_HEAP_PERCENTAGE;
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
  /* A larger heap pads its objects and starts without caches, so it has to be asked for. */
  uint64_t most_bytes = address_space_largest_heap_bytes(
      heap_percentage > DEFAULT_HEAP_PERCENTAGE ? MAX_REF_SHIFT : MIN_REF_SHIFT);
  uint64_t share_bytes = (uint64_t)MIN(memory_bytes * heap_percentage / 100, (double)most_bytes);
  return MIN(round_to_regions(MAX(share_bytes, SMALL_HEAP_BYTES)), most_bytes);
}

static bool is(const char *name, const char *candidate) { return strcmp(name, candidate) == 0; }

/* ---- The flags that mean something on Tally ---- */

/* A flag with its value read. */
typedef struct Setting {
  HotspotFlag flag;
  bool on;              /* of a switch */
  uint64_t number;      /* of a whole number, without its sign */
  bool is_negative;     /* which is a fault, unless the flag's effect clears this */
  double fraction;      /* of any other number */
  const char *expected; /* what the value should have been, if it is faulty */
} Setting;

static bool require(Setting *it, bool condition, const char *expected) {
  if (!condition) it->expected = expected;
  return condition;
}

static void set_percentage(Setting *it, double *percentage) {
  if (require(it, it->fraction >= 0 && it->fraction <= 100, "a number from 0 to 100"))
    *percentage = it->fraction;
}

static void set_stack_size(Setting *it) {
  if (require(it, it->number <= GB / KB, "at most 1048576, in KB") && it->number)
    thread_default_stack_bytes = it->number * KB;
}

static void set_pause_goal(Setting *it) {
  if (require(it, it->number, "a whole number above 0"))
    vm_arguments.heap.pause_goal_ms = (uint32_t)MIN(it->number, (uint64_t)UINT32_MAX);
}

/* A negative count asks for the real one. */
static void set_processor_count(Setting *it) {
  options.active_processor_count = it->is_negative ? 0 : (int)MIN(it->number, (uint64_t)INT32_MAX);
  it->is_negative = false;
}

static void set_number_property(const char *key, uint64_t number) {
  arguments_set_property(key, arena_format(&vm_arguments.arena, "%" PRIu64, number));
}

/* As on the stock JVM, each part between semicolons gets a shell of its own. */
static void add_commands(ShellCommands *commands, HotspotFlag flag) {
  Arena *arena = &vm_arguments.arena;
  if (flag.replaces) *commands = (ShellCommands){0}; /* it was given with := */
  if (!*flag.value) return;
  commands->given =
      commands->given ? arena_format(arena, "%s\n%s", commands->given, flag.value) : flag.value;
  for (char *rest = command_line_expand_pid(flag.value); rest;) {
    const char *command = strsep(&rest, ";");
    command += strspn(command, " ");
    if (*command) LIST_PUSH(arena, &commands->parts, command);
  }
}

#define DIRECT_MEMORY "sun.nio.MaxDirectMemorySize"

/* A switch that is kept as it is in one variable. */
#define SAME(BOTH, id, variable) BOTH(id, (variable) = it->on, variable)

/* A flag has an effect, which is a statement on the Setting `it`; or a value that is reported, to
 * the libraries and start-up scripts that ask about sizes or collectors; or both. */
// clang-format off
#define FLAGS(EFFECT, VALUE, BOTH)                                                                 \
  VALUE(UseCompressedOops, true)                                                                   \
  VALUE(UseCompressedClassPointers, true)                                                          \
  VALUE(ObjectAlignmentInBytes, heap_alignment())                                                  \
  VALUE(CompactStrings, true)                                                                      \
  BOTH(MaxHeapSize,                                                                                \
       if (require(it, it->number, "a size above 0")) vm_arguments.heap.max_bytes = it->number,    \
       heap_usage().max_bytes)                                                                     \
  BOTH(InitialHeapSize, vm_arguments.heap.initial_bytes = it->number,                              \
       vm_arguments.heap.initial_bytes)                                                            \
  BOTH(MaxGCPauseMillis, set_pause_goal(it),                                                       \
       vm_arguments.heap.pause_goal_ms ?: DEFAULT_PAUSE_GOAL_MS)                                   \
  BOTH(MaxDirectMemorySize, set_number_property(DIRECT_MEMORY, it->number),                        \
       strtoull(arguments_property(DIRECT_MEMORY) ?: "0", NULL, 10))                               \
  BOTH(MaxMetaspaceSize, options.max_metaspace_bytes = it->number,                                 \
       options.max_metaspace_bytes ?: address_space.metadata.size_bytes)                           \
  BOTH(ThreadStackSize, set_stack_size(it), thread_default_stack_bytes / KB)                       \
  BOTH(MaxJavaStackTraceDepth, stack_trace_limit = MIN(it->number ?: INT32_MAX, INT32_MAX / 2U),   \
       stack_trace_limit)                                                                          \
  BOTH(ActiveProcessorCount, set_processor_count(it), options.active_processor_count ?: -1)        \
  BOTH(UseContainerSupport, options.ignores_cgroups = !it->on, !options.ignores_cgroups)           \
  BOTH(DisableExplicitGC, vm_arguments.ignore_explicit_gc = it->on,                                \
       vm_arguments.ignore_explicit_gc)                                                            \
  BOTH(ExitOnOutOfMemoryError, error_actions.exits_when_out_of_memory = it->on,                    \
       error_actions.exits_when_out_of_memory)                                                     \
  BOTH(CrashOnOutOfMemoryError, error_actions.crashes_when_out_of_memory = it->on,                 \
       error_actions.crashes_when_out_of_memory)                                                   \
  BOTH(EnableDynamicAgentLoading,                                                                  \
       vm_arguments.dynamic_agents = it->on ? DYNAMIC_AGENTS_WELCOME : DYNAMIC_AGENTS_REFUSED,     \
       vm_arguments.dynamic_agents != DYNAMIC_AGENTS_REFUSED)                                      \
  BOTH(AllowRedefinitionToAddDeleteMethods, redefinition_may_add_methods = it->on,                 \
       redefinition_may_add_methods)                                                               \
  BOTH(CheckJNICalls, vm_arguments.checks_jni = it->on, vm_arguments.checks_jni)                   \
  BOTH(TieredStopAtLevel,                                                                          \
       if (require(it, it->number <= OPTIMIZING_LEVEL, "a level from 0 to 4"))                     \
         vm_arguments.stops_below_optimizer = it->number < OPTIMIZING_LEVEL,                       \
       options_tier_is("baseline") ? 1 : OPTIMIZING_LEVEL)                                         \
  SAME(BOTH, HeapDumpOnOutOfMemoryError, manageable_flags.dumps_heap_when_exhausted)               \
  SAME(BOTH, PrintConcurrentLocks, manageable_flags.prints_synchronizers)                          \
  SAME(BOTH, PrintClassHistogram, manageable_flags.prints_histogram)                               \
  BOTH(HeapDumpPath, STORE_RELEASE(&manageable_flags.heap_dump_path, it->flag.value),              \
       (uintptr_t)LOAD_ACQUIRE(&manageable_flags.heap_dump_path))                                  \
  BOTH(HeapDumpGzipLevel,                                                                          \
       if (require(it, it->number <= 9 && !it->is_negative, "a level from 0 to 9"))                \
         manageable_flags.heap_dump_gzip_level = (int)it->number,                                  \
       manageable_flags.heap_dump_gzip_level)                                                      \
  BOTH(ShowCodeDetailsInExceptionMessages, vm_arguments.plain_null_messages = !it->on,             \
       !vm_arguments.plain_null_messages)                                                          \
  SAME(BOTH, DisableAttachMechanism, vm_arguments.refuses_attach)                                  \
  SAME(BOTH, StartAttachListener, vm_arguments.listens_at_once)                                    \
  SAME(BOTH, PerfDisableSharedMem, vm_arguments.hides_perf_data)                                   \
  BOTH(UsePerfData, vm_arguments.lacks_perf_data = !it->on, !vm_arguments.lacks_perf_data)         \
  SAME(BOTH, ManagementServer, vm_arguments.starts_management_agent)                               \
  SAME(BOTH, PrintGC, vm_arguments.prints_gc)                                                      \
  SAME(BOTH, PrintGCDetails, vm_arguments.prints_gc_details)                                       \
  VALUE(OmitStackTraceInFastThrow, false)                                                          \
  VALUE(LockingMode, 2) /* HotSpot's number for locks that a lock stack lists */                   \
  SAME(BOTH, ShowHiddenFrames, stack_trace_shows_hidden)                                           \
  SAME(BOTH, ShowCarrierFrames, stack_trace_shows_carrier)                                         \
  VALUE(UseSerialGC, false)                                                                        \
  VALUE(UseParallelGC, false)                                                                      \
  VALUE(UseG1GC, false)                                                                            \
  VALUE(UseZGC, false)                                                                             \
  VALUE(UseShenandoahGC, false)                                                                    \
  EFFECT(AutoBoxCacheMax, set_number_property("java.lang.Integer.IntegerCache.high", it->number))  \
  EFFECT(BytecodeVerificationLocal, if (it->on) loader_settings.verify = VERIFY_ALL)               \
  EFFECT(BytecodeVerificationRemote,                                                               \
         loader_settings.verify = it->on ? VERIFY_APPLICATION : VERIFY_NONE)                       \
  EFFECT(CompilationMode, vm_arguments.compiles_quickly = is(it->flag.value, "quick-only"))        \
  EFFECT(CreateCoredumpOnCrash, error_actions.avoids_core_dump = !it->on)                          \
  EFFECT(DisplayVMOutputToStderr, options.displays_to_stderr = it->on)                             \
  EFFECT(DisplayVMOutputToStdout, if (it->on) options.displays_to_stderr = false)                  \
  EFFECT(DumpPerfMapAtExit, options.perf_map = it->on)                                             \
  EFFECT(ErrorFile, error_actions.report_file =                                                    \
                        *it->flag.value ? command_line_expand_pid(it->flag.value) : NULL)          \
  EFFECT(ErrorFileToStderr, if (it->on) error_actions.reports_to_stdout = false)                   \
  EFFECT(ErrorFileToStdout, error_actions.reports_to_stdout = it->on)                              \
  EFFECT(FlightRecorder, vm_arguments.lacks_recorder = !it->on)                                    \
  EFFECT(MaxFDLimit, vm_arguments.keep_file_limit = !it->on)                                       \
  EFFECT(MaxRAM, assumed_memory_bytes = it->number)                                                \
  EFFECT(MaxRAMFraction, heap_percentage = 100.0 / (double)MAX(it->number, 1U))                    \
  EFFECT(MaxRAMPercentage, set_percentage(it, &heap_percentage))                                   \
  EFFECT(MinRAMFraction, small_heap_percentage = 100.0 / (double)MAX(it->number, 1U))              \
  EFFECT(MinRAMPercentage, set_percentage(it, &small_heap_percentage))                             \
  EFFECT(OnError, add_commands(&error_actions.on_crash, it->flag))                                 \
  EFFECT(OnOutOfMemoryError, add_commands(&error_actions.on_out_of_memory, it->flag))              \
  EFFECT(PrintCommandLineFlags, vm_arguments.prints_given_flags = it->on)                          \
  EFFECT(PrintFlagsFinal, vm_arguments.prints_all_flags = it->on)                                  \
  SAME(BOTH, PrintVMOptions, vm_arguments.prints_options)                                          \
  EFFECT(PrintWarnings, vm_arguments.hides_warnings = !it->on)                                     \
  EFFECT(ReduceSignalUsage, vm_arguments.reduce_signals = it->on)                                  \
  EFFECT(StackTraceInThrowable, if (!it->on) stack_trace_limit = 0)                                \
  EFFECT(VMContinuations, vm_arguments.lacks_continuations = !it->on) \
  EFFECT(SuppressFatalErrorMessage, error_actions.omits_report = it->on)                           \
  EFFECT(UseCompiler, vm_arguments.asks_for_interpreter = !it->on)
// clang-format on

#define SKIP(...)
#define NAME(id, ...) " " #id

bool hotspot_flag_has_effect(const char *name) {
  return option_is_among(name, FLAGS(NAME, SKIP, NAME) " ");
}

static void apply(Setting *it) {
  const char *name = it->flag.name;
  if (!hotspot_flag_has_effect(name)) return;
#define APPLY(id, effect, ...) \
  if (is(name, #id)) {         \
    effect;                    \
  }
  FLAGS(APPLY, SKIP, APPLY)
  if (!it->expected) require(it, !it->is_negative, "a number that is not negative");
}

#define INDEX(id, ...) INDEX_##id,
enum { FLAGS(SKIP, INDEX, INDEX) REPORTED_COUNT };

const uint32_t hotspot_reported_flag_count = REPORTED_COUNT;

uint64_t hotspot_reported_flag(uint32_t index, const char **name) {
#define GET(id, value) \
  case INDEX_##id:     \
    *name = #id;       \
    return (uint64_t)(value);
#define GET_LAST(id, effect, value) GET(id, value)
  switch (index) {
    FLAGS(SKIP, GET, GET_LAST)
  default: UNREACHABLE("flag %u", index);
  }
}

/* ---- The forms of a flag ---- */

static bool parse_fraction(const char *text, double *out) {
  uint64_t whole = 0;
  if (command_line_parse_size(text, &whole)) {
    *out = (double)whole;
    return true;
  }
  /* strtod would follow an embedder's locale. glibc has this one built in. */
  locale_t locale = newlocale(LC_ALL_MASK, "C", NULL);
  char *end = NULL;
  *out = strtod_l(text, &end, locale);
  freelocale(locale);
  return end != text && !*end && !text[strspn(text, "0123456789.eE+-")];
}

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

const char *hotspot_flag_set(HotspotFlag flag) {
  Setting it = {.flag = flag, .on = flag.sign == '+'};
  if (!flag.value) {
    require(&it, flag.sign, "a value, after an equals sign");
  } else if (option_is_among(flag.name, hotspot_integer_names)) {
    it.is_negative = flag.value[0] == '-';
    require(&it, command_line_parse_size(flag.value + it.is_negative, &it.number),
            "a whole number, as in 64 or 64m");
  } else if (option_is_among(flag.name, hotspot_fraction_names)) {
    require(&it, parse_fraction(flag.value, &it.fraction), "a number");
  }
  if (!it.expected) apply(&it);
  return it.expected;
}

static bool take_switch(HotspotFlag flag, const char *text) {
  if (!flag.sign || flag.value)
    return option_error("%s VM option '%s'; write -XX:+%s or -XX:-%s",
                        flag.sign ? "Improperly specified" : "Missing +/- setting for",
                        text + (flag.sign != '\0'), flag.name, flag.name);
  hotspot_flag_set(flag);
  return true;
}

static bool take_value(HotspotFlag flag, const char *text) {
  if (flag.sign)
    return option_error("Unexpected +/- setting in VM option '%s'; write -XX:%s=VALUE", text + 1,
                        flag.name);
  const char *expected = hotspot_flag_set(flag);
  return !expected ||
         option_error("Improperly specified VM option '%s'; give it %s", text, expected);
}

/* An empty value, as opposed to none, is what the stock JVM lists for a flag that is not set. */
static void keep_for_recorder(HotspotFlag flag) {
  if (flag.value && !*flag.value) return;
  if (is(flag.name, "StartFlightRecording"))
    LIST_PUSH(&vm_arguments.arena, &vm_arguments.recordings, flag.value ?: "dumponexit=false");
  if (is(flag.name, "FlightRecorderOptions") && flag.value)
    LIST_PUSH(&vm_arguments.arena, &vm_arguments.recorder_options, flag.value);
}

OptionVerdict hotspot_flag_apply(const char *text) {
  HotspotFlag flag = hotspot_flag_split(text);
  if (option_is_among(flag.name, free_form_names)) {
    keep_for_recorder(flag);
    return OPTION_ACCEPTED;
  }
  if (option_is_among(flag.name, hotspot_switch_names))
    return take_switch(flag, text) ? OPTION_ACCEPTED : OPTION_REFUSED;
  if (option_is_among(flag.name, hotspot_integer_names) ||
      option_is_among(flag.name, hotspot_fraction_names) ||
      option_is_among(flag.name, hotspot_text_names))
    return take_value(flag, text) ? OPTION_ACCEPTED : OPTION_REFUSED;
  return OPTION_UNKNOWN;
}
