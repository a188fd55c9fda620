/* The types of a recording: events, the constants that they name, and the structures within both.
 * The JDK defines even those that only the VM writes, and their ids and fields change between its
 * versions. So the VM reads the description that the JDK puts in each chunk, and fills in a type's
 * fields by their names (constants.h). */
#pragma once

#include "jdk/recorder/encoding.h"

/* The JDK's own types have ids below this. The VM numbers a program's from here. */
enum { FIRST_PROGRAM_TYPE_ID = 500 };

/* The types whose ids the JDK leaves to the VM.
 *
 *  name, what the JDK calls it */
#define BASIC_TYPES(X)          \
  X(BOOLEAN, "boolean")         \
  X(BYTE, "byte")               \
  X(CHAR, "char")               \
  X(SHORT, "short")             \
  X(INT, "int")                 \
  X(LONG, "long")               \
  X(FLOAT, "float")             \
  X(DOUBLE, "double")           \
  X(STRING, "java.lang.String") \
  X(CLASS, "java.lang.Class")   \
  X(THREAD, "java.lang.Thread") \
  X(STACK_TRACE, "jdk.types.StackTrace")

typedef enum BasicTypeId {
  BEFORE_BASIC_TYPES = FIRST_PROGRAM_TYPE_ID - 20,
#define X(name, spelling) BASIC_##name,
  BASIC_TYPES(X)
#undef X
} BasicTypeId;

typedef struct SchemaField {
  const char *name;
  uint32_t type_id;
  bool is_constant; /* it holds the id of a constant of that type */
  bool is_array;
} SchemaField;

typedef struct SchemaType {
  const char *name; /* NULL if no type has this id */
  uint32_t id;
  SchemaField *fields;
  uint32_t field_count;
} SchemaType;

/* Reads the JDK's own types from their description. It is called once, before any recording. */
void schema_load(const uint8_t *description);
/* `id` is below FIRST_PROGRAM_TYPE_ID. */
const SchemaType *schema_type(uint32_t id);
/* NULL if this JDK has no such type. */
const SchemaType *schema_find(const char *name);
/* The BasicTypeId of a name, or -1. */
int64_t schema_basic_id(const char *name);
