/* Compares constants and bytecode across class files. Both files have passed the format checks. */
#include "classfile/analysis/equivalence.h"

/* Dynamic constants may nest, and even contain themselves. Past this many steps for one constant,
 * the two are taken to differ, which is always safe. */
enum { MAX_STEPS = 2000 };

typedef struct Comparison {
  const ClassFile *a, *b;
  uint32_t step_count;
} Comparison;

static bool are_same(Comparison *c, uint32_t a, uint32_t b);

static bool are_same_text(const Comparison *c, uint32_t a, uint32_t b) {
  uint32_t a_length = 0, b_length = 0;
  const char *a_text = pool_utf8_bytes(c->a, a, &a_length);
  const char *b_text = pool_utf8_bytes(c->b, b, &b_length);
  return a_length == b_length && memcmp(a_text, b_text, a_length) == 0;
}

static bool are_same_bootstrap(Comparison *c, uint32_t a_index, uint32_t b_index) {
  Bootstrap a = classfile_bootstrap(c->a, a_index), b = classfile_bootstrap(c->b, b_index);
  if (a.argument_count != b.argument_count) return false;
  for (size_t i = 0; i < a.argument_count; i++)
    if (!are_same(c, read_u16(a.arguments + 2 * i), read_u16(b.arguments + 2 * i))) return false;
  return are_same(c, a.method_handle, b.method_handle);
}

static bool are_same_first(Comparison *c, PoolTag tag, uint32_t a, uint32_t b) {
  if (tag == CONSTANT_MethodHandle) return a == b;
  bool is_dynamic = tag == CONSTANT_Dynamic || tag == CONSTANT_InvokeDynamic;
  return is_dynamic ? are_same_bootstrap(c, a, b) : are_same(c, a, b);
}

static bool are_same(Comparison *c, uint32_t a, uint32_t b) {
  PoolTag tag = pool_tag(c->a, a);
  if (tag != pool_tag(c->b, b) || ++c->step_count > MAX_STEPS) return false;
  switch (tag) {
  case CONSTANT_Invalid: return a == 0 && b == 0;
  case CONSTANT_Utf8: return are_same_text(c, a, b);
  case CONSTANT_Integer:
  case CONSTANT_Float: return pool_bits32(c->a, a) == pool_bits32(c->b, b);
  case CONSTANT_Long:
  case CONSTANT_Double: return pool_bits64(c->a, a) == pool_bits64(c->b, b);
  case CONSTANT_Class:
  case CONSTANT_String:
  case CONSTANT_MethodType:
  case CONSTANT_Module:
  case CONSTANT_Package: return are_same(c, pool_first(c->a, a), pool_first(c->b, b));
  default:
    return are_same_first(c, tag, pool_first(c->a, a), pool_first(c->b, b)) &&
           are_same(c, pool_second(c->a, a), pool_second(c->b, b));
  }
}

bool constants_are_equivalent(const ClassFile *a, uint32_t a_index, const ClassFile *b,
                              uint32_t b_index) {
  return are_same(&(Comparison){a, b, 0}, a_index, b_index);
}

static bool are_same_instruction(const Bytecode *a, const Bytecode *b, uint32_t bci) {
  Opcode opcode = a->bytes[bci];
  if (opcode != b->bytes[bci]) return false;
  uint32_t skipped = 1, length = instruction_length(a->bytes, bci);
  if (opcode_flags(opcode) & OPCODE_POOL) {
    if (!constants_are_equivalent(a->file, instruction_pool_index(a->bytes, bci), b->file,
                                  instruction_pool_index(b->bytes, bci)))
      return false;
    skipped += opcode == OP_ldc ? 1 : 2;
  }
  return memcmp(a->bytes + bci + skipped, b->bytes + bci + skipped, length - skipped) == 0;
}

static bool are_same_handler(const Bytecode *a, const Bytecode *b, uint32_t index) {
  Handler left = bytecode_handler(a, index), right = bytecode_handler(b, index);
  return left.start == right.start && left.end == right.end && left.target == right.target &&
         constants_are_equivalent(a->file, left.catch_type, b->file, right.catch_type);
}

bool bytecodes_are_equivalent(const Bytecode *a, const Bytecode *b) {
  if (a->length != b->length || a->max_locals != b->max_locals ||
      a->handler_count != b->handler_count)
    return false;
  for (uint32_t bci = 0; bci < a->length; bci += instruction_length(a->bytes, bci))
    if (!are_same_instruction(a, b, bci)) return false;
  for (uint32_t i = 0; i < a->handler_count; i++)
    if (!are_same_handler(a, b, i)) return false;
  return true;
}
