/* Prints what JVMTI says of the classes that Described names. */
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CALL(function, ...) ((*jvmti)->function(jvmti, __VA_ARGS__))

static jvmtiEnv *jvmti;
static atomic_bool was_compiled, was_prepared;
static jniNativeInterface *original;

static const char *text(const char *maybe) { return maybe ? maybe : "-"; }

static char *name_of(jmethodID method) {
  char *name = NULL;
  return CALL(GetMethodName, method, &name, NULL, NULL) ? "" : name;
}

static void describe_code(jmethodID method) {
  jint count = 0, locals = 0;
  jlocation start = 0, end = 0;
  unsigned char *bytes = NULL;
  CALL(GetMaxLocals, method, &locals);
  CALL(GetMethodLocation, method, &start, &end);
  CALL(GetBytecodes, method, &count, &bytes);
  printf("    %d locals, %d bytes from %ld to %ld\n", locals, count, (long)start, (long)end);
  jvmtiLineNumberEntry *lines = NULL;
  CALL(GetLineNumberTable, method, &count, &lines);
  for (int i = 0; i < count; i++)
    printf("    line %d at %ld\n", lines[i].line_number, (long)lines[i].start_location);
  jvmtiLocalVariableEntry *variables = NULL;
  CALL(GetLocalVariableTable, method, &count, &variables);
  for (const jvmtiLocalVariableEntry *it = variables; it < variables + count; it++)
    printf("    %s %s %s in %d at %ld+%d\n", it->name, it->signature, text(it->generic_signature),
           it->slot, (long)it->start_location, it->length);
}

static void describe_members(jclass class) {
  jint count = 0, modifiers = 0, slots = 0;
  jfieldID *fields = NULL;
  char *name = NULL, *type = NULL, *generic = NULL;
  CALL(GetClassFields, class, &count, &fields);
  for (int i = 0; i < count; i++) {
    CALL(GetFieldName, class, fields[i], &name, &type, &generic);
    CALL(GetFieldModifiers, class, fields[i], &modifiers);
    printf("  %x %s %s %s\n", modifiers & 0xff, name, type, text(generic));
  }
  jmethodID *methods = NULL;
  CALL(GetClassMethods, class, &count, &methods);
  for (int i = 0; i < count; i++) {
    CALL(GetMethodModifiers, methods[i], &modifiers);
    int error = CALL(GetArgumentsSize, methods[i], &slots);
    printf("  %x %s, %d slots\n", modifiers, name_of(methods[i]), error ? -error : slots);
    if (strcmp(name_of(methods[i]), "run") == 0) describe_code(methods[i]);
  }
}

JNIEXPORT void Java_Described_describe(JNIEnv *jni, jclass self, jclass class) {
  char *name = NULL, *generic = NULL, *source = NULL;
  jint status = 0, modifiers = 0, count = 0;
  jboolean is_modifiable = 0;
  jclass *interfaces = NULL;
  CALL(GetClassSignature, class, &name, &generic);
  CALL(GetClassStatus, class, &status);
  CALL(GetClassModifiers, class, &modifiers);
  CALL(IsModifiableClass, class, &is_modifiable);
  CALL(GetImplementedInterfaces, class, &count, &interfaces);
  int error = CALL(GetSourceFileName, class, &source);
  printf("%s %s, status %d, modifiers %x, modifiable %d, %d interfaces, source %s %d\n", name,
         text(generic), status, modifiers & ~0x20, is_modifiable, count, error ? "-" : source,
         error);
  describe_members(class);
  printf("bad input: %d %d %d, JNI %x\n", CALL(GetClassStatus, NULL, &status),
         CALL(GetClassStatus, self, NULL), CALL(GetMethodName, NULL, &name, NULL, NULL),
         (*jni)->GetVersion(jni) & 0xff);
  fflush(stdout);
}

JNIEXPORT jint Java_Described_replaced(JNIEnv *jni, jclass self) { return 1; }
JNIEXPORT jint Java_Described_wrapped(JNIEnv *jni, jclass self) { return 40; }
JNIEXPORT jboolean Java_Described_wasCompiled(JNIEnv *jni, jclass self) { return was_compiled; }

/* Keeps the ID of a method whose class is about to be unloaded, or asks about the kept one. */
JNIEXPORT jint Java_Described_askLater(JNIEnv *jni, jclass self, jclass class) {
  static jmethodID kept;
  char *name = NULL;
  if (class) kept = (*jni)->GetMethodID(jni, class, "run", "()V");
  return CALL(GetMethodName, kept, &name, NULL, NULL);
}

static jint replacement(JNIEnv *jni, jclass self) { return 2; }
static jint marked_version(JNIEnv *jni) { return original->GetVersion(jni) | 0x7f; }

static void on_bind(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method, void *function,
                    void **changed) {
  if (function == Java_Described_replaced) *changed = replacement;
}

static void on_compiled(jvmtiEnv *env, jmethodID method, jint size, const void *start,
                        jint map_length, const jvmtiAddrLocationMap *map, const void *details) {
  if (size > 0 && start && strcmp(name_of(method), "run") == 0) was_compiled = 1;
}

/* Gives a second thread the time to run the class's code too early. */
static void on_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class) {
  char *name = NULL;
  if (CALL(GetClassSignature, class, &name, NULL) || strcmp(name, "LDescribed$Raced;") != 0) return;
  usleep(100000);
  was_prepared = 1;
}

JNIEXPORT jboolean Java_Described_wasPrepared(JNIEnv *jni, jclass self) { return was_prepared; }

static void on_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  jniNativeInterface *changed = NULL;
  CALL(GetJNIFunctionTable, &original);
  CALL(GetJNIFunctionTable, &changed);
  changed->GetVersion = marked_version;
  CALL(SetJNIFunctionTable, changed);
  printf("too late: %d\n", CALL(SetSystemProperty, "changed", "again"));
  fflush(stdout);
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  if (options || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities wanted = {.can_get_bytecodes = 1,
                              .can_get_line_numbers = 1,
                              .can_get_source_file_name = 1,
                              .can_access_local_variables = 1,
                              .can_maintain_original_method_order = 1,
                              .can_set_native_method_prefix = 1,
                              .can_generate_native_method_bind_events = 1,
                              .can_generate_compiled_method_load_events = 1};
  jvmtiEventCallbacks callbacks = {.VMInit = on_init,
                                   .ClassPrepare = on_prepare,
                                   .NativeMethodBind = on_bind,
                                   .CompiledMethodLoad = on_compiled};
  return CALL(AddCapabilities, &wanted) || CALL(SetEventCallbacks, &callbacks, sizeof callbacks) ||
         CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL) ||
         CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND, NULL) ||
         CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD, NULL) ||
         CALL(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, NULL) ||
         CALL(SetNativeMethodPrefix, "traced_") || CALL(SetSystemProperty, "changed", "after");
}
