/* Redefinition, in two steps. Each new file is first checked, verified and built into a version,
 * which nothing knows of yet, so that a refusal changes nothing. Then, with the world stopped, the
 * versions all take effect. A file that the class has had before gets its old version back, with
 * its code, if that has not been unloaded. */
#include "runtime/classes/redefine/redefine.h"

#include "base/options.h"
#include "base/stats.h"
#include "classfile/analysis/equivalence.h"
#include "runtime/class_events.h"
#include "runtime/classes/layout/methods.h"
#include "runtime/classes/link/verification.h"
#include "runtime/classes/load/built_in.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/loader.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/known/intrinsics.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/objects/handles.h"
#include "runtime/scheduling.h"
#include "runtime/threads/safepoint.h"

/* The metadata of a version, for each byte of its file; an estimate from above. */
enum { METADATA_PER_BYTE = 4 };
/* A class keeps this many of its latest versions, as agents put probes in and take them out. */
enum { RECENT_VERSIONS = 4 };
/* The elements of the Object[] that is the root of a version's lifetime. */
enum { VERSION_CONSTANTS, VERSION_MIRROR, VERSION_NEXT_KEPT, VERSION_ROOT_LENGTH };

STAT(classes_redefined, "classes", "redefined");

/* ---- Taking turns ---- */

static Mutex turn_lock = MUTEX(REDEFINITION);
static Condition turn_ended;

static bool is_anyone_else_at(const Thread *thread, const Redefinition *items, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    const Thread *other = class_history(items[i].class)->redefiner;
    if (other && other != thread) return true;
  }
  return false;
}

void redefinition_begin(Thread *thread, const Redefinition *items, uint32_t count) {
  thread_lock(thread, &turn_lock);
  while (is_anyone_else_at(thread, items, count))
    thread_wait(thread, &turn_ended, &turn_lock, NO_DEADLINE);
  for (uint32_t i = 0; i < count; i++) class_history(items[i].class)->redefiner = thread;
  mutex_unlock(&turn_lock);
}

void redefinition_end(Thread *thread, const Redefinition *items, uint32_t count) {
  thread_lock(thread, &turn_lock);
  for (uint32_t i = 0; i < count; i++) {
    ClassHistory *history = class_history(items[i].class);
    if (history->redefiner == thread) history->redefiner = NULL;
  }
  schedule_broadcast(&turn_ended);
  mutex_unlock(&turn_lock);
}

/* ---- Building a version ---- */

static const ClassFile *parse(const Class *class, Extent bytes, MetaArena *arena,
                              ClassFileError *error) {
  ParseOptions parse_options = {.preview = loader_settings.preview,
                                .lenient_names = loader_allows_any_name(class->loader),
                                .name = class->name->text,
                                .counts_symbols = true};
  return classfile_parse(arena, meta_copy(arena, bytes.start, bytes.size_bytes), bytes.size_bytes,
                         parse_options, error);
}

static Class *new_pool(const Class *class, const ClassFile *file, Lifetime *lifetime) {
  MetaArena *arena = &lifetime->cells;
  const ClassLinks *links = class->links;
  Class *pool = META_NEW(arena, Class, 1);
  *pool = (Class){.mirror = class->mirror,
                  .type = class->type,
                  .flags = class->flags | CLASS_IS_VERSION,
                  .name = class->name,
                  .access = class->access,
                  .file = file,
                  .loader = class->loader,
                  .package = class->package,
                  .lifetime = lifetime,
                  .state = CLASS_LINKED,
                  .links = META_NEW(arena, ClassLinks, 1)};
  *pool->links =
      (ClassLinks){.origin = links->origin, .kind = links->kind, .history = links->history};
  return pool;
}

/* Its methods do not belong to any history yet. */
static ClassVersion *new_version(Class *class, const ClassFile *file, Lifetime *lifetime) {
  MetaArena *arena = &lifetime->cells;
  ClassVersion *version = META_NEW(arena, ClassVersion, 1);
  version->pool = new_pool(class, file, lifetime);
  version->methods = META_NEW(arena, Method *, file->method_count);
  MethodVersion *methods = META_NEW(arena, MethodVersion, file->method_count);
  for (uint32_t i = 0; i < file->method_count; i++) {
    Method *method = version->methods[i] = &methods[i].method;
    method_declare(method, version->pool, i);
    method->holder = class;
    method->is_version = true;
    /* The agent's code must run, and not the VM's own in its place. */
    method->annotations &= ~ANNOTATION_INTRINSIC_CANDIDATE;
    methods[i].pool = version->pool;
  }
  return version;
}

/* Takes the pending exception, and says what it means. */
static Refusal refusal_for_exception(Thread *thread, Refusal usual) {
  const Object *exception = exception_take(thread);
  return known_is_instance(exception, KNOWN_OutOfMemoryError) ? REFUSAL_OUT_OF_MEMORY : usual;
}

