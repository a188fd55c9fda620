/* The table of dormant classes, which a snapshot holds ready-made but in no loader. One wakes when
 * a loader defines the same bytes with the same supertypes, and replaces the draft being built. */
#include "runtime/classes/load/dormant.h"

#include "base/stats.h"
#include "runtime/classes/find/jar.h"
#include "runtime/classes/load/dormant_writing.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/modules/packages.h"

#include <string.h>

STAT(classes_woken, "classes", "woken from the snapshot");

struct Dormant {
  const Dormant *next; /* with the same name */
  Class *class;
  const ClassFile *file; /* shared by all that were made from the same bytes */
  Ref *mirror_slot;      /* keeps the mirror alive until a loader does */
  uint64_t same_package_bits;
  uint32_t length, crc;
  DefinitionKind kind; /* by which kind of loader, and with which options, it was defined */
  bool has_crc;
  uint8_t idle_count; /* how many snapshots in a row have held the class in vain */
};

/* Chains of Dormants, by the name in their class files, which many hidden classes share. */
PERSISTENT static Map table;
/* The table lies apart from the classes, so that a search touches few pages. */
PERSISTENT static MetaArena arena;
PERSISTENT static Loader *placeholders[LOADER_CUSTOM + 1];

/* ---- Finding ---- */

/* Whether the same bytes are parsed and built alike. The module is known only after parsing. */
static bool are_same_kind(DefinitionKind a, DefinitionKind b) {
  return a.loader == b.loader && a.is_hidden == b.is_hidden && a.is_privileged == b.is_privileged &&
         a.is_trusted == b.is_trusted && a.is_from_image == b.is_from_image;
}

const Dormant *dormant_find(DefinitionKind kind, const char *name, const uint8_t *bytes,
                            size_t length) {
  const Symbol *key = table.table && name ? symbol_find(name, strlen(name)) : NULL;
  for (const Dormant *it = key ? map_get(&table, key) : NULL; it; it = it->next) {
    if (it->length == length && are_same_kind(it->kind, kind) &&
        (it->file->bytes == bytes || memcmp(it->file->bytes, bytes, length) == 0))
      return it;
  }
  return NULL;
}

const uint8_t *dormant_bytes(const Symbol *name, uint32_t size_bytes, uint32_t crc) {
  for (const Dormant *it = map_get(&table, name); it; it = it->next) {
    if (it->has_crc && it->length == size_bytes && it->crc == crc) return it->file->bytes;
  }
  return NULL;
}

void dormant_lend(const Dormant *dormant, Class *draft) {
  draft->file = dormant->file;
  draft->links->transcript = dormant->class->links->transcript; /* the verifier's queries */
}

/* ---- Waking ---- */

/* Overriding and access depend on which supertypes share the class's run-time package. This has a
 * bit for each direct interface and each superclass, below a leading 1. It is 0 if there are too
 * many. */
static uint64_t same_package_bits(const Class *class) {
  uint64_t mates = 1;
  const Class *super = class->super;
  for (uint32_t i = 0; i < class->interface_count || super; i++) {
    bool is_interface = i < class->interface_count;
    if (mates >> 63) return 0;
    mates = mates << 1 | ((is_interface ? class->interfaces[i] : super)->package == class->package);
    if (!is_interface) super = super->super;
  }
  return mates;
}

static bool has_supertypes_of(const Class *class, const Class *draft) {
  for (uint32_t i = 0; i < draft->interface_count; i++) {
    if (class->interfaces[i] != draft->interfaces[i]) return false;
  }
  return class->super == draft->super;
}

/* Several loaders may define the same bytes at once, and a class wakes for only one. */
static bool try_claim(const Dormant *dormant, const Class *draft) {
  return dormant->file == draft->file && has_supertypes_of(dormant->class, draft) &&
         dormant->kind.is_in_module == draft->links->kind.is_in_module &&
         dormant->kind.is_users == draft->links->kind.is_users &&
         dormant->same_package_bits == same_package_bits(draft) &&
         __atomic_exchange_n(&dormant->class->links->is_dormant, false, __ATOMIC_ACQ_REL);
}

Class *dormant_wake(const Dormant *first, const Class *draft) {
  const Dormant *dormant = first;
  while (dormant && !try_claim(dormant, draft)) dormant = dormant->next;
  if (!dormant) return NULL;
  Class *class = dormant->class;
  class->name = draft->name;
  class->loader = draft->loader;
  class->package = draft->package;
  class->lifetime = draft->lifetime;
  class->links->origin = draft->links->origin;
  stat_add(&classes_woken, 1);
  return class;
}

