/* Looks up and caches the JDK's classes, fields and methods that the VM knows by name (KNOWN_*). */
#include "runtime/known/known.h"

#include "runtime/metadata/loader_data.h"

typedef struct KnownMember {
  KnownClass class;
  Jdks jdks; /* 0 for all */
  const char *name;
  const char *descriptor;
} KnownMember;

static const char *const class_texts[] = {
#define X(class, package) package "/" #class,
    KNOWN_CLASSES(X)
#undef X
};

static const KnownMember field_list[] = {
#define X(class, field, descriptor, ...) {KNOWN_##class, __VA_ARGS__ + 0, #field, descriptor},
    KNOWN_FIELDS(X) INJECTED_FIELDS(X)
#undef X
};

/* The fields that the VM adds to the JDK's classes, for its own use. */
static const KnownField injected_list[] = {
#define X(class, field, ...) KNOWN_##class##_##field,
    INJECTED_FIELDS(X)
#undef X
};

static const struct {
  KnownField field;
  KnownMember place;
} moved_list[] = {
#define X(row, jdks, class, field, descriptor) \
  {KNOWN_##row, {KNOWN_##class, jdks, #field, descriptor}},
    MOVED_FIELDS(X)
#undef X
};

static const KnownMember method_list[] = {
#define X(class, id, name, descriptor, ...) {KNOWN_##class, __VA_ARGS__ + 0, name, descriptor},
    KNOWN_METHODS(X)
#undef X
};

/* Threads that race to fill an entry all store the same value. */
PERSISTENT static Symbol *names[KNOWN_CLASS_COUNT];
PERSISTENT static Class *classes[KNOWN_CLASS_COUNT];
PERSISTENT static Method *methods[KNOWN_METHOD_COUNT];
PERSISTENT uint32_t known_offsets[KNOWN_FIELD_COUNT];

static bool is_in_this_jdk(const KnownMember *member) {
  return !member->jdks || jdk_is(member->jdks);
}

static const KnownMember *field_member(KnownField field) {
  for (size_t i = 0; i < COUNT_OF(moved_list); i++)
    if (moved_list[i].field == field && is_in_this_jdk(&moved_list[i].place))
      return &moved_list[i].place;
  return &field_list[field];
}

static _Noreturn void missing_member(const KnownMember *member) {
  fatal("unsupported JDK: %s has no member %s %s", class_texts[member->class], member->name,
        member->descriptor);
}

Symbol *known_name(KnownClass class) { return symbol_cached(&names[class], class_texts[class]); }

bool known_is(const Class *class, KnownClass known) {
  return class->name == known_name(known) && class->loader == loader_boot();
}

Class *known_class_now(KnownClass class) { /* NULL if it is not loaded */
  Class *found = LOAD_ACQUIRE(&classes[class]);
  if (LIKELY(found)) return found;
  found = map_get(&loader_boot()->classes, known_name(class));
  if (found) STORE_RELEASE(&classes[class], found);
  return found;
}

uint32_t known_injected_fields(const Class *class, InjectedField out[MAX_INJECTED_FIELDS]) {
  uint32_t count = 0;
  for (size_t i = 0; i < COUNT_OF(injected_list); i++) {
    const KnownMember *member = &field_list[injected_list[i]];
    if (!known_is(class, member->class) || !is_in_this_jdk(member)) continue;
    ASSERT(count < MAX_INJECTED_FIELDS, "too many fields injected into %s", class->name->text);
    out[count++] = (InjectedField){injected_list[i], type_from_letter(member->descriptor[0])};
  }
  return count;
}

uint32_t known_find_offset(KnownField field) {
  const KnownMember *member = field_member(field);
  const Class *class = known_class_now(member->class);
  ASSERT(class, "%s is not loaded, for its field %s", class_texts[member->class], member->name);
  const Field *found =
      class_find_field(class, symbol_from_text(member->name), symbol_from_text(member->descriptor));
  if (!found) missing_member(member);
  STORE_RELAXED(&known_offsets[field], found->offset);
  return found->offset;
}

KnownClass known_method_class(KnownMethod method) { return method_list[method].class; }

Method *known_method(KnownMethod method) {
  Method *found = LOAD_ACQUIRE(&methods[method]);
  if (LIKELY(found)) return found;
  const KnownMember *member = &method_list[method];
  found = class_find_method(known_class_now(member->class), symbol_from_text(member->name),
                            symbol_from_text(member->descriptor));
  if (!found) missing_member(member);
  STORE_RELEASE(&methods[method], found);
  return found;
}

static bool can_look_up(const KnownMember *member) {
  return is_in_this_jdk(member) && known_class_now(member->class);
}

void known_check_loaded(void) {
  for (KnownField field = 0; field < KNOWN_FIELD_COUNT; field++)
    if (can_look_up(field_member(field))) known_offset(field);
  for (KnownMethod method = 0; method < KNOWN_METHOD_COUNT; method++)
    if (can_look_up(&method_list[method])) known_method(method);
}
