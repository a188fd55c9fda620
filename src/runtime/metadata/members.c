/* Finding fields and methods by name. Symbols are compared and hashed by address, so a search never
 * reads their text. A few members are scanned; more get a hash table when they are first searched,
 * whose entries are a member's index plus one. */
#include "runtime/metadata/members.h"

#include "runtime/metadata/class_links.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/metadata/versions.h"

enum { SCAN_LIMIT = 8 };

/* What a Field and a Method have in common. */
typedef struct MemberKey {
  const Symbol *name;
  const Symbol *descriptor;
} MemberKey;

_Static_assert(offsetof(Field, descriptor) == offsetof(Field, name) + sizeof(Symbol *), "a key");
_Static_assert(offsetof(Method, descriptor) == offsetof(Method, name) + sizeof(Symbol *), "a key");

typedef struct Members {
  const char *first_key;
  size_t stride;
  uint32_t count;
} Members;

static inline const MemberKey *key_at(Members members, uint32_t index) {
  return (const MemberKey *)(members.first_key + index * members.stride);
}

static inline bool matches(Members members, uint32_t index, MemberKey key) {
  const MemberKey *found = key_at(members, index);
  return found->name == key.name && found->descriptor == key.descriptor;
}

static inline uint32_t hash_key(MemberKey key) {
  uint64_t both = (uint64_t)meta_ref(key.name) << 32 | meta_ref(key.descriptor);
  return (uint32_t)(both * 0x9e3779b97f4a7c15U >> 44);
}

/* The table is between a third and two thirds full. */
static inline uint32_t table_mask(uint32_t count) {
  return UINT32_MAX >> __builtin_clz(count + count / 2);
}

/* Threads that race build equal tables, and any of them will do. */
static NOINLINE const uint16_t *build_table(const Class *class, Members members, MetaRef *home) {
  uint32_t mask = table_mask(members.count);
  uint16_t *table = META_NEW(&class->lifetime->data, uint16_t, mask + 1);
  for (uint32_t i = 0; i < members.count; i++) {
    uint32_t at = hash_key(*key_at(members, i)) & mask;
    while (table[at]) at = (at + 1) & mask;
    table[at] = (uint16_t)(i + 1);
  }
  STORE_RELEASE(home, meta_ref(table));
  return table;
}

/* Returns the index of the member plus one, or 0 if there is none. */
static ALWAYS_INLINE uint32_t search(const Class *class, Members members, MetaRef *home,
                                     MemberKey key) {
  if (members.count <= SCAN_LIMIT) {
    for (uint32_t i = 0; i < members.count; i++)
      if (matches(members, i, key)) return i + 1;
    return 0;
  }
  const uint16_t *table = meta_address(LOAD_ACQUIRE(home));
  if (!table) table = build_table(class, members, home);
  uint32_t mask = table_mask(members.count);
  uint32_t at = hash_key(key) & mask;
  while (table[at] && !matches(members, table[at] - 1, key)) at = (at + 1) & mask;
  return table[at];
}

Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
  if (!class->field_count) return NULL;
  Members fields = {(const char *)&class->fields->name, sizeof(Field), class->field_count};
  uint32_t found = search(class, fields, &class->links->field_table, (MemberKey){name, descriptor});
  return found ? &class->fields[found - 1] : NULL;
}

Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
  if (!class->method_count) return class_added_method(class, name, descriptor);
  Members methods = {(const char *)&class->methods->name, sizeof(Method), class->method_count};
  uint32_t found =
      search(class, methods, &class->links->method_table, (MemberKey){name, descriptor});
  if (found) return &class->methods[found - 1];
  return class_is_redefined(class) ? class_added_method(class, name, descriptor) : NULL;
}

static bool interface_has_field(const Class *interface, MemberKey key) {
  if (class_declared_field(interface, key.name, key.descriptor)) return true;
  const Class *super;
  for (uint32_t at = 0; (super = next_superinterface(interface, &at));)
    if (class_declared_field(super, key.name, key.descriptor)) return true;
  return false;
}

/* The specification's recursion would take exponential time on a ladder of diamonds. Looking ahead
 * picks the branch in which it would succeed. */
Field *class_find_field(const Class *class, const Symbol *name, const Symbol *descriptor) {
  while (class) {
    Field *field = class_declared_field(class, name, descriptor);
    if (field) return field;
    uint32_t i = 0;
    while (i < class->interface_count &&
           !interface_has_field(class->interfaces[i], (MemberKey){name, descriptor}))
      i++;
    class = i < class->interface_count ? class->interfaces[i] : class->super;
  }
  return NULL;
}

Method *members_find_inherited(const Class *class, const Symbol *name, const Symbol *descriptor,
                               uint16_t excluded) {
  for (const Class *holder = class; holder; holder = holder->super) {
    Method *method = class_declared_method(holder, name, descriptor);
    if (!method || method->access & excluded) continue;
    if (holder == class || !class_is_interface(class)) return method;
    if (method->access & ACC_PUBLIC && method_is_virtual(method)) return method;
  }
  return NULL;
}

static Method *declared_virtual(const Class *interface, MemberKey key) {
  Method *method = class_declared_method(interface, key.name, key.descriptor);
  return method && method_is_virtual(method) ? method : NULL;
}

static bool is_superseded(const Class *class, const Class *interface, MemberKey key) {
  const Class *other;
  for (uint32_t at = 0; (other = next_superinterface(class, &at));)
    if (other != interface && class_is_subtype(other, interface) && declared_virtual(other, key))
      return true;
  return false;
}

InterfaceMethods members_most_specific(const Class *class, const Symbol *name,
                                       const Symbol *descriptor) {
  MemberKey key = {name, descriptor};
  InterfaceMethods found = {0};
  const Class *interface;
  for (uint32_t at = 0; (interface = next_superinterface(class, &at));) {
    Method *method = declared_virtual(interface, key);
    if (!method || is_superseded(class, interface, key)) continue;
    /* The set's order is arbitrary, and the choice should be the same in every run. */
    if (!found.any || interface->name->hash < found.any->holder->name->hash) found.any = method;
    if (method->access & ACC_ABSTRACT) continue;
    found.rival = found.concrete; /* a second default method makes the call ambiguous */
    found.concrete = method;
  }
  return found;
}

Method *class_find_method(const Class *class, const Symbol *name, const Symbol *descriptor) {
  Method *method = members_find_inherited(class, name, descriptor, 0);
  if (method) return method;
  InterfaceMethods found = members_most_specific(class, name, descriptor);
  return found.concrete && !found.rival ? found.concrete : found.any;
}
