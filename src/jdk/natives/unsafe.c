/* The natives of jdk.internal.misc.Unsafe, called without JNI, each under its Java name. An address
 * is a base object and an offset; with a null base, the offset is the address itself. Only such
 * memory can be a mapped file, so only it is guarded against SIGBUS. */
#include "base/options.h"
#include "base/spare_memory.h"
#include "heap/host.h"
#include "jdk/entry.h"
#include "jdk/reflect/reflect.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/loader.h"
#include "runtime/faults/fault_guard.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/park.h"

/* What every instance method of Unsafe starts with. */
#define UNSAFE UNUSED Thread *thread, UNUSED Object *unsafe

static void *address_of(const Object *base, int64_t offset) {
  return (void *)((uintptr_t)base + (uintptr_t)offset);
}

/* ---- Single values ---- */

typedef enum Operation { LOAD, LOAD_VOLATILE, STORE, STORE_VOLATILE, EXCHANGE } Operation;

/* `bits` is what to store, and afterwards what was found. */
typedef struct Access {
  void *address;
  Operation operation;
  uint32_t size_bytes;
  uint64_t bits, expected;
} Access;

/* Plain accesses may be unaligned where the processor allows it. */
#define PERFORM(Bits, access)                                                                   \
  do {                                                                                          \
    Bits *at = (access)->address;                                                               \
    Bits bits = (Bits)(access)->bits, found = (Bits)(access)->expected;                         \
    switch ((access)->operation) {                                                              \
    case LOAD: found = *(volatile Bits *)at; break;                                             \
    case LOAD_VOLATILE: found = __atomic_load_n(at, __ATOMIC_SEQ_CST); break;                   \
    case STORE: *(volatile Bits *)at = bits; break;                                             \
    case STORE_VOLATILE: __atomic_store_n(at, bits, __ATOMIC_SEQ_CST); break;                   \
    case EXCHANGE:                                                                              \
      __atomic_compare_exchange_n(at, &found, bits, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    }                                                                                           \
    (access)->bits = found;                                                                     \
  } while (0)

static ALWAYS_INLINE void perform(Access *access) {
  switch (access->size_bytes) {
  case 1: PERFORM(uint8_t, access); break;
  case 2: PERFORM(uint16_t, access); break;
  case 4: PERFORM(uint32_t, access); break;
  default: PERFORM(uint64_t, access);
  }
  if (access->operation == STORE_VOLATILE || access->operation == EXCHANGE)
    cpu_fence_after_atomic();
}

static void perform_guarded(void *access) { perform(access); }

static NOINLINE uint64_t access_raw(Thread *thread, Access access) {
  return fault_guard_run(thread, perform_guarded, &access) ? access.bits : 0;
}

/* With constant arguments, an access to the heap folds to one instruction. */
static ALWAYS_INLINE uint64_t access_bits(Thread *thread, Object *base, int64_t offset,
                                          Operation operation, uint32_t size_bytes, uint64_t bits,
                                          uint64_t expected) {
  Access access = {address_of(base, offset), operation, size_bytes, bits, expected};
  if (!base) return access_raw(thread, access);
  perform(&access);
  return access.bits;
}

/*  name, descriptor, C type, its bits */
#define PRIMITIVES(X)              \
  X(Byte, "B", int8_t, uint8_t)    \
  X(Short, "S", int16_t, uint16_t) \
  X(Char, "C", uint16_t, uint16_t) \
  X(Int, "I", int32_t, uint32_t)   \
  X(Long, "J", int64_t, uint64_t)  \
  X(Float, "F", float, uint32_t)   \
  X(Double, "D", double, uint64_t)

#define BIT_CAST(To, From, value) \
  ((union {                       \
    From from;                    \
    To to;                        \
  }){.from = (From)(value)})      \
      .to

#define ACCESSORS(name, C, Bits, load, store)                                           \
  static C get##name(UNSAFE, Object *base, int64_t offset) {                            \
    return BIT_CAST(C, Bits, access_bits(thread, base, offset, load, sizeof(C), 0, 0)); \
  }                                                                                     \
  static void put##name(UNSAFE, Object *base, int64_t offset, C value) {                \
    access_bits(thread, base, offset, store, sizeof(C), BIT_CAST(Bits, C, value), 0);   \
  }

