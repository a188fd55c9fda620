/* Reads x86-64 instructions, one to a line in hexadecimal, and prints those whose length the parser
 * gets wrong. */
#include "decode/x86_64_parse.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  for (char line[100]; fgets(line, sizeof line, stdin);) {
    uint8_t bytes[sizeof line + DECODER_LOOKAHEAD] = {0};
    unsigned length = 0;
    for (char *next = line; *next && *next != '\n';) bytes[length++] = strtoul(next, &next, 16);
    X86Instruction instruction;
    if (!frameclear_x86_parse(bytes, &instruction) || instruction.length != length)
      (void)fputs(line, stdout);
  }
  return 0;
}
