/* A library that only has to load, as its native methods are in libjava or in the VM. */
#include "stand_in.h"

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) { return JNI_VERSION_1_8; }
