/* JVMTI's questions about classes and objects. */
#include "jdk/jvmti/members.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/redefine/redefine.h"
#include "runtime/metadata/inner_classes.h"
#include "runtime/objects/model_word.h"
#include "runtime/objects/objects.h"

/* ---- Lists ---- */

typedef struct ClassList {
  Thread *thread;
  Scratch handles;
} ClassList;

static void add_with_arrays(Class *class, void *context) {
  ClassList *list = context;
  for (; class && class->mirror; class = LOAD_ACQUIRE(&class->array_class))
    *(jclass *)scratch_push(&list->handles, sizeof(jclass)) = class_to_jni(list->thread, class);
}

static void add_unless_array(Class *class, void *list) {
  if (class->file) add_with_arrays(class, list);
}

static jvmtiError finish_list(ClassList *list, jint *count, jclass **classes) {
  for (Type type = TYPE_BOOLEAN; type < TYPE_VOID; type++)
    if (type != TYPE_REFERENCE) add_with_arrays(class_primitive_array(type), list);
  *count = (jint)list->handles.count;
  *classes = list->handles.items;
  return JVMTI_ERROR_NONE;
}

/* This includes what a snapshot has loaded ahead of need. No event will announce those classes, so
 * an agent has to find them here. */
static jvmtiError JNICALL GetLoadedClasses(jvmtiEnv *env, jint *count, jclass **classes) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(count && classes, NULL_POINTER);
  ClassList list = {.thread = thread};
  mutex_lock(&loading_lock);
  loader_visit_classes(add_unless_array, &list);
  mutex_unlock(&loading_lock);
  return finish_list(&list, count, classes);
}

static jvmtiError JNICALL GetClassLoaderClasses(jvmtiEnv *env, jobject handle, jint *count,
                                                jclass **classes) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(count && classes, NULL_POINTER);
  Object *object = from_jni(handle);
  RETURN_UNLESS(!object || known_is_instance(object, KNOWN_ClassLoader), INVALID_OBJECT);
  const Loader *loader = loader_of(thread, object);
  RETURN_UNLESS(loader, OUT_OF_MEMORY);
  ClassList list = {.thread = thread};
  mutex_lock(&loading_lock);
  uint32_t cursor = 0;
  for (Class *class; (class = loader_next_class(loader, &cursor));) add_unless_array(class, &list);
  mutex_unlock(&loading_lock);
  return finish_list(&list, count, classes);
}

/* ---- One class ---- */

/* Begins a function of one class, which it declares as `class`. */
#define ENTER_WITH_CLASS(thread, class, env, handle) \
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);        \
  Class *class = NULL;                               \
  RETURN_IF_ERROR(jvmti_class(handle, &class))

static const ClassFile *newest_file(const Class *class) { return class_newest_pool(class)->file; }

static char *copy_signature(const Class *class) {
  if (class_is_primitive(class)) return checked_format("%c", type_letter(class->type));
  return checked_format(class_is_array(class) ? "%s" : "L%s;", class->name->text);
}

static jvmtiError JNICALL GetClassSignature(jvmtiEnv *env, jclass handle, char **signature,
                                            char **generic) {
  ENTER_WITH_CLASS(thread, class, env, handle);
  const ClassFile *file = newest_file(class);
  if (signature) *signature = copy_signature(class);
  if (generic)
    *generic = file ? jvmti_copy_attribute_text(file, file->attributes, "Signature") : NULL;
  return JVMTI_ERROR_NONE;
}

static jint status_of(const Class *class) {
  enum { PREPARED = JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED };
  if (class_is_primitive(class)) return JVMTI_CLASS_STATUS_PRIMITIVE;
  if (class_is_array(class)) return JVMTI_CLASS_STATUS_ARRAY;
  switch (LOAD_ACQUIRE(&class->state)) {
  case CLASS_LOADED: return 0;
  case CLASS_INITIALIZED: return PREPARED | JVMTI_CLASS_STATUS_INITIALIZED;
  case CLASS_ERRONEOUS: return PREPARED | JVMTI_CLASS_STATUS_ERROR;
  default: return PREPARED;
  }
}

