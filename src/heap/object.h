/* The layout of objects, and the only ways in which C may touch their references.
 *
 *   0        4                              8        12     16
 *   | shape  | hash:26  collector:4  lock:2 | fields ...
 *   | shape  | hash:26  collector:4  lock:2 | length |      | elements ... */
#pragma once

#include "base/os/address_space.h"

typedef struct Object {
  MetaRef shape;
  _Atomic uint32_t flags;
} Object;

typedef struct Array {
  Object header;
  int32_t length;
  uint32_t unused;
  char elements[];
} Array;

enum {
  OBJECT_ALIGNMENT = 8, /* of sizes; a huge heap pads objects further: see padded_bytes */
  FLAGS_LOCK_MASK = 0x3,
  FLAGS_COLLECTOR_MASK = 0x3c,
  FLAGS_HASH_SHIFT = 6,
  CARD_DIRTY = 1,
  MAX_YOUNG_REFS = 1 << 20, /* a longer array of references is old from birth */
};

/* A reference as the heap holds it. Registers, frames and C hold full pointers instead. */
typedef struct Ref {
  uint32_t bits;
} Ref;

typedef enum ShapeKind {
  SHAPE_INSTANCE,
  SHAPE_EXTENDED, /* an instance with a tail: see ExtendedObject */
  SHAPE_SOFT_REFERENCE,
  SHAPE_WEAK_REFERENCE,
  SHAPE_FINAL_REFERENCE,
  SHAPE_PHANTOM_REFERENCE,
  SHAPE_REFERENCE_ARRAY,
  SHAPE_PRIMITIVE_ARRAY,
} ShapeKind;

/* A run of consecutive reference fields. */
typedef struct RefRun {
  uint32_t offset;
  uint32_t count;
} RefRun;

/* All that the collector knows of a class. */
typedef struct Shape {
  uint32_t instance_bytes; /* aligned; for arrays, the size of the header */
  uint8_t kind;            /* a ShapeKind */
  uint8_t element_shift;
  uint16_t run_count;
  const RefRun *runs; /* inherited fields too; for a Reference, all but `referent` */
  Object *keep_alive; /* a fixed object that each instance keeps alive, or NULL */
  /* Set by shape_summarize, for quick scanning of a small plain instance: bit 0, and bit n if there
   * is a reference at offset 4n. Zero is always right, only slower. */
  uint64_t slot_mask;
} Shape;

/* Call this once a shape's size, kind and runs are final. */
void shape_summarize(Shape *shape);

/* An object with a tail of its own size: a java.lang.Class, whose tail holds the static fields. The
 * tail starts at instance_bytes, with its references first. */
typedef struct ExtendedObject {
  Object header;
  uint32_t size_bytes;
  uint32_t tail_ref_count;
} ExtendedObject;

static inline Shape *object_shape(const Object *object) { return meta_address(object->shape); }

static inline uint32_t ref_shift(void) { return address_space.ref_shift; }
static inline size_t heap_alignment(void) { return (size_t)1 << ref_shift(); }

/* The room that an object of this size takes in the heap. Counts and tools go by the size itself,
 * so they do not depend on the heap's. */
static inline size_t padded_bytes(size_t size_bytes) {
  return align_up(size_bytes, heap_alignment());
}

static inline Ref ref_encode(const Object *object) {
  return (Ref){(uint32_t)((uintptr_t)object >> ref_shift())};
}

static inline Object *ref_decode(Ref ref) {
  Object *object = (Object *)((uintptr_t)ref.bits << ref_shift());
  /* Hides where the pointer came from. Otherwise the compiler could keep just the 32 bits across a
   * collection, and the conservative scan would not know them for a reference. */
  __asm__ volatile("" : "+r"(object));
  return object;
}

static inline Object *ref_load(const Ref *slot) {
  return ref_decode((Ref){__atomic_load_n(&slot->bits, __ATOMIC_RELAXED)});
}

static inline uint8_t *card_of(const void *address) {
  return (uint8_t *)(address_space.card_bias + ((uintptr_t)address >> CARD_SHIFT));
}

