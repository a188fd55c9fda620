/* Allocation, cloning, identity hashes and boxes. */
#include "runtime/objects/objects.h"

#include "runtime/accounting.h"
#include "runtime/class_loading.h"
#include "runtime/exception.h"
#include "runtime/objects/model_word.h"
#include "runtime/thread_events.h"

/* The stock JVM's limit, which the JDK's collections are written to stay below. */
enum { MAX_ARRAY_LENGTH = INT32_MAX - 2 };

static Object *or_out_of_memory(Thread *thread, Object *object) {
  if (UNLIKELY(!object)) throw_out_of_memory(thread, "Java heap space");
  if (agents_watch_allocation() && object) agents_note_allocation(thread, object);
  return object;
}

Object *object_allocate(Thread *thread, Class *class) {
  return or_out_of_memory(thread, heap_new_instance(&thread->allocator, &class->shape));
}

static COLD Object *reject_instance(Thread *thread, KnownClass error, const Class *class) {
  throw_format(thread, error, "%s", class_java_name(class).text);
  return NULL;
}

Object *object_instantiate(Thread *thread, Class *class) {
  if (UNLIKELY((class->access & (ACC_ABSTRACT | ACC_INTERFACE)) || !class->file))
    return reject_instance(thread, KNOWN_InstantiationError, class);
  if (UNLIKELY(class->shape.kind == SHAPE_EXTENDED)) /* java.lang.Class */
    return reject_instance(thread, KNOWN_IllegalAccessError, class);
  if (!class_is_initialized(class) && !class_initialize(thread, class)) return NULL;
  return object_allocate(thread, class);
}

static bool check_length(Thread *thread, int32_t length) {
  if (UNLIKELY(length < 0)) throw_format(thread, KNOWN_NegativeArraySizeException, "%d", length);
  return length >= 0;
}

Object *array_new(Thread *thread, Class *array_class, int32_t length) {
  if (!check_length(thread, length)) return NULL;
  if (UNLIKELY(length > MAX_ARRAY_LENGTH)) {
    throw_out_of_memory(thread, "Requested array size exceeds VM limit");
    return NULL;
  }
  return or_out_of_memory(thread, heap_new_array(&thread->allocator, &array_class->shape, length));
}

Object *array_new_of(Thread *thread, Class *component, int32_t length) {
  Class *array_class = class_array_of(thread, component);
  return array_class ? array_new(thread, array_class, length) : NULL;
}

static Object *new_nested(Thread *thread, Class *class, const int32_t *lengths, uint32_t count) {
  Object *array = array_new(thread, class, lengths[0]);
  for (int32_t i = 0; array && count > 1 && i < lengths[0]; i++) {
    Object *element = new_nested(thread, class->component, lengths + 1, count - 1);
    if (!element) return NULL;
    array_set(array, i, element);
  }
  return array;
}

Object *array_new_multi(Thread *thread, Class *array_class, const int32_t *lengths,
                        uint32_t count) {
  /* Even the lengths of dimensions that an empty one leaves unmade are checked (JVMS 6.5). */
  for (uint32_t i = 0; i < count; i++)
    if (!check_length(thread, lengths[i])) return NULL;
  return new_nested(thread, array_class, lengths, count);
}

Object *array_from_bytes(Thread *thread, const void *bytes, size_t length) {
  Class *class = class_primitive_array(TYPE_BYTE);
  Object *array = array_new(thread, class, (int32_t)MIN(length, (size_t)INT32_MAX));
  if (array && length) memcpy(ELEMENTS(char, array), bytes, length);
  return array;
}

Object *direct_buffer_new(Thread *thread, const void *address, int32_t capacity) {
  int64_t start = (int64_t)(uintptr_t)address;
  if (jdk_is(JDK_17)) return known_construct(thread, KNOWN_DirectByteBuffer_new, start, capacity);
  return known_construct(thread, KNOWN_DirectByteBuffer_new_21, start, (int64_t)capacity);
}

void object_register_finalizer(Thread *thread, Object *object) {
  known_call(thread, KNOWN_Finalizer_register, object);
}

void array_copy_elements(Object *copy, const Object *array) {
  const Shape *shape = object_shape(array);
  size_t length = (size_t)array_length(array);
  /* memcpy could tear a reference that another thread is storing. */
  if (shape->kind == SHAPE_REFERENCE_ARRAY)
    refs_move(ELEMENTS(Ref, copy), ELEMENTS(Ref, array), length);
  else
    memcpy(ELEMENTS(char, copy), ELEMENTS(char, array), length << shape->element_shift);
}

void object_copy_fields(Object *copy, const Object *object) {
  uint32_t size_bytes = shape_counted_bytes(object_shape(object));
  for (uint32_t offset = sizeof(Object); offset < size_bytes; offset += sizeof(uint64_t))
    FIELD_AT(uint64_t, copy, offset) =
        __atomic_load_n(&FIELD_AT(uint64_t, object, offset), __ATOMIC_RELAXED);
}

