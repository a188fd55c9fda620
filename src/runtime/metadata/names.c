/* Turns internal names and descriptors into the spelling of Java. */
#include "runtime/metadata/names.h"

static char swap_separator(char letter) {
  if (letter == '/') return '.';
  return letter == '.' ? '/' : letter;
}

/* Text that does not fit is dropped. */
static void append(Name *name, const char *text, size_t length, bool is_internal_name) {
  size_t used = strlen(name->text);
  length = MIN(length, sizeof name->text - 1 - used);
  for (size_t i = 0; i < length; i++)
    name->text[used + i] = is_internal_name ? swap_separator(text[i]) : text[i];
  name->text[used + length] = '\0';
}

static void append_text(Name *name, const char *text) { append(name, text, strlen(text), false); }

/* Appends the field descriptor at `at` as Java spells it, and returns its end. */
static const char *append_type(Name *name, const char *at) {
  size_t dimensions = strspn(at, "[");
  at += dimensions;
  if (*at == 'L') {
    size_t length = strcspn(at, ";");
    append(name, at + 1, length - 1, true);
    at += length;
  } else {
    append_text(name, type_name(type_from_letter(*at)));
  }
  while (dimensions--) append_text(name, "[]");
  return at + 1;
}

Name name_format(const char *format, ...) {
  Name name;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(name.text, sizeof name.text, format, arguments);
  va_end(arguments);
  return name;
}

Name name_with_dots(const Symbol *internal_name) {
  Name name = {""};
  append(&name, internal_name->text, internal_name->length, true);
  return name;
}

Name name_of_method(const Class *class, const Symbol *method_name, const Symbol *descriptor) {
  Name name = {""};
  const char *end = descriptor->text + 1;
  while (*end != ')') end = descriptor_skip(end);
  append_type(&name, end + 1);
  append_text(&name, " ");
  if (class) {
    append(&name, class->name->text, class->name->length, true);
    append_text(&name, ".");
  }
  append_text(&name, method_name->text);
  append_text(&name, "(");
  for (const char *at = descriptor->text + 1; at < end;) {
    at = append_type(&name, at);
    if (at < end) append_text(&name, ", ");
  }
  append_text(&name, ")");
  return name;
}

Name name_of_type(const Symbol *descriptor) {
  Name name = {""};
  append_type(&name, descriptor->text);
  return name;
}

const char *name_of_kind(const Class *class) {
  if (class_is_interface(class)) return "interface";
  return class->access & ACC_ABSTRACT ? "abstract class" : "class";
}

char *class_copy_java_name(const Class *class) {
  char *text = checked_strdup(class->name->text);
  for (char *at = text; *at; at++) *at = swap_separator(*at);
  return text;
}

Name class_java_name(const Class *class) { return name_with_dots(class->name); }

Name class_source_name(const Class *class) {
  return class_is_array(class) ? name_of_type(class->name) : class_java_name(class);
}

Name method_java_name(const Method *method) {
  return name_of_method(method->holder, method->name, method->descriptor);
}

Name method_full_name(const Method *method) {
  return name_format("%s.%s%s", class_java_name(method->holder).text, method->name->text,
                     method->descriptor->text);
}
