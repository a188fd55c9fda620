/* The natives of java.lang.Class that describe a class and its relatives. Those that programs call
 * in their inner loops are also direct natives, which compiled code calls without JNI. */
#include "jdk/entry.h"
#include "jdk/reflect/reflect.h"
#include "runtime/classes/link/member_access.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/classes/load/origins.h"
#include "runtime/metadata/inner_classes.h"
#include "runtime/metadata/versions.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

enum { ACC_WRITTEN = 0x7fff };

/* ---- InnerClasses ---- */

/* Throws unless `outer` also lists `inner`: as its member, or as a class that is nobody's. */
static bool check_nesting(Thread *thread, Class *outer, const Class *inner, bool is_member) {
  Attribute table = class_attribute(outer, "InnerClasses");
  for (uint32_t i = 0; i < attribute_table_count(table); i++) {
    InnerEntry entry = inner_entry(table, i);
    if (!pool_entry_names(outer, entry.inner, inner)) continue;
    if (is_member ? !pool_entry_names(outer, entry.outer, outer) : entry.outer != 0) continue;
    Class *listed = resolve_class(thread, outer, entry.inner);
    if (!listed || listed == inner) return listed != NULL;
  }
  return fail_with(thread, KNOWN_IncompatibleClassChangeError,
                   "%s and %s disagree on InnerClasses attribute", class_java_name(outer).text,
                   class_java_name(inner).text);
}

EXPORT jclass JVM_GetDeclaringClass(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  Class *class = class_from_jni(handle);
  InnerEntry entry = inner_entry_of(class);
  Attribute enclosing = class_attribute(class, "EnclosingMethod");
  uint32_t index = entry.outer || !enclosing.bytes ? entry.outer : read_u16(enclosing.bytes);
  if (!entry.inner || !index) return NULL;
  Class *outer = resolve_class(thread, class, index);
  if (!outer || !check_nesting(thread, outer, class, entry.outer != 0)) return NULL;
  return entry.outer ? class_to_jni(thread, outer) : NULL;
}

EXPORT jstring JVM_GetSimpleBinaryName(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  const Class *class = class_from_jni(handle);
  InnerEntry entry = inner_entry_of(class);
  return entry.name ? to_jni(thread, string_from_pool(thread, class->file, entry.name)) : NULL;
}

EXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  Class *class = class_from_jni(handle);
  Attribute enclosing = class_attribute(class, "EnclosingMethod");
  Class *outer = enclosing.bytes ? resolve_class(thread, class, read_u16(enclosing.bytes)) : NULL;
  Object *info = outer ? reflect_new_array(thread, KNOWN_Object, 3) : NULL;
  if (!info) return NULL;
  array_set(info, 0, outer->mirror);
  uint16_t method = read_u16(enclosing.bytes + 2);
  const ClassFile *file = class->file;
  if (method) array_set(info, 1, string_from_pool(thread, file, pool_first(file, method)));
  if (method && !exception_pending(thread))
    array_set(info, 2, string_from_pool(thread, file, pool_second(file, method)));
  return to_jni(thread, info);
}

/* ---- Lists of classes ---- */

/* A Class[] that is filled from its start, and may turn out longer than is needed. */
typedef struct ClassList {
  Object *mirrors;
  int32_t count;
} ClassList;

static ClassList list_new(Thread *thread, uint32_t capacity) {
  return (ClassList){reflect_new_array(thread, KNOWN_Class, (int32_t)capacity), 0};
}

static void list_add(ClassList *list, const Class *class) {
  array_set(list->mirrors, list->count++, class->mirror);
}

static jobjectArray list_finish(Thread *thread, ClassList list) {
  if (exception_pending(thread)) return NULL;
  if (list.count == array_length(list.mirrors)) return to_jni(thread, list.mirrors);
  Object *exact = reflect_new_array(thread, KNOWN_Class, list.count);
  if (exact) array_copy(thread, list.mirrors, 0, exact, 0, list.count);
  return to_jni(thread, exact);
}

/* Entry `i` of a table of classes. One that can't be loaded is passed over, with no exception. */
static Class *resolve_leniently(Thread *thread, Class *from, Attribute table, uint32_t i) {
  Class *class = resolve_class(thread, from, read_u16(table.bytes + 2 + (size_t)2 * i));
  if (class) return class->file ? class : NULL;
  if (!known_is_instance(thread->exception, KNOWN_VirtualMachineError)) exception_take(thread);
  return NULL;
}

EXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  Class *class = class_from_jni(handle);
  Attribute table = class_attribute(class, "InnerClasses");
  ClassList list = list_new(thread, attribute_table_count(table));
  for (uint32_t i = 0; i < attribute_table_count(table) && !exception_pending(thread); i++) {
    InnerEntry entry = inner_entry(table, i);
    if (!entry.inner || !pool_entry_names(class, entry.outer, class)) continue;
    Class *inner = resolve_class(thread, class, entry.inner);
    if (inner && check_nesting(thread, class, inner, true)) list_add(&list, inner);
  }
  return list_finish(thread, list);
}

EXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  const Class *class = class_from_jni(handle);
  ClassList list = list_new(thread, class->interface_count);
  for (uint32_t i = 0; list.mirrors && i < class->interface_count; i++)
    list_add(&list, class->interfaces[i]);
  return list_finish(thread, list);
}

EXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  Class *class = class_from_jni(handle);
  Attribute table = class_attribute(class, "PermittedSubclasses");
  if (!class->links->is_sealed) return NULL;
  ClassList list = list_new(thread, attribute_table_count(table));
  for (uint32_t i = 0; i < attribute_table_count(table) && !exception_pending(thread); i++) {
    Class *subclass = resolve_leniently(thread, class, table, i);
    if (subclass) list_add(&list, subclass);
  }
  return list_finish(thread, list);
}

/* ---- Nests ---- */

EXPORT jclass JVM_GetNestHost(JNIEnv *env, jclass class) {
  ENTER_VM(thread, env);
  return class_to_jni(thread, class_nest_host(thread, class_from_jni(class)));
}

EXPORT jobjectArray JVM_GetNestMembers(JNIEnv *env, jclass class) {
  ENTER_VM(thread, env);
  enum { FIRST_NEST_VERSION = 55 };
  Class *host = class_nest_host(thread, class_from_jni(class));
  if (!host) return NULL;
  Attribute table = class_attribute(host, "NestMembers");
  uint32_t count = table.bytes && host->file->major_version >= FIRST_NEST_VERSION
                       ? attribute_table_count(table)
                       : 0;
  ClassList list = list_new(thread, 1 + count);
  if (list.mirrors) list_add(&list, host);
  for (uint32_t i = 0; i < count && !exception_pending(thread); i++) {
    Class *member = resolve_leniently(thread, host, table, i);
    if (member && class_nest_host(thread, member) == host) list_add(&list, member);
  }
  return list_finish(thread, list);
}

static bool are_nestmates(Thread *thread, Object *first, Object *second) {
  Class *host = class_nest_host(thread, mirror_class(first));
  return host && host == class_nest_host(thread, mirror_class(second));
}

EXPORT jboolean JVM_AreNestMates(JNIEnv *env, jclass first, jclass second) {
  ENTER_VM(thread, env);
  return are_nestmates(thread, from_jni(first), from_jni(second));
}

/* ---- Kinds and modifiers ---- */

/* Defines the direct native `name` and its JVM_ function from an expression of `class`. */
#define CLASS_QUERY(Result, name, JniResult, export_name, expression) \
  static Result name(UNUSED Thread *thread, Object *mirror) {         \
    Class *class = mirror_class(mirror);                              \
    return expression;                                                \
  }                                                                   \
  EXPORT JniResult export_name(JNIEnv *env, jclass class) {           \
    ENTER_VM(thread, env);                                            \
    return name(thread, from_jni(class));                             \
  }

CLASS_QUERY(bool, is_interface, jboolean, JVM_IsInterface, class_is_interface(class))
CLASS_QUERY(bool, is_array, jboolean, JVM_IsArrayClass, class_is_array(class))
CLASS_QUERY(bool, is_primitive, jboolean, JVM_IsPrimitiveClass, class_is_primitive(class))
CLASS_QUERY(bool, is_hidden, jboolean, JVM_IsHiddenClass, (class->flags & CLASS_HIDDEN) != 0)
CLASS_QUERY(bool, is_record, jboolean, JVM_IsRecord, (class->flags & CLASS_RECORD) != 0)
CLASS_QUERY(int32_t, get_modifiers, jint, JVM_GetClassModifiers, class_modifiers(class))
CLASS_QUERY(int32_t, get_access_flags, jint, JVM_GetClassAccessFlags,
            class->file ? class->access &ACC_WRITTEN : class_modifiers(class))

