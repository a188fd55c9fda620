/* Runs the bytecode verifiers, and answers their queries about other classes by loading those. A
 * transcript is a snapshot's record of the queries: given the same answers, the class passes. */
#include "runtime/classes/link/verification.h"

#include "base/memory/arena.h"
#include "classfile/verify/verify.h"
#include "runtime/classes/find/jdk_library.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/loader.h"
#include "runtime/exception.h"
#include "runtime/metadata/class_links.h"
#include "runtime/metadata/members.h"
#include "runtime/objects/handles.h"
#include "runtime/threads/safepoint.h"

typedef struct Exchange {
  HierarchyQuery query;
  QueryAnswer answer;
} Exchange;

struct Transcript {
  uint32_t count;
  Exchange exchanges[];
};

typedef struct Subject {
  Thread *thread;
  Class *class;
} Subject;

static Class *load(const Subject *subject, Symbol *name) { /* NULL names the subject itself */
  return name ? loader_load(subject->thread, subject->class->loader, name) : subject->class;
}

static QueryAnswer answer_accepts(const Subject *subject, const HierarchyQuery *query) {
  const Class *to = load(subject, query->class_name);
  if (!to) return ANSWER_FAILED;
  if (class_is_interface(to)) return ANSWER_YES;
  const Class *from = load(subject, query->other); /* is it assignable to `to`? */
  if (!from) return ANSWER_FAILED;
  return class_is_subtype(from, to) ? ANSWER_YES : ANSWER_NO;
}

static const Class *superclass_named(const Class *class, const Symbol *name) {
  const Class *super = class->super;
  while (super && super->name != name) super = super->super;
  return super;
}

static bool is_foreign_protected(const Class *class, const Class *holder, uint16_t access) {
  return access & ACC_PROTECTED && !class_same_package(class, holder);
}

static bool finds_protected(const Class *class, const Class *owner, const HierarchyQuery *query) {
  /* To this loader the name may mean another class than the superclass that has it. */
  if (!class_is_subtype(class, owner)) return false;
  if (query->descriptor->text[0] == '(') {
    const Method *method = members_find_inherited(owner, query->other, query->descriptor, 0);
    return method && is_foreign_protected(class, method->holder, method->access);
  }
  const Field *field = class_find_field(owner, query->other, query->descriptor);
  return field && is_foreign_protected(class, field->holder, field->access);
}

static QueryAnswer answer(void *context, const HierarchyQuery *query) {
  const Subject *subject = context;
  if (query->kind == QUERY_ACCEPTS) return answer_accepts(subject, query);
  if (query->kind == QUERY_IS_SUPERCLASS)
    return superclass_named(subject->class, query->class_name) ? ANSWER_YES : ANSWER_NO;
  const Class *owner = load(subject, query->class_name);
  if (!owner) return ANSWER_FAILED; /* else: is its member named `other` protected? */
  return finds_protected(subject->class, owner, query) ? ANSWER_YES : ANSWER_NO;
}

/* ---- Transcripts ---- */

typedef struct Transcriber {
  const Class *class;
  Arena arena;
  LIST(Exchange) exchanges;
} Transcriber;

/* Answers without loading. The class has passed once, so whatever had to be assignable was. The
 * rest is about its own superclasses. A wrong guess only costs verifying it again. */
static QueryAnswer guess(const Class *class, const HierarchyQuery *query) {
  if (query->kind == QUERY_ACCEPTS) return ANSWER_YES;
  const Class *owner = superclass_named(class, query->class_name);
  bool holds =
      owner && (query->kind == QUERY_IS_SUPERCLASS || finds_protected(class, owner, query));
  return holds ? ANSWER_YES : ANSWER_NO;
}

static QueryAnswer guess_and_note(void *context, const HierarchyQuery *query) {
  Transcriber *t = context;
  QueryAnswer guessed = guess(t->class, query);
  LIST_PUSH(&t->arena, &t->exchanges, (Exchange){*query, guessed});
  return guessed;
}

/* Runs the verifier on guessed answers, and so loads nothing. The caller frees the arena. */
static bool record_exchanges(Transcriber *t) {
  const Class *class = t->class;
  Verification verification = {{guess_and_note, t}, .is_hidden = class->flags & CLASS_HIDDEN};
  return class->file->major_version >= VERIFY_MIN_VERSION &&
         verify_class(class->file, &verification) == VERDICT_ACCEPTED;
}

void verification_transcribe(Class *class) {
  Transcriber t = {.class = class};
  if (!class->links->is_trusted && !class->links->transcript && record_exchanges(&t)) {
    uint32_t count = t.exchanges.count;
    Transcript *transcript =
        meta_alloc(&class->lifetime->data, sizeof *transcript + count * sizeof(Exchange));
    transcript->count = count;
    for (uint32_t i = 0; i < count; i++) transcript->exchanges[i] = t.exchanges.items[i];
    class->links->transcript = transcript;
  }
  arena_free(&t.arena);
}

