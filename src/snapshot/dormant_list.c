/* Writes and reads the list of classes that a start-up snapshot is to hold "dormant": built ahead,
 * and woken when a later run defines the same bytes. A run writes the list, and the snapshot's
 * writer, another process, reads it. It is a row of Records, each followed by the addresses of its
 * supertypes, the superclass last; a bool for each method, true if it has run; the name, with a
 * NUL; and the class file. */
#include "snapshot/dormant_list.h"

#include "base/options.h"
#include "jit/policy/first_code.h"
#include "runtime/classes/link/verification.h"
#include "runtime/classes/load/dormant_writing.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"

/* A class is dropped once more than this many snapshots in a row have held it unused. */
enum { MAX_IDLE_COUNT = 2 };
/* A program may define classes without end. */
#define MAX_LISTED_BYTES (48 * MB)

typedef struct Record {
  MetaRef address; /* in the run */
  uint32_t length;
  uint16_t name_length, interface_count, method_count;
  uint8_t idle_count; /* how many snapshots in a row have held it unused */
  DefinitionKind kind;
  bool is_linked;
} Record;

typedef struct ListedClass {
  const Record *record;
  const MetaRef *supertypes;
  const bool *has_run;
  const char *name;
  const uint8_t *bytes;
  Class *class;
  bool is_tried;
} ListedClass;

static size_t padding(size_t size_bytes) { return -size_bytes % _Alignof(Record); }

/* ---- Writing ---- */

typedef struct Writer {
  FILE *out;
  bool is_base_only; /* the load list, which has the JDK's classes, takes only those of java.base */
  size_t listed_bytes;
} Writer;

static void write_supertype(FILE *out, const Class *super) {
  (void)fwrite(&(MetaRef){meta_ref(super)}, sizeof(MetaRef), 1, out);
}

static void write_class(const Class *class, uint32_t idle_count, void *writer) {
  Writer *w = writer;
  const ClassFile *file = class->file;
  if (!class->links->dormant && load_list_takes(class, w->is_base_only)) return;
  /* The VM could not tell its known classes while the boot loader lacks their packages. */
  if (w->is_base_only && class->links->was_watched && class_module(class) == packages_java_base())
    return;
  if (idle_count > MAX_IDLE_COUNT || w->listed_bytes + file->length > MAX_LISTED_BYTES) return;
  w->listed_bytes += file->length;
  const Symbol *name = pool_class_name(file, file->this_class);
  Record record;
  memset(&record, 0, sizeof record);
  record.address = meta_ref(class);
  record.length = file->length;
  record.name_length = (uint16_t)name->length;
  record.interface_count = class->interface_count;
  record.method_count = class->method_count;
  record.idle_count = (uint8_t)idle_count;
  record.kind = class_definition_kind(class);
  record.is_linked = class->state >= CLASS_LINKED || idle_count > 0;
  (void)fwrite(&record, sizeof record, 1, w->out);
  for (uint32_t i = 0; i < class->interface_count; i++)
    write_supertype(w->out, class->interfaces[i]);
  write_supertype(w->out, class->super);
  for (uint32_t i = 0; i < class->method_count; i++) fputc(class->methods[i].state != 0, w->out);
  (void)fwrite(name->text, 1, name->length + 1U, w->out);
  (void)fwrite(file->bytes, 1, file->length, w->out);
  for (size_t i = padding(class->method_count + name->length + 1U + file->length); i > 0; i--)
    fputc('\0', w->out);
}

void dormant_list_write(FILE *out, bool is_base_only) {
  dormant_visit_candidates(write_class, &(Writer){out, is_base_only, 0});
}

/* ---- Reading ---- */

static const char *read_class(const char *at, ListedClass *out) {
  const Record *record = (const Record *)at;
  const MetaRef *supertypes = (const MetaRef *)(record + 1);
  const bool *has_run = (const bool *)(supertypes + record->interface_count + 1);
  const char *name = (const char *)(has_run + record->method_count);
  const char *bytes = name + record->name_length + 1, *end = bytes + record->length;
  *out = (ListedClass){record, supertypes, has_run, name, (const uint8_t *)bytes, NULL, false};
  return end + padding((size_t)(end - at));
}

static int compare_addresses(const void *left, const void *right) {
  MetaRef a = ((const ListedClass *)left)->record->address;
  MetaRef b = ((const ListedClass *)right)->record->address;
  return (a > b) - (a < b);
}

static Class *define(Thread *thread, DormantList *list, ListedClass *listed);

static ListedClass *find_listed(const DormantList *list, MetaRef address) {
  ListedClass like = {.record = &(Record){.address = address}};
  return bsearch(&like, list->classes.items, list->classes.count, sizeof like, compare_addresses);
}

Class *dormant_list_find(const DormantList *list, MetaRef address) {
  const ListedClass *listed = find_listed(list, address);
  return listed ? listed->class : load_list_find(list->loaded, address);
}

static Class *find_supertype(Thread *thread, DormantList *list, MetaRef address) {
  ListedClass *listed = find_listed(list, address);
  return listed ? define(thread, list, listed) : load_list_find(list->loaded, address);
}

static Class *define(Thread *thread, DormantList *list, ListedClass *listed) {
  if (listed->is_tried) return listed->class;
  listed->is_tried = true;
  const Record *record = listed->record;
  Class **supertypes = ARENA_NEW(&list->arena, Class *, record->interface_count + 1U);
  for (uint32_t i = 0; i <= record->interface_count; i++) {
    supertypes[i] = find_supertype(thread, list, listed->supertypes[i]);
    if (!supertypes[i]) return NULL;
  }
  listed->class =
      dormant_define(thread, &(DormantSource){.kind = record->kind,
                                              .name = listed->name,
                                              .bytes = listed->bytes,
                                              .length = record->length,
                                              .super = supertypes[record->interface_count],
                                              .interfaces = supertypes,
                                              .idle_count = record->idle_count});
  if (listed->class && record->is_linked) verification_transcribe(listed->class);
  exception_take(thread);
  return listed->class;
}

/* Address order is mostly that of definition, which keeps together what is used together. */
DormantList dormant_list_define(Thread *thread, Extent bytes, const LoadList *loaded) {
  DormantList list = {.loaded = loaded};
  for (const char *at = bytes.start; at < (char *)bytes.start + bytes.size_bytes;) {
    LIST_PUSH(&list.arena, &list.classes, (ListedClass){0});
    at = read_class(at, &list.classes.items[list.classes.count - 1]);
  }
  if (list.classes.count)
    qsort(list.classes.items, list.classes.count, sizeof(ListedClass), compare_addresses);
  for (uint32_t i = 0; i < list.classes.count; i++) define(thread, &list, &list.classes.items[i]);
  return list;
}

/* How an initializer is counted depends on its module's name, which is not known until it wakes. */
static bool depends_on_module(const Record *record, const Method *method) {
  return options.count && record->kind.is_in_module && method->name == SYMBOL("<clinit>");
}

void dormant_list_compile(const DormantList *list) {
  for (uint32_t i = 0; i < list->classes.count; i++) {
    const ListedClass *listed = &list->classes.items[i];
    for (uint32_t j = 0; listed->class && j < listed->class->method_count; j++) {
      Method *method = &listed->class->methods[j];
      if (listed->has_run[j] && !depends_on_module(listed->record, method))
        method_try_prepare(method);
    }
  }
}