static Refusal refusal_for_error(const ClassFileError *error) {
  if (strstr(error->exception, "UnsupportedClassVersionError")) return REFUSAL_BAD_VERSION;
  return strstr(error->exception, "NoClassDefFoundError") ? REFUSAL_WRONG_NAME : REFUSAL_BAD_FORMAT;
}

/* Even the boot loader's classes are verified, as an agent has written them. */
static Refusal build_in(Thread *thread, const Redefinition *item, Lifetime *lifetime) {
  Class *class = item->class;
  ClassFileError error;
  const ClassFile *file = parse(class, item->bytes, &lifetime->data, &error);
  if (!file) return refusal_for_error(&error);
  lifetime->version = new_version(class, file, lifetime);
  Refusal refusal = redefinition_check(class, file);
  bool is_exempt = item->is_trusted || loader_settings.verify == VERIFY_NONE ||
                   class->flags & CLASS_MAGIC_ACCESSOR;
  if (refusal || is_exempt || verification_run_on(thread, lifetime->version)) return refusal;
  return refusal_for_exception(thread, REFUSAL_UNVERIFIABLE);
}

static Refusal build_version(Thread *thread, Redefinition *item) {
  ClassHistory *history = class_history(item->class);
  if (!history->kept) history->kept = class_add_constant(thread, item->class, NULL);
  bool has_room = history->kept &&
                  lifetime_make_room(thread, false, METADATA_PER_BYTE * item->bytes.size_bytes);
  Object *root = has_room ? fixed_array_new(thread, VERSION_ROOT_LENGTH) : NULL;
  if (!root) return refusal_for_exception(thread, REFUSAL_OUT_OF_MEMORY);
  Lifetime *lifetime = lifetime_new(false);
  Refusal refusal = build_in(thread, item, lifetime);
  if (refusal) {
    lifetime_discard(lifetime);
    return refusal;
  }
  array_set(root, VERSION_MIRROR, item->class->mirror);
  mutex_lock(&loading_lock);
  lifetime_start(lifetime, root, ELEMENTS(Ref, root) + VERSION_CONSTANTS);
  mutex_unlock(&loading_lock);
  item->version = lifetime->version;
  return REFUSAL_NONE;
}

/* A local handle keeps the version until it has taken effect. */
static Refusal provide_version(Thread *thread, Redefinition *item) {
  if (!class_link(thread, item->class)) {
    bool is_unverifiable = known_is_instance(thread->exception, KNOWN_VerifyError);
    return refusal_for_exception(thread,
                                 is_unverifiable ? REFUSAL_UNVERIFIABLE : REFUSAL_UNLINKABLE);
  }
  item->version = class_find_version(item->class, item->bytes);
  Refusal refusal = item->version ? REFUSAL_NONE : build_version(thread, item);
  if (!refusal) handle_new_local(thread, class_keeper(item->version->pool));
  return refusal;
}

/* ---- Adding a version to the history ---- */

static MethodHistory *add_method(ClassHistory *history, Method *method) {
  MethodHistory *added = META_NEW(&history->class->lifetime->cells, MethodHistory, 1);
  *added = (MethodHistory){.declared = method,
                           .running = method,
                           .newest = method,
                           .next_added = history->added,
                           .slot = history->added ? history->added->slot + 1
                                                  : history->class->method_count};
  STORE_RELEASE(&history->added, added);
  return added;
}

/* The world is stopped. */
static void give_histories(ClassHistory *history, ClassVersion *version) {
  for (uint32_t i = 0; i < version->pool->file->method_count; i++) {
    MethodVersion *new = (MethodVersion *)version->methods[i];
    const Method *declared =
        class_declared_method(history->class, new->method.name, new->method.descriptor);
    new->history = declared ? method_history(declared) : add_method(history, &new->method);
    if (declared) new->method.vtable_index = declared->vtable_index;
    if (!options.count) continue;
    new->next = new->history->versions;
    new->history->versions = new;
  }
  version->has_histories = true;
}

static void make_newest(ClassHistory *history, ClassVersion *version) {
  version_unlist(version);
  version->next = history->versions;
  history->newest = history->versions = version;
}

static void note_need(const Method *method) {
  ClassVersion *version = method->is_version ? method_pool(method)->lifetime->version : NULL;
  if (version) version->is_needed = true;
}

/* Chains the roots of the versions that the class needs, and lets go of the others. */
static void keep_needed_versions(ClassHistory *history) {
  for (uint32_t i = 0; i < history->class->method_count; i++)
    note_need(history->methods[i].running);
  for (const MethodHistory *added = history->added; added; added = added->next_added) {
    note_need(added->declared);
    note_need(added->running);
  }
  Object *chain = NULL;
  uint32_t age = 0;
  for (ClassVersion *it = history->versions; it; it = it->next, age++) {
    if (it->pool == history->class || it->pool->lifetime->is_dying) continue;
    bool is_kept = it->is_needed || age < RECENT_VERSIONS;
    it->is_needed = false;
    array_set(class_keeper(it->pool), VERSION_NEXT_KEPT, is_kept ? chain : NULL);
    if (is_kept) chain = class_keeper(it->pool);
  }
  if (history->kept) ref_store(history->kept, chain);
}

