/* Reading the options of the `java` command. hotspot_flags.c has those that start with -XX. */
#include "jdk/options/arguments.h"

#include "base/command_line.h"
#include "base/log/configuration.h"
#include "base/options.h"
#include "jdk/options/assertions.h"
#include "jdk/options/hotspot_flags.h"
#include "jdk/options/ignored_options.h"
#include "jdk/options/log_option.h"
#include "jdk/options/option_words.h"
#include "runtime/classes/layout/methods.h"
#include "runtime/classes/load/loader.h"
#include "runtime/faults/error_actions.h"
#include "runtime/threads/thread_list.h"

#define MIN_HEAP_BYTES (2 * MB)
#define MIN_STACK_BYTES (136 * KB)
#define MAX_STACK_BYTES (1 * GB)

VmArguments vm_arguments;

static Arena *const arena = &vm_arguments.arena;

/* ---- Properties ---- */

const char *arguments_property(const char *key) {
  for (uint32_t i = vm_arguments.properties.count; i-- > 0;)
    if (strcmp(vm_arguments.properties.items[i].key, key) == 0)
      return vm_arguments.properties.items[i].value;
  return NULL;
}

void arguments_set_property(const char *key, const char *value) {
  LIST_PUSH(arena, &vm_arguments.properties, (Property){key, value});
}

/* The module system takes its options as properties. Those that may be repeated are numbered. */
static const struct {
  const char *option, *key;
  bool is_numbered;
} module_options[] = {
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--patch-module=", "jdk.module.patch", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--illegal-native-access=", "jdk.module.illegal.native.access", false},
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
};

static uint32_t module_option_counts[COUNT_OF(module_options)];

static bool apply_module_option(const char *text) {
  for (size_t i = 0; i < COUNT_OF(module_options); i++) {
    const char *value = option_after(text, module_options[i].option);
    if (!value) continue;
    const char *key = module_options[i].key;
    if (module_options[i].is_numbered)
      key = arena_format(arena, "%s.%u", key, module_option_counts[i]++);
    arguments_set_property(key, value);
    return true;
  }
  return false;
}

static bool is_reserved(const char *key) {
  for (size_t i = 0; i < COUNT_OF(module_options); i++) {
    const char *rest = option_after(key, module_options[i].key);
    if (rest && (*rest == '\0' || *rest == '.')) return true;
  }
  return false;
}

void arguments_forget_module_options(void) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < vm_arguments.properties.count; i++) {
    Property property = vm_arguments.properties.items[i];
    if (!is_reserved(property.key)) vm_arguments.properties.items[kept++] = property;
  }
  vm_arguments.properties.count = kept;
}

static bool define_property(const char *definition) {
  int length = (int)strcspn(definition, "=");
  const char *key = arena_format(arena, "%.*s", length, definition);
  const char *value = definition + length + (definition[length] == '=');
  if (option_is_among(key, " java.endorsed.dirs java.ext.dirs ") && *value &&
      strcmp(value, "\"\"") != 0)
    return option_error("-D%s is no longer supported; put the jars on the class path", key);
  /* The VM passes -XX:MaxDirectMemorySize on in this property, and nobody else may set it. */
  if (strcmp(key, "sun.nio.MaxDirectMemorySize") == 0) return true;
  if (is_reserved(key)) {
    option_warning("ignoring a property that is reserved for the module system: %s", key);
  } else {
    arguments_set_property(key, value);
  }
  return true;
}

/* ---- Options with a value. Each function gets what follows its prefix. ---- */

static bool add_patch(const char *patch) {
  size_t length = strcspn(patch, "=");
  if (!patch[length])
    return option_error("Missing '=' after module name in --patch-module; write MODULE=PATH");
  for (uint32_t i = 0; i < vm_arguments.patches.count; i++) {
    if (option_after(patch, "java.base=") &&
        option_after(vm_arguments.patches.items[i], "java.base="))
      return option_error(
          "Cannot specify java.base more than once to --patch-module; join the paths with colons");
  }
  LIST_PUSH(arena, &vm_arguments.patches, patch);
  return true;
}

