/* The formats of -Xtally:print=bytecode, maps, code, profile and tiers, and of perf's map file. */
#include "jit/code/print.h"

#include "base/options.h"
#include "classfile/disassemble.h"
#include "jit/asm/disassembler.h"
#include "jit/code/cells.h"
#include "jit/code/method_state.h"
#include "runtime/metadata/names.h"

#include <fcntl.h>
#include <unistd.h>

static Mutex print_lock = MUTEX(PRINTING);

typedef struct Listing {
  FILE *out;
  const Site *site, *end;
} Listing;

static bool print_instruction(const MachineInstruction *instruction, void *context) {
  Listing *listing = context;
  fprintf(listing->out, "  %5x  %-8s %s", instruction->offset, instruction->mnemonic,
          instruction->operands);
  uint32_t end = instruction->offset + instruction->size_bytes;
  for (; listing->site < listing->end && listing->site->offset <= end; listing->site++)
    fprintf(listing->out, "  ; bci %u", listing->site->bci);
  fputc('\n', listing->out);
  return true;
}

/* Instructions are shown at their offsets, so that two runs can be compared. */
static void print_instructions(FILE *out, const Code *code) {
  Listing listing = {out, code_sites(code), code_sites(code) + code->site_count};
  disassemble(code->instructions, code->instruction_bytes, print_instruction, &listing);
}

static bool begin(const char *what, const Method *method) {
  if (!options_prints(what, method->holder->name->text, method->name->text)) return false;
  printf("%s of %s\n", what, method_full_name(method).text);
  return true;
}

static void print_method(const Code *code) {
  const Method *method = code->method;
  if (code->kind == CODE_BASELINE) {
    MethodState *state = method_state(method);
    if (begin("bytecode", method)) bytecode_print(stdout, &state->bytecode);
    if (begin("maps", method)) {
      ClassFileError error;
      const RefMaps *maps = method_maps(method, state, &error);
      maps ? refmap_print(stdout, maps) : (void)puts(error.message);
    }
  }
  if (begin("code", method)) print_instructions(stdout, code);
  fflush(stdout);
}

static void add_to_perf_map(const Code *code, const char *suffix) {
  static int map = -1;
  if (map < 0) {
    char *path = checked_format("/tmp/perf-%d.map", (int)getpid());
    map = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (map < 0) fatal("-Xtally:perf-map: cannot write %s: %m", path);
    free(path);
  }
  dprintf(map, "%x %x %s%s\n", meta_ref(code->instructions), code->instruction_bytes,
          code->method ? method_full_name(code->method).text : "stubs", suffix);
}

void print_code(const Code *code, const char *suffix) {
  if (!options.perf_map && !options.print) return;
  mutex_lock(&print_lock);
  if (options.perf_map) add_to_perf_map(code, suffix);
  if (code->method) print_method(code);
  mutex_unlock(&print_lock);
}

static void print_receivers(uint32_t bci, const CallCell *cell) {
  const Class *first = meta_address(cell->first.class), *second = meta_address(cell->second.class);
  if (!first) return;
  printf("  %u: %u calls, first on %s", bci, cell->count, class_java_name(first).text);
  if (second)
    printf(", %u on %s, %u on others", cell->second_count, class_java_name(second).text,
           cell->other_count);
  if (cell->lead > 0) /* of a majority vote among those others */
    printf(", where %s leads by %d", class_java_name(meta_address(cell->majority_class)).text,
           cell->lead);
  putchar('\n');
}

static void print_cell(const MethodState *state, uint32_t bci, const void *cell) {
  const uint8_t *bytes = state->bytecode.bytes;
  uint32_t flags = opcode_flags(bytes[bci]);
  if (bytes[bci] == OP_invokevirtual || bytes[bci] == OP_invokeinterface)
    print_receivers(bci, cell);
  if (!state->profiles_branches) return;
  if (flags & OPCODE_SWITCHES) {
    printf("  %u: cases", bci);
    for (uint32_t i = 0; i <= switch_decode(bytes, bci).count; i++)
      printf(" %u", ((const uint32_t *)cell)[i]);
    putchar('\n');
  } else if ((flags & (OPCODE_BRANCHES | OPCODE_ENDS_FLOW)) == OPCODE_BRANCHES) {
    const BranchCell *branch = cell;
    printf("  %u: taken %u, not taken %u\n", bci, branch->taken, branch->not_taken);
  }
}

void print_profile(const Method *method) {
  if (!begin("profile", method)) return;
  const MethodState *state = method_state(method);
  const Bytecode *code = &state->bytecode;
  printf("  %u invocations, %u back edges\n", state->invocation_count, state->back_edge_count);
  Arena arena = {0};
  const uint32_t *layout = cells_layout(&arena, code, state->profiles_branches);
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci))
    print_cell(state, bci, (const char *)state->cells + layout[bci]);
  arena_free(&arena);
  fflush(stdout);
}

void print_tier_event(const Method *method, int32_t osr_bci, const char *format, ...) {
  if (!options_prints("tiers", method->holder->name->text, method->name->text)) return;
  mutex_lock(&print_lock);
  fputs(method_full_name(method).text, stdout);
  if (osr_bci >= 0) printf(" at loop %d", osr_bci);
  fputs(": ", stdout);
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
  putchar('\n');
  fflush(stdout);
  mutex_unlock(&print_lock);
}
