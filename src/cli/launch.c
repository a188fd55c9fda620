/* Runs a Java program on Tally through the JDK's launcher. libjli is the whole of the `java`
 * command but for a small main function, whose work is done here: it expands JDK_JAVA_OPTIONS and
 * @argfiles, then calls JLI_Launch. The option -XXaltjvm=DIR makes that load DIR/libjvm.so. The JDK
 * ships no header for this library. */
#include "cli/launch.h"

#include <dlfcn.h>
#include <jni.h>

#include "base/base.h"
#include "base/command_line.h"
#include "cli/jdk.h"
#include "cli/path.h"

typedef struct {
  char **items;
  size_t count;
} JliList; /* the leading fields of a list that libjli allocates */

typedef struct {
  void (*init_arg_processing)(jboolean is_tool, jboolean disable_argfiles);
  JliList *(*list_new)(size_t capacity);
  void (*list_add)(JliList *list, char *item);
  jboolean (*add_args_from_env_var)(JliList *list, const char *name);
  JliList *(*preprocess_arg)(const char *argument, jboolean split_source_option);
  int (*launch)(int argc, char **argv, int tool_argc, const char **tool_argv, int class_path_count,
                const char **class_path, const char *full_version, const char *dot_version,
                const char *program_name, const char *launcher_name, jboolean is_tool,
                jboolean expand_wildcards, jboolean is_javaw, jint ergonomics);
} Jli;

static void *jli_symbol(void *library, const char *name) {
  void *symbol = dlsym(library, name);
  if (!symbol) fatal("the JDK's launcher library is not usable: %s", dlerror());
  return symbol;
}

/* The library is global because the VM learns java.home from where JLI_Launch lies. */
static Jli jli_open(const Jdk *jdk) {
  void *library = dlopen(path_join(jdk->home, "lib/libjli.so"), RTLD_LAZY | RTLD_GLOBAL);
  if (!library) fatal("cannot load the JDK's launcher library: %s", dlerror());
  return (Jli){
      .init_arg_processing = jli_symbol(library, "JLI_InitArgProcessing"),
      .list_new = jli_symbol(library, "JLI_List_new"),
      .list_add = jli_symbol(library, "JLI_List_add"),
      .add_args_from_env_var = jli_symbol(library, "JLI_AddArgsFromEnvVar"),
      .preprocess_arg = jli_symbol(library, "JLI_PreprocessArg"),
      .launch = jli_symbol(library, "JLI_Launch"),
  };
}

static JliList *expand_arguments(const Jli *jli, char *vm_option, char **arguments) {
  jli->init_arg_processing(JNI_FALSE, JNI_FALSE);
  JliList *list = jli->list_new(32);
  jli->list_add(list, checked_strdup(installation_executable()));
  jli->add_args_from_env_var(list, "JDK_JAVA_OPTIONS");
  if (vm_option) jli->list_add(list, vm_option);
  for (; *arguments; arguments++) {
    JliList *expansion = jli->preprocess_arg(*arguments, JNI_TRUE);
    if (!expansion) jli->list_add(list, *arguments);
    for (size_t i = 0; expansion && i < expansion->count; i++)
      jli->list_add(list, expansion->items[i]);
  }
  return list;
}

/* The launcher looks for options that choose a VM up to the first word that is neither an option
 * nor its value. It removes them all and obeys the last, so ours has to come at the very end, or a
 * script's `-server` would start HotSpot. */
static size_t last_place_to_choose_vm(const JliList *list) {
  size_t place = 1;
  while (place < list->count && list->items[place][0] == '-') {
    size_t words = command_line_takes_value(list->items[place]) ? 2 : 1;
    if (place + words > list->count) break;
    place += words;
  }
  return place;
}

int launch_java(char *vm_option, char **arguments) {
  Jdk jdk = jdk_find();
  installation_library_file("libjvm.so"); /* fails clearly if the VM is missing */
  Jli jli = jli_open(&jdk);
  JliList *list = expand_arguments(&jli, vm_option, arguments);

  size_t place = last_place_to_choose_vm(list);
  char **argv = checked_calloc(list->count + 2, sizeof *argv);
  memcpy(argv, list->items, place * sizeof *argv);
  argv[place] = checked_format("-XXaltjvm=%s", installation_library_folder());
  memcpy(argv + place + 1, list->items + place, (list->count - place) * sizeof *argv);

  return jli.launch((int)list->count + 1, argv, 0, NULL, 0, NULL, jdk.version, "0.0", "tally",
                    "openjdk", JNI_FALSE, JNI_TRUE, JNI_FALSE, 0);
}