/* The write barrier: dirty the card of the slot after the store, with no safepoint between. A store
 * into an object that was allocated since the last safepoint needs none, unless it is born
 * old: a fixed object, or an array of more than MAX_YOUNG_REFS. */
static inline void card_mark(const Ref *slot) { STORE_RELAXED(card_of(slot), CARD_DIRTY); }

/* A release store, so that C may publish the objects that it has just filled in. */
static inline void ref_store(Ref *slot, const Object *value) {
  STORE_RELEASE(&slot->bits, ref_encode(value).bits);
  card_mark(slot);
}

/* A primitive field or element, as an lvalue. */
#define FIELD_AT(Type, object, offset) (*(Type *)((char *)(object) + (offset)))
#define ELEMENTS(Type, array) ((Type *)((Array *)(array))->elements)

static inline int32_t array_length(const Object *array) { return ((const Array *)array)->length; }

static inline Object *object_get(const Object *object, uint32_t offset) {
  return ref_load(&FIELD_AT(Ref, object, offset));
}

static inline void object_set(Object *object, uint32_t offset, const Object *value) {
  ref_store(&FIELD_AT(Ref, object, offset), value);
}

static inline Object *array_get(const Object *array, int32_t index) {
  return ref_load(ELEMENTS(Ref, array) + index);
}

static inline void array_set(Object *array, int32_t index, const Object *value) {
  ref_store(ELEMENTS(Ref, array) + index, value);
}

/* Keeps `pointer`, and so pins its object, until this point of a C function. */
static inline void keep_alive(const void *pointer) {
  __asm__ volatile("" : : "r"(pointer) : "memory");
}

size_t object_size_bytes(const Object *object);
/* memmove for references, with the barrier. No reference is ever seen half written. */
void refs_move(Ref *to, const Ref *from, size_t count);
/* The same without the barrier, for the heap's own use. */
void refs_move_raw(Ref *to, const Ref *from, size_t count);
/* Stores one reference in each slot, with the barrier. */
void refs_fill(Ref *to, const Object *value, size_t count);

/* memmove may copy in pieces of any size. These are whole numbers of references, so that no other
 * thread sees half of one. */
typedef uint32_t OneRef;
typedef uint32_t FourRefs __attribute__((vector_size(16), aligned(4)));

/* Moves the first piece, the last, and two between, which together cover from one to four pieces
 * with no loop. All are loaded before any is stored, as the arrays may be one. */
#define MOVE_COVERING(Piece, to, from, count)                                                      \
  do {                                                                                             \
    size_t width = sizeof(Piece) / sizeof(Ref), last = (count)-width;                              \
    size_t second = MIN(width, last), third = last - second;                                       \
    Piece pieces[] = {*(const volatile Piece *)(from), *(const volatile Piece *)((from) + second), \
                      *(const volatile Piece *)((from) + third),                                   \
                      *(const volatile Piece *)((from) + last)};                                   \
    *(volatile Piece *)(to) = pieces[0];                                                           \
    *(volatile Piece *)((to) + second) = pieces[1];                                                \
    *(volatile Piece *)((to) + third) = pieces[2];                                                 \
    *(volatile Piece *)((to) + last) = pieces[3];                                                  \
  } while (0)

enum { FEW_REFS = 16 };

/* Moves from one to FEW_REFS. */
static ALWAYS_INLINE void refs_move_few_raw(Ref *to, const Ref *from, size_t count) {
  if (count <= 4) {
    MOVE_COVERING(OneRef, to, from, count);
  } else {
    MOVE_COVERING(FourRefs, to, from, count);
  }
}

/* refs_move for at most FEW_REFS, with no call. */
static ALWAYS_INLINE void refs_move_few(Ref *to, const Ref *from, size_t count) {
  if (count == 0) return;
  refs_move_few_raw(to, from, count);
  atomic_signal_fence(memory_order_release);
  card_mark(to);
  card_mark(to + count - 1);
}
