/* Verification by type inference (JVMS 4.10.2), for class files that have no stack maps. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Runs the JDK's libverify, which reads the class through jdk/jvm/verify.c. */
bool legacy_verify(Thread *thread, Class *class);
