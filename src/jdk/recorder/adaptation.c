/* Changes three kinds of class file as they are loaded, whether or not anything is recorded.
 *
 * The JDK puts an event's code into its class by redefinition, which can add no members. So every
 * event class gets three fields, and five methods that as yet do nothing. Those methods are final
 * in jdk.jfr.Event, for javac's sake, and must not be for the VM.
 *
 * A recording holds the environment and whatever events say, so only the user may read it. The JDK
 * creates every such file by one call, which is sent to a native method instead (natives.c). */
#include "jdk/recorder/adaptation.h"

#include "classfile/opcodes.h"
#include "jdk/recorder/encoding.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/recording.h"

enum { POOL_COUNT_OFFSET = 8 };
/* The access flags, this class, the superclass, and the number of interfaces. */
enum { BEFORE_INTERFACES_BYTES = 8 };

/* A copy of a file, and what is to be added after its pool, its fields and its methods. */
typedef struct Adaptation {
  const Class *class;
  const ClassFile *file;
  uint8_t *copy;
  Output pool, fields, methods;
  uint32_t pool_count, field_count, method_count;
} Adaptation;

static void put_u16(Output *out, uint32_t value) { output_big_endian(out, value, 2); }

static uint32_t add_text(Adaptation *it, const char *text) {
  output_byte(&it->pool, CONSTANT_Utf8);
  put_u16(&it->pool, (uint32_t)strlen(text));
  output_bytes(&it->pool, text, strlen(text));
  return it->pool_count++;
}

static bool declares(const ClassFile *file, const Member *members, uint32_t count, const char *name,
                     const char *descriptor) {
  for (uint32_t i = 0; i < count; i++)
    if (strcmp(member_name(file, members[i])->text, name) == 0 &&
        strcmp(member_descriptor(file, members[i])->text, descriptor) == 0)
      return true;
  return false;
}

static void put_member(Adaptation *it, Output *out, uint32_t access, const char *name,
                       const char *descriptor, uint32_t attribute_count) {
  put_u16(out, access | ACC_SYNTHETIC);
  put_u16(out, add_text(it, name));
  put_u16(out, add_text(it, descriptor));
  put_u16(out, attribute_count);
}

/* ---- Event classes ---- */

static void add_field(Adaptation *it, uint32_t access, const char *name, const char *descriptor) {
  if (declares(it->file, it->file->fields, it->file->field_count, name, descriptor)) return;
  put_member(it, &it->fields, ACC_PRIVATE | access, name, descriptor, 0);
  it->field_count++;
}

static void add_idle_method(Adaptation *it, const char *name, bool returns_false) {
  enum { CODE_OVERHEAD_BYTES = 12 };
  const char *descriptor = returns_false ? "()Z" : "()V";
  if (declares(it->file, it->file->methods, it->file->method_count, name, descriptor)) return;
  const uint8_t code[] = {returns_false ? OP_iconst_0 : OP_return, OP_ireturn};
  uint32_t length = 1 + returns_false;
  Output *out = &it->methods;
  put_member(it, out, ACC_PUBLIC, name, descriptor, 1);
  put_u16(out, add_text(it, "Code"));
  output_big_endian(out, CODE_OVERHEAD_BYTES + length, 4);
  put_u16(out, 1); /* the stack */
  put_u16(out, 1); /* the locals */
  output_big_endian(out, length, 4);
  output_bytes(out, code, length);
  put_u16(out, 0); /* handlers */
  put_u16(out, 0); /* attributes */
  it->method_count++;
}

static void add_event_members(Adaptation *it) {
  if (it->file->access & ACC_ABSTRACT) return;
  add_field(it, ACC_STATIC, event_configuration_name(), event_configuration_descriptor(it->class));
  add_field(it, ACC_TRANSIENT, "startTime", "J");
  add_field(it, ACC_TRANSIENT, "duration", "J");
  add_idle_method(it, "begin", false);
  add_idle_method(it, "end", false);
  add_idle_method(it, "commit", false);
  add_idle_method(it, "isEnabled", true);
  add_idle_method(it, "shouldCommit", true);
}

static void set_u16(uint8_t *at, uint32_t value) {
  at[0] = (uint8_t)(value >> 8);
  at[1] = (uint8_t)value;
}

