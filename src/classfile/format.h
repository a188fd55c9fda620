/* The format check (JVMS 4.8) of a file that the parser has indexed. Private to this folder:
 * format.c checks the pool and the declarations, and format_attributes.c their attributes.
 *
 * Where the stock JVM is laxer than the specification, so is this, and the messages are its own, as
 * programs and people match on them. Every check returns false once it has filled in the error. */
#pragma once

#include "base/memory/arena.h"
#include "classfile/classfile.h"
#include "classfile/reader.h"

#define CLASS_FORMAT_ERROR "java/lang/ClassFormatError"

bool format_check(const ClassFile *file, ParseOptions parse_options, ClassFileError *error);

/* What a Utf8 entry is used as. */
typedef enum Syntax {
  SYNTAX_CLASS_NAME,
  SYNTAX_FIELD_NAME,
  SYNTAX_METHOD_NAME,
  SYNTAX_FIELD_DESCRIPTOR,
  SYNTAX_METHOD_DESCRIPTOR,
} Syntax;

/* What is known of a Utf8 entry, so that its text is checked once however often it is used. */
typedef struct Utf8Facts {
  uint8_t syntaxes; /* a bit for each Syntax that it has been found to have */
  uint8_t parameter_slots;
  uint8_t attribute; /* one more than its row in the table of attributes, once looked up */
} Utf8Facts;

typedef LIST(uint64_t) KeyList;

/* The state of one file's check. */
typedef struct Format {
  const ClassFile *file;
  uint32_t version;
  ParseOptions options;
  ClassFileError *error;
  Arena arena;
  Utf8Facts *facts; /* by pool index */
  KeyList keys;     /* for finding duplicates */
  uint32_t bootstrap_count;

  /* These describe the field or method being checked. */
  uint16_t access, descriptor;
  uint32_t argument_slots, code_length, max_locals;
  KeyList variables, typed_variables;
} Format;

/* Appends " in class file NAME" to the message. */
bool format_fail(Format *format, const char *message, ...) PRINTF_LIKE(2, 3);
/* Checks the Utf8 entries that give a field's or a variable's name and type. */
bool format_check_variable(Format *format, uint32_t name, uint32_t descriptor);
bool format_check_class_access(Format *format, uint32_t access);
/* Sorts the keys. Returns one that occurs twice, or NULL. */
const uint64_t *format_find_duplicate(KeyList *keys);

typedef enum AttributeOwner {
  IN_CLASS = 1 << 0,
  IN_FIELD = 1 << 1,
  IN_METHOD = 1 << 2,
  IN_CODE = 1 << 3,
  IN_COMPONENT = 1 << 4, /* of a record */
} AttributeOwner;

/* Checks an attributes_count and the attributes after it. */
bool format_check_attributes(Format *format, Reader *in, AttributeOwner owner);
