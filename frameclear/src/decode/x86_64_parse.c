#include "decode/x86_64_parse.h"

enum { MAX_LENGTH = 15, REX_B = 1, REX_X = 2, REX_R = 4, EVEX = 0x62, VEX2 = 0xc5 };

/* What follows each opcode, sixteen to a row:
 *
 *   .  nothing           m  ModRM                       p  (a legacy prefix)
 *   b  8 bits            B  ModRM and 8 bits            r  (a REX prefix)
 *   w  16 bits           Z  ModRM and 16 or 32 bits     e  another opcode map
 *   d  32 bits           t  ModRM, and for TEST an      V  a VEX or EVEX payload
 *   z  16 or 32 bits        immediate                   x  (invalid, or not from a compiler)
 *   v  16 to 64 bits     a  an absolute address */
static const char one_byte_forms[] = "mmmmbzxxmmmmbzxe"
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "rrrrrrrrrrrrrrrr"
                                     "................"
                                     "xxVmppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "aaaa....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.VVBZx.xxxbxx"
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbbbbbddxb...."
                                     "pxpp..tt......mm";

static const char two_byte_forms[] = "mmmmx.....x.xm.x"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmxxxxmmmmmmmm"
                                     "......x.exexxxxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmxxmmmm"
                                     "dddddddddddddddd"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBmxx...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

_Static_assert(sizeof one_byte_forms == 257 && sizeof two_byte_forms == 257, "a form per opcode");

typedef struct {
  const uint8_t *next;
  bool short_address, is_evex;
} Cursor;

static int32_t take_signed(Cursor *cursor, unsigned size_bytes) {
  uint32_t word = load_little(cursor->next);
  cursor->next += size_bytes;
  return size_bytes >= 4 ? (int32_t)word : signed_field(word, 0, 8 * size_bytes);
}

/* Each of the next three consumes an opcode, and returns its form. */

static char take_escaped(Cursor *cursor, X86Instruction *instruction) {
  uint8_t opcode = *cursor->next++;
  instruction->opcode = X86_MAP_0F + opcode;
  if (two_byte_forms[opcode] != 'e') return two_byte_forms[opcode];
  instruction->opcode = X86_MAP_OTHER + *cursor->next++;
  return opcode == 0x3a ? 'B' : 'm';
}

static char take_vector(Cursor *cursor, X86Instruction *instruction) {
  unsigned prefix = instruction->opcode, payload = *cursor->next;
  cursor->is_evex = prefix == EVEX;
  unsigned map = prefix == VEX2 ? 1 : field(payload, 0, cursor->is_evex ? 3 : 5);
  instruction->rex = (uint8_t)(field(~payload, 5, 3) & (prefix == VEX2 ? REX_R : 7));
  cursor->next += prefix == VEX2 ? 1 : 2 + cursor->is_evex;
  uint8_t opcode = *cursor->next++;
  instruction->opcode = X86_MAP_OTHER + opcode;
  if (map == 1 && opcode == 0x77) return '.'; /* vzeroupper */
  if (map == 3 || (map == 1 && two_byte_forms[opcode] == 'B')) return 'B';
  return map == 1 || map == 2 || map == 5 || map == 6 ? 'm' : 'x';
}

static char take_opcode(Cursor *cursor, X86Instruction *instruction) {
  for (int i = 0; i < MAX_LENGTH; i++) {
    uint8_t byte = *cursor->next++;
    char form = one_byte_forms[byte];
    if (form == 'r') {
      instruction->rex = byte;
    } else if (form == 'p') {
      instruction->rex = 0; /* REX counts only as the last prefix */
      instruction->short_operand |= byte == 0x66;
      cursor->short_address |= byte == 0x67;
    } else {
      instruction->opcode = byte;
      if (form == 'e') return take_escaped(cursor, instruction);
      if (form == 'V') return take_vector(cursor, instruction);
      return form;
    }
  }
  return 'x';
}

static void take_modrm(Cursor *cursor, X86Instruction *instruction) {
  unsigned modrm = *cursor->next++, mod = modrm >> 6, rm = modrm & 7, rex = instruction->rex;
  instruction->reg = (uint8_t)(field(modrm, 3, 3) | (rex & REX_R ? 8 : 0));
  instruction->in_memory = mod != 3;
  instruction->is_rip_relative = mod == 0 && rm == 5;
  if (mod != 3 && rm == 4) {
    unsigned sib = *cursor->next++;
    instruction->is_indexed = field(sib, 3, 3) != 4 || (rex & REX_X);
    rm = sib & 7;
  }
  bool has_base = mod != 0 || rm != 5;
  instruction->rm = has_base ? (uint8_t)(rm | (rex & REX_B ? 8 : 0)) : X86_NO_BASE;
  if (mod == 2 || !has_base) instruction->displacement = take_signed(cursor, 4);
  /* EVEX scales a short displacement by up to 64, depending on the operation: take the bound. */
  if (mod == 1) instruction->displacement = take_signed(cursor, 1) * (cursor->is_evex ? 64 : 1);
}

static unsigned immediate_bytes(char form, const Cursor *cursor,
                                const X86Instruction *instruction) {
  unsigned operand_bytes = instruction->short_operand && !x86_is_wide(instruction) ? 2 : 4;
  switch (form) {
  case 'b':
  case 'B': return 1;
  case 'w': return 2;
  case 'd': return 4;
  case 'z':
  case 'Z': return operand_bytes;
  case 'v': return x86_is_wide(instruction) ? 8 : operand_bytes;
  case 'a': return cursor->short_address ? 4 : 8;
  case 't':
    if ((instruction->reg & 7) > 1) return 0;
    return instruction->opcode & 1 ? operand_bytes : 1;
  default: return 0;
  }
}

bool frameclear_x86_parse(const uint8_t *bytes, X86Instruction *instruction) {
  Cursor cursor = {.next = bytes};
  *instruction = (X86Instruction){0};
  char form = take_opcode(&cursor, instruction);
  if (form == 'x') return false;
  if (form == 'm' || form == 'B' || form == 'Z' || form == 't') take_modrm(&cursor, instruction);
  if (form != 'm' && form != '.') {
    unsigned size_bytes = immediate_bytes(form, &cursor, instruction);
    if (size_bytes > 0) instruction->immediate = take_signed(&cursor, size_bytes);
  }
  instruction->length = (uint8_t)(cursor.next - bytes);
  return instruction->length <= MAX_LENGTH;
}
