/* Finding the final fields that are not constant after all. Before class files of version 53, any
 * method of a class may store to the final fields that it declares. Compilers of other languages
 * make use of that, so a class's code is searched for such stores before one of its fields is taken
 * for a constant. */
#include "runtime/metadata/class.h"

static bool note_stores(const Method *method, const Bytecode *code) {
  bool has_news = false;
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    Opcode opcode = code->bytes[bci];
    if (opcode != OP_putstatic && opcode != OP_putfield) continue;
    /* Whatever class the reference names may inherit the field from this one. */
    uint32_t index = instruction_pool_index(code->bytes, bci);
    Field *field = class_declared_field(method->holder, pool_member_name(code->file, index),
                                        pool_member_descriptor(code->file, index));
    if (!field || !(field->access & ACC_FINAL) || method_initializes(method, field)) continue;
    has_news |= !field->is_rewritten;
    field->is_rewritten = true;
  }
  return has_news;
}

bool method_note_final_stores(const Method *method) {
  Bytecode code;
  return !class_has_strict_finals(method_pool(method)) && method_bytecode(method, &code) &&
         note_stores(method, &code);
}

bool field_is_rewritten(const Field *field) {
  Class *class = field->holder;
  if (class_has_strict_finals(class)) return field->is_rewritten; /* version 53 or later */
  if (!(LOAD_ACQUIRE(&class->flags) & CLASS_FINALS_SEARCHED)) {
    for (uint32_t i = 0; i < class->method_count; i++) method_note_final_stores(&class->methods[i]);
    __atomic_fetch_or(&class->flags, CLASS_FINALS_SEARCHED, __ATOMIC_RELEASE);
  }
  return field->is_rewritten;
}
