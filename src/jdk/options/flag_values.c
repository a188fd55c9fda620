#include "jdk/options/flag_values.h"

#include "base/options.h"
#include "jdk/options/option_words.h"
#include "runtime/faults/error_actions.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/thread_list.h"

#include <inttypes.h>

enum { KIND_NUMBER, KIND_SWITCH };

static uint64_t direct_memory_limit(void) {
  const char *text = arguments_property("sun.nio.MaxDirectMemorySize");
  return text ? strtoull(text, NULL, 10) : 0;
}

/*  name, kind, value */
#define FLAGS(X)                                                                                   \
  X(UseCompressedOops, SWITCH, true)                                                               \
  X(UseCompressedClassPointers, SWITCH, true)                                                      \
  X(ObjectAlignmentInBytes, NUMBER, OBJECT_ALIGNMENT)                                              \
  X(CompactStrings, SWITCH, true)                                                                  \
  X(MaxHeapSize, NUMBER, heap_usage().max_bytes)                                                   \
  X(InitialHeapSize, NUMBER, vm_arguments.heap.initial_bytes)                                      \
  X(MaxDirectMemorySize, NUMBER, direct_memory_limit())                                            \
  X(MaxMetaspaceSize, NUMBER,                                                                      \
    options.max_metaspace_bytes ? options.max_metaspace_bytes : address_space.metadata.size_bytes) \
  X(ThreadStackSize, NUMBER, thread_default_stack_bytes / KB)                                      \
  X(MaxJavaStackTraceDepth, NUMBER, stack_trace_limit)                                             \
  X(ActiveProcessorCount, NUMBER,                                                                  \
    options.active_processor_count ? options.active_processor_count : -1)                          \
  X(UseContainerSupport, SWITCH, !options.ignores_cgroups)                                         \
  X(DisableExplicitGC, SWITCH, vm_arguments.ignore_explicit_gc)                                    \
  X(ExitOnOutOfMemoryError, SWITCH, error_actions.exits_when_out_of_memory)                        \
  X(CrashOnOutOfMemoryError, SWITCH, error_actions.crashes_when_out_of_memory)                     \
  X(CheckJNICalls, SWITCH, vm_arguments.checks_jni)                                                \
  X(TieredStopAtLevel, NUMBER, options_tier_is("baseline") ? 1 : 4)                                \
  X(HeapDumpOnOutOfMemoryError, SWITCH, false)                                                     \
  X(OmitStackTraceInFastThrow, SWITCH, false)                                                      \
  X(UseSerialGC, SWITCH, false)                                                                    \
  X(UseParallelGC, SWITCH, false)                                                                  \
  X(UseG1GC, SWITCH, false)                                                                        \
  X(UseZGC, SWITCH, false)                                                                         \
  X(UseShenandoahGC, SWITCH, false)

#define X(name, kind, value) FLAG_##name,
enum { FLAGS(X) FLAG_COUNT };
#undef X

uint32_t flag_values_count(void) { return FLAG_COUNT; }

static bool sets_flag(const char *option, const char *name) {
  static const char *const aliases[][2] = {{"-Xmx", "MaxHeapSize"},
                                           {"-Xms", "InitialHeapSize"},
                                           {"-Xss", "ThreadStackSize"},
                                           {"-Xcheck:jni", "CheckJNICalls"}};
  for (size_t i = 0; i < COUNT_OF(aliases); i++)
    if (option_after(option, aliases[i][0])) return strcmp(name, aliases[i][1]) == 0;
  const char *flag = option_after(option, "-XX:");
  const char *rest = flag ? option_after(flag + strspn(flag, "+-"), name) : NULL;
  return rest && (!*rest || *rest == '=');
}

static FlagValue new_value(const char *name, int kind, uint64_t number) {
  FlagValue value = {name, .is_switch = kind == KIND_SWITCH, .number = number};
  for (uint32_t i = 0; i < vm_arguments.given.count; i++)
    value.was_given |= sets_flag(vm_arguments.given.items[i], name);
  return value;
}

FlagValue flag_values_get(uint32_t index) {
  switch (index) {
#define X(name, kind, value) \
  case FLAG_##name: return new_value(#name, KIND_##kind, (uint64_t)(value));
    FLAGS(X)
#undef X
  default: UNREACHABLE("flag %u", index);
  }
}

static void print_options(FILE *out) {
  for (uint32_t i = 0; i < vm_arguments.given.count; i++) {
    const char *flag = option_after(vm_arguments.given.items[i], "-XX:");
    if (flag) fprintf(out, "VM option '%s'\n", flag);
  }
}

/* The heap's limit is what people look for here, given or not. */
static void print_given_flags(FILE *out) {
  for (uint32_t i = 0; i < FLAG_COUNT; i++) {
    FlagValue flag = flag_values_get(i);
    if (!flag.was_given && i != FLAG_MaxHeapSize) continue;
    if (flag.is_switch) {
      fprintf(out, "-XX:%c%s ", flag.number ? '+' : '-', flag.name);
    } else {
      fprintf(out, "-XX:%s=%" PRId64 " ", flag.name, (int64_t)flag.number);
    }
  }
  fputc('\n', out);
}

static void print_all_flags(FILE *out) {
  fputs("[Global flags]\n", out);
  for (uint32_t i = 0; i < FLAG_COUNT; i++) {
    FlagValue flag = flag_values_get(i);
    bool is_size = strstr(flag.name, "Size");
    fprintf(out, "%9s %-40s = ", flag.is_switch ? "bool" : is_size ? "size_t" : "intx", flag.name);
    if (flag.is_switch) {
      fprintf(out, "%-30s", flag.number ? "true" : "false");
    } else {
      fprintf(out, is_size ? "%-30" PRIu64 : "%-30" PRId64, flag.number);
    }
    fprintf(out, " %20s {%s}\n", "{product}", flag.was_given ? "command line" : "default");
  }
}

void flag_values_print_as_asked(void) {
  FILE *out = options_display();
  if (vm_arguments.prints_options) print_options(out);
  if (vm_arguments.prints_given_flags) print_given_flags(out);
  if (vm_arguments.prints_all_flags) print_all_flags(out);
  fflush(out);
}