#define X(name, descriptor, C, Bits)    \
  ACCESSORS(name, C, Bits, LOAD, STORE) \
  ACCESSORS(name##Volatile, C, Bits, LOAD_VOLATILE, STORE_VOLATILE)
PRIMITIVES(X)
#undef X

#define SPECIAL_ACCESSORS(suffix, load, store)                                            \
  static bool getBoolean##suffix(UNSAFE, Object *base, int64_t offset) {                  \
    return access_bits(thread, base, offset, load, 1, 0, 0) != 0;                         \
  }                                                                                       \
  static void putBoolean##suffix(UNSAFE, Object *base, int64_t offset, bool value) {      \
    access_bits(thread, base, offset, store, 1, value, 0);                                \
  }                                                                                       \
  static Object *getReference##suffix(UNSAFE, Object *base, int64_t offset) {             \
    return ref_decode(                                                                    \
        (Ref){(uint32_t)access_bits(thread, base, offset, load, sizeof(Ref), 0, 0)});     \
  }                                                                                       \
  static void putReference##suffix(UNSAFE, Object *base, int64_t offset, Object *value) { \
    access_bits(thread, base, offset, store, sizeof(Ref), ref_encode(value).bits, 0);     \
    if (base) card_mark(address_of(base, offset));                                        \
  }

SPECIAL_ACCESSORS(, LOAD, STORE)
SPECIAL_ACCESSORS(Volatile, LOAD_VOLATILE, STORE_VOLATILE)

static int32_t compareAndExchangeInt(UNSAFE, Object *base, int64_t offset, int32_t expected,
                                     int32_t value) {
  return (int32_t)access_bits(thread, base, offset, EXCHANGE, sizeof value, (uint32_t)value,
                              (uint32_t)expected);
}

static int64_t compareAndExchangeLong(UNSAFE, Object *base, int64_t offset, int64_t expected,
                                      int64_t value) {
  return (int64_t)access_bits(thread, base, offset, EXCHANGE, sizeof value, (uint64_t)value,
                              (uint64_t)expected);
}

static Object *compareAndExchangeReference(UNSAFE, Object *base, int64_t offset, Object *expected,
                                           Object *value) {
  uint64_t found = access_bits(thread, base, offset, EXCHANGE, sizeof(Ref), ref_encode(value).bits,
                               ref_encode(expected).bits);
  if (base) card_mark(address_of(base, offset));
  return ref_decode((Ref){(uint32_t)found});
}

#define COMPARE_AND_SET(name, C)                                                                \
  static bool compareAndSet##name(UNSAFE, Object *base, int64_t offset, C expected, C value) {  \
    return compareAndExchange##name(thread, unsafe, base, offset, expected, value) == expected; \
  }

COMPARE_AND_SET(Int, int32_t)
COMPARE_AND_SET(Long, int64_t)
COMPARE_AND_SET(Reference, Object *)

static void loadFence(UNSAFE) { atomic_thread_fence(memory_order_acquire); }
static void storeFence(UNSAFE) { atomic_thread_fence(memory_order_release); }
static void fullFence(UNSAFE) { atomic_thread_fence(memory_order_seq_cst); }

static Object *getUncompressedObject(UNSAFE, int64_t address) {
  return *(Object **)address_of(NULL, address);
}

/* ---- Blocks of memory ---- */

#define BLOCK_PART_BYTES (256 * KB)

typedef struct Block {
  uint8_t *to;
  const uint8_t *from;
  size_t size_bytes;
  size_t unit_bytes; /* of the values whose bytes are reversed */
  uint8_t filler;
} Block;

static void fill_block(void *context) {
  const Block *block = context;
  memset(block->to, block->filler, block->size_bytes);
}

static void copy_block(void *context) {
  const Block *block = context;
  memmove(block->to, block->from, block->size_bytes);
}

static void copy_swapped_block(void *context) {
  const Block *block = context;
  size_t unit = block->unit_bytes;
  bool backwards = (uintptr_t)block->to > (uintptr_t)block->from;
  for (size_t done = 0; done < block->size_bytes; done += unit) {
    size_t at = backwards ? block->size_bytes - unit - done : done;
    uint8_t *to = block->to + at;
    const uint8_t *from = block->from + at;
    /* Reversed in memory whatever the machine's own order is. */
    if (unit == 2) {
      uint16_t bits;
      memcpy(&bits, from, sizeof bits);
      memcpy(to, &(uint16_t){__builtin_bswap16(bits)}, sizeof bits);
    } else if (unit == 4) {
      uint32_t bits;
      memcpy(&bits, from, sizeof bits);
      memcpy(to, &(uint32_t){__builtin_bswap32(bits)}, sizeof bits);
    } else {
      uint64_t bits;
      memcpy(&bits, from, sizeof bits);
      memcpy(to, &(uint64_t){__builtin_bswap64(bits)}, sizeof bits);
    }
  }
}