/* ---- Taking effect. The world is stopped. ---- */

typedef struct Change {
  Redefinition *items;
  uint32_t count;
  bool has_replaced_methods;
  bool breaks_all_code; /* it has changed something on which any optimized code may rely */
} Change;

static Method *copy_method(const Method *method, MethodHistory *history) {
  MethodVersion *copy = META_NEW(&method_pool(method)->lifetime->cells, MethodVersion, 1);
  *copy = (MethodVersion){.method = *method, .pool = method_pool(method), .history = history};
  copy->method.entry = execution_first_entry;
  copy->method.state = 0;
  copy->method.is_version = true;
  return &copy->method;
}

static bool are_equivalent(const Method *a, const Method *b) {
  Bytecode a_code, b_code;
  bool has_code = method_bytecode(a, &a_code);
  if (a->access != b->access || has_code != method_bytecode(b, &b_code)) return false;
  return !has_code || bytecodes_are_equivalent(&a_code, &b_code);
}

static void replace_running(Change *change, MethodHistory *history, Method *method) {
  Method *old = history->running;
  execution_reset_entry(old);
  old->is_obsolete = true;
  if (old == history->declared && !history->obsolete_copy)
    history->obsolete_copy = copy_method(old, history);
  execution_reset_entry(method);
  method->is_obsolete = false;
  history->running = method;
  built_in_note_instrumented(method->holder);
  change->has_replaced_methods = true;
  change->breaks_all_code |= intrinsic_of(old) != NO_INTRINSIC;
}

/* The declared method is preferred, as its calls need no forwarding. */
static void adopt_method(Change *change, Method *method) {
  MethodHistory *history = method_history(method);
  history->newest = method;
  history->is_deleted = false;
  if (are_equivalent(history->running, method)) return;
  replace_running(change, history,
                  are_equivalent(history->declared, method) ? history->declared : method);
}

/* A deleted method's calls go to an abstract copy, and so throw. */
static void delete_method(Change *change, MethodHistory *history) {
  Method *tombstone = history->newest = copy_method(history->running, history);
  tombstone->access = (uint16_t)((tombstone->access & ~ACC_NATIVE) | ACC_ABSTRACT);
  replace_running(change, history, tombstone);
}

/* Reflection drops what it has cached of a class when this count changes. */
static void count_redefinition(const Class *root) {
  for (const Class *class = root; class; class = class_next_below(root, class))
    KNOWN_FIELD(int32_t, class->mirror, KNOWN_Class_classRedefinedCount)++;
}

static void adopt_version(Change *change, const Redefinition *item) {
  Class *class = item->class;
  ClassHistory *history = class_history(class);
  ClassVersion *old = history->newest, *new = item->version;
  __atomic_fetch_or(&class->flags, CLASS_REDEFINED, __ATOMIC_RELAXED);
  if (!new->has_histories) give_histories(history, new);
  for (uint32_t i = 0; i < old->pool->file->method_count; i++)
    method_history(old->methods[i])->is_deleted = true; /* unless the new file has it too */
  for (uint32_t i = 0; i < new->pool->file->method_count; i++) {
    adopt_method(change, new->methods[i]);
    change->breaks_all_code |= method_note_final_stores(new->methods[i]);
  }
  for (uint32_t i = 0; i < old->pool->file->method_count; i++)
    if (method_history(old->methods[i])->is_deleted)
      delete_method(change, method_history(old->methods[i]));
  make_newest(history, new);
  keep_needed_versions(history);
  class_keep_base_bytes(class, item->base_bytes);
  count_redefinition(class);
  stat_add(&classes_redefined, 1);
}

static void take_effect(void *context) {
  Change *change = context;
  for (uint32_t i = 0; i < change->count; i++) {
    agents_before_redefinition(change->items[i].class);
    adopt_version(change, &change->items[i]);
    agents_after_redefinition(change->items[i].class);
  }
  if (change->has_replaced_methods || change->breaks_all_code)
    execution_methods_replaced(change->breaks_all_code);
}

Refusal redefine_classes(Thread *thread, Redefinition *items, uint32_t count) {
  LocalHandles handles = handle_begin_call(thread);
  Refusal refusal = REFUSAL_NONE;
  for (uint32_t i = 0; i < count && !refusal; i++) refusal = provide_version(thread, &items[i]);
  if (count && !refusal)
    thread_stop_world(thread, take_effect, &(Change){.items = items, .count = count});
  handle_end_call(thread, handles);
  return refusal;
}
