/* The process's one JavaVM, which JNI_CreateJavaVM hands out and native libraries are given. */
#pragma once

#include <jni.h>

extern JavaVM java_vm;
