/* The disassembler, which prints a method's instructions with their operands and constants. */
#include "classfile/disassemble.h"

#include <inttypes.h>

/* Escapes control characters, so that an instruction takes one line and the terminal is safe. */
static void print_utf8(FILE *out, const ClassFile *file, uint32_t index) {
  uint32_t length;
  const char *text = pool_utf8_bytes(file, index, &length);
  for (uint32_t i = 0; i < length; i++) {
    uint8_t byte = (uint8_t)text[i];
    fprintf(out, byte < ' ' || byte == 0x7F || byte == '"' || byte == '\\' ? "\\x%02x" : "%c",
            byte);
  }
}

typedef union Number {
  uint32_t bits32;
  uint64_t bits64;
  float as_float;
  double as_double;
} Number;

static void print_constant(FILE *out, const ClassFile *file, uint32_t index) {
  PoolTag tag = pool_tag(file, index);
  switch (tag) {
  case CONSTANT_Invalid: fprintf(out, "#%u?", index); return;
  case CONSTANT_Utf8: print_utf8(out, file, index); return;
  case CONSTANT_Integer: fprintf(out, "%" PRId32, (int32_t)pool_bits32(file, index)); return;
  case CONSTANT_Long: fprintf(out, "%" PRId64 "L", (int64_t)pool_bits64(file, index)); return;
  case CONSTANT_Float:
    fprintf(out, "%.9gF", (Number){.bits32 = pool_bits32(file, index)}.as_float);
    return;
  case CONSTANT_Double:
    fprintf(out, "%.17gD", (Number){.bits64 = pool_bits64(file, index)}.as_double);
    return;
  case CONSTANT_Class:
  case CONSTANT_MethodType: print_utf8(out, file, pool_first(file, index)); return;
  case CONSTANT_String:
    fputc('"', out);
    print_utf8(out, file, pool_first(file, index));
    fputc('"', out);
    return;
  case CONSTANT_MethodHandle: fprintf(out, "handle %u ", pool_first(file, index)); break;
  case CONSTANT_Dynamic:
  case CONSTANT_InvokeDynamic: fprintf(out, "bootstrap %u ", pool_first(file, index)); break;
  default:
    print_constant(out, file, pool_first(file, index));
    fputc(tag == CONSTANT_NameAndType ? ':' : '.', out);
  }
  print_constant(out, file, pool_second(file, index));
}

static void print_switch(FILE *out, Switch cases) {
  for (uint32_t i = 0; i < cases.count; i++)
    fprintf(out, " %" PRId32 ": %u,", switch_key(&cases, i), switch_target(&cases, i));
  fprintf(out, " default: %u", cases.default_target);
}

static void print_instruction(FILE *out, const Bytecode *code, uint32_t bci) {
  const uint8_t *at = code->bytes + bci;
  Opcode opcode = instruction_opcode(code->bytes, bci);
  uint32_t flags = opcode_flags(opcode);
  fprintf(out, "%s%s", *at == OP_wide ? "wide " : "", opcode_name(opcode));
  if (flags & OPCODE_BRANCHES) fprintf(out, " %u", branch_target(code->bytes, bci));
  if (flags & OPCODE_SWITCHES) print_switch(out, switch_decode(code->bytes, bci));
  if (flags & (OPCODE_READS | OPCODE_WRITES) && opcode_table[opcode].length > 1)
    fprintf(out, " %u", instruction_local(code->bytes, bci));
  if (flags & OPCODE_POOL) {
    fputc(' ', out);
    print_constant(out, code->file, instruction_pool_index(code->bytes, bci));
  }
  switch (opcode) {
  case OP_bipush: fprintf(out, " %d", (int8_t)at[1]); break;
  case OP_sipush: fprintf(out, " %d", read_s16(at + 1)); break;
  case OP_iinc: fprintf(out, " %" PRId32, instruction_increment(code->bytes, bci)); break;
  case OP_multianewarray: fprintf(out, " %u", at[3]); break;
  case OP_newarray:
    fprintf(out, " %s", at[1] >= TYPE_BOOLEAN && at[1] <= TYPE_LONG ? type_name(at[1]) : "?");
    break;
  default: break;
  }
}

void bytecode_print(FILE *out, const Bytecode *code) {
  flockfile(out);
  fprintf(out, "bytecode of " BYTECODE_NAME_FORMAT ": %u bytes, %u locals, stack %u\n",
          BYTECODE_NAME(code), code->length, code->max_locals, code->max_stack);
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    fprintf(out, "%6u  ", bci);
    if (!instruction_fits(code->bytes, code->length, bci)) {
      fprintf(out, "malformed instruction %u\n", code->bytes[bci]);
      break;
    }
    print_instruction(out, code, bci);
    fputc('\n', out);
  }
  for (uint32_t i = 0; i < code->handler_count; i++) {
    Handler handler = bytecode_handler(code, i);
    fprintf(out, "  from %u to %u, %u catches ", handler.start, handler.end, handler.target);
    if (handler.catch_type) print_constant(out, code->file, handler.catch_type);
    fputs(handler.catch_type ? "\n" : "any\n", out);
  }
  funlockfile(out);
}
