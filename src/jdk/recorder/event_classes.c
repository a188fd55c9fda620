/* Numbers, lists, registers and instruments event classes. */
#include "jdk/recorder/event_classes.h"

#include "base/log/log.h"
#include "jdk/recorder/adaptation.h"
#include "jdk/recorder/constants.h"
#include "runtime/class_loading.h"
#include "runtime/classes/redefine/redefine.h"
#include "runtime/exception.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/objects/named_calls.h"
#include "runtime/objects/object_list.h"
#include "runtime/objects/objects.h"
#include "runtime/recording.h"

typedef struct NumberedClass {
  Handle mirror; /* a weak one */
  int64_t type_id;
  bool has_had_its_turn; /* to be registered without the program's asking */
} NumberedClass;

/* Guarded by recorder_lock. */
static Scratch numbered;
static int64_t numbered_count, unloaded_count;

/* ---- Ids ---- */

static void drop_unloaded(void) {
  NumberedClass *all = numbered.items;
  for (uint32_t i = numbered.count; i-- > 0;) {
    if (handle_get(all[i].mirror)) continue;
    handle_delete(all[i].mirror);
    all[i] = all[--numbered.count];
    unloaded_count++;
  }
}

static NumberedClass *find_or_add(const Class *class) {
  for (uint32_t i = 0; i < numbered.count; i++) {
    NumberedClass *it = (NumberedClass *)numbered.items + i;
    if (handle_get(it->mirror) == class->mirror) return it;
  }
  drop_unloaded();
  NumberedClass *added = scratch_push(&numbered, sizeof *added);
  *added = (NumberedClass){handle_new_weak(class->mirror), FIRST_PROGRAM_TYPE_ID + ++numbered_count,
                           false};
  return added;
}

int64_t event_classes_type_id(const Class *class) {
  int64_t id = schema_basic_id(class_java_name(class).text);
  if (id >= 0) return id;
  mutex_lock(&recorder_lock);
  id = find_or_add(class)->type_id;
  mutex_unlock(&recorder_lock);
  return id;
}

int64_t event_classes_unloaded_count(void) {
  mutex_lock(&recorder_lock);
  drop_unloaded();
  int64_t count = unloaded_count;
  mutex_unlock(&recorder_lock);
  return count;
}

/* ---- Registering ---- */

static Field *configuration_field(const Class *class) {
  Field *field = class_declared_field(class, symbol_from_text(event_configuration_name()),
                                      symbol_from_text(event_configuration_descriptor(class)));
  return field && field_is_static(field) ? field : NULL;
}

/* @Registered is inherited, and jdk.jfr.Event has it. The JDK's own events go without. */
static bool registers_itself(Thread *thread, const Class *class) {
  const Class *type = named_class(thread, "jdk/jfr/Registered");
  if (!type) return false;
  Object *annotation =
      named_call(thread, class->mirror, "getAnnotation",
                 "(Ljava/lang/Class;)Ljava/lang/annotation/Annotation;", type->mirror)
          .object;
  return annotation && named_call(thread, annotation, "value", "()Z").i;
}

void recording_register_class(Thread *thread, Class *class) {
  /* jdk.jfr registers the events of the JDK when it sees fit. */
  if (!configuration_field(class) || class->flags & (CLASS_FROM_IMAGE | CLASS_HIDDEN)) return;
  mutex_lock(&recorder_lock);
  NumberedClass *it = find_or_add(class);
  bool is_first = !it->has_had_its_turn;
  it->has_had_its_turn = true;
  mutex_unlock(&recorder_lock);
  if (is_first && registers_itself(thread, class))
    named_call_static(thread, "jdk/jfr/FlightRecorder", "register", "(Ljava/lang/Class;)V",
                      class->mirror);
}

Ref *event_classes_configuration(Thread *thread, Class *class) {
  const Field *field = configuration_field(class);
  if (!field || !class_initialize(thread, class)) return NULL;
  recording_register_class(thread, class);
  return exception_pending(thread) ? NULL : field_static_address(field);
}

/* ---- Listing ---- */

static void gather_subclasses(Thread *thread, const Class *class, ObjectList *found) {
  for (const Class *it = class->first_subclass; it; it = class_next_below(class, it)) {
    ClassState state = LOAD_ACQUIRE(&it->state);
    bool is_usable = state == CLASS_INITIALIZING || state == CLASS_INITIALIZED;
    if (is_usable && configuration_field(it)) object_list_add(thread, found, it->mirror);
  }
}

