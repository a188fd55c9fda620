#include <jni.h>
#include <stdio.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

static JNIEnv *env;
static jclass table;

static void report(const char *label, jobject value) {
  JNI(CallStaticVoidMethod, table,
      JNI(GetStaticMethodID, table, "report", "(Ljava/lang/String;Ljava/lang/Object;)V"),
      JNI(NewStringUTF, label), value);
}

static void number(const char *label, double value) {
  char text[40];
  snprintf(text, sizeof text, "%.17g", value);
  report(label, JNI(NewStringUTF, text));
}

static void thrown(const char *label) {
  jthrowable exception = JNI(ExceptionCheck) ? JNI(ExceptionOccurred) : NULL;
  JNI(ExceptionClear);
  JNI(CallStaticVoidMethod, table,
      JNI(GetStaticMethodID, table, "reportThrown", "(Ljava/lang/String;Ljava/lang/Throwable;)V"),
      JNI(NewStringUTF, label), exception);
}

#define NUMBER(expression) number(#expression, expression)
#define OBJECT(expression) report(#expression, expression)
#define THROWN(expression) ((void)(expression), thrown(#expression))

JNIEXPORT jint JNICALL Java_Table_emptySlots(JNIEnv *given, jclass class) {
  env = given;
  table = JNI(NewGlobalRef, class);
  void *const *slots = (void *const *)*env;
  int count = 0;
  for (size_t i = 0; i < sizeof **env / sizeof *slots; i++) count += !slots[i];
  return count;
}

static jclass base, derived;
static jobject instance;

/* Calls a function of the V form with the arguments after `id`. */
#define WITH_LIST(name, Result, call)     \
  static Result name(jmethodID id, ...) { \
    va_list list;                         \
    va_start(list, id);                   \
    Result result = call;                 \
    va_end(list);                         \
    return result;                        \
  }

