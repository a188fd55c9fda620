/* The names of classes, methods and types, as Java spells them, for messages and reports. Nothing
 * here allocates or takes a lock, so a crash report can use it. */
#pragma once

#include "runtime/metadata/class.h"

/* A text that is passed by value, and cut short if it does not fit. That of a returned Name lasts
 * until the end of the full expression: printf("%s", class_java_name(class).text). */
typedef struct Name {
  char text[512];
} Name;

Name name_format(const char *format, ...) PRINTF_LIKE(1, 2);
Name name_with_dots(const Symbol *internal_name);  /* java.lang.String */
Name name_of_type(const Symbol *field_descriptor); /* int[] */
Name class_java_name(const Class *class);          /* java.lang.String, [I */
Name class_source_name(const Class *class);        /* java.lang.String, int[] */
Name method_java_name(const Method *method);       /* int java.lang.String.indexOf(int, int) */
Name method_full_name(const Method *method);       /* java.lang.String.indexOf(II)I */
/* Has the form of method_java_name, without the class if that is NULL. */
Name name_of_method(const Class *class, const Symbol *name, const Symbol *descriptor);
/* Returns "class", "abstract class" or "interface". */
const char *name_of_kind(const Class *class);
/* Returns what Class.getName gives, whatever its length. The caller frees it. */
char *class_copy_java_name(const Class *class);

/* Whether a class is in java.*, where only the JDK's loaders may define any. */
static inline bool name_is_reserved(const char *name) { return !strncmp(name, "java/", 5); }
