/* x86-64 prologues:
 *
 *   push %rbp; mov %rsp,%rbp; push %rbx; sub $N,%rsp                           the usual one
 *   lea 8(%rsp),%r10; and $-64,%rsp; push -8(%r10); push %rbp ...              over-aligned
 *   lea -N(%rsp),%r11; 1: sub $4096,%rsp; orq $0,(%rsp); cmp %r11,%rsp; jne 1b probed
 *   mov %edi,-20(%rsp)                                                         a leaf's red zone
 *
 * Sizes are always immediates, so only stack addresses are tracked through registers. */
#include "decode/x86_64_parse.h"

enum { RSP = 4, RBP = 5, WORD_BYTES = 8 };

/* The operations of opcodes 00 to 3F, and of ModRM's reg field after 81 and 83. */
enum { ALU_ADD = 0, ALU_AND = 4, ALU_SUB = 5, ALU_CMP = 7 };

static unsigned register_in_opcode(const X86Instruction *in) {
  return (in->opcode & 7U) | (in->rex & 1U) << 3;
}

static void push(Effect *effect) {
  effect_compute_immediate(effect, OP_PUSH, RSP, RSP, -WORD_BYTES);
}

static void pop(Effect *effect) { effect_compute_immediate(effect, OP_ADD, RSP, RSP, WORD_BYTES); }

/* -Oz loads a small constant with a push and a pop, which together leave no frame. */
static void push_byte(const uint8_t *next, Effect *effect) {
  unsigned rex_bytes = next[0] == 0x41;
  if ((next[rex_bytes] & 0xf8) == 0x58)
    effect->length += rex_bytes + 1;
  else
    push(effect);
}

static void alu_immediate(const X86Instruction *in, Effect *effect) {
  unsigned operation = in->reg & 7;
  if (in->in_memory || operation == ALU_CMP) return;
  Op op = OP_NONE;
  if (operation == ALU_ADD) op = OP_ADD;
  if (operation == ALU_SUB) op = OP_SUB;
  if (operation == ALU_AND) op = OP_AND;
  if (op != OP_NONE && x86_is_wide(in))
    effect_compute_immediate(effect, op, in->rm, in->rm, in->immediate);
  else
    effect_clobber(effect, in->rm);
}

/* Bit 1 of these opcodes says which of ModRM's operands is the destination. */
static void two_operands(const X86Instruction *in, Effect *effect, bool is_move) {
  bool to_reg = in->opcode & 2;
  if (!to_reg && in->in_memory) return;
  unsigned dest = to_reg ? in->reg : in->rm, source = to_reg ? in->rm : in->reg;
  if (is_move && x86_is_wide(in) && !in->in_memory)
    effect_compute(effect, OP_ADD, dest, source, OPERAND_ZERO);
  else
    effect_clobber(effect, dest);
}

static void load_address(const X86Instruction *in, Effect *effect) {
  if (effect->access == ACCESS_AT && x86_is_wide(in))
    effect_compute_immediate(effect, OP_ADD, in->reg, in->rm, in->displacement);
  else
    effect_clobber(effect, in->reg);
  if (effect->access != ACCESS_NONE) effect->access = in->reg == RSP ? ACCESS_NONE : ACCESS_NEAR;
}

/* GCC aligns the stack pointer to 256 or 65,536 by zeroing its low byte or low 16 bits. */
static void narrow_write(const X86Instruction *in, unsigned dest, bool zeroes, Effect *effect) {
  if (dest != RSP)
    effect_clobber(effect, dest);
  else if (!zeroes)
    effect->flow = FLOW_UNKNOWN;
  else
    effect_compute_immediate(effect, OP_AND, RSP, RSP, in->short_operand ? -65536 : -256);
}

/* Without REX, register 4 of a byte operation is %ah. */
static void byte_write(const X86Instruction *in, unsigned dest, bool zeroes, Effect *effect) {
  if (in->rex && !in->in_memory) narrow_write(in, dest, zeroes, effect);
}

