/* JNI's invocation interface: making the VM, and attaching native threads to it. */
#pragma once

#include <jni.h>
#include <stdbool.h>

/* Its address is the process's one JavaVM. */
extern JavaVM java_vm;

bool jni_version_is_supported(jint version);