static bool append_boot_path(const char *path) {
  const char *before = vm_arguments.boot_append_path;
  vm_arguments.boot_append_path = before ? arena_format(arena, "%s:%s", before, path) : path;
  return true;
}

static bool set_max_heap(const char *size) {
  return (command_line_parse_size(size, &vm_arguments.heap.max_bytes) &&
          vm_arguments.heap.max_bytes) ||
         option_error("Invalid maximum heap size: -Xmx%s; write a size such as -Xmx512m", size);
}

static bool set_initial_heap(const char *size) {
  return command_line_parse_size(size, &vm_arguments.heap.initial_bytes) ||
         option_error("Invalid initial heap size: -Xms%s; write a size such as -Xms64m", size);
}

static bool set_stack(const char *size) {
  uint64_t bytes = 0;
  if (!command_line_parse_size(size, &bytes) || bytes > MAX_STACK_BYTES)
    return option_error(
        "Invalid thread stack size: -Xss%s; write a size of up to 1g, such as -Xss2m", size);
  if (bytes) thread_default_stack_bytes = bytes;
  return true;
}

static bool check_tally_options(const char *fault) {
  return !fault || option_error("tally: %s; see tally --help", fault);
}

static bool set_tally_options(const char *text) { return check_tally_options(options_parse(text)); }

static bool check_young_size(const char *size) {
  uint64_t bytes = 0;
  return command_line_parse_size(size, &bytes) ||
         option_error("Invalid initial young generation size: -Xmn%s; write a size such as -Xmn64m",
                      size);
}

/* `text` is a name, and perhaps the separator and the agent's options. */
static bool add_agent(const char *text, const char *separator, AgentOption agent) {
  int length = (int)strcspn(text, separator);
  agent.name = arena_format(arena, "%.*s", length, text);
  agent.options = text[length] ? text + length + 1 : NULL;
  LIST_PUSH(arena, &vm_arguments.agents, agent);
  return true;
}

static bool add_agent_by_name(const char *text) { return add_agent(text, "=", (AgentOption){0}); }

static bool add_agent_by_path(const char *text) {
  return add_agent(text, "=", (AgentOption){.is_path = true});
}

static bool add_xrun_agent(const char *text) {
  return add_agent(text, ":", (AgentOption){.is_from_xrun = true});
}

/* A Java agent is run by a library of the JDK, which needs its module. */
static bool add_java_agent(const char *text) {
  LIST_PUSH(arena, &vm_arguments.agents, (AgentOption){.name = "instrument", .options = text});
  return apply_module_option(JAVA_AGENT_MODULE_OPTION);
}

static bool set_finalization(const char *value) {
  finalizers_are_ignored = strcmp(value, "disabled") == 0;
  return option_is_among(value, " enabled disabled ") ||
         option_error("Invalid finalization value '%s'; write 'disabled' or 'enabled'", value);
}

static bool set_unsafe_memory_access(const char *value) {
  arguments_set_property("sun.misc.unsafe.memory.access", value);
  return option_is_among(value, " allow warn debug deny ") ||
         option_error("Value specified to --sun-misc-unsafe-memory-access not recognized: '%s'; "
                      "write allow, warn, debug or deny",
                      value);
}

static bool refuse_boot_path(UNUSED const char *path) {
  return option_error("-Xbootclasspath and -Xbootclasspath/p are no longer supported options; use "
                      "-Xbootclasspath/a: or --patch-module");
}

static const struct {
  const char *prefix;
  bool (*apply)(const char *rest); /* NULL if it has no effect */
} prefixed_options[] = {
    {"-D", define_property},
    {"-Xmx", set_max_heap},
    {"-Xms", set_initial_heap},
    {"-Xss", set_stack},
    {"-Xtally:", set_tally_options},
    {"-Xbootclasspath/a:", append_boot_path},
    {"-Xbootclasspath:", refuse_boot_path},
    {"-Xbootclasspath/p:", refuse_boot_path},
    {"--illegal-access=", NULL},
    {"--finalization=", set_finalization},
    {"--sun-misc-unsafe-memory-access=", set_unsafe_memory_access},
    {"-javaagent:", add_java_agent},
    {"-agentlib:", add_agent_by_name},
    {"-agentpath:", add_agent_by_path},
    {"-Xrun", add_xrun_agent},
    {"-Xlog:", log_option_apply},
    {"-Xloggc:", log_option_apply_loggc},
    {"-Xmn", check_young_size},
    {"-Xmaxf", NULL},
    {"-Xminf", NULL},
    {"-Xmaxjitcodesize", NULL},
};

