/* Verification by type inference (JVMS 4.10.2), for class files that have no stack maps. */
#pragma once

#include "runtime/classes/records.h"

/* Runs the JDK's libverify, which reads the class through jdk/jvm_verify.c. */
bool legacy_verify(Thread *thread, Class *class);