static void open_methods(Adaptation *it) {
  for (uint32_t i = 0; i < it->file->method_count; i++) {
    Member method = it->file->methods[i];
    set_u16(it->copy + method.offset, member_access(it->file, method) & ~ACC_FINAL);
  }
}

/* ---- The class that creates recordings' files ---- */

static void redirect_creation(Adaptation *it) {
  const ClassFile *file = it->file;
  if (declares(file, file->methods, file->method_count, NEW_WRITER_NAME, NEW_WRITER_DESCRIPTOR))
    return;
  for (uint32_t index = 1; index < file->pool_count; index++)
    if (pool_tag(file, index) == CONSTANT_Methodref &&
        pool_member_name(file, index) == SYMBOL(NEW_WRITER_NAME) &&
        pool_member_descriptor(file, index) == SYMBOL(NEW_WRITER_DESCRIPTOR))
      set_u16(it->copy + (pool_body(file, index) - file->bytes), file->this_class);
  put_member(it, &it->methods, ACC_PRIVATE | ACC_STATIC | ACC_NATIVE, NEW_WRITER_NAME,
             NEW_WRITER_DESCRIPTOR, 0);
  it->method_count++;
}

/* ---- Putting the file together ---- */

static uint32_t end_of_member(const ClassFile *file, Member member) {
  return classfile_attributes_end(file, member_attributes(member));
}

static Extent assemble(const Adaptation *it) {
  const ClassFile *file = it->file;
  uint32_t pool_end = file->interfaces_offset - BEFORE_INTERFACES_BYTES;
  uint32_t fields_at = file->interfaces_offset + 2 * file->interface_count;
  uint32_t methods_at =
      file->field_count ? end_of_member(file, file->fields[file->field_count - 1]) : fields_at + 2;
  set_u16(it->copy + POOL_COUNT_OFFSET, it->pool_count);
  set_u16(it->copy + fields_at, it->field_count);
  set_u16(it->copy + methods_at, it->method_count);
  const uint32_t cuts[] = {0, pool_end, methods_at, file->attributes.offset, file->length};
  const Output *additions[] = {&it->pool, &it->fields, &it->methods, &(Output){0}};
  Output out = {0};
  for (size_t i = 0; i < COUNT_OF(additions); i++) {
    output_bytes(&out, it->copy + cuts[i], cuts[i + 1] - cuts[i]);
    output_bytes(&out, additions[i]->bytes, additions[i]->size_bytes);
  }
  return (Extent){out.bytes, out.size_bytes};
}

static Extent adapt_file(const Class *class, const ClassFile *file,
                         void (*change)(Adaptation *it)) {
  Adaptation it = {class,
                   file,
                   memcpy(checked_realloc(NULL, file->length), file->bytes, file->length),
                   .pool_count = file->pool_count,
                   .field_count = file->field_count,
                   .method_count = file->method_count};
  change(&it);
  bool has_changed = it.pool.size_bytes || memcmp(it.copy, file->bytes, file->length) != 0;
  bool fits = MAX(it.pool_count, MAX(it.field_count, it.method_count)) <= UINT16_MAX;
  Extent adapted = has_changed && fits ? assemble(&it) : (Extent){0};
  free(it.copy);
  output_free(&it.pool);
  output_free(&it.fields);
  output_free(&it.methods);
  return adapted;
}

Extent recording_adapt_class(const Class *class, Extent bytes) {
  const char *jdk_name = class->loader == loader_boot() ? class->name->text : "";
  const char *creator =
      jdk_is(JDK_25) ? "jdk/jfr/internal/WriteablePath" : "jdk/jfr/internal/WriteableUserPath";
  void (*change)(Adaptation * it) = strcmp(jdk_name, "jdk/jfr/Event") == 0 ? open_methods
                                    : strcmp(jdk_name, creator) == 0       ? redirect_creation
                                    : class_is_event(class)                ? add_event_members
                                                                           : NULL;
  if (!change) return (Extent){0};
  MetaArena arena = {0};
  ParseOptions parse_options = {.preview = true, .lenient_names = true, .counts_symbols = true};
  const ClassFile *file =
      classfile_parse(&arena, bytes.start, bytes.size_bytes, parse_options, &(ClassFileError){0});
  Extent adapted = file ? adapt_file(class, file, change) : (Extent){0};
  if (file) classfile_release_symbols(file);
  meta_free_arena(&arena);
  return adapted;
}
