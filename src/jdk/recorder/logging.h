/* Passes jdk.jfr's messages to the VM's logs, and tells it which of them are wanted. It numbers its
 * sets of tags, and numbers them differently in each version. recorder.h has one more entry. */
#pragma once

#include "runtime/runtime.h"

/* `tag` is a LogTag, and `id` its number. */
void logging_subscribe(Object *tag, int32_t id);
/* `level` is the JDK's number. */
void logging_print(int32_t id, int32_t level, const Object *message);
/* For -Xlog:jfr+event, which shows the events themselves. `lines` is a String[]. */
void logging_print_event(int32_t level, const Object *lines, bool is_system);