/* This loads just the classes that the verifier would, and in its order. */
static bool has_same_answers(Subject *subject, const Transcript *transcript) {
  for (uint32_t i = 0; i < transcript->count; i++) {
    const Exchange *exchange = &transcript->exchanges[i];
    if (answer(subject, &exchange->query) != exchange->answer) return false;
  }
  return true;
}

/* Whether answer_accepts has loaded `class` for this query. */
static bool has_loaded_for(const HierarchyQuery *query, const Class *user, const Class *class) {
  if (query->kind != QUERY_ACCEPTS || !query->class_name) return false;
  const Class *to = loader_find_loaded(user->loader, query->class_name);
  return to == class || (to && !class_is_interface(to) && query->other == class->name);
}

bool verification_has_loaded(const Class *user, const Class *class) {
  const ClassFile *file = user->file;
  if (!memmem(file->bytes, file->length, class->name->text, class->name->length)) return false;
  Transcriber t = {.class = user};
  bool is_accepted = record_exchanges(&t), is_loaded = false;
  for (uint32_t i = 0; is_accepted && i < t.exchanges.count; i++)
    is_loaded |= has_loaded_for(&t.exchanges.items[i].query, user, class);
  arena_free(&t.arena);
  return is_loaded;
}

/* ---- Verifying ---- */

enum { LEGACY_REJECTED, LEGACY_GOOD, LEGACY_OUT_OF_MEMORY, LEGACY_BAD_FORMAT };

typedef uint8_t VerifyClass(void *env, Handle class, char *message, int32_t message_bytes,
                            int32_t major_version);

/* Opening a library may block, so the caller lets collections pass meanwhile. */
static VerifyClass *find_verifier(void) {
  static VerifyClass *cache;
  VerifyClass *verifier = LOAD_ACQUIRE(&cache);
  if (!verifier)
    STORE_RELEASE(&cache, verifier = jdk_library_function("verify", "VerifyClassForMajorVersion"));
  return verifier;
}

static _Thread_local const ClassVersion *legacy_version;

const ClassVersion *verification_version_of(const Class *class) {
  return legacy_version && class_of_pool(legacy_version->pool) == class ? legacy_version : NULL;
}

/* Verification by type inference (JVMS 4.10.2), for class files that have no stack maps. It is left
 * to the JDK's libverify, which reads the class through jdk/jvm/verify.c. */
static bool legacy_verify(Thread *thread, Class *class, const ClassVersion *version) {
  const ClassVersion *outer = legacy_version;
  legacy_version = version;
  char message[1024] = "";
  LocalHandles caller = handle_begin_call(thread);
  Handle mirror = handle_new_local(thread, class->mirror);
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  uint8_t verdict = find_verifier()(&thread->jni_functions, mirror, message, sizeof message,
                                    (version ? version->pool : class)->file->major_version);
  legacy_version = outer;
  thread_end_safe(thread, &segment);
  handle_end_call(thread, caller);
  if (exception_pending(thread)) return false;
  if (verdict == LEGACY_GOOD) return true;
  KnownClass error = verdict == LEGACY_OUT_OF_MEMORY ? KNOWN_OutOfMemoryError
                     : verdict == LEGACY_BAD_FORMAT  ? KNOWN_ClassFormatError
                                                     : KNOWN_VerifyError;
  return fail_with(thread, error, "%s", message);
}

static bool verify(Thread *thread, Class *class, const ClassVersion *version) {
  const Class *pool = version ? version->pool : class;
  const ClassFile *file = pool->file;
  if (file->major_version < VERIFY_MIN_VERSION) return legacy_verify(thread, class, version);
  Subject subject = {thread, class};
  if (pool->links->transcript && has_same_answers(&subject, pool->links->transcript)) return true;
  if (exception_pending(thread)) return false;
  Verification verification = {{answer, &subject}, .is_hidden = class->flags & CLASS_HIDDEN};
  Verdict verdict = verify_class(file, &verification);
  if (verdict != VERDICT_REJECTED) return verdict == VERDICT_ACCEPTED;
  /* In the version that brought them, stack maps may be missing or wrong (JVMS 4.10). */
  if (file->major_version == VERIFY_MIN_VERSION) return legacy_verify(thread, class, version);
  throw_classfile_error(thread, &verification.error);
  return false;
}

bool verification_run(Thread *thread, Class *class) { return verify(thread, class, NULL); }

bool verification_run_on(Thread *thread, const ClassVersion *version) {
  return verify(thread, class_of_pool(version->pool), version);
}