static jvmtiError JNICALL GetClassStatus(jvmtiEnv *env, jclass handle, jint *status) {
  ENTER_WITH_CLASS(thread, class, env, handle);
  RETURN_UNLESS(status, NULL_POINTER);
  *status = status_of(class);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetSourceFileName(jvmtiEnv *env, jclass handle, char **name) {
  ENTER_WITH_CLASS(thread, class, env, handle);
  RETURN_UNLESS_CAPABLE(env, can_get_source_file_name);
  RETURN_UNLESS(name, NULL_POINTER);
  const ClassFile *file = newest_file(class);
  *name = file ? jvmti_copy_attribute_text(file, file->attributes, "SourceFile") : NULL;
  RETURN_UNLESS(*name, ABSENT_INFORMATION);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetSourceDebugExtension(jvmtiEnv *env, jclass handle, char **text) {
  ENTER_WITH_CLASS(thread, class, env, handle);
  RETURN_UNLESS_CAPABLE(env, can_get_source_debug_extension);
  RETURN_UNLESS(text, NULL_POINTER);
  Attribute attribute = class_attribute(class_newest_pool(class), "SourceDebugExtension");
  RETURN_UNLESS(attribute.length, ABSENT_INFORMATION);
  *text = memcpy(JVMTI_NEW(char, attribute.length + 1), attribute.bytes, attribute.length);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetClassModifiers(jvmtiEnv *env, jclass handle, jint *modifiers) {
  ENTER_WITH_CLASS(thread, class, env, handle);
  RETURN_UNLESS(modifiers, NULL_POINTER);
  *modifiers = class_modifiers(class) | (class->file ? class->file->access & ACC_SUPER : 0);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetClassMethods(jvmtiEnv *env, jclass handle, jint *count,
                                          jmethodID **methods) {
  ENTER_WITH_CLASS(thread, class, env, handle);
  RETURN_UNLESS(count && methods, NULL_POINTER);
  RETURN_UNLESS(status_of(class), CLASS_NOT_PREPARED);
  const ClassVersion *version = class_newest_version(class);
  *count = (jint)version_method_count(class, version);
  *methods = JVMTI_NEW(jmethodID, *count);
  for (jint i = 0; i < *count; i++)
    (*methods)[i] = (jmethodID)version_method(class, version, (uint32_t)i);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetClassFields(jvmtiEnv *env, jclass handle, jint *count,
                                         jfieldID **fields) {
  ENTER_WITH_CLASS(thread, class, env, handle);
  RETURN_UNLESS(count && fields, NULL_POINTER);
  RETURN_UNLESS(status_of(class), CLASS_NOT_PREPARED);
  *count = class->field_count;
  *fields = JVMTI_NEW(jfieldID, *count);
  for (jint i = 0; i < *count; i++) (*fields)[i] = (jfieldID) & class->fields[i];
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetImplementedInterfaces(jvmtiEnv *env, jclass handle, jint *count,
                                                   jclass **interfaces) {
  ENTER_WITH_CLASS(thread, class, env, handle);
  RETURN_UNLESS(count && interfaces, NULL_POINTER);
  RETURN_UNLESS(status_of(class), CLASS_NOT_PREPARED);
  *count = class->file ? class->interface_count : 0;
  *interfaces = JVMTI_NEW(jclass, *count);
  for (jint i = 0; i < *count; i++) (*interfaces)[i] = class_to_jni(thread, class->interfaces[i]);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetClassVersionNumbers(jvmtiEnv *env, jclass handle, jint *minor,
                                                 jint *major) {
  ENTER_WITH_CLASS(thread, class, env, handle);
  RETURN_UNLESS(minor && major, NULL_POINTER);
  RETURN_UNLESS(class->file, ABSENT_INFORMATION);
  *minor = newest_file(class)->minor_version;
  *major = newest_file(class)->major_version;
  return JVMTI_ERROR_NONE;
}

/* In a class file, four u2 items lie between the pool and the interfaces. */
static jvmtiError JNICALL GetConstantPool(jvmtiEnv *env, jclass handle, jint *count,
                                          jint *size_bytes, unsigned char **bytes) {
  enum { POOL_OFFSET = 10, BYTES_AFTER_POOL = 8 };
  ENTER_WITH_CLASS(thread, class, env, handle);
  RETURN_UNLESS_CAPABLE(env, can_get_constant_pool);
  RETURN_UNLESS(count && size_bytes && bytes, NULL_POINTER);
  const ClassFile *file = newest_file(class);
  RETURN_UNLESS(file, ABSENT_INFORMATION);
  size_t length = file->interfaces_offset - BYTES_AFTER_POOL - POOL_OFFSET;
  *count = file->pool_count;
  *size_bytes = (jint)length;
  *bytes = memcpy(JVMTI_NEW(unsigned char, length), file->bytes + POOL_OFFSET, length);
  return JVMTI_ERROR_NONE;
}

/* Defines a function that gives one value from an expression of `class`. */
#define CLASS_QUERY(name, Result, expression)                                    \
  static jvmtiError JNICALL name(jvmtiEnv *env, jclass handle, Result *result) { \
    ENTER_WITH_CLASS(thread, class, env, handle);                                \
    RETURN_UNLESS(result, NULL_POINTER);                                         \
    *result = expression;                                                        \
    return JVMTI_ERROR_NONE;                                                     \
  }

CLASS_QUERY(IsInterface, jboolean, class_is_interface(class))
CLASS_QUERY(IsArrayClass, jboolean, class_is_array(class))
CLASS_QUERY(IsModifiableClass, jboolean, class_is_modifiable(class))
CLASS_QUERY(GetClassLoader, jobject, to_jni(thread, loader_object(class->loader)))

/* ---- Objects ---- */

static jvmtiError JNICALL GetObjectSize(jvmtiEnv *env, jobject handle, jlong *size_bytes) {
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  RETURN_UNLESS(size_bytes, NULL_POINTER);
  RETURN_UNLESS(from_jni(handle), INVALID_OBJECT);
  *size_bytes = (jlong)object_counted_bytes(from_jni(handle));
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetObjectHashCode(jvmtiEnv *env, jobject handle, jint *hash) {
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  RETURN_UNLESS(hash, NULL_POINTER);
  RETURN_UNLESS(from_jni(handle), INVALID_OBJECT);
  *hash = object_identity_hash(thread, from_jni(handle));
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  JvmtiTable *table = part->table;
  table->GetLoadedClasses = GetLoadedClasses;
  table->GetClassLoaderClasses = GetClassLoaderClasses;
  table->GetClassSignature = GetClassSignature;
  table->GetClassStatus = GetClassStatus;
  table->GetSourceFileName = GetSourceFileName;
  table->GetSourceDebugExtension = GetSourceDebugExtension;
  table->GetClassModifiers = GetClassModifiers;
  table->GetClassMethods = GetClassMethods;
  table->GetClassFields = GetClassFields;
  table->GetImplementedInterfaces = GetImplementedInterfaces;
  table->GetClassVersionNumbers = GetClassVersionNumbers;
  table->GetConstantPool = GetConstantPool;
  table->IsInterface = IsInterface;
  table->IsArrayClass = IsArrayClass;
  table->IsModifiableClass = IsModifiableClass;
  table->GetClassLoader = GetClassLoader;
  table->GetObjectSize = GetObjectSize;
  table->GetObjectHashCode = GetObjectHashCode;
  part->always.named.can_get_source_file_name = true;
  part->always.named.can_get_source_debug_extension = true;
  part->always.named.can_get_constant_pool = true;
  part->always.named.can_maintain_original_method_order = true;
}
