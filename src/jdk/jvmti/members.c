/* JVMTI's questions about fields and methods. */
#include "jdk/jvmti/members.h"

#include "runtime/metadata/inner_classes.h"

/* ---- IDs. What they point at may be freed memory, so each link is tested before it is followed.
 * ---- */

static bool is_readable(const void *address, size_t size_bytes) {
  uintptr_t offset = (uintptr_t)address - address_space.metadata.start;
  return offset % sizeof(void *) == 0 && is_in_metadata((uintptr_t)address) &&
         offset + size_bytes <= metaspace_committed_bytes();
}

static bool may_be_loaded(const Class *class) {
  return is_readable(class, sizeof *class) && !(class->flags & CLASS_UNLOADED) &&
         is_readable(class->lifetime, sizeof(Lifetime)) && !class->lifetime->is_dying;
}

static bool is_version(const MethodVersion *version) {
  if (!is_readable(version, sizeof *version) || !may_be_loaded(version->pool)) return false;
  return version->pool->mirror == version->method.holder->mirror &&
         is_readable(version->history, sizeof(MethodHistory));
}

bool jvmti_is_method(jmethodID id) {
  const Method *method = (const Method *)id;
  if (!is_readable(method, sizeof *method) || !may_be_loaded(method->holder)) return false;
  if (method->kind != METHOD_DECLARED) return method->holder->loader == loader_boot();
  return method->is_version ? is_version((const MethodVersion *)method)
                            : method->holder->methods + method->index == method;
}

bool jvmti_is_field(jfieldID id) {
  const Field *field = (const Field *)id;
  if (!is_readable(field, sizeof *field) || !may_be_loaded(field->holder)) return false;
  uintptr_t offset = (uintptr_t)field - (uintptr_t)field->holder->fields;
  return offset % sizeof *field == 0 && offset / sizeof *field < field->holder->field_count;
}

/* ---- What fields and methods share ---- */

static bool is_synthetic(const ClassFile *file, Member member) {
  return member_access(file, member) & ACC_SYNTHETIC ||
         classfile_attribute(file, member_attributes(member), "Synthetic").bytes;
}

/* Each of the three results may be unwanted. */
static jvmtiError describe(const ClassFile *file, Member member, char **name, char **descriptor,
                           char **generic) {
  if (name) *name = checked_strdup(member_name(file, member)->text);
  if (descriptor) *descriptor = checked_strdup(member_descriptor(file, member)->text);
  if (generic) *generic = jvmti_copy_attribute_text(file, member_attributes(member), "Signature");
  return JVMTI_ERROR_NONE;
}

/* ---- Fields ---- */

#define ENTER_WITH_FIELD(thread, field, env, class, id) \
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);           \
  Field *field = NULL;                                  \
  RETURN_IF_ERROR(jvmti_field(class, id, &field))

static const ClassFile *file_of(const Field *field) {
  return class_newest_pool(field->holder)->file;
}

static Member member_of(const Field *field) {
  return file_of(field)->fields[field - field->holder->fields];
}

static jvmtiError JNICALL GetFieldName(jvmtiEnv *env, jclass class, jfieldID id, char **name,
                                       char **descriptor, char **generic) {
  ENTER_WITH_FIELD(thread, field, env, class, id);
  return describe(file_of(field), member_of(field), name, descriptor, generic);
}

