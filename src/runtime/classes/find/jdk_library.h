/* The JDK's native libraries that class loading needs only now and then: libverify and libjimage.
 * They are opened on first use, so that other runs do not pay for them. */
#pragma once

void jdk_library_init(const char *java_home);
/* Opens lib/libLIBRARY.so if need be. Failure is fatal. */
void *jdk_library_function(const char *library, const char *name);
