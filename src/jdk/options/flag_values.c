/* Reports the values of HotSpot's -XX flags, for management beans and -XX:+PrintFlagsFinal. */
#include "jdk/options/flag_values.h"

#include "base/options.h"
#include "jdk/options/option_words.h"

#include <inttypes.h>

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
  FlagValue value = {0};
  value.number = hotspot_reported_flag(index, &value.name);
  value.is_switch = option_is_among(value.name, hotspot_switch_names); /* a + or - flag */
  for (uint32_t i = 0; i < vm_arguments.given.count; i++)
    value.was_given |= sets_flag(vm_arguments.given.items[i], value.name);
  return value;
}

static void print_options(FILE *out) {
  for (uint32_t i = 0; i < vm_arguments.given.count; i++) {
    const char *flag = option_after(vm_arguments.given.items[i], "-XX:");
    if (flag) fprintf(out, "VM option '%s'\n", flag);
  }
}

/* The heap's limit is what people look for here, given or not. */
static void print_given_flags(FILE *out) {
  for (uint32_t i = 0; i < hotspot_reported_flag_count; i++) {
    FlagValue flag = flag_values_get(i);
    if (!flag.was_given && strcmp(flag.name, "MaxHeapSize") != 0) continue;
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
  for (uint32_t i = 0; i < hotspot_reported_flag_count; i++) {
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