static jvmtiError JNICALL GetFieldDeclaringClass(jvmtiEnv *env, jclass class, jfieldID id,
                                                 jclass *holder) {
  ENTER_WITH_FIELD(thread, field, env, class, id);
  RETURN_UNLESS(holder, NULL_POINTER);
  *holder = class_to_jni(thread, field->holder);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetFieldModifiers(jvmtiEnv *env, jclass class, jfieldID id,
                                            jint *modifiers) {
  ENTER_WITH_FIELD(thread, field, env, class, id);
  RETURN_UNLESS(modifiers, NULL_POINTER);
  *modifiers = field_modifiers(field);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL IsFieldSynthetic(jvmtiEnv *env, jclass class, jfieldID id,
                                           jboolean *result) {
  ENTER_WITH_FIELD(thread, field, env, class, id);
  RETURN_UNLESS_CAPABLE(env, can_get_synthetic_attribute);
  RETURN_UNLESS(result, NULL_POINTER);
  *result = is_synthetic(file_of(field), member_of(field));
  return JVMTI_ERROR_NONE;
}

/* ---- Methods ---- */

/* Begins a function of one method, and declares `method` as the version that describes it. */
#define ENTER_WITH_METHOD(thread, method, env, id) \
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);      \
  Method *method = NULL;                           \
  RETURN_IF_ERROR(jvmti_method(id, &method));      \
  method = method_newest(method)

static jvmtiError JNICALL GetMethodName(jvmtiEnv *env, jmethodID id, char **name, char **descriptor,
                                        char **generic) {
  ENTER_WITH_METHOD(thread, method, env, id);
  if (method->kind == METHOD_DECLARED)
    return describe(method_pool(method)->file, method_member(method), name, descriptor, generic);
  if (name) *name = checked_strdup(method->name->text);
  if (descriptor) *descriptor = checked_strdup(method->descriptor->text);
  if (generic) *generic = NULL;
  return JVMTI_ERROR_NONE;
}

/* Defines a function that gives one value from an expression of `method`. */
#define METHOD_QUERY(name, Result, expression)                                  \
  static jvmtiError JNICALL name(jvmtiEnv *env, jmethodID id, Result *result) { \
    ENTER_WITH_METHOD(thread, method, env, id);                                 \
    RETURN_UNLESS(result, NULL_POINTER);                                        \
    *result = expression;                                                       \
    return JVMTI_ERROR_NONE;                                                    \
  }

METHOD_QUERY(GetMethodDeclaringClass, jclass, class_to_jni(thread, method->holder))
METHOD_QUERY(GetMethodModifiers, jint, method_modifiers(method))
METHOD_QUERY(IsMethodNative, jboolean, (method->access & ACC_NATIVE) != 0)
METHOD_QUERY(IsMethodObsolete, jboolean, method->is_obsolete || method_is_deleted(method))

static jvmtiError JNICALL IsMethodSynthetic(jvmtiEnv *env, jmethodID id, jboolean *result) {
  ENTER_WITH_METHOD(thread, method, env, id);
  RETURN_UNLESS_CAPABLE(env, can_get_synthetic_attribute);
  RETURN_UNLESS(result, NULL_POINTER);
  *result = method->kind != METHOD_DECLARED ||
            is_synthetic(method_pool(method)->file, method_member(method));
  return JVMTI_ERROR_NONE;
}

/* An abstract method has code of no length. */
static jvmtiError find_code(const Method *method, Bytecode *code) {
  RETURN_UNLESS(!(method->access & ACC_NATIVE), NATIVE_METHOD);
  if (!method_bytecode(method, code)) *code = (Bytecode){0};
  return JVMTI_ERROR_NONE;
}

static jint argument_slots(const Method *method) {
  return method_signature(method)->slot_count + !method_is_static(method);
}

static jvmtiError JNICALL GetMaxLocals(jvmtiEnv *env, jmethodID id, jint *count) {
  ENTER_WITH_METHOD(thread, method, env, id);
  RETURN_UNLESS(count, NULL_POINTER);
  Bytecode code;
  RETURN_IF_ERROR(find_code(method, &code));
  *count = code.max_locals;
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetArgumentsSize(jvmtiEnv *env, jmethodID id, jint *count) {
  ENTER_WITH_METHOD(thread, method, env, id);
  RETURN_UNLESS(count, NULL_POINTER);
  RETURN_UNLESS(!(method->access & ACC_NATIVE), NATIVE_METHOD);
  *count = argument_slots(method);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetMethodLocation(jvmtiEnv *env, jmethodID id, jlocation *start,
                                            jlocation *end) {
  ENTER_WITH_METHOD(thread, method, env, id);
  RETURN_UNLESS(start && end, NULL_POINTER);
  Bytecode code;
  RETURN_IF_ERROR(find_code(method, &code));
  *start = code.length ? 0 : -1;
  *end = (jlocation)code.length - 1;
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetBytecodes(jvmtiEnv *env, jmethodID id, jint *length,
                                       unsigned char **bytes) {
  ENTER_WITH_METHOD(thread, method, env, id);
  RETURN_UNLESS_CAPABLE(env, can_get_bytecodes);
  RETURN_UNLESS(length && bytes, NULL_POINTER);
  Bytecode code;
  RETURN_IF_ERROR(find_code(method, &code));
  *length = (jint)code.length;
  *bytes = JVMTI_NEW(unsigned char, code.length);
  if (code.length) memcpy(*bytes, code.bytes, code.length);
  return JVMTI_ERROR_NONE;
}

/* ---- The tables of a Code attribute ---- */

enum { LINE_ROW_BYTES = 4, VARIABLE_ROW_BYTES = 10 };

/* Iterates over the rows of a table, which may be split over several attributes. */
typedef struct Rows {
  const Bytecode *code;
  const char *name;
  uint32_t row_bytes;
  AttributeCursor attributes;
  const uint8_t *next;
  uint32_t left;
} Rows;

static Rows rows_of(const Bytecode *code, const char *name, uint32_t row_bytes) {
  Rows rows = {.code = code, .name = name, .row_bytes = row_bytes};
  if (code->length) rows.attributes = classfile_attributes(code->file, code->attributes);
  return rows;
}

static const uint8_t *next_row(Rows *rows) {
  while (rows->left == 0) {
    Attribute table = classfile_next_attribute(rows->code->file, &rows->attributes, rows->name);
    if (!table.bytes) return NULL;
    rows->next = table.bytes + 2;
    rows->left = MIN(attribute_table_count(table), table.length / rows->row_bytes);
  }
  rows->left--;
  rows->next += rows->row_bytes;
  return rows->next - rows->row_bytes;
}

static jvmtiError JNICALL GetLineNumberTable(jvmtiEnv *env, jmethodID id, jint *count,
                                             jvmtiLineNumberEntry **table) {
  ENTER_WITH_METHOD(thread, method, env, id);
  RETURN_UNLESS_CAPABLE(env, can_get_line_numbers);
  RETURN_UNLESS(count && table, NULL_POINTER);
  Bytecode code;
  RETURN_IF_ERROR(find_code(method, &code));
  Scratch entries = {0};
  Rows rows = rows_of(&code, "LineNumberTable", LINE_ROW_BYTES);
  for (const uint8_t *row; (row = next_row(&rows));)
    *(jvmtiLineNumberEntry *)scratch_push(&entries, sizeof **table) =
        (jvmtiLineNumberEntry){read_u16(row), read_u16(row + 2)};
  RETURN_UNLESS(entries.count, ABSENT_INFORMATION);
  *count = (jint)entries.count;
  *table = entries.items;
  return JVMTI_ERROR_NONE;
}

/* A variable's generic signature is in the row of another table with the same range and slot. */
static char *copy_generic_signature(const Bytecode *code, const uint8_t *variable) {
  Rows rows = rows_of(code, "LocalVariableTypeTable", VARIABLE_ROW_BYTES);
  for (const uint8_t *row; (row = next_row(&rows));) {
    if (read_u32(row) == read_u32(variable) && read_u16(row + 8) == read_u16(variable + 8) &&
        pool_tag(code->file, read_u16(row + 6)) == CONSTANT_Utf8)
      return jvmti_copy_utf8(code->file, read_u16(row + 6));
  }
  return NULL;
}

static bool has_variable_tables(const ClassFile *file) {
  for (uint32_t i = 0; i < file->method_count; i++) {
    Bytecode code;
    if (classfile_bytecode(file, file->methods[i], &code) &&
        classfile_attribute(file, code.attributes, "LocalVariableTable").bytes)
      return true;
  }
  return false;
}

static jvmtiError JNICALL GetLocalVariableTable(jvmtiEnv *env, jmethodID id, jint *count,
                                                jvmtiLocalVariableEntry **table) {
  ENTER_WITH_METHOD(thread, method, env, id);
  RETURN_UNLESS_CAPABLE(env, can_access_local_variables);
  RETURN_UNLESS(count && table, NULL_POINTER);
  Bytecode code;
  RETURN_IF_ERROR(find_code(method, &code));
  Scratch entries = {0};
  Rows rows = rows_of(&code, "LocalVariableTable", VARIABLE_ROW_BYTES);
  for (const uint8_t *row; (row = next_row(&rows));) {
    *(jvmtiLocalVariableEntry *)scratch_push(&entries, sizeof **table) =
        (jvmtiLocalVariableEntry){.start_location = read_u16(row),
                                  .length = read_u16(row + 2),
                                  .name = jvmti_copy_utf8(code.file, read_u16(row + 4)),
                                  .signature = jvmti_copy_utf8(code.file, read_u16(row + 6)),
                                  .generic_signature = copy_generic_signature(&code, row),
                                  .slot = read_u16(row + 8)};
  }
  /* javac writes no table for a method without variables, though its class has the others. */
  RETURN_UNLESS(entries.count || has_variable_tables(method_pool(method)->file),
                ABSENT_INFORMATION);
  *count = (jint)entries.count;
  *table = entries.items;
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  JvmtiTable *table = part->table;
  table->GetFieldName = GetFieldName;
  table->GetFieldDeclaringClass = GetFieldDeclaringClass;
  table->GetFieldModifiers = GetFieldModifiers;
  table->IsFieldSynthetic = IsFieldSynthetic;
  table->GetMethodName = GetMethodName;
  table->GetMethodDeclaringClass = GetMethodDeclaringClass;
  table->GetMethodModifiers = GetMethodModifiers;
  table->IsMethodNative = IsMethodNative;
  table->IsMethodObsolete = IsMethodObsolete;
  table->IsMethodSynthetic = IsMethodSynthetic;
  table->GetMaxLocals = GetMaxLocals;
  table->GetArgumentsSize = GetArgumentsSize;
  table->GetMethodLocation = GetMethodLocation;
  table->GetBytecodes = GetBytecodes;
  table->GetLineNumberTable = GetLineNumberTable;
  table->GetLocalVariableTable = GetLocalVariableTable;
  part->always.named.can_get_synthetic_attribute = true;
  part->always.named.can_get_bytecodes = true;
  part->always.named.can_get_line_numbers = true;
}
