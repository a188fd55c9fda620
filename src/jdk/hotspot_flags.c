#include "jdk/hotspot_flags.h"

#include "base/options.h"
#include "base/os.h"
#include "jdk/option_words.h"
#include "runtime/loader.h"
#include "runtime/out_of_memory.h"
#include "runtime/stack.h"
#include "runtime/thread_list.h"

#include <stdlib.h>
#include <string.h>

/* Below this the stock JVM gives the heap a larger share of memory. */
#define SMALL_HEAP_BYTES (125 * MB)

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

static bool is_listed(const char *names, const char *name) {
  return !strchr(name, ' ') && strstr(names, arena_format(&vm_arguments.arena, " %s ", name));
}

static bool is(const char *name, const char *candidate) { return strcmp(name, candidate) == 0; }

static void apply_switch(const char *name, bool is_on) {
  if (is(name, "DisableExplicitGC")) vm_arguments.ignore_explicit_gc = is_on;
  if (is(name, "ReduceSignalUsage")) vm_arguments.reduce_signals = is_on;
  if (is(name, "MaxFDLimit")) vm_arguments.keep_file_limit = !is_on;
  if (is(name, "UseContainerSupport")) options.ignores_cgroups = !is_on;
  if (is(name, "ShowCodeDetailsInExceptionMessages")) vm_arguments.plain_null_messages = !is_on;
  if (is(name, "PrintGC") || is(name, "PrintGCDetails")) vm_arguments.heap.verbose = is_on;
  if (is(name, "ExitOnOutOfMemoryError")) out_of_memory_actions.exits = is_on;
  if (is(name, "CrashOnOutOfMemoryError")) out_of_memory_actions.crashes = is_on;
  if (is(name, "StackTraceInThrowable") && !is_on) stack_trace_limit = 0;
  if (is(name, "BytecodeVerificationRemote"))
    loader_settings.verify = is_on ? VERIFY_APPLICATION : VERIFY_NONE;
  if (is(name, "BytecodeVerificationLocal") && is_on) loader_settings.verify = VERIFY_ALL;
}

/* Digit by digit, as strtod would follow an embedder's locale. */
static bool parse_percentage(const char *text, double *out) {
  static const char digits[] = "0123456789";
  const char *fraction = text + strspn(text, digits);
  if (fraction == text) return false;
  if (*fraction == '.') fraction++;
  *out = (double)strtoull(text, NULL, 10);
  for (double weight = 0.1; *fraction && strchr(digits, *fraction); weight /= 10)
    *out += weight * (*fraction++ - '0');
  return *fraction == '\0' && *out <= 100;
}

static void set_number_property(const char *key, uint64_t number) {
  arguments_set_property(key,
                         arena_format(&vm_arguments.arena, "%llu", (unsigned long long)number));
}

/* False if the flag matters here and its value is bad. */
static bool apply_value(const char *name, const char *value) {
  if (is(name, "MaxRAMPercentage")) return parse_percentage(value, &heap_percentage);
  if (is(name, "MinRAMPercentage")) return parse_percentage(value, &small_heap_percentage);
  if (is(name, "OnOutOfMemoryError")) out_of_memory_add_commands(value);
  uint64_t number = 0;
  bool is_number = option_parse_size(value, &number);
  if (is(name, "MaxHeapSize")) {
    vm_arguments.heap.max_bytes = number;
  } else if (is(name, "InitialHeapSize")) {
    vm_arguments.heap.initial_bytes = number;
  } else if (is(name, "MaxRAM")) {
    assumed_memory_bytes = number;
  } else if (is(name, "MaxRAMFraction")) {
    heap_percentage = 100.0 / (double)MAX(number, 1U);
  } else if (is(name, "MaxMetaspaceSize")) {
    options.max_metaspace_bytes = number;
  } else if (is(name, "MaxDirectMemorySize")) {
    set_number_property("sun.nio.MaxDirectMemorySize", number);
  } else if (is(name, "AutoBoxCacheMax")) {
    set_number_property("java.lang.Integer.IntegerCache.high", number);
  } else if (is(name, "ThreadStackSize")) {
    if (number) thread_default_stack_bytes = number * KB;
    return is_number && number <= GB / KB;
  } else if (is(name, "ActiveProcessorCount")) {
    options.active_processor_count = (int)MIN(number, (uint64_t)INT32_MAX);
    return is_number || is(value, "-1");
  } else if (is(name, "MaxJavaStackTraceDepth")) {
    stack_trace_limit = number ? (uint32_t)MIN(number, (uint64_t)INT32_MAX / 2) : INT32_MAX / 2;
  } else {
    return true;
  }
  return is_number;
}

static OptionVerdict refuse(const char *reason, const char *text) {
  option_error("%s VM option '%s'", reason, text);
  return OPTION_REFUSED;
}

OptionVerdict hotspot_flag_apply(const char *text) {
  if (option_after(text, "StartFlightRecording"))
    return refuse("Tally has no Flight Recorder (JFR), and so does not support the", text);
  bool has_sign = text[0] == '+' || text[0] == '-';
  const char *start = text + has_sign;
  int length = (int)strcspn(start, "=:");
  const char *name = arena_format(&vm_arguments.arena, "%.*s", length, start);
  if (is_listed(hotspot_switch_names, name)) {
    if (!has_sign) return refuse("Missing +/- setting for", text);
    if (start[length]) return refuse("Improperly specified", start);
    apply_switch(name, text[0] == '+');
    return OPTION_ACCEPTED;
  }
  if (!is_listed(hotspot_value_names, name)) return OPTION_UNKNOWN;
  if (has_sign) return refuse("Unexpected +/- setting in", start);
  if (!start[length] || !apply_value(name, start + length + 1))
    return refuse("Improperly specified", text);
  return OPTION_ACCEPTED;
}
