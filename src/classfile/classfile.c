/* Decodes the parts of a parsed class file on demand. An odd entry of `pool` is twice the offset of
 * its tag, plus one; an even one is the address of the Symbol that a Utf8 was interned as. */
#include "classfile/classfile.h"

const char *pool_utf8_bytes(const ClassFile *file, uint32_t index, uint32_t *length) {
  uint32_t entry = pool_entry(file, index);
  if (entry & 1) {
    const uint8_t *tag = file->bytes + entry / 2;
    *length = read_u16(tag + 1);
    return (const char *)tag + 3;
  }
  const Symbol *symbol = meta_address(entry);
  *length = symbol->length;
  return symbol->text;
}

/* Threads that race here get the same symbol, and the pool keeps one reference to it. */
Symbol *pool_intern(const ClassFile *file, uint32_t index) {
  uint32_t length;
  const char *text = pool_utf8_bytes(file, index, &length);
  if (!file->counts_symbols) { /* a class that is never unloaded has permanent symbols */
    Symbol *symbol = symbol_intern(text, length);
    STORE_RELEASE(&file->pool[index], meta_ref(symbol));
    return symbol;
  }
  Symbol *symbol = symbol_acquire(text, length);
  uint32_t before = __atomic_exchange_n(&file->pool[index], meta_ref(symbol), __ATOMIC_ACQ_REL);
  if (before == meta_ref(symbol)) symbol_release(symbol);
  return symbol;
}

void classfile_release_symbols(const ClassFile *file) {
  for (uint32_t index = 1; file->counts_symbols && index < file->pool_count; index++)
    if (file->pool[index] && !(file->pool[index] & 1))
      symbol_release(meta_address(file->pool[index]));
}

static inline bool is_text(const ClassFile *file, uint32_t index, const char *text, size_t length) {
  if (pool_tag(file, index) != CONSTANT_Utf8) return false;
  uint32_t actual_length;
  const char *actual = pool_utf8_bytes(file, index, &actual_length);
  return actual_length == length && memcmp(actual, text, length) == 0;
}

bool pool_utf8_is(const ClassFile *file, uint32_t index, const char *text) {
  return is_text(file, index, text, strlen(text));
}

Type pool_value_type(const ClassFile *file, uint32_t index) {
  switch (pool_tag(file, index)) {
  case CONSTANT_Integer: return TYPE_INT;
  case CONSTANT_Float: return TYPE_FLOAT;
  case CONSTANT_Long: return TYPE_LONG;
  case CONSTANT_Double: return TYPE_DOUBLE;
  case CONSTANT_Fieldref:
  case CONSTANT_Dynamic: {
    uint32_t length;
    uint32_t descriptor = pool_second(file, pool_second(file, index)); /* of its NameAndType */
    return type_from_letter(*pool_utf8_bytes(file, descriptor, &length));
  }
  default: return TYPE_REFERENCE;
  }
}

const Signature *pool_signature(const ClassFile *file, uint32_t index, SignatureBuffer *buffer) {
  uint32_t descriptor = pool_second(file, pool_second(file, index));
  uint32_t length;
  return pool_entry(file, descriptor) & 1
             ? signature_decode(pool_utf8_bytes(file, descriptor, &length), buffer)
             : signature_of(pool_utf8(file, descriptor));
}

bool pool_suits_opcode(const ClassFile *file, uint32_t index, Opcode opcode) {
  PoolTag tag = pool_tag(file, index);
  switch (opcode) {
  case OP_ldc ... OP_ldc2_w:
    return pool_tag_is_loadable(tag) &&
           (type_slots(pool_value_type(file, index)) == 2) == (opcode == OP_ldc2_w);
  case OP_getstatic ... OP_putfield: return tag == CONSTANT_Fieldref;
  case OP_invokevirtual: return tag == CONSTANT_Methodref;
  case OP_invokespecial:
  case OP_invokestatic: return tag == CONSTANT_Methodref || tag == CONSTANT_InterfaceMethodref;
  case OP_invokeinterface: return tag == CONSTANT_InterfaceMethodref;
  case OP_invokedynamic: return tag == CONSTANT_InvokeDynamic;
  default: return tag == CONSTANT_Class;
  }
}

