/* A run may start from a snapshot, a saved VM, only if their keys are equal. This decides which
 * options and properties go into the key, and which rule out snapshots altogether. */
#include "jdk/boot/snapshot_options.h"

#include "base/log/log.h"
#include "base/options.h"
#include "jdk/jvmti/agents.h"
#include "jdk/options/arguments.h"
#include "runtime/classes/load/loader.h"

#include <ctype.h>

/* Each list is of prefixes, and ends with NULL. */

/* These change the first phase of boot, or make the snapshot's writer print something. */
static const char *const excluding_properties[] = {
    "user.dir", "jdk.internal.lambda.dumpProxyClasses", "jdk.invoke.LambdaMetafactory.dump",
    "jdk.invoke.MethodHandle.dump", NULL};

/* With these, the later phases read files, run the program's code, or have something to print. */
static const char *const late_phase_properties[] = {
    "jdk.module.path",       "jdk.module.upgrade.path",         "jdk.module.patch.",
    "jdk.module.validation", "jdk.module.showModuleResolution", "jdk.boot.class.path.append",
    "java.security.manager", "java.system.class.loader",        NULL};

/* These change how the application's loader searches. */
static const char *const class_path_properties[] = {"jdk.util.jar.", "jdk.util.zip.",
                                                    "jdk.net.URLClassPath.", NULL};

/* The JDK's classes may have read any property with such a name, other than those that follow. */
static const char *const jdk_properties[] = {"java.",   "jdk.", "sun.",  "file.", "line.",
                                             "native.", "os.",  "path.", "user.", NULL};
static const char *const per_run_properties[] = {"java.awt.",
                                                 "java.class.path",
                                                 "java.io.tmpdir",
                                                 "java.library.path",
                                                 "java.naming.",
                                                 "java.rmi.",
                                                 "java.security.egd",
                                                 "java.security.policy",
                                                 "java.util.concurrent.",
                                                 "java.util.logging.",
                                                 "java.util.prefs.",
                                                 "java.vm.",
                                                 "sun.java.",
                                                 "sun.java2d.",
                                                 "sun.management.",
                                                 "sun.nio.MaxDirectMemorySize",
                                                 "user.home",
                                                 "user.name",
                                                 "user.timezone",
                                                 NULL};
/* These come from the module options, which are in the key as they were given. */
static const char *const module_properties[] = {"jdk.module.add", "jdk.module.limitmods",
                                                "jdk.module.enable.native.access",
                                                "jdk.module.illegal.native.access", NULL};
static const char *const module_options[] = {"--add-", "--limit-modules", "--enable-native-access",
                                             "--illegal-native-access", NULL};

static const char *const keyed_options[] = {"--enable-preview",
                                            "--finalization=",
                                            "-XX:-VMContinuations",
                                            "-XX:+VMContinuations",
                                            "-ea:",
                                            "-da:",
                                            "-esa",
                                            "-dsa",
                                            "-enableassertions:",
                                            "-disableassertions:",
                                            "-enablesystem",
                                            "-disablesystem",
                                            NULL};

/* Tally's options are in the key, as they may shape code, but for these. */
static const char *const per_run_tally_options[] = {
    "cache", "count=",    "count-every", "count-full-command", "count-summary", "deopt-stress",
    "fail",  "gc-stress", "jlink",       "schedule",           "stats",         NULL};

static bool starts_with_any(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (starts_with(text, *prefixes)) return true;
  return false;
}

static const char *find_property(const char *const *prefixes) {
  for (uint32_t i = 0; i < vm_arguments.properties.count; i++) {
    const char *key = vm_arguments.properties.items[i].key;
    if (starts_with_any(key, prefixes)) return key;
  }
  return NULL;
}

static const char *find_exclusion(void) {
  if (agents_watch_boot()) return "an agent that watches the JDK boot";
  for (uint32_t i = 0; i < vm_arguments.patches.count; i++) {
    if (starts_with(vm_arguments.patches.items[i], "java.base=")) return "--patch-module java.base";
  }
  return find_property(excluding_properties);
}

BootStage snapshot_options_stage(void) {
  if (find_exclusion()) return STAGE_NONE; /* no phase of the JDK's boot can be from a snapshot */
  return find_property(late_phase_properties) ? STAGE_BEFORE_MODULES : STAGE_BOOTED;
}

bool snapshot_options_have_plain_class_path(void) { return !find_property(class_path_properties); }

