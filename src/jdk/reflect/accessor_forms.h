/* Generates the classes of the method handles behind reflection (jdk/natives/accessors.c). One
 * class serves all members that are used in the same way. It extends MethodHandle, its fields say
 * which member an instance stands for, and its only method is the handle's lambda form. */
#pragma once

#include "runtime/classes/link/resolve.h"

/* What becomes of one value on its way to the member, or from it. */
typedef struct Conversion {
  Type type;    /* a primitive argument of a call is unboxed, and a primitive result is boxed */
  bool is_cast; /* a reference is checked against the class that the handle holds for it */
} Conversion;

/* All that the code of a handle depends on. */
typedef struct AccessorForm {
  ReferenceKind kind;
  bool is_volatile;
  bool awaits_class; /* the member is static, and its class is still being initialized */
  bool is_spread;    /* the arguments come in one array */
  Type result;       /* of a method */
  uint32_t count;
  Conversion values[UINT8_MAX]; /* the parameters, or a field's one value */
} AccessorForm;

/* The positions of a generated class's fields. One for the class of each value comes last. */
enum { HANDLE_HOLDER, HANDLE_MEMBER, HANDLE_OFFSET, HANDLE_FIRST_CLASS };

/* Returns the class, initialized, or NULL with an exception pending. */
Class *accessor_form_class(Thread *thread, const AccessorForm *form);