/* ---- Options that are one word ---- */

static bool is_assertion_option(const char *text) {
  const char *stem = arena_format(arena, "%.*s", (int)strcspn(text, ":"), text);
  return option_is_among(stem, " -ea -da -enableassertions -disableassertions ") ||
         option_is_among(text, " -esa -dsa -enablesystemassertions -disablesystemassertions ");
}

static _Noreturn void answer_and_exit(const char *answer) {
  puts(answer);
  exit(0);
}

/*  spellings, effect: a statement that may use the OptionWord `it` */
#define WORD_OPTIONS(X)                                                                      \
  X("-verbose -verbose:class", log_set_verbose_classes(true))                                \
  X("-verbose:gc", log_set_verbose(LOG_GC, true))                                            \
  X("-Xlog", log_option_apply(""))                                                           \
  X("-Xverify -Xverify:all -Xfuture", loader_settings.verify = VERIFY_ALL)                   \
  X("-Xverify:remote", loader_settings.verify = VERIFY_APPLICATION)                          \
  X("-Xverify:none", loader_settings.verify = VERIFY_NONE)                                   \
  X("--enable-preview", loader_settings.preview = true)                                      \
  X("-Xrs", vm_arguments.reduce_signals = true)                                              \
  X("-Xint", vm_arguments.asks_for_interpreter = true)                                       \
  X("-Xmixed -Xcomp", vm_arguments.asks_for_interpreter = false)                             \
  X("-Xcheck:jni", vm_arguments.checks_jni = true)                                           \
  X("-Xinternalversion", answer_and_exit("Tally " TALLY_VERSION))                            \
  X("-Xshare:dump",                                                                          \
    answer_and_exit("Tally does not use class data sharing archives; nothing was written.")) \
  X("vfprintf", vm_arguments.vfprintf_hook = it.extra)                                       \
  X("exit", vm_arguments.exit_hook = it.extra)                                               \
  X("abort", error_actions.abort_hook = it.extra)                                            \
  X("-native -verbose:jni -verbose:module -Xbatch -Xdebug -Xnoagent -Xnoclassgc -Xprof "     \
    "-Xshare:auto -Xshare:off -Xshare:on", )

/* Returns whether the option is one of these. */
static bool apply_word(OptionWord it) {
#define X(spellings, effect)                         \
  if (option_is_among(it.text, " " spellings " ")) { \
    effect;                                          \
    return true;                                     \
  }
  WORD_OPTIONS(X)
#undef X
  bool is_for_assertions = is_assertion_option(it.text);
  if (is_for_assertions) assertions_add_option(it.text);
  return is_for_assertions;
}

/* ---- The whole command line ---- */

static OptionVerdict apply(OptionWord word) {
  const char *rest = option_after(word.text, "-XX:");
  if (rest) return hotspot_flag_apply(rest);
  rest = option_after(word.text, "--patch-module=");
  if (rest && !add_patch(rest)) return OPTION_REFUSED;
  if (apply_module_option(word.text) || apply_word(word)) return OPTION_ACCEPTED;
  for (size_t i = 0; i < COUNT_OF(prefixed_options); i++) {
    rest = option_after(word.text, prefixed_options[i].prefix);
    if (!rest) continue;
    bool is_good = !prefixed_options[i].apply || prefixed_options[i].apply(rest);
    return is_good ? OPTION_ACCEPTED : OPTION_REFUSED;
  }
  return OPTION_UNKNOWN;
}

static bool report_unknown(const char *text) {
  const char *flag = option_after(text, "-XX:");
  if (!flag) return option_error("Unrecognized option: %s; remove it, or see tally --help", text);
  return option_error(
      "Unrecognized VM option '%s'; remove it, or add -XX:+IgnoreUnrecognizedVMOptions",
      flag + (flag[0] == '+' || flag[0] == '-'));
}

