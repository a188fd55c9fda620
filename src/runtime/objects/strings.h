/* Making and reading java.lang.String from C, without running Java code. "UTF" is the modified
 * UTF-8 of class files and JNI, and "text" is UTF that ends with a NUL. All touch the heap. */
#pragma once

#include "runtime/runtime.h"

Object *string_from_utf(Thread *thread, const char *text, size_t length);
Object *string_from_text(Thread *thread, const char *text);
Object *string_from_chars(Thread *thread, const uint16_t *chars, int32_t length);
Object *string_intern(Thread *thread, Object *string);
Object *string_intern_utf(Thread *thread, const char *text, size_t length);
Object *string_from_symbol(Thread *thread, const Symbol *symbol); /* interned */
/* The interned string of a Utf8 entry. */
Object *string_from_pool(Thread *thread, const ClassFile *file, uint32_t index);

/* A string's characters as it stores them: Latin-1 if they all fit, and otherwise UTF-16. */
typedef struct StringBytes {
  const uint8_t *bytes;
  uint32_t size_bytes;
  bool is_wide;
} StringBytes;

StringBytes string_bytes(const Object *string);

int32_t string_length(const Object *string);
void string_get_chars(const Object *string, int32_t start, int32_t count, uint16_t *out);
/* Writes the UTF of a range, with no final NUL, and returns its size. `out` may be NULL. */
size_t string_get_utf(const Object *string, int32_t start, int32_t count, char *out);
/* Returns the text of a string, which the caller frees. */
char *string_to_text(const Object *string);
/* The same for a class or package name, with slashes in place of its dots. */
char *string_to_internal_name(const Object *string);
/* NULL if the string is too long to be a name. */
Symbol *string_to_symbol(const Object *string);
