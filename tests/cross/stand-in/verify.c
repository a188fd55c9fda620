/* The JDK's verifier of class files older than version 50. The stand-in takes them on trust. */
#include "stand_in.h"

JNIEXPORT jboolean VerifyClassForMajorVersion(JNIEnv *env, jclass class, char *message,
                                              jint message_bytes, jint version) {
  return true;
}
