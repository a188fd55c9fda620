#include <jni.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

JNIEXPORT jstring JNICALL Java_Arguments_many(JNIEnv *env, jclass cls, jbyte a, jfloat b, jlong c,
                                              jdouble d, jchar e, jobject f, jshort g, jfloat h,
                                              jboolean i, jdouble j, jint k, jfloat l, jdouble m,
                                              jfloat n, jdouble o, jfloat p, jlong q, jdouble r,
                                              jbyte s, jobject t) {
  char text[256];
  snprintf(text, sizeof text, "%d %g %lld %g %d %d %d %g %d %g %d %g %g %g %g %g %lld %g %d %d", a,
           b, (long long)c, d, e, (*env)->GetStringLength(env, f), g, h, i, j, k, l, m, n, o, p,
           (long long)q, r, s, t == NULL);
  return (*env)->NewStringUTF(env, text);
}

/* The compiler may leave the upper bits of the result register set; the VM has to narrow it. */
JNIEXPORT jbyte JNICALL Java_Arguments_toByte(JNIEnv *env, jclass cls, jint value) {
  return (jbyte)value;
}
JNIEXPORT jchar JNICALL Java_Arguments_toChar(JNIEnv *env, jclass cls, jint value) {
  return (jchar)value;
}
JNIEXPORT jshort JNICALL Java_Arguments_toShort(JNIEnv *env, jclass cls, jint value) {
  return (jshort)value;
}
JNIEXPORT jboolean JNICALL Java_Arguments_toBoolean(JNIEnv *env, jclass cls, jint value) {
  return (jboolean)value;
}
JNIEXPORT jfloat JNICALL Java_Arguments_half(JNIEnv *env, jclass cls, jfloat value) {
  return value / 2;
}

JNIEXPORT jint JNICALL Java_Arguments_over_1loaded___3I(JNIEnv *env, jclass cls, jintArray values) {
  return (*env)->GetArrayLength(env, values);
}

JNIEXPORT jint JNICALL Java_Arguments_over_1loaded__Ljava_lang_String_2(JNIEnv *env, jclass cls,
                                                                        jstring text) {
  return (*env)->GetStringLength(env, text);
}

JNIEXPORT jint JNICALL Java_Arguments_caf_000e9(JNIEnv *env, jclass cls) { return 5; }

static jobject call_with_list(JNIEnv *env, jclass cls, jmethodID method, ...) {
  va_list arguments;
  va_start(arguments, method);
  jobject result = (*env)->CallStaticObjectMethodV(env, cls, method, arguments);
  va_end(arguments);
  return result;
}

JNIEXPORT jstring JNICALL Java_Arguments_callBack(JNIEnv *env, jclass cls, jint form) {
  jmethodID target = (*env)->GetStaticMethodID(env, cls, "target",
                                               "(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;");
  jvalue v[9];
  memset(v, 0x55, sizeof v);
  v[0].z = JNI_TRUE;
  v[1].b = -2;
  v[2].c = 0xFFFD;
  v[3].s = -4;
  v[4].i = -5;
  v[5].j = -6000000000LL;
  v[6].f = 7.5f;
  v[7].d = 8.25;
  v[8].l = cls;
  if (form == 0) {
    return (*env)->CallStaticObjectMethod(env, cls, target, v[0].z, v[1].b, v[2].c, v[3].s, v[4].i,
                                          v[5].j, v[6].f, v[7].d, v[8].l);
  }
  if (form == 1) {
    return call_with_list(env, cls, target, v[0].z, v[1].b, v[2].c, v[3].s, v[4].i, v[5].j, v[6].f,
                          v[7].d, v[8].l);
  }
  return (*env)->CallStaticObjectMethodA(env, cls, target, v);
}

JNIEXPORT jbyteArray JNICALL Java_Arguments_utf(JNIEnv *env, jclass cls, jstring text) {
  jsize length = (*env)->GetStringUTFLength(env, text);
  jbyteArray result = (*env)->NewByteArray(env, length);
  const char *bytes = (*env)->GetStringUTFChars(env, text, NULL);
  (*env)->SetByteArrayRegion(env, result, 0, length, (const jbyte *)bytes);
  (*env)->ReleaseStringUTFChars(env, text, bytes);
  return result;
}

JNIEXPORT jstring JNICALL Java_Arguments_fromUtf(JNIEnv *env, jclass cls) {
  return (*env)->NewStringUTF(env, "z\xC0\x80\xE2\x82\xAC\xED\xA0\xBD\xED\xB8\x80");
}

JNIEXPORT jboolean JNICALL Java_Arguments_locked(JNIEnv *env, jobject self) {
  jclass thread = (*env)->FindClass(env, "java/lang/Thread");
  jmethodID holds_lock =
      (*env)->GetStaticMethodID(env, thread, "holdsLock", "(Ljava/lang/Object;)Z");
  return (*env)->CallStaticBooleanMethod(env, thread, holds_lock, self);
}
