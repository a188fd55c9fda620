/* libjimage only has to load: the VM itself defines its one native method. */
#include "stand_in.h"

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) { return JNI_VERSION_1_8; }
