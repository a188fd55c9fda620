/* Assumptions (HotSpot's dependencies) are facts about the class hierarchy or a CallSite that
 * optimized code relies on without a check. The runtime reports each change, and the code is then
 * invalidated. The lock of optimized.c guards the table of those in force. */
#pragma once

#include "runtime/metadata/class.h"
#include "runtime/objects/handles.h"

typedef struct Assumption {
  uint32_t key; /* the MetaRef of a class, or a CallSite's own number, which is odd */
  /* Either every instance of the class selects this for `resolved`; or, if that is NULL, the
   * user's interface has no implementation outside the user's code... */
  Method *resolved, *selected;
  /* ...or the CallSite keeps its target. */
  Handle call_site, target;

  struct Optimized *owner;
  struct Assumption *next, **link; /* in the table */
} Assumption;

/* The one method that all subclasses select. NULL if there is no such one, or too many classes. */
Method *assumption_find_sole_method(Class *class, Method *resolved);
/* For a counting run, where a call that may reach a library needs an account: whether every class
 * so far implements the methods of this interface of the user's in the user's code. */
bool assumption_stays_in_users_code(const Class *interface);
/* Gives the CallSite a number if it has none. Only the compiler thread may call this. */
uint32_t assumption_key_of_call_site(Object *call_site);
bool assumption_holds(const Assumption *assumption);

void assumption_register(Assumption *assumption);
void assumption_unregister(Assumption *assumption);

/* These call `on_broken` with the owner of each broken assumption, and return whether any was. */
bool assumptions_check_new_class(Class *class, void (*on_broken)(struct Optimized *owner));
bool assumptions_check_call_site(const Object *call_site,
                                 void (*on_broken)(struct Optimized *owner));
