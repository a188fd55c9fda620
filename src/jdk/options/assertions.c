/* The -ea and -da options, and the natives through which Class and ClassLoader read them. */
#include "jdk/options/assertions.h"

#include "jdk/entry.h"
#include "jdk/options/arguments.h"
#include "jdk/reflect/reflect.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

typedef struct Directive {
  const char *name; /* with dots; empty for the unnamed package */
  bool is_enabled;
} Directive;

/* In the order given: a later one overrides an earlier one of the same name. */
typedef LIST(Directive) Directives;

static Directives class_directives, package_directives;
static bool application_default, system_default;

void assertions_add_option(const char *text) {
  bool is_enabled = text[1] == 'e';
  const char *colon = strchr(text, ':');
  if (!colon) {
    bool is_system = strcmp(text + 2, "sa") == 0 || strstr(text, "system");
    *(is_system ? &system_default : &application_default) = is_enabled;
    return;
  }
  const char *name = colon + 1;
  int length = (int)strlen(name);
  bool is_package = length >= 3 && strcmp(name + length - 3, "...") == 0;
  Directive directive = {
      arena_format(&vm_arguments.arena, "%.*s", is_package ? length - 3 : length, name),
      is_enabled};
  LIST_PUSH(&vm_arguments.arena, is_package ? &package_directives : &class_directives, directive);
}

/* The last directive for the first `length` bytes of a name with slashes, or NULL. */
static const Directive *find_directive(const Directives *list, const char *name, size_t length) {
  for (uint32_t i = list->count; i-- > 0;) {
    const char *given = list->items[i].name;
    size_t at = 0;
    while (at < length && given[at] == (name[at] == '/' ? '.' : name[at])) at++;
    if (at == length && !given[at]) return &list->items[i];
  }
  return NULL;
}

static bool desired_status(UNUSED Thread *thread, Object *mirror) {
  const Class *class = mirror_class(mirror);
  if (!class->file) return false;
  const char *name = class->name->text;
  const Directive *directive = find_directive(&class_directives, name, class->name->length);
  if (!directive && !strchr(name, '/')) directive = find_directive(&package_directives, name, 0);
  for (size_t length = class->name->length; !directive && length > 0; length--)
    if (name[length] == '/') directive = find_directive(&package_directives, name, length);
  if (directive) return directive->is_enabled;
  return class->loader == loader_boot() ? system_default : application_default;
}

EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, UNUSED jclass unused, jclass class) {
  ENTER_VM(thread, env);
  return desired_status(thread, from_jni(class));
}

static bool fill_directives(Thread *thread, Object *out, const Directives *list,
                            KnownField names_field, KnownField states_field) {
  int32_t count = (int32_t)list->count;
  Object *names = reflect_new_array(thread, KNOWN_String, count);
  Object *states = names ? array_new(thread, class_primitive_array(TYPE_BOOLEAN), count) : NULL;
  for (int32_t i = 0; states && i < count && !exception_pending(thread); i++) {
    ELEMENTS(bool, states)[i] = list->items[i].is_enabled;
    array_set(names, i, string_from_text(thread, list->items[i].name));
  }
  known_set(out, names_field, names);
  return reflect_fill(thread, out, states_field, states);
}

EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, UNUSED jclass unused) {
  ENTER_VM(thread, env);
  Object *out = known_allocate(thread, KNOWN_AssertionStatusDirectives);
  if (!out) return NULL;
  KNOWN_FIELD(bool, out, KNOWN_AssertionStatusDirectives_deflt) = application_default;
  if (fill_directives(thread, out, &class_directives, KNOWN_AssertionStatusDirectives_classes,
                      KNOWN_AssertionStatusDirectives_classEnabled))
    fill_directives(thread, out, &package_directives, KNOWN_AssertionStatusDirectives_packages,
                    KNOWN_AssertionStatusDirectives_packageEnabled);
  return to_jni(thread, out);
}

DIRECT_NATIVES({"java/lang/Class", "desiredAssertionStatus0", NULL, desired_status});