/* A faulty class would have failed in its initializer, and must not fail every recording now. */
static bool register_late(Thread *thread, Class *class) {
  recording_register_class(thread, class);
  const Object *exception = exception_take(thread);
  if (exception)
    log_text(LOG_JFR, LEVEL_WARNING,
             name_format("Could not register the event %.200s: %.200s", class_java_name(class).text,
                         class_java_name(object_class(exception)).text)
                 .text);
  return !exception;
}

Object *event_classes_list(Thread *thread) {
  const Class *base = named_class(thread, "jdk/internal/event/Event");
  Object *list = named_construct(thread, "java/util/ArrayList");
  if (!list) return NULL;
  ObjectList found = {0};
  mutex_lock(&class_hierarchy_lock);
  gather_subclasses(thread, base, &found);
  mutex_unlock(&class_hierarchy_lock);
  Object *mirrors = object_list_to_array(thread, &found, known_class_now(KNOWN_Class));
  for (int32_t i = 0; !exception_pending(thread) && i < array_length(mirrors); i++)
    if (register_late(thread, mirror_class(array_get(mirrors, i))))
      named_call(thread, list, "add", "(Ljava/lang/Object;)Z", array_get(mirrors, i));
  return list;
}

/* ---- Instrumenting ---- */

/* Starts from the newest file, so that what agents have put there stays. Returns a byte[]. */
static Object *transform(Thread *thread, const Class *class) {
  const ClassFile *file = class_newest_pool(class)->file;
  Object *bytes = array_from_bytes(thread, file->bytes, file->length);
  int64_t id = event_classes_type_id(class);
  const char *upcalls = "jdk/jfr/internal/JVMUpcalls";
  if (jdk_is(JDK_17))
    return named_call_static(thread, upcalls, "onRetransform", "(JZLjava/lang/Class;[B)[B", id,
                             false, class->mirror, bytes)
        .object;
  return named_call_static(thread, upcalls, "onRetransform", "(JZZLjava/lang/Class;[B)[B", id,
                           false, false, class->mirror, bytes)
      .object;
}

static Extent copy_bytes(const Object *array) {
  size_t size_bytes = (size_t)array_length(array);
  return (Extent){memcpy(checked_realloc(NULL, size_bytes), ELEMENTS(char, array), size_bytes),
                  size_bytes};
}

static void redefine_all(Thread *thread, Redefinition *items, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    const Object *bytes = transform(thread, items[i].class);
    if (!bytes) return;
    items[i].bytes = copy_bytes(bytes);
    items[i].base_bytes = class_history(items[i].class)->base_bytes;
  }
  Refusal refusal = redefine_classes(thread, items, count);
  if (refusal == REFUSAL_OUT_OF_MEMORY) {
    throw_out_of_memory(thread, "Metaspace");
  } else if (refusal != REFUSAL_NONE) {
    throw_format(thread, KNOWN_InternalError, "cannot instrument %s or a class with it: refusal %d",
                 class_java_name(items[0].class).text, refusal);
  }
}

void event_classes_instrument(Thread *thread, Object *mirrors) {
  Redefinition *items = checked_calloc((size_t)array_length(mirrors) + 1, sizeof *items);
  uint32_t count = 0;
  for (int32_t i = 0; i < array_length(mirrors); i++) {
    Class *class = mirror_class(array_get(mirrors, i));
    if (class_is_modifiable(class)) items[count++] = (Redefinition){class, .is_trusted = true};
  }
  if (count) {
    redefinition_begin(thread, items, count);
    redefine_all(thread, items, count);
    redefinition_end(thread, items, count);
  }
  for (uint32_t i = 0; i < count; i++) free(items[i].bytes.start);
  free(items);
  keep_alive(mirrors);
}

void recording_restore_class(Thread *thread, Class *class) {
  const Field *field = configuration_field(class);
  if (!field || !ref_load(field_static_address(field))) return;
  Object *mirrors = array_new_of(thread, known_class_now(KNOWN_Class), 1);
  if (mirrors) {
    array_set(mirrors, 0, class->mirror);
    event_classes_instrument(thread, mirrors);
  }
  exception_take(thread);
}