/* A class that is never unloaded can stay in its slot, which saves copying a page. */
void dormant_release_mirror(const Class *class) {
  if (class->links->dormant && !class->lifetime->is_immortal)
    ref_store(class->links->dormant->mirror_slot, NULL);
}

/* ---- Writing snapshots ---- */

/* A placeholder loader knows no class by name, so a dormant class is linked to none. An accessor of
 * reflection sees what its loader's parent does. */
static Loader *placeholder(LoaderKind kind) {
  if (placeholders[kind]) return placeholders[kind];
  Loader *loader = placeholders[kind] = META_NEW(&arena, Loader, 1);
  loader->kind = kind;
  loader->lifetime = loader_boot()->lifetime;
  loader->parent = kind == LOADER_REFLECTION ? placeholder(LOADER_CUSTOM) : NULL;
  loader->unnamed.loader = loader;
  return loader;
}

/* The real boot loader will do, unless the class would give it a new package. */
Loader *dormant_loader(LoaderKind kind, const char *class_name) {
  bool is_in_boot =
      kind == LOADER_BOOT && package_find(loader_boot(), symbol_from_text(class_name));
  return is_in_boot ? loader_boot() : placeholder(kind);
}

bool resolve_may_guess(const Class *from) {
  DefinitionKind kind = from->links->kind;
  return from->links->is_dormant && kind.loader == LOADER_APPLICATION && !kind.is_in_module &&
         loader_built_in(LOADER_APPLICATION);
}

Class *dormant_guess(const Symbol *name) {
  const Dormant *best = NULL;
  for (const Dormant *it = map_get(&table, name); it; it = it->next) {
    if (resolve_may_guess(it->class) && !it->kind.is_hidden &&
        (!best || it->idle_count < best->idle_count))
      best = it;
  }
  return best ? best->class : NULL;
}

bool dormant_add(Thread *thread, Class *class, uint32_t idle_count) {
  const ClassFile *file = class->file;
  const Symbol *name = pool_class_name(file, file->this_class);
  DefinitionKind kind = class->links->kind;
  Dormant *dormant = META_NEW(&arena, Dormant, 1);
  *dormant = (Dormant){.next = map_get(&table, name),
                       .class = class,
                       .file = file,
                       .mirror_slot = lifetime_keep(thread, class->lifetime, class->mirror),
                       .same_package_bits = same_package_bits(class),
                       .length = file->length,
                       .kind = kind,
                       .idle_count = (uint8_t)idle_count};
  if (!dormant->mirror_slot || !dormant->same_package_bits) return false;
  dormant->has_crc = kind.loader == LOADER_APPLICATION && !kind.is_hidden &&
                     jar_crc(file->bytes, file->length, &dormant->crc);
  class->links->dormant = dormant;
  class->links->is_dormant = true;
  map_put(&table, &arena, name, dormant);
  return true;
}

static void note_preloaded(Class *class, UNUSED void *context) {
  if (class->file && !class->links->is_preloaded) class->links->is_preloaded = true;
}

/* The classes that are awake in a snapshot belong to it, and are no candidates for the next. */
SNAPSHOT_HOOK(SNAPSHOT_SAVING) { loader_visit_classes(note_preloaded, NULL); }

typedef struct Visit {
  CandidateVisitor *visit;
  void *context;
} Visit;

static void visit_if_new(Class *class, void *context) {
  const Visit *v = context;
  if (class->file && !class->links->is_preloaded && !class->links->dormant)
    v->visit(class, 0, v->context);
}

/* A class that has woken may have been unloaded since, but what the snapshot has of it stays. */
void dormant_visit_candidates(CandidateVisitor *visit, void *context) {
  void *name, *first;
  for (uint32_t at = 0; map_next(&table, &at, &name, &first);) {
    for (const Dormant *it = first; it; it = it->next) {
      const ClassLinks *links = it->class->links;
      if (!links->is_preloaded)
        visit(it->class, LOAD_ACQUIRE(&links->is_dormant) ? it->idle_count + 1U : 0, context);
    }
  }
  mutex_lock(&loading_lock);
  loader_visit_classes(visit_if_new, &(Visit){visit, context});
  mutex_unlock(&loading_lock);
}
