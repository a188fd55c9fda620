/* The constant pool cache, where a class remembers resolution (JVMS 5.4.3): for each constant and
 * each invokedynamic instruction, its result or the LinkageError that it failed with. Threads may
 * race to resolve one thing; the first outcome is everyone's. So a resolver reads:
 *
 *   void *result = pool_cache_get(class, key);
 *   if (result || pool_cache_rethrow(thread, class, key)) return result;
 *   return pool_cache_record(thread, class, key, do_the_work(thread, ...));
 *
 * A result is an address in metadata (allocate it in class->lifetime->data) or a slot from
 * class_add_constant. Class, Fieldref and Methodref entries are used by resolve_class, _field and
 * _method, but for the Methodrefs of signature-polymorphic methods. */
#pragma once

#include "runtime/metadata/class.h"

/* A constant's index in the pool or, above 16 bits, the method and bci of a call site. */
typedef struct PoolKey {
  uint32_t value;
} PoolKey;

static inline PoolKey pool_key(uint32_t index) { return (PoolKey){index}; }

/* A call site's key, in the cache of the method's holder. */
static inline PoolKey pool_site_key(const Method *method, Bci bci) {
  return (PoolKey){((uint32_t)method->index + 1) << 16 | bci.value};
}

/* Returns NULL if the key is unresolved or has failed. Takes no lock. */
void *pool_cache_get(const Class *class, PoolKey key);
/* If the key has failed before, throws that error again and returns true. */
bool pool_cache_rethrow(Thread *thread, Class *class, PoolKey key);
/* Records `result` or, if that is NULL, the pending exception, provided that it is a LinkageError.
 * Returns the outcome that won: a result with nothing pending, or NULL with an exception. */
void *pool_cache_record(Thread *thread, Class *class, PoolKey key, const void *result);
/* Records a result without a Thread, unless there is an outcome. Returns as pool_cache_get does. */
void *pool_cache_record_now(Class *class, PoolKey key, const void *result);
