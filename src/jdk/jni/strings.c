/* JNI's access to strings. Most are stored as Latin-1, which JNI has no way to show, so every
 * buffer that it hands out is a copy. */
#include "runtime/objects/strings.h"
#include "base/spare_memory.h"
#include "jdk/jni/table.h"

static jstring NewString(JNIEnv *env, const jchar *chars, jsize length) {
  ENTER_JNI(thread, env); /* ENTER_VM for a function that may throw */
  return to_jni(thread, string_from_chars(thread, chars, length));
}

static jstring NewStringUTF(JNIEnv *env, const char *text) {
  ENTER_JNI(thread, env);
  return text ? to_jni(thread, string_from_text(thread, text)) : NULL;
}

static jsize GetStringLength(JNIEnv *env, jstring string) {
  ENTER_VM(thread, env);
  return string_length(from_jni(string));
}

static jlong GetStringUTFLengthAsLong(JNIEnv *env, jstring handle) {
  ENTER_VM(thread, env);
  const Object *string = from_jni(handle);
  return (jlong)string_get_utf(string, 0, string_length(string), NULL);
}

static jsize GetStringUTFLength(JNIEnv *env, jstring string) {
  jlong size_bytes = GetStringUTFLengthAsLong(env, string);
  return (jsize)MIN(size_bytes, INT32_MAX);
}

/* A string that AllocObject made has no characters to give, as on the stock JVM. */
static bool is_constructed(const Object *string) {
  return known_get(string, KNOWN_String_value) != NULL;
}

static void *new_buffer(Thread *thread, size_t size_bytes, jboolean *is_copy) {
  void *buffer = optional_malloc(size_bytes);
  if (!buffer)
    throw_format(thread, KNOWN_OutOfMemoryError, "no native memory for a copy of the string");
  report_copy(is_copy, true);
  return buffer;
}

static const jchar *GetStringChars(JNIEnv *env, jstring handle, jboolean *is_copy) {
  ENTER_JNI(thread, env);
  const Object *string = from_jni(handle);
  if (!is_constructed(string)) return NULL;
  int32_t length = string_length(string);
  jchar *chars = new_buffer(thread, ((size_t)length + 1) * sizeof *chars, is_copy);
  if (!chars) return NULL;
  string_get_chars(string, 0, length, chars);
  chars[length] = 0;
  return chars;
}

static const char *GetStringUTFChars(JNIEnv *env, jstring handle, jboolean *is_copy) {
  ENTER_JNI(thread, env);
  const Object *string = from_jni(handle);
  if (!is_constructed(string)) return NULL;
  int32_t length = string_length(string);
  char *text = new_buffer(thread, string_get_utf(string, 0, length, NULL) + 1, is_copy);
  if (text) text[string_get_utf(string, 0, length, text)] = '\0';
  return text;
}

static void ReleaseStringChars(UNUSED JNIEnv *env, UNUSED jstring string, const jchar *chars) {
  free((void *)chars);
}

static void ReleaseStringUTFChars(UNUSED JNIEnv *env, UNUSED jstring string, const char *text) {
  free((void *)text);
}

static bool check_region(Thread *thread, const Object *string, jsize start, jsize count) {
  if (start >= 0 && count >= 0 && start <= string_length(string) - count) return true;
  throw_new(thread, KNOWN_StringIndexOutOfBoundsException);
  return false;
}

static void GetStringRegion(JNIEnv *env, jstring string, jsize start, jsize count, jchar *out) {
  ENTER_JNI(thread, env);
  if (check_region(thread, from_jni(string), start, count) && count)
    string_get_chars(from_jni(string), start, count, out);
}

/* The specification promises no final NUL, but the JDK's own libraries count on one. */
static void GetStringUTFRegion(JNIEnv *env, jstring string, jsize start, jsize count, char *out) {
  ENTER_JNI(thread, env);
  if (check_region(thread, from_jni(string), start, count) && out)
    out[string_get_utf(from_jni(string), start, count, out)] = '\0';
}

void jni_add_strings(JniTable *table) {
  table->NewString = NewString;
  table->NewStringUTF = NewStringUTF;
  table->GetStringLength = GetStringLength;
  table->GetStringUTFLength = GetStringUTFLength;
  jni_later_functions(table)->GetStringUTFLengthAsLong = GetStringUTFLengthAsLong;
  table->GetStringChars = table->GetStringCritical = GetStringChars;
  table->ReleaseStringChars = table->ReleaseStringCritical = ReleaseStringChars;
  table->GetStringUTFChars = GetStringUTFChars;
  table->ReleaseStringUTFChars = ReleaseStringUTFChars;
  table->GetStringRegion = GetStringRegion;
  table->GetStringUTFRegion = GetStringUTFRegion;
}