const char *snapshot_options_obstacle(void) {
  if (!options.cache) return "-Xtally:cache=off";
  if (options.count_instructions) return "-Xtally:count-instructions"; /* cached code differs */
  if (options.print) return "-Xtally:print";
  if (options.perf_map) return "-Xtally:perf-map";
  if (log_is_on(LOG_CLASS_LOAD)) return "-verbose:class";
  return find_exclusion();
}

/* ---- Options ---- */

static void put_word(FILE *key, const char *prefix, const char *text, size_t length) {
  fprintf(key, "%s%.*s%c", prefix, (int)length, text, '\0');
}

/* A comma in a value is written twice. */
static size_t option_length(const char *list) {
  size_t length = strcspn(list, ",");
  while (list[length] && list[length + 1] == ',') length += 2 + strcspn(list + length + 2, ",");
  return length;
}

static void put_tally_options(FILE *key, const char *list) {
  for (size_t length; *list; list += length + (list[length] == ',')) {
    length = option_length(list);
    if (!starts_with_any(list, per_run_tally_options)) put_word(key, "-Xtally:", list, length);
  }
}

static bool is_keyed_property(const char *name, bool has_modules) {
  if (!starts_with_any(name, jdk_properties) || starts_with_any(name, per_run_properties))
    return false;
  if (has_modules) return !starts_with_any(name, module_properties);
  return !starts_with_any(name, late_phase_properties) && !starts_with(name, "jdk.module.");
}

static void put_boot_options(FILE *key) {
  bool has_modules = snapshot_options_stage() == STAGE_BOOTED;
  if (!has_modules) fprintf(key, BEFORE_MODULES_WORD "%c", '\0');
  if (vm_arguments.agents.count) fprintf(key, NO_PRELOAD_WORD "%c", '\0');
  if (options.count) fprintf(key, COUNTING_WORD "%c", '\0');
  if (options.schedule) fprintf(key, "-Xtally:schedule=0%c", '\0'); /* all seeds have one code */
  static const char *const verify_modes[] = {
      [VERIFY_APPLICATION] = "remote", [VERIFY_NONE] = "none", [VERIFY_ALL] = "all"};
  if (loader_settings.verify != VERIFY_APPLICATION)
    fprintf(key, "-Xverify:%s%c", verify_modes[loader_settings.verify], '\0');
  for (uint32_t i = 0; i < vm_arguments.given.count; i++) {
    const char *word = vm_arguments.given.items[i];
    if (starts_with(word, "-javaagent:")) word = JAVA_AGENT_MODULE_OPTION;
    if (starts_with_any(word, keyed_options) ||
        (has_modules && starts_with_any(word, module_options)))
      put_word(key, "", word, strlen(word));
    if (starts_with(word, "-Xtally:")) put_tally_options(key, strchr(word, ':') + 1);
  }
  if (arguments_rule_out_optimizer()) fprintf(key, "-Xtally:tier=baseline%c", '\0');
  for (uint32_t i = 0; i < vm_arguments.properties.count; i++) {
    Property property = vm_arguments.properties.items[i];
    if (is_keyed_property(property.key, has_modules))
      fprintf(key, "-D%s=%s%c", property.key, property.value, '\0');
  }
}

/* The program's name only chooses among snapshots, any of which would be right. A jar goes by its
 * name without its folder or any digit, so that a new version, a copy, or a build tool's temporary
 * jar has the same. */
static void put_program(FILE *key) {
  const char *command = arguments_property("sun.java.command") ?: "";
  const char *end = command + strcspn(command, " "), *class_path = arguments_class_path();
  size_t jar_length = class_path ? strlen(class_path) : 0;
  bool is_jar = jar_length > 0 && strncmp(command, class_path, jar_length) == 0 &&
                (!command[jar_length] || command[jar_length] == ' ');
  if (is_jar) {
    end = command + jar_length;
    const char *slash = memrchr(command, '/', jar_length);
    if (slash) command = slash + 1;
  }
  fputs("-Dsun.java.command=", key);
  for (; command < end; command++)
    if (!is_jar || !isdigit((unsigned char)*command)) fputc(*command, key);
  fputc('\0', key);
}

CacheKeys snapshot_options_keys(void) {
  char *text = NULL;
  size_t size_bytes = 0;
  FILE *key = open_memstream(&text, &size_bytes);
  if (!key) fatal("out of native memory");
  char *facts = key_facts(false);
  fprintf(key, "%s%c", facts, '\0');
  free(facts);
  put_boot_options(key);
  size_t boot_bytes = (size_t)ftell(key);
  put_program(key);
  if (fclose(key) != 0) fatal("out of native memory");
  return (CacheKeys){{text, boot_bytes}, {text, size_bytes}}; /* without the program, and with it */
}
