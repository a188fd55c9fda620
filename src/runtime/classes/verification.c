#include "runtime/classes/verification.h"

#include "classfile/verify.h"
#include "runtime/classes/legacy_verifier.h"
#include "runtime/classes/members.h"

typedef struct Subject {
  Thread *thread;
  Class *class;
} Subject;

static Class *load(const Subject *subject, Symbol *name) {
  return name ? loader_load(subject->thread, subject->class->loader, name) : subject->class;
}

static Answer answer_accepts(const Subject *subject, const Question *question) {
  const Class *to = load(subject, question->class_name);
  if (!to) return ANSWER_FAILED;
  if (class_is_interface(to)) return ANSWER_YES;
  const Class *from = load(subject, question->other);
  if (!from) return ANSWER_FAILED;
  return class_is_subtype(from, to) ? ANSWER_YES : ANSWER_NO;
}

static bool has_superclass_named(const Class *class, const Symbol *name) {
  for (const Class *super = class->super; super; super = super->super) {
    if (super->name == name) return true;
  }
  return false;
}

static bool is_foreign_protected(const Class *class, const Class *holder, uint16_t access) {
  return access & ACC_PROTECTED && !class_same_package(class, holder);
}

static bool finds_protected(const Class *class, const Class *owner, const Question *question) {
  /* To this loader the name may mean another class than the superclass that has it. */
  if (!class_is_subtype(class, owner)) return false;
  if (question->descriptor->text[0] == '(') {
    const Method *method = members_find_inherited(owner, question->other, question->descriptor, 0);
    return method && is_foreign_protected(class, method->holder, method->access);
  }
  const Field *field = class_find_field(owner, question->other, question->descriptor);
  return field && is_foreign_protected(class, field->holder, field->access);
}

static Answer answer(void *context, const Question *question) {
  const Subject *subject = context;
  if (question->kind == QUESTION_ACCEPTS) return answer_accepts(subject, question);
  if (question->kind == QUESTION_IS_SUPERCLASS) {
    return has_superclass_named(subject->class, question->class_name) ? ANSWER_YES : ANSWER_NO;
  }
  const Class *owner = load(subject, question->class_name);
  if (!owner) return ANSWER_FAILED;
  return finds_protected(subject->class, owner, question) ? ANSWER_YES : ANSWER_NO;
}

bool verification_run(Thread *thread, Class *class) {
  const ClassFile *file = class->file;
  if (file->major_version < VERIFY_MIN_VERSION) return legacy_verify(thread, class);
  Subject subject = {thread, class};
  Verification verification = {{answer, &subject}, .is_hidden = class->flags & CLASS_HIDDEN};
  Verdict verdict = verify_class(file, &verification);
  if (verdict != VERDICT_REJECTED) return verdict == VERDICT_ACCEPTED;
  /* In the version that brought them, stack maps may be missing or wrong (JVMS 4.10). */
  if (file->major_version == VERIFY_MIN_VERSION) return legacy_verify(thread, class);
  throw_classfile_error(thread, &verification.error);
  return false;
}
