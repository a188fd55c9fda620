/* Finding the final fields that are not constant after all. Before class files of version 53, any
 * method of a class may store to the final fields that it declares. Compilers of other languages
 * make use of that, so a class's code is searched for such stores before one of its fields is taken
 * for a constant. */
#include "runtime/metadata/class.h"

static void note_stores(Class *class, const Method *method, const Bytecode *code) {
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    Opcode opcode = code->bytes[bci];
    if (opcode != OP_putstatic && opcode != OP_putfield) continue;
    /* Whatever class the reference names may inherit the field from this one. */
    uint32_t index = instruction_pool_index(code->bytes, bci);
    Field *field = class_declared_field(class, pool_member_name(class->file, index),
                                        pool_member_descriptor(class->file, index));
    if (field && field->access & ACC_FINAL && !method_initializes(method, field))
      field->is_rewritten = true;
  }
}

bool field_is_rewritten(const Field *field) {
  Class *class = field->holder;
  if (class_has_strict_finals(class)) return false; /* version 53 or later */
  if (!(LOAD_ACQUIRE(&class->flags) & CLASS_FINALS_SEARCHED)) {
    for (uint32_t i = 0; i < class->method_count; i++) {
      Bytecode code;
      if (classfile_bytecode(class->file, class->file->methods[i], &code))
        note_stores(class, &class->methods[i], &code);
    }
    __atomic_fetch_or(&class->flags, CLASS_FINALS_SEARCHED, __ATOMIC_RELEASE);
  }
  return field->is_rewritten;
}