/* A pause may pass between the parts, so the caller keeps the objects in place. */
static void run_in_parts(Thread *thread, void (*work)(void *context), const Block *whole) {
  bool goes_down = whole->from && (uintptr_t)whole->to > (uintptr_t)whole->from;
  for (size_t left = whole->size_bytes; left > 0;) {
    Block part = *whole;
    part.size_bytes = MIN(left, BLOCK_PART_BYTES);
    size_t offset = goes_down ? left - part.size_bytes : whole->size_bytes - left;
    part.to += offset;
    if (part.from) part.from += offset;
    if (!fault_guard_run(thread, work, &part)) return;
    left -= part.size_bytes;
    if (left > 0) host_poll();
  }
}

static void setMemory0(UNSAFE, Object *base, int64_t offset, int64_t size_bytes, int8_t value) {
  Block block = {address_of(base, offset), .size_bytes = (size_t)size_bytes,
                 .filler = (uint8_t)value};
  run_in_parts(thread, fill_block, &block);
  keep_alive(base);
}

static void copySwapMemory0(UNSAFE, Object *from, int64_t from_offset, Object *to,
                            int64_t to_offset, int64_t size_bytes, int64_t unit_bytes) {
  Block block = {address_of(to, to_offset), address_of(from, from_offset), (size_t)size_bytes,
                 (size_t)unit_bytes, 0};
  run_in_parts(thread, unit_bytes == 1 ? copy_block : copy_swapped_block, &block);
  keep_alive(from);
  keep_alive(to);
}

static void copyMemory0(UNSAFE, Object *from, int64_t from_offset, Object *to, int64_t to_offset,
                        int64_t size_bytes) {
  copySwapMemory0(thread, unsafe, from, from_offset, to, to_offset, size_bytes, 1);
}

/* The JDK keeps some buffers for reuse, so those of a VM that becomes a snapshot lie in metadata.
 * It never resizes them. */
static bool allocates_in_metadata;
SNAPSHOT_HOOK(SNAPSHOT_PLANNED) { allocates_in_metadata = true; }

static int64_t allocateMemory0(UNSAFE, int64_t size_bytes) {
  if (allocates_in_metadata) return meta_ref(meta_alloc(&immortal_arena, (size_t)size_bytes));
  return (int64_t)(uintptr_t)optional_malloc((size_t)size_bytes);
}

static int64_t reallocateMemory0(UNSAFE, int64_t address, int64_t size_bytes) {
  return (int64_t)(uintptr_t)optional_realloc(address_of(NULL, address), (size_t)size_bytes);
}

/* The system takes long to unmap a large block, and no pause need wait for that. */
static void freeMemory0(UNSAFE, int64_t address) {
  if (is_in_metadata((uintptr_t)address)) return;
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  free(address_of(NULL, address));
  thread_end_safe(thread, &segment);
}

/* ---- Layout ---- */

static const Field *checked_field(Thread *thread, const Object *reflected, bool is_static) {
  const Field *field = reflect_field_of(reflected);
  if (field_is_static(field) == is_static) return field;
  throw_new(thread, KNOWN_IllegalArgumentException);
  return NULL;
}

static int64_t objectFieldOffset0(UNSAFE, Object *reflected) {
  const Field *field = checked_field(thread, reflected, false);
  return field ? field->offset : 0;
}

static int64_t staticFieldOffset0(UNSAFE, Object *reflected) {
  const Field *field = checked_field(thread, reflected, true);
  return field ? field->offset : 0;
}

static Object *staticFieldBase0(UNSAFE, Object *reflected) {
  const Field *field = checked_field(thread, reflected, true);
  return field ? field->holder->mirror : NULL;
}

static int64_t objectFieldOffset1(UNSAFE, Object *mirror, Object *string) {
  const Class *class = mirror_class(mirror);
  const Symbol *name = string_to_symbol(string);
  for (uint32_t i = 0; class->file && i < class->file->field_count; i++)
    if (class->fields[i].name == name) return class->fields[i].offset;
  throw_format(thread, KNOWN_InternalError, "%s", name ? name->text : "field name too long");
  return 0;
}

static const Class *checked_component(Thread *thread, const Object *mirror) {
  const Class *class = mirror_class(mirror);
  if (!class_is_array(class))
    throw_format(thread, KNOWN_IllegalArgumentException, "not an array class: %s",
                 class_java_name(class).text);
  return class->component;
}

