/* The JDK's libraries that loading needs only now and then. */
#pragma once

void jdk_library_init(const char *java_home);
/* Opens lib/libLIBRARY.so if need be. Failure is fatal. */
void *jdk_library_function(const char *library, const char *name);