static Object *clone_instance(Thread *thread, const Object *object, Class *class) {
  Object *copy = object_allocate(thread, class);
  if (!copy) return NULL;
  object_copy_fields(copy, object);
  if (UNLIKELY(class->flags & CLASS_HAS_FINALIZER)) object_register_finalizer(thread, copy);
  return exception_pending(thread) ? NULL : copy;
}

Object *object_clone(Thread *thread, Object *object) {
  Class *class = object_class(object);
  Object *copy = NULL;
  if (class_is_array(class)) {
    copy = array_new(thread, class, array_length(object));
    if (copy) array_copy(thread, object, 0, copy, 0, array_length(object));
  } else if ((class->flags & CLASS_CLONEABLE) && class->shape.kind == SHAPE_INSTANCE) {
    copy = clone_instance(thread, object, class);
  } else {
    throw_format(thread, KNOWN_CloneNotSupportedException, "%s", class_java_name(class).text);
  }
  /* The copy may be published without synchronization, and may have final fields. */
  atomic_thread_fence(memory_order_release);
  return copy;
}

/* Xorshift. Each thread has its own sequence, so a program's hashes repeat from run to run. */
static uint32_t next_hash(Thread *thread) {
  uint32_t *sequence = accounting_hash_state(thread);
  uint32_t state = *sequence;
  do {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  } while (state >> FLAGS_HASH_SHIFT == 0);
  *sequence = state;
  return state >> FLAGS_HASH_SHIFT;
}

int32_t object_identity_hash(Thread *thread, Object *object) {
  if (!object) return 0;
  uint32_t flags = atomic_load_explicit(&object->flags, memory_order_relaxed);
  if (LIKELY(flags >> FLAGS_HASH_SHIFT)) return (int32_t)(flags >> FLAGS_HASH_SHIFT);
  uint32_t hash = next_hash(thread);
  while (!atomic_compare_exchange_weak(&object->flags, &flags, flags | hash << FLAGS_HASH_SHIFT))
    if (flags >> FLAGS_HASH_SHIFT) return (int32_t)(flags >> FLAGS_HASH_SHIFT);
  return (int32_t)hash;
}

/* ---- Values ---- */

typedef struct Box {
  KnownClass class;
  KnownField value;
} Box;

static const Box boxes[] = {
    [TYPE_BOOLEAN] = {KNOWN_Boolean, KNOWN_Boolean_value},
    [TYPE_CHAR] = {KNOWN_Character, KNOWN_Character_value},
    [TYPE_FLOAT] = {KNOWN_Float, KNOWN_Float_value},
    [TYPE_DOUBLE] = {KNOWN_Double, KNOWN_Double_value},
    [TYPE_BYTE] = {KNOWN_Byte, KNOWN_Byte_value},
    [TYPE_SHORT] = {KNOWN_Short, KNOWN_Short_value},
    [TYPE_INT] = {KNOWN_Integer, KNOWN_Integer_value},
    [TYPE_LONG] = {KNOWN_Long, KNOWN_Long_value},
};

KnownClass box_class(Type primitive) { return boxes[primitive].class; }

Object *value_box(Thread *thread, Type type, Value value) {
  if (type == TYPE_REFERENCE) return value.object;
  if (type == TYPE_VOID) return NULL;
  Object *box = known_allocate(thread, boxes[type].class);
  if (box) value_store(&KNOWN_FIELD(char, box, boxes[type].value), type, value);
  return box;
}

Type value_unbox(const Object *object, Value *out) {
  for (Type type = TYPE_BOOLEAN; object && type <= TYPE_LONG; type++) {
    if (object_class(object) == known_class_now(boxes[type].class)) {
      *out = value_load(&KNOWN_FIELD(char, object, boxes[type].value), type);
      return type;
    }
  }
  return TYPE_REFERENCE;
}

Value value_load(const void *address, Type type) {
  switch (type) {
  case TYPE_BOOLEAN: return int_value(*(const uint8_t *)address != 0);
  case TYPE_BYTE: return int_value(*(const int8_t *)address);
  case TYPE_CHAR: return int_value(*(const uint16_t *)address);
  case TYPE_SHORT: return int_value(*(const int16_t *)address);
  case TYPE_INT:
  case TYPE_FLOAT: return int_value(*(const int32_t *)address);
  case TYPE_LONG:
  case TYPE_DOUBLE: return long_value(*(const int64_t *)address);
  case TYPE_REFERENCE: return object_value(ref_load(address));
  default: UNREACHABLE("type %d", type);
  }
}

void value_store(void *address, Type type, Value value) {
  switch (type) {
  case TYPE_BOOLEAN: *(uint8_t *)address = value.i & 1; break;
  case TYPE_BYTE: *(int8_t *)address = (int8_t)value.i; break;
  case TYPE_CHAR:
  case TYPE_SHORT: *(int16_t *)address = (int16_t)value.i; break;
  case TYPE_INT:
  case TYPE_FLOAT: *(int32_t *)address = value.i; break;
  case TYPE_LONG:
  case TYPE_DOUBLE: *(int64_t *)address = value.j; break;
  case TYPE_REFERENCE: ref_store(address, value.object); break;
  default: UNREACHABLE("type %d", type);
  }
}