#define CALLS(Name, C, member, field, descriptor, value, SHOW)                                 \
  WITH_LIST(virtual##Name, C, JNI(Call##Name##MethodV, instance, id, list))                    \
  WITH_LIST(exact##Name, C, JNI(CallNonvirtual##Name##MethodV, instance, base, id, list))      \
  WITH_LIST(static##Name, C, JNI(CallStatic##Name##MethodV, derived, id, list))                \
  static void calls##Name(void) {                                                              \
    jvalue argument = {.member = value};                                                       \
    jmethodID flip = JNI(GetMethodID, base, "flip", "(" descriptor ")" descriptor);            \
    jmethodID twice = JNI(GetStaticMethodID, derived, "twice", "(" descriptor ")" descriptor); \
    SHOW(JNI(Call##Name##Method, instance, flip, argument.member));                            \
    SHOW(JNI(Call##Name##MethodA, instance, flip, &argument));                                 \
    SHOW(virtual##Name(flip, argument.member));                                                \
    SHOW(JNI(CallNonvirtual##Name##Method, instance, base, flip, argument.member));            \
    SHOW(JNI(CallNonvirtual##Name##MethodA, instance, base, flip, &argument));                 \
    SHOW(exact##Name(flip, argument.member));                                                  \
    SHOW(JNI(CallStatic##Name##Method, derived, twice, argument.member));                      \
    SHOW(JNI(CallStatic##Name##MethodA, derived, twice, &argument));                           \
    SHOW(static##Name(twice, argument.member));                                                \
    jfieldID own = JNI(GetFieldID, derived, field, descriptor);                                \
    jfieldID shared = JNI(GetStaticFieldID, derived, "s" field, descriptor);                   \
    JNI(Set##Name##Field, instance, own, argument.member);                                     \
    JNI(SetStatic##Name##Field, derived, shared, argument.member);                             \
    SHOW(JNI(Get##Name##Field, instance, own));                                                \
    SHOW(JNI(GetStatic##Name##Field, derived, shared));                                        \
  }

#define PRIMITIVES(X)                    \
  X(Boolean, jboolean, z, "Z", JNI_TRUE) \
  X(Byte, jbyte, b, "B", -100)           \
  X(Char, jchar, c, "C", 0xfe00)         \
  X(Short, jshort, s, "S", -30000)       \
  X(Int, jint, i, "I", -2000000000)      \
  X(Long, jlong, j, "J", -(1LL << 50))   \
  X(Float, jfloat, f, "F", 1.5F)         \
  X(Double, jdouble, d, "D", -1e200)

#define X(Name, C, member, descriptor, value)                       \
  CALLS(Name, C, member, descriptor, descriptor, value, NUMBER)     \
  static void arrays##Name(void) {                                  \
    jarray array = JNI(New##Name##Array, 4);                        \
    C pair[2] = {value, 1};                                         \
    JNI(Set##Name##ArrayRegion, array, 1, 2, pair);                 \
    C *elements = JNI(Get##Name##ArrayElements, array, NULL);       \
    elements[3] = elements[1];                                      \
    JNI(Release##Name##ArrayElements, array, elements, JNI_COMMIT); \
    elements[0] = 1;                                                \
    JNI(Release##Name##ArrayElements, array, elements, JNI_ABORT);  \
    JNI(Get##Name##ArrayRegion, array, 2, 2, pair);                 \
    NUMBER(pair[0] == 1 && pair[1] == (C)(value));                  \
    NUMBER(JNI(GetArrayLength, array));                             \
    elements = JNI(GetPrimitiveArrayCritical, array, NULL);         \
    int is_as_set = elements[0] == 0 && elements[3] == (C)(value);  \
    JNI(ReleasePrimitiveArrayCritical, array, elements, 0);         \
    NUMBER(is_as_set);                                              \
  }
PRIMITIVES(X)
#undef X
CALLS(Object, jobject, l, "L", "Ljava/lang/Object;", JNI(NewStringUTF, "x"), OBJECT)
WITH_LIST(construct, jobject, JNI(NewObjectV, derived, id, list))

static void call_void_forms(jmethodID note, jmethodID remark, ...) {
  va_list lists[3];
  for (int i = 0; i < 3; i++) va_start(lists[i], remark);
  JNI(CallVoidMethod, instance, note, 1);
  JNI(CallVoidMethodA, instance, note, &(jvalue){.i = 2});
  JNI(CallVoidMethodV, instance, note, lists[0]);
  JNI(CallNonvirtualVoidMethod, instance, base, note, 4);
  JNI(CallNonvirtualVoidMethodA, instance, base, note, &(jvalue){.i = 5});
  JNI(CallNonvirtualVoidMethodV, instance, base, note, lists[1]);
  JNI(CallStaticVoidMethodA, derived, remark, &(jvalue){.i = 6});
  JNI(CallStaticVoidMethodV, derived, remark, lists[2]);
  for (int i = 0; i < 3; i++) va_end(lists[i]);
}

JNIEXPORT void JNICALL Java_Table_primitives(JNIEnv *unused, jclass class) {
  base = JNI(NewGlobalRef, JNI(FindClass, "Table$Base"));
  derived = JNI(NewGlobalRef, JNI(FindClass, "Table$Derived"));
  jmethodID constructor = JNI(GetMethodID, derived, "<init>", "(JFLjava/lang/String;)V");
  jvalue arguments[] = {{.j = 5}, {.f = 2.5F}, {.l = NULL}};
  jfieldID f = JNI(GetFieldID, derived, "F", "F");
  NUMBER(JNI(GetFloatField, JNI(NewObjectA, derived, constructor, arguments), f));
  NUMBER(JNI(GetFloatField, construct(constructor, (jlong)1, 3.5F, NULL), f));
  instance = JNI(NewGlobalRef, JNI(NewObject, derived, constructor, (jlong)1, 4.5F, NULL));
  NUMBER(JNI(GetFloatField, instance, f));
#define X(Name, ...) calls##Name(), arrays##Name();
  PRIMITIVES(X)
#undef X
  callsObject();
  call_void_forms(JNI(GetMethodID, base, "note", "(I)V"),
                  JNI(GetStaticMethodID, derived, "remark", "(I)V"), 3);
}

JNIEXPORT void JNICALL Java_Table_objects(JNIEnv *unused, jclass class, jbyteArray file,
                                          jobject loader, jobject heap_buffer) {
  jclass supplier = JNI(FindClass, "java/util/function/IntSupplier");
  NUMBER(JNI(GetVersion));
  NUMBER(JNI(CallIntMethod, instance, JNI(GetMethodID, supplier, "getAsInt", "()I")));
  NUMBER(JNI(GetIntField, instance, JNI(GetFieldID, derived, "hidden", "I")));
  NUMBER(JNI(GetStaticIntField, derived, JNI(GetStaticFieldID, derived, "hidden", "I")));
  OBJECT(JNI(GetSuperclass, derived));
  OBJECT(JNI(GetSuperclass, supplier));
  OBJECT(JNI(GetSuperclass, JNI(FindClass, "[[I")));
  OBJECT(JNI(GetObjectClass, instance));
  OBJECT(JNI(GetModule, JNI(FindClass, "[Ljava/lang/String;")));
  NUMBER(JNI(IsAssignableFrom, derived, supplier) + 2 * JNI(IsAssignableFrom, base, derived));
  NUMBER(JNI(IsInstanceOf, NULL, base) + 2 * JNI(IsInstanceOf, loader, base));
  NUMBER(JNI(GetMethodID, JNI(FindClass, "[I"), "hashCode", "()I") != NULL);
  NUMBER(JNI(GetStaticMethodID, derived, "<clinit>", "()V") != NULL);

  jmethodID note = JNI(GetMethodID, derived, "note", "(I)V");
  jfieldID field = JNI(GetStaticFieldID, derived, "sJ", "J");
  OBJECT(JNI(ToReflectedMethod, derived, note, JNI_FALSE));
  OBJECT(JNI(ToReflectedField, derived, field, JNI_TRUE));
  NUMBER(JNI(FromReflectedMethod, JNI(ToReflectedMethod, derived, note, JNI_FALSE)) == note);
  NUMBER(JNI(FromReflectedField, JNI(ToReflectedField, derived, field, JNI_TRUE)) == field);

  jbyte *bytes = JNI(GetByteArrayElements, file, NULL);
  OBJECT(JNI(DefineClass, NULL, loader, bytes, JNI(GetArrayLength, file)));
  THROWN(JNI(DefineClass, "Table$Defined", loader, bytes, JNI(GetArrayLength, file)));
  THROWN(JNI(DefineClass, NULL, loader, bytes, 20));
  JNI(ReleaseByteArrayElements, file, bytes, JNI_ABORT);

  jobjectArray array = JNI(NewObjectArray, 3, JNI(FindClass, "java/lang/Class"), base);
  JNI(SetObjectArrayElement, array, 1, NULL);
  OBJECT(array);
  OBJECT(JNI(GetObjectArrayElement, array, 2));

  jweak weak = JNI(NewWeakGlobalRef, array);
  NUMBER(JNI(GetObjectRefType, weak) + 10 * JNI(GetObjectRefType, base) +
         100 * JNI(GetObjectRefType, array) + 1000 * JNI(GetObjectRefType, loader));
  JNI(DeleteWeakGlobalRef, weak);
  NUMBER(JNI(EnsureLocalCapacity, 1000));
  NUMBER(JNI(MonitorEnter, array));
  NUMBER(JNI(MonitorExit, array));

  static char memory[12];
  jobject buffer = JNI(NewDirectByteBuffer, memory, sizeof memory);
  OBJECT(buffer);
  NUMBER(JNI(GetDirectBufferAddress, buffer) == memory);
  NUMBER(JNI(GetDirectBufferCapacity, buffer));
  NUMBER(JNI(GetDirectBufferAddress, heap_buffer) == NULL);
  NUMBER(JNI(GetDirectBufferCapacity, heap_buffer));
  JavaVM *vm = NULL;
  NUMBER(JNI(GetJavaVM, &vm) == JNI_OK && vm);
}

static void same_text(const char *label, jstring first, jstring second) {
  jmethodID equals =
      JNI(GetMethodID, JNI(GetObjectClass, first), "equals", "(Ljava/lang/Object;)Z");
  number(label, JNI(CallBooleanMethod, first, equals, second));
}

JNIEXPORT void JNICALL Java_Table_strings(JNIEnv *unused, jclass class, jstring text) {
  jsize length = JNI(GetStringLength, text);
  NUMBER(length);
  NUMBER(JNI(GetStringUTFLength, text));
  const jchar *chars = JNI(GetStringChars, text, NULL);
  same_text("chars", text, JNI(NewString, chars, length));
  JNI(ReleaseStringChars, text, chars);
  const char *utf = JNI(GetStringUTFChars, text, NULL);
  same_text("UTF", text, JNI(NewStringUTF, utf));
  jchar copy[16];
  char utf_copy[48];
  JNI(GetStringRegion, text, 0, length, copy);
  JNI(GetStringUTFRegion, text, 0, length, utf_copy);
  NUMBER(strcmp(utf, utf_copy));
  JNI(ReleaseStringUTFChars, text, utf);
  chars = JNI(GetStringCritical, text, NULL);
  int difference = memcmp(chars, copy, length * sizeof *copy);
  JNI(ReleaseStringCritical, text, chars);
  NUMBER(difference);
  THROWN(JNI(GetStringRegion, text, 1, length, copy));
  THROWN(JNI(GetStringUTFRegion, text, -1, 1, utf_copy));
}

JNIEXPORT void JNICALL Java_Table_misuse(JNIEnv *unused, jclass class, jobjectArray strings,
                                         jintArray numbers) {
  jint out[4];
  THROWN(JNI(FindClass, "no/Such"));
  THROWN(JNI(FindClass, "java.lang.String"));
  THROWN(JNI(FindClass, ""));
  THROWN(JNI(FindClass, "[Q"));
  THROWN(JNI(FindClass, "Ljava/lang/String;"));
  THROWN(JNI(GetMethodID, derived, "twice", "(I)I"));
  THROWN(JNI(GetMethodID, derived, "<init>", "()V"));
  THROWN(JNI(GetStaticMethodID, base, "<clinit>", "()V"));
  THROWN(JNI(GetFieldID, derived, "sI", "I"));
  THROWN(JNI(GetStaticFieldID, derived, "unheard of", "I"));
  THROWN(JNI(GetFieldID, JNI(FindClass, "[I"), "length", "I"));
  THROWN(JNI(AllocObject, JNI(FindClass, "java/lang/Number")));
  THROWN(JNI(CallVoidMethod, NULL, JNI(GetMethodID, base, "note", "(I)V"), 0));
  THROWN(JNI(NewIntArray, -1));
  THROWN(JNI(GetIntArrayRegion, numbers, 2, 2, out));
  THROWN(JNI(SetIntArrayRegion, numbers, 1, 0x7fffffff, out));
  THROWN(JNI(GetIntArrayRegion, numbers, 3, 0, out));
  THROWN(JNI(GetObjectArrayElement, strings, 1));
  THROWN(JNI(SetObjectArrayElement, strings, 0, numbers));
  THROWN(
      JNI(SetObjectArrayElement, JNI(NewObjectArray, 2, JNI(FindClass, "[[J"), NULL), 1, numbers));
  jstring blank = JNI(AllocObject, JNI(FindClass, "java/lang/String"));
  NUMBER(JNI(GetStringLength, blank) + JNI(GetStringUTFLength, blank));
  NUMBER(!JNI(GetStringChars, blank, NULL) && !JNI(GetStringUTFChars, blank, NULL));
  THROWN(JNI(MonitorExit, numbers));
  THROWN(JNI(MonitorEnter, NULL));
  THROWN(JNI(Throw, JNI(AllocObject, JNI(FindClass, "java/io/IOException"))));
  THROWN(JNI(ThrowNew, JNI(FindClass, "java/io/EOFException"), NULL));
  THROWN(JNI(RegisterNatives, base, (&(JNINativeMethod){"note", "(I)V", out}), 1));
  /* Against the rules, but common: a call with an exception pending. */
  THROWN((JNI(NewIntArray, -1), JNI(NewStringUTF, "meanwhile")));
}
