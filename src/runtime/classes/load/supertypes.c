/* Loads and checks the supertypes of a class being defined (a draft), with HotSpot's messages. */
#include "runtime/classes/load/supertypes.h"

#include "runtime/classes/load/loader.h"
#include "runtime/classes/load/placeholders.h"
#include "runtime/classes/modules/class_access.h"
#include "runtime/classes/modules/describe.h"
#include "runtime/exception.h"
#include "runtime/metadata/class_links.h"

static COLD bool reject_circle(Thread *thread, const Symbol *name) {
  return fail_with(thread, KNOWN_ClassCircularityError, "%s", name->text);
}

static Class *load_one(Thread *thread, const Class *draft, Placeholder *own, uint32_t index) {
  Loader *loader = draft->loader;
  Symbol *name = pool_class_name(draft->file, index);
  /* Only a loader's Java code waits for other threads. */
  if (loader->kind == LOADER_BOOT || loader_find_loaded(loader, name))
    return loader_load(thread, loader, name);
  bool is_circular = !placeholder_set_supertype(own, name); /* by way of other threads */
  Class *class = is_circular ? NULL : loader_load(thread, loader, name);
  placeholder_set_supertype(own, NULL);
  if (is_circular) reject_circle(thread, draft->name);
  return class;
}

static COLD bool reject_interface(Thread *thread, const Class *draft, const Class *interface) {
  return fail_with(thread, KNOWN_IncompatibleClassChangeError,
                   "class %s can not implement %s, because it is not an interface (%s)",
                   class_java_name(draft).text, class_java_name(interface).text,
                   class_describe_place(interface).text);
}

static bool load_all(Thread *thread, Class *draft, Placeholder *own) {
  const ClassFile *file = draft->file;
  draft->interface_count = file->interface_count;
  if (file->interface_count)
    draft->interfaces = META_NEW(&draft->lifetime->data, Class *, file->interface_count);
  for (uint32_t i = 0; i < file->interface_count; i++) {
    Class *interface = load_one(thread, draft, own, classfile_interface(file, i));
    if (!interface) return false;
    if (!class_is_interface(interface)) return reject_interface(thread, draft, interface);
    draft->interfaces[i] = interface;
  }
  if (!file->super_class) return true;
  draft->super = load_one(thread, draft, own, file->super_class);
  return draft->super;
}

static COLD bool reject_access(Thread *thread, const Class *draft, const Class *super) {
  bool is_interface = class_is_interface(super);
  if (super->access & ACC_PUBLIC)
    return fail_with(thread, KNOWN_IllegalAccessError, "%s check failed: %s",
                     is_interface ? "superinterface" : "superclass access",
                     access_module_obstacle(thread, draft, super).text);
  const char *what = is_interface                   ? "superinterface"
                     : super->access & ACC_ABSTRACT ? "abstract superclass"
                                                    : "superclass";
  return fail_with(thread, KNOWN_IllegalAccessError, "class %s cannot access its %s %s (%s)",
                   class_java_name(draft).text, what, class_java_name(super).text,
                   class_describe_places(draft, super).text);
}

/* The message is the two classes' names, each followed by some text. */
static COLD bool reject_supertype(Thread *thread, const Class *draft, const char *between,
                                  const Class *super, const char *after) {
  return fail_with(thread, KNOWN_IncompatibleClassChangeError, "class %s %s %s%s",
                   class_java_name(draft).text, between, class_java_name(super).text, after);
}

static COLD bool reject_magic(Thread *thread, const Class *draft) { /* see MagicAccessorImpl */
  return fail_with(thread, KNOWN_IllegalAccessError,
                   "class %s loaded by %s cannot access jdk/internal/reflect superclass %s",
                   class_java_name(draft).text, loader_describe(draft->loader).text,
                   class_java_name(draft->super).text);
}

/* The VM itself extends MethodHandle. */
static bool is_sealed_against(const Class *super, const Class *class) {
  return super->links->is_sealed && !class->links->kind.is_trusted && !class_permits(super, class);
}

/* JDK 25 has its own words for a class that is not listed. */
static COLD bool reject_sealed(Thread *thread, const Class *draft, const char *fault,
                               const Class *super) {
  if (jdk_is(UNTIL_21) || class_attribute_lists(super, "PermittedSubclasses", draft))
    return reject_supertype(thread, draft, fault, super, "");
  return fail_with(
      thread, KNOWN_IncompatibleClassChangeError,
      "Failed listed permitted subclass check: class %s is not a permitted subclass of %s",
      class_java_name(draft).text, class_java_name(super).text);
}

static bool check_superclass(Thread *thread, Class *draft) {
  const Class *super = draft->super;
  if (class_is_interface(super))
    return reject_supertype(thread, draft, "has interface", super, " as super class");
  if (super->access & ACC_FINAL)
    return reject_supertype(thread, draft, "cannot inherit from final class", super, "");
  if (is_sealed_against(super, draft))
    return reject_sealed(thread, draft, "cannot inherit from sealed class", super);
  if (super->flags & CLASS_MAGIC_ACCESSOR && draft->loader->kind != LOADER_BOOT &&
      draft->loader->kind != LOADER_REFLECTION)
    return reject_magic(thread, draft);
  return access_allows_class(draft, super) || reject_access(thread, draft, super);
}

static bool check_superinterface(Thread *thread, const Class *draft, const Class *interface) {
  if (is_sealed_against(interface, draft)) {
    const char *fault = class_is_interface(draft) ? "cannot extend sealed interface"
                                                  : "cannot implement sealed interface";
    return reject_sealed(thread, draft, fault, interface);
  }
  return access_allows_class(draft, interface) || reject_access(thread, draft, interface);
}

static void inherit(Class *draft, const Class *super) {
  draft->flags |= super->flags & (CLASS_HAS_FINALIZER | CLASS_CLONEABLE | CLASS_MAGIC_ACCESSOR);
  draft->links->depth = MAX(draft->links->depth, super->links->depth + 1);
  if (class_is_interface(super))
    draft->links->awaits_defaults |= LOAD_ACQUIRE(&super->links->awaits_defaults);
}

void supertypes_inherit(Class *draft) {
  if (draft->super) inherit(draft, draft->super);
  for (uint32_t i = 0; i < draft->interface_count; i++) inherit(draft, draft->interfaces[i]);
}

static COLD bool reject_depth(Thread *thread, const Class *draft) {
  return fail_with(thread, KNOWN_LinkageError,
                   "class %s has a chain of more than %d supertypes, which is this VM's limit",
                   class_java_name(draft).text, MAX_HIERARCHY_DEPTH);
}

bool supertypes_load(Thread *thread, Class *draft) {
  Placeholder own = {LOADING_SUPERTYPES, draft->loader, thread, .name = draft->name};
  if (!placeholder_add(&own)) return reject_circle(thread, draft->name); /* already under way */
  bool is_loaded = ensure_stack(thread) && load_all(thread, draft, &own);
  placeholder_remove(&own);
  if (!is_loaded) return false;

  supertypes_inherit(draft);
  if (draft->super && !check_superclass(thread, draft)) return false;
  for (uint32_t i = 0; i < draft->interface_count; i++)
    if (!check_superinterface(thread, draft, draft->interfaces[i])) return false;
  if (draft->links->depth <= MAX_HIERARCHY_DEPTH) return true;
  return reject_depth(thread, draft);
}