static int32_t arrayBaseOffset0(UNSAFE, Object *mirror) {
  return checked_component(thread, mirror) ? offsetof(Array, elements) : 0;
}

static int32_t arrayIndexScale0(UNSAFE, Object *mirror) {
  const Class *component = checked_component(thread, mirror);
  return component ? 1 << type_size_shift(component->type) : 0;
}

/* ---- Classes, objects and threads ---- */

static bool shouldBeInitialized0(UNSAFE, Object *mirror) {
  return !class_is_initialized(mirror_class(mirror));
}

static void ensureClassInitialized0(UNSAFE, Object *mirror) {
  class_initialize(thread, mirror_class(mirror));
}

static Object *defineClass0(UNSAFE, Object *name, Object *bytes, int32_t offset, int32_t length,
                            Object *class_loader, Object *protection_domain) {
  if (offset < 0 || length < 0 || length > array_length(bytes) - offset) {
    throw_new(thread, KNOWN_ArrayIndexOutOfBoundsException);
    return NULL;
  }
  Loader *loader = loader_of(thread, class_loader);
  if (!loader) return NULL;
  char *text = name ? string_to_internal_name(name) : NULL;
  Class *class = loader_define(thread, loader,
                               (ClassSource){.name = text,
                                             .bytes = ELEMENTS(uint8_t, bytes) + offset,
                                             .length = (size_t)length,
                                             .protection_domain = protection_domain});
  keep_alive(bytes);
  free(text);
  return class ? class->mirror : NULL;
}

static Object *allocateInstance(UNSAFE, Object *mirror) {
  return require_non_null(thread, mirror) ? reflect_instantiate(thread, mirror_class(mirror))
                                          : NULL;
}

static void throwException(UNSAFE, Object *exception) {
  if (require_non_null(thread, exception)) throw_object(thread, exception);
}

static void park(UNSAFE, bool absolute, int64_t time) { thread_park(thread, absolute, time); }

static void unpark(UNSAFE, Object *java_thread) {
  if (known_is_instance(java_thread, KNOWN_Thread)) thread_unpark(java_thread);
}

static int32_t getLoadAverage0(UNSAFE, Object *averages, int32_t count) {
  return getloadavg(ELEMENTS(double, averages), count);
}

/* Java asks for these only if UnsafeConstants gives a size for the cache line. */
static void write_back(UNSAFE) {
  throw_format(thread, KNOWN_UnsupportedOperationException, "writeback not supported");
}

#define CLASS "jdk/internal/misc/Unsafe"
#define NATIVE(name) \
  { CLASS, #name, NULL, name }
/* These have overloads in Java. */
#define GET_AND_PUT(name, descriptor)                                  \
  {CLASS, "get" #name, "(Ljava/lang/Object;J)" descriptor, get##name}, \
      {CLASS, "put" #name, "(Ljava/lang/Object;J" descriptor ")V", put##name},
#define X(name, descriptor, ...) \
  GET_AND_PUT(name, descriptor) GET_AND_PUT(name##Volatile, descriptor)

DIRECT_NATIVES(PRIMITIVES(X) X(Boolean, "Z", ) X(Reference, "Ljava/lang/Object;", )
                   NATIVE(compareAndExchangeInt),
               NATIVE(compareAndExchangeLong), NATIVE(compareAndExchangeReference),
               NATIVE(compareAndSetInt), NATIVE(compareAndSetLong), NATIVE(compareAndSetReference),
               NATIVE(loadFence), NATIVE(storeFence), NATIVE(fullFence),
               NATIVE(getUncompressedObject), NATIVE(setMemory0), NATIVE(copyMemory0),
               NATIVE(copySwapMemory0), NATIVE(allocateMemory0), NATIVE(reallocateMemory0),
               NATIVE(freeMemory0), NATIVE(objectFieldOffset0), NATIVE(objectFieldOffset1),
               NATIVE(staticFieldOffset0), NATIVE(staticFieldBase0), NATIVE(arrayBaseOffset0),
               NATIVE(arrayIndexScale0), NATIVE(shouldBeInitialized0),
               NATIVE(ensureClassInitialized0), NATIVE(defineClass0), NATIVE(allocateInstance),
               NATIVE(throwException), NATIVE(park), NATIVE(unpark), NATIVE(getLoadAverage0),
               {CLASS, "writeback0", NULL, write_back},
               {CLASS, "writebackPreSync0", NULL, write_back},
               {CLASS, "writebackPostSync0", NULL, write_back},
               {CLASS, "registerNatives", NULL, native_do_nothing});
