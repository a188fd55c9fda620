/* Verification by type inference (JVMS 4.10.2), for the old class files that have no stack maps. It
 * is left to the JDK's libverify, as on the stock JVM. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* libverify reads the class through jdk/jvm/verify.c. It loads classes, and so can collect and
 * throw. */
bool legacy_verify(Thread *thread, Class *class);
