/* Class hierarchy analysis, and the table of what optimized code assumes, by class or CallSite. */
#include "jit/deopt/assumptions.h"

#include "runtime/known/known.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/select.h"

enum { BUCKET_BITS = 10, MAX_SEARCHED_CLASSES = 200 };

static Assumption *buckets[1 << BUCKET_BITS];

static Assumption **bucket_of(uint32_t key) {
  return &buckets[key * 0x9e3779b9U >> (32 - BUCKET_BITS)];
}

static bool can_have_instances(const Class *class) {
  return !(class->access & (ACC_ABSTRACT | ACC_INTERFACE));
}

static Method *search_subclasses(Class *root, Method *resolved) {
  Method *sole = NULL;
  uint32_t count = 0;
  for (Class *class = root; class; class = class_next_below(root, class)) {
    if (++count > MAX_SEARCHED_CLASSES) return NULL;
    if (!can_have_instances(class)) continue;
    Method *selected = select_method_now(class, resolved);
    if (!selected || (sole && selected != sole)) return NULL;
    sole = selected;
  }
  return sole;
}

Method *assumption_find_sole_method(Class *class, Method *resolved) {
  mutex_lock(&class_hierarchy_lock);
  bool is_plainly_sole = !resolved->is_overridden && !(resolved->access & ACC_ABSTRACT) &&
                         !class_is_interface(resolved->holder);
  Method *sole = is_plainly_sole ? resolved : search_subclasses(class, resolved);
  mutex_unlock(&class_hierarchy_lock);
  return sole;
}

uint32_t assumption_key_of_call_site(Object *call_site) {
  static uint32_t last_number = 1; /* odd, and so unlike a class's address, the other kind of key */
  uint32_t *number = &KNOWN_FIELD(uint32_t, call_site, KNOWN_CallSite_vm_number);
  if (*number == 0) __atomic_store_n(number, last_number += 2, __ATOMIC_SEQ_CST);
  return *number;
}

bool assumption_holds(const Assumption *assumption) {
  if (assumption->call_site)
    return known_get(*assumption->call_site, KNOWN_CallSite_target) == *assumption->target;
  return assumption_find_sole_method(meta_address(assumption->key), assumption->resolved) ==
         assumption->selected;
}

void assumption_register(Assumption *assumption) {
  assumption->link = bucket_of(assumption->key);
  assumption->next = *assumption->link;
  if (assumption->next) assumption->next->link = &assumption->next;
  *assumption->link = assumption;
}

void assumption_unregister(Assumption *assumption) {
  *assumption->link = assumption->next;
  if (assumption->next) assumption->next->link = assumption->link;
}

bool assumptions_check_new_class(Class *class, void (*on_broken)(struct Optimized *owner)) {
  bool has_broken = false;
  for (const Class *super = class; super && can_have_instances(class); super = super->super) {
    for (const Assumption *it = *bucket_of(meta_ref(super)); it; it = it->next) {
      if (it->key != meta_ref(super) || select_method_now(class, it->resolved) == it->selected)
        continue;
      on_broken(it->owner);
      has_broken = true;
    }
  }
  return has_broken;
}

bool assumptions_check_call_site(const Object *call_site,
                                 void (*on_broken)(struct Optimized *owner)) {
  uint32_t key = KNOWN_FIELD(uint32_t, call_site, KNOWN_CallSite_vm_number);
  bool has_broken = false;
  for (const Assumption *it = key ? *bucket_of(key) : NULL; it; it = it->next) {
    if (it->key != key || assumption_holds(it)) continue;
    on_broken(it->owner);
    has_broken = true;
  }
  return has_broken;
}
