/* What optimized code takes to be true with no check, because the runtime says when it stops being
 * so. The table of those in force is guarded by the lock of optimized.c. */
#pragma once

#include "runtime/metadata/class.h"
#include "runtime/objects/handles.h"

typedef struct Assumption {
  uint32_t key; /* the MetaRef of a class, or a CallSite's own number, which is odd */
  /* Either every instance of the class selects this for `resolved`... */
  Method *resolved, *selected;
  /* ...or the CallSite keeps its target. */
  Handle call_site, target;

  struct Optimized *owner;
  struct Assumption *next, **link; /* in the table */
} Assumption;

/* NULL if there are none, several, or too many classes to look at. */
Method *assumption_find_sole_method(Class *class, Method *resolved);
/* Gives it one if it has none. For the compiler thread alone. */
uint32_t assumption_key_of_call_site(Object *call_site);
bool assumption_holds(const Assumption *assumption);

void assumption_register(Assumption *assumption);
void assumption_unregister(Assumption *assumption);

/* These call `on_broken` with the owner of each that no longer holds, and return whether there was
 * one. */
bool assumptions_check_new_class(Class *class, void (*on_broken)(struct Optimized *owner));
bool assumptions_check_call_site(const Object *call_site,
                                 void (*on_broken)(struct Optimized *owner));
