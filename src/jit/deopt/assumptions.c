/* Class hierarchy analysis, and the table of what optimized code assumes, by class or CallSite. */
#include "jit/deopt/assumptions.h"

#include "base/hash.h"
#include "base/options.h"
#include "counters/plan/rules.h"
#include "runtime/known/known.h"
#include "runtime/metadata/class_links.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/select.h"

enum { BUCKET_BITS = 10, MAX_SEARCHED_CLASSES = 200 };

static Assumption *buckets[1 << BUCKET_BITS];

static Assumption **bucket_of(uint32_t key) { return &buckets[hash_to_bits(key, BUCKET_BITS)]; }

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

bool assumption_stays_in_users_code(const Class *interface) {
  return class_definition_kind(interface).is_users &&
         !LOAD_RELAXED(&interface->links->leads_to_library);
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
  if (!assumption->selected) return assumption_stays_in_users_code(meta_address(assumption->key));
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

static bool selects_only_users_code(Class *class, const Class *interface) {
  for (Method *method = interface->methods; method < interface->methods + interface->method_count;
       method++) {
    if (method->access & (ACC_STATIC | ACC_PRIVATE)) continue;
    const Method *selected = select_method_now(class, method);
    if (selected && !rule_stays_in_users_code(selected, false)) return false;
  }
  return true;
}

static bool check_users_interfaces(Class *class, void (*on_broken)(struct Optimized *owner)) {
  bool has_broken = false;
  Class *interface;
  for (uint32_t at = 0; (interface = next_superinterface(class, &at));) {
    if (!assumption_stays_in_users_code(interface) || selects_only_users_code(class, interface))
      continue;
    STORE_RELAXED(&interface->links->leads_to_library, true);
    for (const Assumption *it = *bucket_of(meta_ref(interface)); it; it = it->next) {
      if (it->key != meta_ref(interface) || it->selected) continue;
      on_broken(it->owner);
      has_broken = true;
    }
  }
  return has_broken;
}

bool assumptions_check_new_class(Class *class, void (*on_broken)(struct Optimized *owner)) {
  bool has_broken =
      options.count && can_have_instances(class) && check_users_interfaces(class, on_broken);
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
