/* Java's basic types, and method signatures, as descriptors name them (JVMS 4.3). The descriptors
 * given to these functions must have passed the format check. Thread-safe. */
#pragma once

#include "base/memory/symbol.h"

/* The primitives have their `newarray` codes. */
typedef enum Type {
  TYPE_BOOLEAN = 4,
  TYPE_CHAR,
  TYPE_FLOAT,
  TYPE_DOUBLE,
  TYPE_BYTE,
  TYPE_SHORT,
  TYPE_INT,
  TYPE_LONG,
  TYPE_REFERENCE,
  TYPE_VOID,
} Type;

/* The type whose descriptor starts with `letter`. */
Type type_from_letter(char letter);
char type_letter(Type type);
/* The type's name in Java, such as "int". */
const char *type_name(Type type);

/* Local variable or operand stack slots. */
static inline uint32_t type_slots(Type type) {
  return type == TYPE_VOID ? 0 : 1 + (type == TYPE_LONG || type == TYPE_DOUBLE);
}

/* log2 of the size as a field or an element. The low bits of the `newarray` codes say just that. */
static inline uint32_t type_size_shift(Type type) { return type == TYPE_REFERENCE ? 2 : type & 3; }

static inline bool type_is_floating(Type type) { return type == TYPE_FLOAT || type == TYPE_DOUBLE; }

/* The type as the operand stack holds it: the small integers become int. */
static inline Type type_on_stack(Type type) {
  return type_size_shift(type) < 2 && type != TYPE_VOID ? TYPE_INT : type;
}

/* Whether there is a widening primitive conversion (JLS 5.1.2). */
bool type_widens(Type from, Type to);

/* A method descriptor with its class names erased. It has no receiver. */
typedef struct Signature {
  uint8_t parameter_count;
  uint8_t slot_count;
  uint8_t result;       /* a Type */
  uint8_t parameters[]; /* Types */
} Signature;

/* Room for any Signature. */
typedef struct SignatureBuffer {
  char bytes[sizeof(Signature) + UINT8_MAX];
} SignatureBuffer;

/* These parse a method descriptor: into `buffer`, or once for all, cached in its Symbol. */
const Signature *signature_decode(const char *descriptor, SignatureBuffer *buffer);
const Signature *signature_parse(Symbol *descriptor);

static inline const Signature *signature_of(Symbol *descriptor) {
  const Signature *signature = meta_address(LOAD_ACQUIRE(&descriptor->signature));
  return signature ? signature : signature_parse(descriptor);
}

/* The end of the field descriptor that starts at `at`. */
const char *descriptor_skip(const char *at);