static void group_ff(const X86Instruction *in, Effect *effect) {
  switch (in->reg & 7) {
  case 0:
  case 1: break; /* inc, dec */
  case 2: effect->flow = FLOW_CALL; break;
  case 4: effect->flow = in->is_rip_relative ? FLOW_STOP : FLOW_INDIRECT; break; /* via the GOT */
  case 6: push(effect); break;
  default: effect->flow = FLOW_UNKNOWN;
  }
}

static void translate(const X86Instruction *in, const uint8_t *bytes, Effect *effect) {
  int32_t target = (int32_t)((uint32_t)in->immediate + in->length);
  switch (in->opcode) {
  case 0x01: /* add */
  case 0x03:
  case 0x09: /* or */
  case 0x0b:
  case 0x21: /* and */
  case 0x23:
  case 0x29: /* sub */
  case 0x2b: two_operands(in, effect, false); break;
  case 0x30: byte_write(in, in->rm, in->reg == in->rm, effect); break; /* xor */
  case 0x31:
    if (!in->in_memory) narrow_write(in, in->rm, in->short_operand && in->reg == in->rm, effect);
    break;
  case 0x33: effect_clobber(effect, in->reg); break;
  case 0x39:
  case 0x3b:
    if (!in->in_memory) effect_compute(effect, OP_COMPARE, 0, in->reg, in->rm);
    break;
  case 0x50 ... 0x57:
  case 0x68:
  case 0x9c: push(effect); break;
  case 0x58 ... 0x5f:
    pop(effect);
    effect_clobber(effect, register_in_opcode(in));
    break;
  case 0x8f:
  case 0x9d: pop(effect); break;
  case 0x6a: push_byte(bytes + in->length, effect); break;
  case 0x70 ... 0x7f:
  case 0xe0 ... 0xe3:
  case X86_MAP_0F + 0x80 ... X86_MAP_0F + 0x8f: effect_transfer(effect, FLOW_BRANCH, target); break;
  case 0x80:
    if ((in->reg & 7) != ALU_CMP) byte_write(in, in->rm, false, effect);
    break;
  case 0x81:
  case 0x83: alu_immediate(in, effect); break;
  case 0x87: /* xchg */
    effect_clobber(effect, in->reg);
    if (!in->in_memory) effect_clobber(effect, in->rm);
    break;
  case 0x89:
  case 0x8b: two_operands(in, effect, true); break;
  case 0x8d: load_address(in, effect); break;
  case 0xb0 ... 0xb7: byte_write(in, register_in_opcode(in), in->immediate == 0, effect); break;
  case 0xb8 ... 0xbf:
    narrow_write(in, register_in_opcode(in), in->short_operand && in->immediate == 0, effect);
    break;
  case 0xc9: effect_clobber(effect, RSP); break; /* leave */
  case 0xc2:                                     /* ret */
  case 0xc3:
  case 0xf4:                                               /* hlt */
  case X86_MAP_0F + 0x0b: effect->flow = FLOW_STOP; break; /* ud2 */
  case 0xe8: effect->flow = FLOW_CALL; break;
  case 0xe9:
  case 0xeb: effect_transfer(effect, FLOW_JUMP, target); break;
  case 0xff: group_ff(in, effect); break;
  default: break;
  }
}

static void decode(const uint8_t *bytes, Effect *effect) {
  X86Instruction in;
  if (!frameclear_x86_parse(bytes, &in)) {
    effect->flow = FLOW_UNKNOWN;
    return;
  }
  effect->length = in.length;
  if (in.in_memory && in.rm != X86_NO_BASE) {
    effect->access = in.is_indexed ? ACCESS_NEAR : ACCESS_AT;
    effect->base = in.rm;
    effect->displacement = in.displacement;
  }
  translate(&in, bytes, effect);
}

/* GCC keeps a nested function's static chain on the stack during the hook: pop %r10. */
static size_t hook_pop(const Code *code, int64_t *popped_bytes) {
  const uint8_t *bytes = code->bytes + code->entry;
  if (code->size - code->entry < 2 || bytes[0] != 0x41 || bytes[1] != 0x5a) return 0;
  *popped_bytes = WORD_BYTES;
  return 2;
}

const Decoder frameclear_x86_64 = {.decode = decode,
                                   .hook_pop = hook_pop,
                                   .stack_pointer = RSP,
                                   .frame_pointer = RBP,
                                   .red_zone_bytes = 128};