static bool is_instance(UNUSED Thread *thread, Object *mirror, Object *object) {
  return object_is_instance(object, mirror_class(mirror));
}

static bool is_assignable_from(Thread *thread, Object *mirror, Object *other) {
  return require_non_null(thread, other) &&
         (mirror == other || class_is_subtype(mirror_class(other), mirror_class(mirror)));
}

static Object *get_superclass(UNUSED Thread *thread, Object *mirror) {
  const Class *class = mirror_class(mirror);
  return class->super && !class_is_interface(class) ? class->super->mirror : NULL;
}

/* ---- Names and attached objects ---- */

EXPORT jstring JVM_InitClassName(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  const Class *class = class_from_jni(handle);
  /* Java code finds a class's Package by its name. */
  if (!class_ensure_package(thread, class)) return NULL;
  char *text = class_copy_java_name(class);
  Object *name = string_intern_utf(thread, text, strlen(text));
  free(text);
  if (name) known_set(class->mirror, KNOWN_Class_name, name);
  return to_jni(thread, name);
}

EXPORT jobjectArray JVM_GetClassSigners(JNIEnv *env, jclass class) {
  ENTER_VM(thread, env);
  Object *signers = known_get(from_jni(class), KNOWN_Class_signers);
  return signers ? to_jni(thread, object_clone(thread, signers)) : NULL;
}

EXPORT void JVM_SetClassSigners(JNIEnv *env, jclass class, jobjectArray signers) {
  ENTER_VM(thread, env);
  if (class_from_jni(class)->file)
    known_set(from_jni(class), KNOWN_Class_signers, from_jni(signers));
}

EXPORT jobject JVM_GetProtectionDomain(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  return to_jni(thread, class_domain(thread, class_from_jni(handle)));
}

EXPORT jint JVM_GetClassFileVersion(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  const ClassFile *file = class_newest_pool(class_from_jni(handle))->file;
  /* A primitive type has the newest version. */
  if (!file) return CLASSFILE_MIN_VERSION - 1 + jdk_feature;
  return (jint)((uint32_t)file->minor_version << 16 | file->major_version);
}

EXPORT jstring JVM_GetClassSignature(JNIEnv *env, jclass handle) {
  ENTER_VM(thread, env);
  const Class *class = class_newest_pool(class_from_jni(handle));
  if (!class->file) return NULL;
  return to_jni(thread, reflect_generic_signature(thread, class, class->file->attributes));
}

static jbyteArray attribute_to_jni(Thread *thread, const Class *class, const char *name) {
  if (!class->file) return NULL;
  class = class_newest_pool(class);
  return to_jni(thread, reflect_attribute_bytes(thread, class, class->file->attributes, name));
}

EXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv *env, jclass class) {
  ENTER_VM(thread, env);
  return attribute_to_jni(thread, class_from_jni(class), ANNOTATIONS);
}

EXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv *env, jclass class) {
  ENTER_VM(thread, env);
  return attribute_to_jni(thread, class_from_jni(class), TYPE_ANNOTATIONS);
}

DIRECT_NATIVES({"java/lang/Class", "isInterface", NULL, is_interface},
               {"java/lang/Class", "isArray", NULL, is_array},
               {"java/lang/Class", "isPrimitive", NULL, is_primitive},
               {"java/lang/Class", "isHidden", NULL, is_hidden},
               {"java/lang/Class", "isRecord0", NULL, is_record},
               {"java/lang/Class", "isInstance", NULL, is_instance},
               {"java/lang/Class", "isAssignableFrom", NULL, is_assignable_from},
               {"java/lang/Class", "getSuperclass", NULL, get_superclass},
               {"java/lang/Class", "getModifiers", NULL, get_modifiers},
               {"jdk/internal/reflect/Reflection", "getClassAccessFlags", NULL, get_access_flags},
               {"jdk/internal/reflect/Reflection", "areNestMates", NULL, are_nestmates});
