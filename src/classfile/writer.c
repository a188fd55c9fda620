/* Assembles the constant pool, the members and the code of a class file. */
#include "classfile/writer.h"

/* The class-file version of JDK 17, which every supported JDK reads. */
enum { WRITTEN_VERSION = 61 };

static void put(ClassWriter *w, Bytes *to, const void *bytes, size_t length) {
  while (to->count + length > to->capacity)
    to->items = arena_grow_list(w->arena, to->items, &to->capacity, 1);
  if (length) memcpy(to->items + to->count, bytes, length);
  to->count += (uint32_t)length;
}

static void put_u8(ClassWriter *w, Bytes *to, uint32_t value) {
  w->is_too_large |= value > UINT8_MAX; /* writer_finish then gives nothing */
  LIST_PUSH(w->arena, to, (uint8_t)value);
}

static void put_u16(ClassWriter *w, Bytes *to, uint32_t value) {
  put_u8(w, to, value >> 8);
  put_u8(w, to, value & 0xff);
}

static void put_u32(ClassWriter *w, Bytes *to, uint32_t value) {
  put_u16(w, to, value >> 16);
  put_u16(w, to, value & 0xffff);
}

/* ---- The constant pool ---- */

/* Returns the index of the entry just written from `start` on, which is dropped if it has a twin.
 * No entry is a prefix of another, so their lengths need no comparing. */
static uint32_t end_entry(ClassWriter *w, uint32_t start) {
  const uint8_t *pool = w->pool.items;
  for (uint32_t i = 0; i < w->entry_offsets.count; i++) {
    const uint8_t *entry = pool + w->entry_offsets.items[i];
    if (entry[2] == pool[start + 2] && memcmp(entry, pool + start, w->pool.count - start) == 0) {
      w->pool.count = start;
      return i + 1;
    }
  }
  uint32_t index = w->entry_offsets.count + 1;
  LIST_PUSH(w->arena, &w->entry_offsets, start);
  if (pool[start] == CONSTANT_Long) LIST_PUSH(w->arena, &w->entry_offsets, start);
  return index;
}

static uint32_t begin_entry(ClassWriter *w, PoolTag tag) {
  put_u8(w, &w->pool, tag);
  return w->pool.count - 1;
}

static uint32_t utf8_entry(ClassWriter *w, const char *text) {
  uint32_t start = begin_entry(w, CONSTANT_Utf8);
  size_t length = strlen(text);
  put_u16(w, &w->pool, (uint32_t)length);
  put(w, &w->pool, text, length);
  return end_entry(w, start);
}

/* A Class or a String. */
static uint32_t text_entry(ClassWriter *w, PoolTag tag, const char *text) {
  uint32_t utf8 = utf8_entry(w, text);
  uint32_t start = begin_entry(w, tag);
  put_u16(w, &w->pool, utf8);
  return end_entry(w, start);
}

static uint32_t pair_entry(ClassWriter *w, PoolTag tag, uint32_t first, uint32_t second) {
  uint32_t start = begin_entry(w, tag);
  put_u16(w, &w->pool, first);
  put_u16(w, &w->pool, second);
  return end_entry(w, start);
}

static uint32_t member_entry(ClassWriter *w, PoolTag tag, const char *class, const char *name,
                             const char *descriptor) {
  uint32_t class_index = text_entry(w, CONSTANT_Class, class);
  uint32_t name_index = utf8_entry(w, name);
  uint32_t type_index = utf8_entry(w, descriptor);
  return pair_entry(w, tag, class_index,
                    pair_entry(w, CONSTANT_NameAndType, name_index, type_index));
}

/* ---- Structure ---- */

static void begin_class(ClassWriter *w, const char *name, const char *super) {
  w->name = name;
  put_u16(w, &w->header, ACC_SUPER | ACC_FINAL | ACC_SYNTHETIC);
  put_u16(w, &w->header, text_entry(w, CONSTANT_Class, name));
  put_u16(w, &w->header, text_entry(w, CONSTANT_Class, super));
}

void writer_begin_subclass(ClassWriter *w, const char *name, const char *super) {
  begin_class(w, name, super);
  put_u16(w, &w->header, 0);
}

void writer_begin_class(ClassWriter *w, const char *name, const char *const *interfaces,
                        uint32_t interface_count) {
  begin_class(w, name, "java/lang/Object");
  put_u16(w, &w->header, interface_count);
  for (uint32_t i = 0; i < interface_count; i++)
    put_u16(w, &w->header, text_entry(w, CONSTANT_Class, interfaces[i]));
}

static void begin_member(ClassWriter *w, Bytes *to, uint16_t access, const char *name,
                         const char *descriptor, uint32_t attribute_count) {
  put_u16(w, to, access);
  put_u16(w, to, utf8_entry(w, name));
  put_u16(w, to, utf8_entry(w, descriptor));
  put_u16(w, to, attribute_count);
}

void writer_add_field(ClassWriter *w, uint16_t access, const char *name, const char *descriptor) {
  begin_member(w, &w->fields, access, name, descriptor, 0);
  w->field_count++;
}

void writer_begin_method(ClassWriter *w, uint16_t access, const char *name,
                         const char *descriptor) {
  begin_member(w, &w->methods, access, name, descriptor, 1);
  w->method_count++;
}

