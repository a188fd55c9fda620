/* The syntax of a class file's text: modified UTF-8, names and descriptors (JVMS 4.2 to 4.4.7).
 * These are pure functions, safe on any bytes. The rules depend on the class file's `version`. */
#pragma once

#include "base/base.h"

typedef struct Text {
  const char *at, *end;
} Text;

bool syntax_is_utf8(Text text, uint32_t version);
/* A class or interface name, or an array's descriptor. */
bool syntax_is_class_name(Text text, uint32_t version);
bool syntax_is_field_name(Text text, uint32_t version);
bool syntax_is_method_name(Text text, uint32_t version);
bool syntax_is_field_descriptor(Text text, uint32_t version);
/* The slots that a method descriptor's parameters take, or -1 if it is none. */
int32_t syntax_parameter_slots(Text text, uint32_t version);
/* For the message about a bad descriptor: whether the name of a class is what is wrong with it. */
bool syntax_has_illegal_class_name(Text descriptor, uint32_t version);