/* -XX:+IgnoreUnrecognizedVMOptions counts wherever it stands. */
static bool ignores_unknown(const OptionWords *words) {
  bool ignores = false;
  for (uint32_t i = 0; i < words->count; i++)
    if (option_is_among(words->items[i].text,
                        " -XX:+IgnoreUnrecognizedVMOptions -XX:-IgnoreUnrecognizedVMOptions "))
      ignores = strchr(words->items[i].text, '+');
  return ignores;
}

static bool is_from_launcher(const char *text) {
  return option_after(text, "-Djava.class.path") || option_after(text, "-Dsun.java.command") ||
         option_after(text, "-Dsun.java.launcher");
}

static bool settle_sizes(void) {
  HeapSettings *heap = &vm_arguments.heap;
  heap->has_default_max = !heap->max_bytes; /* so it may be lowered to fit the address space */
  if (!heap->max_bytes) heap->max_bytes = MAX(hotspot_default_heap_bytes(), heap->initial_bytes);
  if (heap->max_bytes < MIN_HEAP_BYTES)
    return option_error("Too small maximum heap; give at least -Xmx%zum", MIN_HEAP_BYTES / MB);
  if (heap->initial_bytes > heap->max_bytes)
    return option_error("Initial heap size set to a larger value than the maximum heap size; lower "
                        "-Xms or raise -Xmx");
  if (heap->max_bytes > MAX_HEAP_BYTES)
    return option_error("Too large %s heap; give at most -Xm%c%zug",
                        heap->has_default_max ? "initial" : "maximum",
                        heap->has_default_max ? 's' : 'x', MAX_HEAP_BYTES / GB);
  return thread_default_stack_bytes >= MIN_STACK_BYTES ||
         option_error(
             "The Java thread stack size specified is too small. Specify at least -Xss%zuk",
             MIN_STACK_BYTES / KB);
}

bool arguments_parse(const JavaVMInitArgs *given) {
  /* An embedder may try again after a failure. */
  vm_arguments = (VmArguments){0};
  error_actions = (ErrorActions){0};
  memset(module_option_counts, 0, sizeof module_option_counts);

  OptionWords words = {0};
  if (!option_words_gather(arena, given, &words)) return false;
  bool is_lenient = ignores_unknown(&words);
  for (uint32_t i = 0; i < words.count; i++) {
    OptionWord word = words.items[i];
    OptionVerdict verdict = apply(word);
    if (verdict == OPTION_REFUSED) return false;
    if (verdict == OPTION_UNKNOWN && !is_lenient && !word.is_optional)
      return report_unknown(word.text);
    if (!is_from_launcher(word.text)) LIST_PUSH(arena, &vm_arguments.given, word.text);
  }
  if (!settle_sizes() || !log_option_settle() || !check_tally_options(options_settle()))
    return false;
  if (arguments_rule_out_optimizer()) options.tier = "baseline";
  ignored_options_warn(&vm_arguments.given);
  return true;
}

char *arguments_joined(void) {
  char *joined = NULL;
  FILE *out = open_memstream(&joined, &(size_t){0});
  if (!out) fatal_no_memory("the list of options");
  for (uint32_t i = 0; i < vm_arguments.given.count; i++)
    fprintf(out, "%s%s", i ? " " : "", vm_arguments.given.items[i]);
  fclose(out);
  return joined;
}

bool arguments_rule_out_optimizer(void) {
  return vm_arguments.asks_for_interpreter || vm_arguments.stops_below_optimizer ||
         vm_arguments.compiles_quickly;
}

bool arguments_ask_for_debugger(void) {
  for (uint32_t i = 0; i < vm_arguments.agents.count; i++)
    if (strstr(vm_arguments.agents.items[i].name, "jdwp")) return true;
  return false;
}

bool arguments_come_from_launcher(const JavaVMInitArgs *given) {
  for (jint i = 0; i < given->nOptions; i++)
    if (strcmp(given->options[i].optionString, "-Dsun.java.launcher=SUN_STANDARD") == 0)
      return true;
  return false;
}

const char *arguments_class_path(void) {
  const char *path = arguments_property("java.class.path");
  return *path || !arguments_property("jdk.module.main") ? path : NULL;
}