void writer_begin_marked_method(ClassWriter *w, uint16_t access, const char *name,
                                const char *descriptor, const char *annotation) {
  Bytes *to = &w->methods;
  begin_member(w, to, access, name, descriptor, 2);
  put_u16(w, to, utf8_entry(w, "RuntimeVisibleAnnotations"));
  put_u32(w, to, 3 * sizeof(uint16_t));
  put_u16(w, to, 1); /* annotations */
  put_u16(w, to, utf8_entry(w, annotation));
  put_u16(w, to, 0); /* its elements */
  w->method_count++;
}

void writer_end_method(ClassWriter *w, uint32_t max_stack, uint32_t max_locals) {
  enum { FIXED_BYTES = 12 };
  Bytes *to = &w->methods;
  w->is_too_large |= w->code.count > UINT16_MAX;
  put_u16(w, to, utf8_entry(w, "Code"));
  put_u32(w, to, FIXED_BYTES + w->code.count);
  put_u16(w, to, max_stack);
  put_u16(w, to, max_locals);
  put_u32(w, to, w->code.count);
  put(w, to, w->code.items, w->code.count);
  put_u16(w, to, 0); /* handlers */
  put_u16(w, to, 0); /* attributes */
  w->code.count = 0;
}

static void put_counted(ClassWriter *w, Bytes *to, uint32_t count, Bytes part) {
  put_u16(w, to, count);
  put(w, to, part.items, part.count);
}

Bytes writer_finish(ClassWriter *w) {
  Bytes file = {0};
  put_u32(w, &file, 0xcafebabe);
  put_u32(w, &file, WRITTEN_VERSION);
  put_counted(w, &file, w->entry_offsets.count + 1, w->pool);
  put(w, &file, w->header.items, w->header.count);
  put_counted(w, &file, w->field_count, w->fields);
  put_counted(w, &file, w->method_count, w->methods);
  put_u16(w, &file, 0); /* attributes */
  return w->is_too_large ? (Bytes){0} : file;
}

/* ---- Instructions ---- */

void write_op(ClassWriter *w, Opcode opcode) { put_u8(w, &w->code, opcode); }

static void write_with_u16(ClassWriter *w, Opcode opcode, uint32_t operand) {
  write_op(w, opcode);
  put_u16(w, &w->code, operand);
}

/* The instruction set lists its typed instructions in this order. */
static uint32_t type_rank(Type type) {
  static const uint8_t ranks[] = {
      [TYPE_LONG] = 1, [TYPE_FLOAT] = 2, [TYPE_DOUBLE] = 3, [TYPE_REFERENCE] = 4, [TYPE_VOID] = 5};
  return ranks[type];
}

void write_load(ClassWriter *w, Type type, uint32_t local) {
  write_op(w, OP_iload + type_rank(type));
  put_u8(w, &w->code, local);
}

void write_store(ClassWriter *w, Type type, uint32_t local) {
  write_op(w, OP_istore + type_rank(type));
  put_u8(w, &w->code, local);
}

void write_return(ClassWriter *w, Type type) { write_op(w, OP_ireturn + type_rank(type)); }
void write_short(ClassWriter *w, int16_t value) { write_with_u16(w, OP_sipush, (uint16_t)value); }

void write_long(ClassWriter *w, int64_t value) {
  uint32_t start = begin_entry(w, CONSTANT_Long);
  put_u32(w, &w->pool, (uint32_t)((uint64_t)value >> 32));
  put_u32(w, &w->pool, (uint32_t)value);
  write_with_u16(w, OP_ldc2_w, end_entry(w, start));
}

void write_string(ClassWriter *w, const char *text) {
  write_with_u16(w, OP_ldc_w, text_entry(w, CONSTANT_String, text));
}

void write_class_op(ClassWriter *w, Opcode opcode, const char *class) {
  write_with_u16(w, opcode, text_entry(w, CONSTANT_Class, class));
}

void write_call(ClassWriter *w, Opcode opcode, const char *class, bool is_interface,
                const char *name, const char *descriptor) {
  PoolTag tag = is_interface ? CONSTANT_InterfaceMethodref : CONSTANT_Methodref;
  write_with_u16(w, opcode, member_entry(w, tag, class, name, descriptor));
  if (opcode != OP_invokeinterface) return;
  put_u8(w, &w->code, signature_of(symbol_from_text(descriptor))->slot_count + 1U);
  put_u8(w, &w->code, 0);
}

void write_member_op(ClassWriter *w, Opcode opcode, const char *class, const char *name,
                     const char *descriptor) {
  if (opcode_flags(opcode) & OPCODE_INVOKES) {
    write_call(w, opcode, class, opcode == OP_invokeinterface, name, descriptor);
  } else {
    write_with_u16(w, opcode, member_entry(w, CONSTANT_Fieldref, class, name, descriptor));
  }
}

/* Each type's three conversions follow one another, from i2l on, and leave out the type itself. */
void write_widening(ClassWriter *w, Type from, Type to) {
  if (type_rank(from) != type_rank(to))
    write_op(w, OP_i2l + 3 * type_rank(from) + type_rank(to) - 1);
}

void write_return_unless(ClassWriter *w, Opcode opcode, bool result) {
  enum { SEQUENCE_BYTES = 5 };
  write_with_u16(w, opcode, SEQUENCE_BYTES);
  write_op(w, result ? OP_iconst_1 : OP_iconst_0);
  write_op(w, OP_ireturn);
}
