#include "runtime/metadata/names.h"

#include "runtime/classes/load/define_module.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/objects/strings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char swap_separator(char letter) {
  if (letter == '/') return '.';
  return letter == '.' ? '/' : letter;
}

/* What does not fit is dropped. */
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

Name name_with_dots(const Symbol *symbol) {
  Name name = {""};
  append(&name, symbol->text, symbol->length, true);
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

void class_write_java_name(const Class *class, char *out) {
  for (size_t i = 0; i <= class->name->length; i++) out[i] = swap_separator(class->name->text[i]);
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

Name loader_describe(const Loader *loader) {
  const Object *object = loader_object(loader);
  if (!object) return (Name){"'bootstrap'"};
  const Object *name_and_id = known_get(object, KNOWN_ClassLoader_nameAndId);
  if (!name_and_id) return class_java_name(object_class(object));
  char *text = string_to_text(name_and_id);
  Name name = name_format("%s", text);
  free(text);
  return name;
}

/* The versions of the JDK's own modules are left out. */
static Name describe_module(const Module *module) {
  Name loader = loader_describe(module->loader);
  if (!module->name) return name_format("unnamed module of loader %s", loader.text);
  const char *version = module->version && !module_is_in_image(module) ? module->version->text : "";
  return name_format("module %s%s%s of loader %s", module->name->text, *version ? "@" : "", version,
                     loader.text);
}

Name class_describe_place(const Class *class) {
  return name_format("%s is in %s", class_java_name(class).text,
                     describe_module(class_module(class)).text);
}

Name class_describe_places(const Class *a, const Class *b) {
  if (class_module(a) != class_module(b))
    return name_format("%s; %s", class_describe_place(a).text, class_describe_place(b).text);
  return name_format("%s and %s are in %s", class_java_name(a).text, class_java_name(b).text,
                     describe_module(class_module(a)).text);
}

Name name_place_and_parent(const Class *class) {
  const Loader *loader = class->loader;
  if (loader_is_built_in(loader)) return class_describe_place(class);
  return name_format("%s, parent loader %s", class_describe_place(class).text,
                     loader_describe(loader->parent).text);
}