Bootstrap classfile_bootstrap(const ClassFile *file, uint32_t index) {
  const uint8_t *at = file->bytes + file->bootstrap_offsets[index];
  return (Bootstrap){read_u16(at), read_u16(at + 2), at + 4};
}

uint16_t member_method_access(const ClassFile *file, Member method) {
  bool is_initializer = pool_utf8_is(file, read_u16(file->bytes + method.offset + 2), "<clinit>");
  return is_initializer ? ACC_STATIC : member_access(file, method);
}

AttributeCursor classfile_attributes(const ClassFile *file, Attributes attributes) {
  const uint8_t *at = file->bytes + attributes.offset;
  return (AttributeCursor){at + 2, read_u16(at)};
}

static ALWAYS_INLINE Attribute next_attribute(const ClassFile *file, AttributeCursor *cursor,
                                              const char *name) {
  size_t name_length = strlen(name);
  while (cursor->left) {
    const uint8_t *header = cursor->at;
    Attribute attribute = {header + 6, read_u32(header + 2)};
    cursor->at = attribute.bytes + attribute.length;
    cursor->left--;
    if (is_text(file, read_u16(header), name, name_length)) return attribute;
  }
  return (Attribute){NULL, 0};
}

Attribute classfile_next_attribute(const ClassFile *file, AttributeCursor *cursor,
                                   const char *name) {
  return next_attribute(file, cursor, name);
}

Attribute classfile_attribute(const ClassFile *file, Attributes attributes, const char *name) {
  AttributeCursor cursor = classfile_attributes(file, attributes);
  return next_attribute(file, &cursor, name);
}

bool classfile_bytecode(const ClassFile *file, Member method, Bytecode *out) {
  AttributeCursor cursor = classfile_attributes(file, member_attributes(method));
  const uint8_t *at = next_attribute(file, &cursor, "Code").bytes;
  if (!at) return false;
  out->file = file;
  out->method = method;
  out->max_stack = read_u16(at);
  out->max_locals = read_u16(at + 2);
  out->length = read_u32(at + 4);
  out->bytes = at + 8;
  out->handler_count = read_u16(out->bytes + out->length);
  out->handlers = out->bytes + out->length + 2;
  out->attributes.offset = (uint32_t)(out->handlers - file->bytes) + 8U * out->handler_count;
  return true;
}

StackEffect bytecode_stack_effect(const Bytecode *code, uint32_t bci) {
  Opcode opcode = code->bytes[bci];
  if (opcode == OP_multianewarray) return (StackEffect){code->bytes[bci + 3], TYPE_REFERENCE};
  uint32_t index = instruction_pool_index(code->bytes, bci);
  if (opcode_flags(opcode) & OPCODE_INVOKES) {
    const Signature *signature = signature_of(pool_member_descriptor(code->file, index));
    bool has_receiver = opcode != OP_invokestatic && opcode != OP_invokedynamic;
    return (StackEffect){signature->slot_count + has_receiver, signature->result};
  }
  Type type = pool_value_type(code->file, index);
  if (opcode != OP_putstatic && opcode != OP_putfield)
    return (StackEffect){opcode == OP_getfield, type};
  return (StackEffect){type_slots(type) + (opcode == OP_putfield), TYPE_VOID};
}

/* There may be several tables, in any order (JVMS 4.7.12). Among entries with one start, the stock
 * JVM takes the first at that very instruction, and the last after it. */
int32_t bytecode_line(const Bytecode *code, uint32_t bci) {
  int32_t line = -1;
  uint32_t best_start = 0;
  AttributeCursor cursor = classfile_attributes(code->file, code->attributes);
  for (Attribute table; (table = next_attribute(code->file, &cursor, "LineNumberTable")).bytes;) {
    for (uint32_t at = 2; at + 4 <= table.length; at += 4) {
      uint32_t start = read_u16(table.bytes + at);
      if (start > bci || start < best_start) continue;
      best_start = start;
      line = read_u16(table.bytes + at + 2);
      if (start == bci) return line;
    }
  }
  return line;
}
