#include "oracle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { LINE_BYTES = 256 };

static FILE *create(Oracle *oracle, const char *name) {
  FILE *file = fopen(arena_format(&oracle->arena, "%s/%s", oracle->folder, name), "w");
  assert_non_null(file);
  return file;
}

int oracle_set_up(void **state) {
  Oracle *oracle = *state = checked_calloc(1, sizeof *oracle);
  strcpy(oracle->folder, "/tmp/tally-encodings-XXXXXX");
  assert_non_null(mkdtemp(oracle->folder));
  oracle->expected = create(oracle, "expected.s");
  masm_init(&oracle->masm, &oracle->arena, 4 * KB);
  return 0;
}

int oracle_tear_down(void **state) {
  Oracle *oracle = *state;
  fclose(oracle->expected);
  int status = system(arena_format(&oracle->arena, "rm -r %s", oracle->folder));
  arena_free(&oracle->arena);
  free(oracle);
  return status;
}

void oracle_expect(Oracle *oracle, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(oracle->expected, format, arguments);
  va_end(arguments);
  fputc('\n', oracle->expected);
}

static void write_emitted(Oracle *oracle) {
  uint32_t size_bytes = masm_size_bytes(&oracle->masm);
  uint8_t *code = arena_alloc(&oracle->arena, size_bytes);
  masm_place(&oracle->masm, code);
  FILE *file = create(oracle, "emitted.bin");
  assert_int_equal(fwrite(code, 1, size_bytes, file), size_bytes);
  assert_int_equal(fclose(file), 0);
  file = create(oracle, "emitted.s");
  fputs(".incbin \"emitted.bin\"\n", file);
  assert_int_equal(fclose(file), 0);
}

/* Stripped, since symbols would mark our bytes as data, and name the destinations of branches. */
static FILE *disassemble(Oracle *oracle, const Binutils *binutils, const char *name) {
  char *command = arena_format(
      &oracle->arena,
      "cd %1$s && %2$s-as --fatal-warnings %3$s -o %5$s.o %5$s.s && "
      "%2$s-strip %5$s.o && %2$s-objdump -dz --no-show-raw-insn %4$s %5$s.o",
      oracle->folder, binutils->triple, binutils->as_options, binutils->objdump_options, name);
  FILE *listing = popen(command, "r");
  assert_non_null(listing);
  return listing;
}

/* An instruction's line is "address:<tab>text". Returns the text, or "" at the end. */
static const char *next_instruction(FILE *listing, char line[LINE_BYTES]) {
  while (fgets(line, LINE_BYTES, listing)) {
    char *tab = strchr(line, '\t');
    if (tab) return tab + 1;
  }
  return "";
}

void oracle_check(Oracle *oracle, const Binutils *binutils) {
  assert_int_equal(fflush(oracle->expected), 0);
  write_emitted(oracle);
  FILE *emitted = disassemble(oracle, binutils, "emitted");
  FILE *expected = disassemble(oracle, binutils, "expected");
  for (size_t count = 0;; count++) {
    char our_line[LINE_BYTES], their_line[LINE_BYTES];
    const char *ours = next_instruction(emitted, our_line);
    const char *theirs = next_instruction(expected, their_line);
    if (strcmp(ours, theirs) != 0)
      fail_msg("instruction %zu\n  emitted:  %s  expected: %s", count + 1, ours, theirs);
    if (*ours) continue;
    assert_true(count > 0);
    break;
  }
  assert_int_equal(pclose(emitted), 0);
  assert_int_equal(pclose(expected), 0);
}
