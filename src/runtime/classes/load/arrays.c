/* Makes the classes of arrays and primitives. A lifetime is the metadata that unloads together. */
#include "runtime/classes/load/arrays.h"

#include "runtime/class_loading.h"
#include "runtime/classes/layout/hierarchy.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/mirror.h"
#include "runtime/exception.h"
#include "runtime/metadata/subtypes.h"

enum { ARRAY_INTERFACE_COUNT = 2 };
PERSISTENT static Class **array_interfaces; /* in metadata, as classes point to it */

/* A class that shares the loader, the package and the lifetime of `model`. */
static Class *new_class(const Class *model, Symbol *name, uint32_t vtable_length) {
  MetaArena *arena = &model->lifetime->cells; /* for what is written as the program runs */
  Class *class = meta_alloc(arena, offsetof(Class, vtable) + vtable_length * sizeof(MetaRef));
  class->name = name;
  class->state = CLASS_INITIALIZED;
  class->access = (model->access & ACC_PUBLIC) | ACC_ABSTRACT | ACC_FINAL;
  class->loader = model->loader;
  class->package = model->package;
  class->lifetime = model->lifetime;
  class->links = META_NEW(arena, ClassLinks, 1);
  class->links->nest_host = meta_ref(class);
  class->vtable_length = vtable_length;
  return class;
}

static Symbol *array_name(const Class *component) {
  const char *name = component->name->text;
  char *text = class_is_primitive(component) ? checked_format("[%c", type_letter(component->type))
               : class_is_array(component)   ? checked_format("[%s", name)
                                             : checked_format("[L%s;", name);
  size_t length = MIN(strlen(text), SYMBOL_MAX_LENGTH);
  Symbol *symbol = component->lifetime->is_immortal
                       ? symbol_intern(text, length)
                       : symbol_unique(&component->lifetime->data, text, length);
  free(text);
  return symbol;
}

static Class *new_array_class(Class *component) {
  Class *object = known_class_now(KNOWN_Object);
  Class *class = new_class(component, array_name(component), object->vtable_length);
  class->shape.instance_bytes = sizeof(Array);
  class->shape.kind = class_is_primitive(component) ? SHAPE_PRIMITIVE_ARRAY : SHAPE_REFERENCE_ARRAY;
  class->shape.element_shift = type_size_shift(component->type);
  shape_summarize(&class->shape);
  class->component = component;
  class->type = TYPE_REFERENCE;
  class->flags = CLASS_CLONEABLE;
  class->super = object;
  class->interfaces = array_interfaces;
  class->interface_count = ARRAY_INTERFACE_COUNT;
  memcpy(class->vtable, object->vtable, object->vtable_length * sizeof(MetaRef));
  subtypes_build_tables(class);
  return class;
}

void arrays_bootstrap(void) {
  Class *object = known_class_now(KNOWN_Object);
  array_interfaces = META_NEW(&immortal_arena, Class *, ARRAY_INTERFACE_COUNT);
  array_interfaces[0] = known_class_now(KNOWN_Cloneable);
  array_interfaces[1] = known_class_now(KNOWN_Serializable);
  object->array_class = new_array_class(object);
  hierarchy_add(object->array_class);
  for (Type type = TYPE_BOOLEAN; type <= TYPE_VOID; type++) {
    if (type == TYPE_REFERENCE) continue;
    Class *class = primitive_classes[type] =
        new_class(object, symbol_from_text(type_name(type)), 0);
    class->type = type;
    subtypes_build_tables(class);
    if (type != TYPE_VOID) class->array_class = new_array_class(class);
  }
}

static bool make_supertype_arrays(Thread *thread, const Class *component) {
  for (uint32_t i = 0; i < DISPLAY_SIZE; i++) {
    Class *super = meta_address(component->display[i]); /* its first superclasses */
    if (super && super != component && !class_array_of(thread, super)) return false;
  }
  Class *super;
  for (uint32_t at = 0; (super = next_distant_supertype(component, &at));) /* all the others */
    if (!class_array_of(thread, super)) return false;
  return true;
}

/* Of the threads that race to make an array class, the first to finish wins. */
static NOINLINE Class *make_array_class(Thread *thread, Class *component) {
  if (component->type == TYPE_VOID || strspn(component->name->text, "[") == MAX_DIMENSIONS) {
    throw_new(thread, KNOWN_IllegalArgumentException);
    return NULL;
  }
  Object *component_mirror = component->mirror;
  if (!ensure_stack(thread) || !make_supertype_arrays(thread, component)) return NULL;
  if (!lifetime_make_room(thread, true, KB)) return NULL;
  hierarchy_notify_compilers(thread, component);
  Class *class = new_array_class(component);
  if (!mirror_create(thread, class, NULL)) return NULL;
  mutex_lock(&loading_lock);
  if (!component->array_class) {
    mirror_set_module(class);
    known_set(component_mirror, KNOWN_Class_array_mirror, class->mirror);
    STORE_RELEASE(&component->array_class, class);
  }
  mutex_unlock(&loading_lock);
  return component->array_class;
}

Class *class_array_of(Thread *thread, Class *component) {
  Class *class = LOAD_ACQUIRE(&component->array_class);
  return LIKELY(class) ? class : make_array_class(thread, component);
}
