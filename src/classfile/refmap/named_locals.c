/* Reads the variables that are in scope from a method's descriptor and LocalVariableTable. */
#include "classfile/refmap/named_locals.h"

#define TABLE "LocalVariableTable"

/* The offsets in a row of the table (JVMS 4.7.13). */
enum { ROW_START = 0, ROW_LENGTH = 2, ROW_DESCRIPTOR = 6, ROW_SLOT = 8, ROW_BYTES = 10 };

typedef void LocalVisitor(uint32_t slot, const char *descriptor, void *context);

static void visit_parameters(const Bytecode *code, LocalVisitor *visit, void *context) {
  uint32_t slot = 0;
  if (!(member_method_access(code->file, code->method) & ACC_STATIC)) visit(slot++, NULL, context);
  const char *next = member_descriptor(code->file, code->method)->text + 1;
  for (; *next != ')'; next = descriptor_skip(next)) {
    visit(slot, next, context);
    slot += type_slots(type_from_letter(*next));
  }
}

/* The parameters come first, so that a row of the table can override one whose slot is reused. */
static void visit_in_scope(const Bytecode *code, uint32_t bci, LocalVisitor *visit, void *context) {
  visit_parameters(code, visit, context);
  AttributeCursor cursor = classfile_attributes(code->file, code->attributes);
  for (Attribute table; (table = classfile_next_attribute(code->file, &cursor, TABLE)).bytes;) {
    for (uint32_t at = 2; at + ROW_BYTES <= table.length; at += ROW_BYTES) {
      const uint8_t *row = table.bytes + at;
      uint32_t slot = read_u16(row + ROW_SLOT), index = read_u16(row + ROW_DESCRIPTOR), length = 0;
      if (bci - read_u16(row + ROW_START) >= read_u16(row + ROW_LENGTH) ||
          slot >= code->max_locals || pool_tag(code->file, index) != CONSTANT_Utf8)
        continue;
      const char *descriptor = pool_utf8_bytes(code->file, index, &length);
      if (length > 0 && strchr("ZBCSIJFDL[", *descriptor)) visit(slot, descriptor, context);
    }
  }
}

bool named_locals_have_table(const Bytecode *code) {
  return classfile_attribute(code->file, code->attributes, TABLE).length > 2;
}

typedef struct Search {
  uint32_t slot;
  NamedLocal found;
} Search;

static void note_if_wanted(uint32_t slot, const char *descriptor, void *context) {
  Search *search = context;
  Type type = descriptor ? type_on_stack(type_from_letter(*descriptor)) : TYPE_REFERENCE;
  if (slot == search->slot) search->found = (NamedLocal){type, descriptor};
}

NamedLocal named_local_at(const Bytecode *code, uint32_t bci, uint32_t slot) {
  Search search = {slot, {TYPE_VOID, NULL}};
  visit_in_scope(code, bci, note_if_wanted, &search);
  return search.found;
}

typedef struct Gathering {
  Arena *arena;
  SlotSet set;
} Gathering;

static void gather(uint32_t slot, UNUSED const char *descriptor, void *context) {
  Gathering *gathering = context;
  gathering->set = slot_set_put(gathering->arena, gathering->set, slot, true);
}

SlotSet named_locals_add(Arena *arena, const Bytecode *code, uint32_t bci, SlotSet set) {
  Gathering gathering = {arena, set};
  visit_in_scope(code, bci, gather, &gathering);
  return gathering.set;
}
