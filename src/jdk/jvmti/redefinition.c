/* RedefineClasses and RetransformClasses. Both pass class files through the agents' hooks, and then
 * give them to runtime/classes/redefine/. They differ in where the files come from. */
#include "jdk/jvmti/events.h"
#include "runtime/class_events.h"
#include "runtime/classes/load/origins.h"
#include "runtime/classes/redefine/redefine.h"
#include "runtime/recording.h"

static jvmtiError error_for(Refusal refusal) {
  switch (refusal) {
  case REFUSAL_NONE: return JVMTI_ERROR_NONE;
  case REFUSAL_OUT_OF_MEMORY: return JVMTI_ERROR_OUT_OF_MEMORY;
  case REFUSAL_UNLINKABLE: return JVMTI_ERROR_INVALID_CLASS;
  case REFUSAL_BAD_FORMAT: return JVMTI_ERROR_INVALID_CLASS_FORMAT;
  case REFUSAL_BAD_VERSION: return JVMTI_ERROR_UNSUPPORTED_VERSION;
  case REFUSAL_WRONG_NAME: return JVMTI_ERROR_NAMES_DONT_MATCH;
  case REFUSAL_UNVERIFIABLE: return JVMTI_ERROR_FAILS_VERIFICATION;
  case REFUSAL_HIERARCHY_CHANGED: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
  case REFUSAL_MODIFIERS_CHANGED:
    return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
  case REFUSAL_ATTRIBUTE_CHANGED:
    return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
  case REFUSAL_FIELDS_CHANGED: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
  case REFUSAL_METHOD_ADDED: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
  case REFUSAL_METHOD_DELETED: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
  case REFUSAL_METHOD_MODIFIERS_CHANGED:
    return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
  }
  UNREACHABLE("refusal %d", refusal);
}

/* A copy, as a hook may itself redefine the class. */
static Extent copy_retransformation_base(Class *class) {
  Extent base = class_history(class)->base_bytes;
  const ClassFile *file = class_newest_pool(class)->file;
  if (!base.start) base = (Extent){(void *)file->bytes, file->length};
  base.start = memcpy(JVMTI_NEW(char, base.size_bytes), base.start, base.size_bytes);
  return base;
}

/* An item without bytes is to be retransformed. */
static Transformation transform(Thread *thread, Redefinition *item) {
  Class *class = item->class;
  bool is_retransformation = !item->bytes.start;
  Transformation t = {.loader = class->loader,
                      .name = class->name->text,
                      .protection_domain = class_domain(thread, class),
                      .redefined = class,
                      .is_retransformation = is_retransformation,
                      .bytes =
                          is_retransformation ? copy_retransformation_base(class) : item->bytes};
  if (is_retransformation) t.owned[0] = t.bytes.start;
  exception_take(thread);
  agents_transform(thread, &t);
  item->bytes = t.bytes;
  item->base_bytes = t.base_bytes;
  return t;
}

void agents_before_redefinition(const Class *class) {
  for (const JvmtiPart *part = NULL; (part = jvmti_next_part(part));)
    if (part->before_redefinition) part->before_redefinition(class);
}

void agents_after_redefinition(Class *class) {
  for (const JvmtiPart *part = NULL; (part = jvmti_next_part(part));)
    if (part->after_redefinition) part->after_redefinition(class);
}

/* The agent's handles keep the classes loaded. */
static jvmtiError redefine(Thread *thread, Redefinition *items, uint32_t count) {
  Transformation *transformations = checked_calloc(count + 1, sizeof *transformations);
  redefinition_begin(thread, items, count);
  Extent *adapted = checked_calloc(count + 1, sizeof *adapted);
  for (uint32_t i = 0; i < count; i++) {
    transformations[i] = transform(thread, &items[i]);
    /* The file must have the members that the flight recorder added as the class was loaded. */
    adapted[i] = recording_adapt_class(items[i].class, items[i].bytes);
    if (adapted[i].start) items[i].bytes = adapted[i];
  }
  Refusal refusal = redefine_classes(thread, items, count);
  redefinition_end(thread, items, count);
  for (uint32_t i = 0; i < count; i++) {
    if (!refusal && class_is_event(items[i].class)) recording_restore_class(thread, items[i].class);
    transformation_free(&transformations[i]);
    free(adapted[i].start);
  }
  free(adapted);
  free(transformations);
  return error_for(refusal);
}

static jvmtiError read_class(jclass handle, Redefinition *item) {
  RETURN_IF_ERROR(jvmti_class(handle, &item->class));
  RETURN_UNLESS(class_is_modifiable(item->class), UNMODIFIABLE_CLASS);
  return JVMTI_ERROR_NONE;
}

static jvmtiError read_definition(const jvmtiClassDefinition *definition, Redefinition *item) {
  RETURN_IF_ERROR(read_class(definition->klass, item));
  RETURN_UNLESS(definition->class_byte_count > 0, INVALID_CLASS_FORMAT);
  RETURN_UNLESS(definition->class_bytes, NULL_POINTER);
  item->bytes = (Extent){(void *)definition->class_bytes, (size_t)definition->class_byte_count};
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL RedefineClasses(jvmtiEnv *env, jint count,
                                          const jvmtiClassDefinition *definitions) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_redefine_classes);
  RETURN_UNLESS(count >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(definitions, NULL_POINTER);
  Redefinition *items = JVMTI_NEW(Redefinition, count);
  jvmtiError error = JVMTI_ERROR_NONE;
  for (jint i = 0; i < count && !error; i++) error = read_definition(&definitions[i], &items[i]);
  if (!error) error = redefine(thread, items, (uint32_t)count);
  free(items);
  return error;
}

static jvmtiError read_retransformed(jclass handle, Redefinition *item) {
  RETURN_IF_ERROR(read_class(handle, item));
  RETURN_UNLESS(LOAD_ACQUIRE(&item->class->state) != CLASS_ERRONEOUS, INVALID_CLASS);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL RetransformClasses(jvmtiEnv *env, jint count, const jclass *classes) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_retransform_classes);
  RETURN_UNLESS(count >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(classes, NULL_POINTER);
  Redefinition *items = JVMTI_NEW(Redefinition, count);
  jvmtiError error = JVMTI_ERROR_NONE;
  for (jint i = 0; i < count && !error; i++) error = read_retransformed(classes[i], &items[i]);
  if (!error) error = redefine(thread, items, (uint32_t)count);
  free(items);
  return error;
}

JVMTI_PART(part) {
  part->table->RedefineClasses = RedefineClasses;
  part->table->RetransformClasses = RetransformClasses;
  part->always.named.can_redefine_classes = true;
  part->always.named.can_redefine_any_class = true;
  part->always.named.can_retransform_classes = true;
  part->always.named.can_retransform_any_class = true;
}
