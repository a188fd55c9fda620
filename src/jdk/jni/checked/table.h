/* -Xcheck:jni: a function table that checks each call against the JNI specification, and then
 * passes it to the usual table. A fault that would corrupt memory ends the process; others get a
 * warning. */
#pragma once

#include "jdk/jni/table.h"

const JniTable *checked_jni_make_table(const JniTable *unchecked);
