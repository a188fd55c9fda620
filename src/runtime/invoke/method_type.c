/* Reading and writing descriptors for MethodTypes. */
#include "runtime/invoke/method_type.h"

#include "base/memory/arena.h"
#include "runtime/classes/link/package_access.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/modules/class_access.h"
#include "runtime/objects/objects.h"

/* ---- From descriptors ---- */

Class *method_type_next_class(Thread *thread, Class *from, const char **cursor) {
  Class *class = loader_load_descriptor(thread, from->loader, cursor);
  if (!class || class_is_primitive(class)) return class;
  bool is_allowed = loader_check_package_access(thread, from->loader, class, from) &&
                    access_check_class(thread, from, class);
  return is_allowed ? class : NULL;
}

static Object *next_mirror(Thread *thread, Class *from, const char **cursor) {
  const Class *class = method_type_next_class(thread, from, cursor);
  return class ? class->mirror : NULL;
}

Object *method_type_resolve(Thread *thread, Class *from, Symbol *descriptor) {
  const char *cursor = descriptor->text;
  if (*cursor != '(') return next_mirror(thread, from, &cursor);

  int32_t count = signature_of(descriptor)->parameter_count;
  Object *parameters = array_new_of(thread, known_class_now(KNOWN_Class), count);
  if (!parameters) return NULL;
  cursor++;
  for (int32_t i = 0; i < count; i++) {
    Object *parameter = next_mirror(thread, from, &cursor);
    if (!parameter) return NULL;
    array_set(parameters, i, parameter);
  }
  cursor++;
  Object *result = next_mirror(thread, from, &cursor);
  if (!result) return NULL;
  return known_call(thread, KNOWN_MethodHandleNatives_findMethodHandleType, result, parameters)
      .object;
}

/* ---- To descriptors ---- */

static size_t max_descriptor_bytes(const Object *mirror) {
  return mirror_class(mirror)->name->length + sizeof "L;";
}

static char *write_class(char *out, const Object *mirror) {
  const Class *class = mirror_class(mirror);
  if (class_is_array(class)) return stpcpy(out, class->name->text);
  *out++ = type_letter(class->type);
  return class_is_primitive(class) ? out : stpcpy(stpcpy(out, class->name->text), ";");
}

Symbol *method_type_descriptor(const Object *type) {
  bool is_method = object_class(type) != known_class_now(KNOWN_Class);
  const Object *result = is_method ? known_get(type, KNOWN_MethodType_rtype) : type;
  const Object *parameters = is_method ? known_get(type, KNOWN_MethodType_ptypes) : NULL;
  int32_t count = is_method ? array_length(parameters) : 0;
  size_t max_bytes = max_descriptor_bytes(result) + sizeof "()";
  for (int32_t i = 0; i < count; i++) max_bytes += max_descriptor_bytes(array_get(parameters, i));

  Arena arena = {0};
  char *text = arena_alloc(&arena, max_bytes);
  char *end = text;
  if (is_method) *end++ = '(';
  for (int32_t i = 0; i < count; i++) end = write_class(end, array_get(parameters, i));
  if (is_method) *end++ = ')';
  size_t length = (size_t)(write_class(end, result) - text);
  Symbol *descriptor = length <= SYMBOL_MAX_LENGTH ? symbol_intern(text, length) : NULL;
  arena_free(&arena);
  return descriptor;
}
