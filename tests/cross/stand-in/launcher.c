/* The part of libjli that the tally command calls. It knows -cp and -jar, and hands every other
 * option to the VM. */
#include "stand_in.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAIN_IS_CLASS = 1, MAIN_IS_JAR = 2 }; /* for LauncherHelper */
enum { MAIN_STACK_BYTES = 2 << 20 };

/* ---- Arguments, which are not expanded ---- */

typedef struct List {
  char **items;
  size_t count;
} List;

JNIEXPORT void JLI_InitArgProcessing(jboolean is_tool, jboolean disable_argfiles) {}
JNIEXPORT jboolean JLI_AddArgsFromEnvVar(List *list, const char *name) { return false; }
JNIEXPORT List *JLI_PreprocessArg(const char *argument, jboolean split) { return NULL; }
JNIEXPORT List *JLI_List_new(size_t capacity) { return calloc(1, sizeof(List)); }

JNIEXPORT void JLI_List_add(List *list, char *item) {
  list->items = reallocarray(list->items, list->count + 1, sizeof item);
  list->items[list->count++] = item;
}

/* ---- Launching ---- */

typedef struct Launch {
  JavaVMInitArgs vm_arguments;
  const char *vm_folder, *class_path;
  jint main_kind;
  char **words; /* the main class or jar, and then its arguments */
  int status;
} Launch;

static char *joined(const char *first, const char *second) {
  char *text = NULL;
  if (asprintf(&text, "%s%s", first, second) < 0) abort();
  return text;
}

static void add_option(Launch *launch, char *option) {
  launch->vm_arguments.options[launch->vm_arguments.nOptions++].optionString = option;
}

static void read_options(Launch *launch) {
  static const char choice[] = "-XXaltjvm=";
  for (char *word; (word = *launch->words) && word[0] == '-'; launch->words++) {
    if (strncmp(word, choice, strlen(choice)) == 0) {
      launch->vm_folder = word + strlen(choice);
    } else if (strcmp(word, "-cp") == 0 && launch->words[1]) {
      launch->class_path = *++launch->words;
    } else if (strcmp(word, "--add-exports") == 0 && launch->words[1]) {
      add_option(launch, joined("--add-exports=", *++launch->words));
    } else if (strcmp(word, "-jar") == 0) {
      launch->main_kind = MAIN_IS_JAR;
    } else {
      add_option(launch, word);
    }
  }
}

static jobjectArray strings_of(JNIEnv *env, char **words) {
  jsize count = 0;
  while (words[count]) count++;
  jobjectArray array =
      (*env)->NewObjectArray(env, count, (*env)->FindClass(env, "java/lang/String"), NULL);
  for (jsize i = 0; i < count; i++) {
    (*env)->SetObjectArrayElement(env, array, i, (*env)->NewStringUTF(env, words[i]));
  }
  return array;
}

static void call_main(JNIEnv *env, const Launch *launch) {
  jclass helper = (*env)->FindClass(env, "sun/launcher/LauncherHelper");
  jmethodID load = (*env)->GetStaticMethodID(env, helper, "checkAndLoadMain",
                                             "(ZILjava/lang/String;)Ljava/lang/Class;");
  jclass class = (*env)->CallStaticObjectMethod(env, helper, load, true, launch->main_kind,
                                                (*env)->NewStringUTF(env, *launch->words));
  jmethodID method =
      class ? (*env)->GetStaticMethodID(env, class, "main", "([Ljava/lang/String;)V") : NULL;
  if (method) (*env)->CallStaticVoidMethod(env, class, method, strings_of(env, launch->words + 1));
}

static void *run(void *argument) {
  Launch *launch = argument;
  void *library = dlopen(joined(launch->vm_folder, "/libjvm.so"), RTLD_NOW | RTLD_GLOBAL);
  __typeof__(JNI_CreateJavaVM) *create = library ? dlsym(library, "JNI_CreateJavaVM") : NULL;
  JavaVM *vm = NULL;
  JNIEnv *env = NULL;
  if (!create) fprintf(stderr, "%s\n", dlerror());
  if (!create || create(&vm, (void **)&env, &launch->vm_arguments) != JNI_OK) return NULL;
  call_main(env, launch);
  launch->status = (*env)->ExceptionCheck(env);
  (*vm)->DetachCurrentThread(vm);
  (*vm)->DestroyJavaVM(vm);
  return NULL;
}

JNIEXPORT int JLI_Launch(int argc, char **argv) {
  JavaVMOption options[argc + 2];
  Launch launch = {
      {JNI_VERSION_1_2, 0, options, false}, "", ".", MAIN_IS_CLASS, argv + 1, EXIT_FAILURE};
  read_options(&launch);
  if (!*launch.words) {
    fputs("the stand-in launcher needs a main class or a jar\n", stderr);
    return EXIT_FAILURE;
  }
  add_option(&launch, joined("-Djava.class.path=",
                             launch.main_kind == MAIN_IS_JAR ? *launch.words : launch.class_path));
  add_option(&launch, joined("-Dsun.java.command=", *launch.words));

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, MAIN_STACK_BYTES);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, run, &launch) == 0) pthread_join(thread, NULL);
  return launch.status;
}
