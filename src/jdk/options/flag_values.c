/* Reports and changes the values of HotSpot's -XX flags, for management beans and
 * -XX:+PrintFlagsFinal. */
#include "jdk/options/flag_values.h"

#include "base/options.h"
#include "jdk/options/option_words.h"

#include <inttypes.h>

#define MANAGEABLE_NAMES                                                            \
  " HeapDumpOnOutOfMemoryError HeapDumpPath HeapDumpGzipLevel PrintClassHistogram " \
  "PrintConcurrentLocks ShowCodeDetailsInExceptionMessages "

enum { MAX_FLAGS = 64 };

/* For each flag that has been changed since the start, its FlagOrigin. */
static _Atomic uint8_t later_origins[MAX_FLAGS];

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

FlagValue flag_values_get(uint32_t index) {
  ASSERT(index < MAX_FLAGS, "flag %u", index);
  FlagValue value = {.origin = FLAG_FROM_DEFAULT};
  value.number = hotspot_reported_flag(index, &value.name);
  value.type = option_is_among(value.name, hotspot_switch_names) ? FLAG_SWITCH
               : option_is_among(value.name, hotspot_text_names) ? FLAG_TEXT
                                                                 : FLAG_NUMBER;
  if (value.type == FLAG_TEXT) value.text = (const char *)(uintptr_t)value.number ?: "";
  value.is_manageable = option_is_among(value.name, MANAGEABLE_NAMES);
  for (uint32_t i = 0; i < vm_arguments.given.count; i++)
    if (sets_flag(vm_arguments.given.items[i], value.name)) value.origin = FLAG_FROM_COMMAND_LINE;
  if (later_origins[index]) value.origin = later_origins[index];
  return value;
}

/* Returns hotspot_reported_flag_count if there is no such flag. */
static uint32_t index_of(const char *wanted) {
  uint32_t index = 0;
  for (const char *name = NULL; index < hotspot_reported_flag_count; index++) {
    hotspot_reported_flag(index, &name);
    if (strcmp(name, wanted) == 0) break;
  }
  return index;
}

bool flag_values_find(const char *name, FlagValue *out) {
  uint32_t index = index_of(name);
  if (index < hotspot_reported_flag_count) *out = flag_values_get(index);
  return index < hotspot_reported_flag_count;
}

char *flag_values_set_text(const char *name, const char *value, FlagOrigin origin) {
  FlagValue old;
  if (!flag_values_find(name, &old) || !old.is_manageable)
    return checked_format("flag '%s' cannot be changed; only these can:" MANAGEABLE_NAMES, name);
  if (!value) return checked_format("flag '%s' needs a value", name);
  HotspotFlag flag = {.name = old.name};
  if (old.type != FLAG_SWITCH) {
    flag.value = old.type == FLAG_TEXT ? checked_strdup(value) : value;
  } else if (option_is_among(value, " 1 true 0 false ")) {
    flag.sign = option_is_among(value, " 1 true ") ? '+' : '-';
  }
  const char *expected = flag.value || flag.sign ? hotspot_flag_set(flag) : "1, true, 0 or false";
  if (expected) return checked_format("the value of flag '%s' must be %s", name, expected);
  later_origins[index_of(name)] = (uint8_t)origin;
  return NULL;
}

/* ---- Printing ---- */

void flag_values_print(FILE *out, FlagValue flag) {
  if (flag.type == FLAG_SWITCH) fprintf(out, "-XX:%c%s", flag.number ? '+' : '-', flag.name);
  if (flag.type == FLAG_TEXT) fprintf(out, "-XX:%s=%s", flag.name, flag.text);
  if (flag.type == FLAG_NUMBER) fprintf(out, "-XX:%s=%" PRId64, flag.name, (int64_t)flag.number);
}

static void print_options(FILE *out) {
  for (uint32_t i = 0; i < vm_arguments.given.count; i++) {
    const char *flag = option_after(vm_arguments.given.items[i], "-XX:");
    if (flag) fprintf(out, "VM option '%s'\n", flag);
  }
}

/* The heap's limit is what people look for here, given or not. */
void flag_values_print_given(FILE *out) {
  for (uint32_t i = 0; i < hotspot_reported_flag_count; i++) {
    FlagValue flag = flag_values_get(i);
    if (flag.origin == FLAG_FROM_DEFAULT && strcmp(flag.name, "MaxHeapSize") != 0) continue;
    flag_values_print(out, flag);
    fputc(' ', out);
  }
  fputc('\n', out);
}

static void print_row(FILE *out, FlagValue flag) {
  static const char origins[][16] = {[FLAG_FROM_DEFAULT] = "default",
                                     [FLAG_FROM_COMMAND_LINE] = "command line",
                                     [FLAG_FROM_MANAGEMENT] = "management",
                                     [FLAG_FROM_ATTACH] = "attach"};
  if (flag.type == FLAG_NUMBER) {
    bool is_size = strstr(flag.name, "Size");
    fprintf(out, is_size ? "   size_t %-40s = %-30" PRIu64 : "     intx %-40s = %-30" PRId64,
            flag.name, flag.number);
  } else {
    fprintf(out, "%9s %-40s = %-30s", flag.text ? "ccstr" : "bool", flag.name,
            flag.text
                ?: flag.number ? "true"
                               : "false");
  }
  fprintf(out, " %20s {%s}\n", flag.is_manageable ? "{manageable}" : "{product}",
          origins[flag.origin]);
}

void flag_values_print_all(FILE *out) {
  fputs("[Global flags]\n", out);
  for (uint32_t i = 0; i < hotspot_reported_flag_count; i++) print_row(out, flag_values_get(i));
}

void flag_values_print_as_asked(void) {
  FILE *out = options_display();
  if (vm_arguments.prints_options) print_options(out);
  if (vm_arguments.prints_given_flags) flag_values_print_given(out);
  if (vm_arguments.prints_all_flags) flag_values_print_all(out);
  fflush(out);
}
