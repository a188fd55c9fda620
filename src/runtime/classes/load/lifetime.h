/* Lifetimes: what keeps classes alive, and their unloading. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* It lives in its own arena. */
Lifetime *lifetime_new(bool is_immortal);
/* For one that was never started. */
void lifetime_discard(Lifetime *lifetime);
/* From now on it lasts as long as the fixed object `root`, whose slot `constants_head` it takes
 * over. The caller holds loading_lock. */
void lifetime_start(Lifetime *lifetime, Object *root, Ref *constants_head);
/* A slot at a fixed address that holds `value` until the lifetime ends. */
Ref *lifetime_keep(Thread *thread, Lifetime *lifetime, Object *value);
/* The caller holds loading_lock. */
void lifetime_add_class(Class *class);
/* Makes sure that about `size_bytes` of metadata can be allocated, by unloading if need be. */
bool lifetime_make_room(Thread *thread, bool is_immortal, size_t size_bytes);

/* A line for -verbose:class, in the stock JVM's format. `event` is "load" or "unload". */
void lifetime_log(const char *event, const char *format, ...) PRINTF_LIKE(2, 3);

static inline Class *lifetime_next_class(const Class *class) {
  return meta_address(class->links->next_class);
}

/* An Object[] that never moves. */
Object *fixed_array_new(Thread *thread, int32_t length);
