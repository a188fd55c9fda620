/* Converts between types and their letters, and parses method descriptors. */
#include "classfile/descriptor.h"

Type type_from_letter(char letter) {
  switch (letter) {
  case 'Z': return TYPE_BOOLEAN;
  case 'C': return TYPE_CHAR;
  case 'F': return TYPE_FLOAT;
  case 'D': return TYPE_DOUBLE;
  case 'B': return TYPE_BYTE;
  case 'S': return TYPE_SHORT;
  case 'I': return TYPE_INT;
  case 'J': return TYPE_LONG;
  case 'V': return TYPE_VOID;
  default: return TYPE_REFERENCE;
  }
}

char type_letter(Type type) { return "ZCFDBSIJLV"[type - TYPE_BOOLEAN]; }

const char *type_name(Type type) {
  static const char names[][sizeof "reference"] = {"boolean", "char", "float", "double",    "byte",
                                                   "short",   "int",  "long",  "reference", "void"};
  return names[type - TYPE_BOOLEAN];
}

bool type_widens(Type from, Type to) {
  static const uint8_t ranks[TYPE_VOID + 1] = {
      [TYPE_BYTE] = 1, [TYPE_SHORT] = 2, [TYPE_CHAR] = 2,  [TYPE_INT] = 3,
      [TYPE_LONG] = 4, [TYPE_FLOAT] = 5, [TYPE_DOUBLE] = 6};
  return ranks[from] && ranks[from] < ranks[to] && to != TYPE_CHAR;
}

const char *descriptor_skip(const char *at) {
  while (*at == '[') at++;
  return (*at == 'L' ? (const char *)rawmemchr(at, ';') : at) + 1;
}

const Signature *signature_decode(const char *descriptor, SignatureBuffer *buffer) {
  Signature *draft = (Signature *)buffer->bytes;
  uint32_t count = 0;
  uint32_t slot_count = 0;
  const char *at = descriptor + 1;
  for (; *at != ')'; at = descriptor_skip(at)) {
    Type type = type_from_letter(*at);
    slot_count += type_slots(type);
    ASSERT(slot_count <= UINT8_MAX, "%u slots of parameters", slot_count);
    draft->parameters[count++] = (uint8_t)type;
  }
  draft->parameter_count = (uint8_t)count;
  draft->slot_count = (uint8_t)slot_count;
  draft->result = (uint8_t)type_from_letter(at[1]);
  return draft;
}

/* Many descriptors erase alike, so the signature is itself interned, as the text of a symbol. */
const Signature *signature_parse(Symbol *descriptor) {
  SignatureBuffer buffer;
  size_t size_bytes =
      sizeof(Signature) + signature_decode(descriptor->text, &buffer)->parameter_count;
  const Signature *signature = (Signature *)symbol_intern(buffer.bytes, size_bytes)->text;
  STORE_RELEASE(&descriptor->signature, meta_ref(signature));
  return signature;
}
