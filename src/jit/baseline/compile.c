/* The baseline compiler's pass over a method. The "resumable" version is a second compilation that
 * deoptimization can enter at any instruction.
 *
 * Blocks are compiled in the order of the bytecode, as far as can be: the depth of the operand
 * stack at a block is known only once an edge to it has been compiled, so a block that only later
 * code leads to has to wait for it. Handlers come last. Dead code is never looked at. */
#include "base/options.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "classfile/analysis/monitors.h"
#include "jit/asm/instruction_counts.h"
#include "jit/baseline/compiler.h"
#include "jit/baseline/hooked.h"
#include "runtime/classes/load/dormant.h"
#include "schedule/steps.h"

STAT(methods_compiled, "baseline", "methods compiled");
STAT(bytecode_bytes, "baseline", "bytes of bytecode");
STAT(instruction_bytes, "baseline", "bytes of instructions");
STAT(compile_ns, "baseline", "nanoseconds compiling");

enum { EXPECTED_EXPANSION = 8, BYTES_PER_SITE = 4 }; /* code per byte; bytecode per Site */
/* A method this long that has no loop mostly fills tables. */
enum { MIN_TABLE_FILLER_BYTES = 4000 };

static FLATTEN void mark_start(Compiler *c, uint32_t bci) {
  Block *block = &c->blocks[bci];
  if (block->is_start) return;
  block->is_start = true;
  block->label = masm_label(masm_of(c));
}

static NOINLINE void mark_successors(Compiler *c, uint32_t bci, uint32_t flags) {
  if (flags & OPCODE_SWITCHES) {
    c->is_compact = false;
    Switch cases = switch_decode(c->bytes, bci);
    for (uint32_t i = 0; i < cases.count; i++) mark_start(c, switch_target(&cases, i));
    mark_start(c, cases.default_target);
    return;
  }
  mark_start(c, branch_target(c->bytes, bci));
  if (branch_target(c->bytes, bci) <= bci) c->is_compact = false;
  if (flags & OPCODE_JSR) {
    LIST_PUSH(masm_of(c)->arena, &c->jsr_bcis, bci);
    mark_start(c, bci + instruction_length(c->bytes, bci));
  }
}

/* The only pass ahead of compiling. It finds the blocks and the monitors, lays out the cells (each
 * instruction's inline cache or branch counters) as cells_layout does, and returns their size. */
static uint32_t scan(Compiler *c) {
  const Bytecode *code = &c->state->bytecode;
  const uint8_t *bytes = c->bytes;
  bool with_branches = c->state->profiles_branches;
  uint32_t *layout = ARENA_NEW(masm_of(c)->arena, uint32_t, code->length);
  uint32_t cell_bytes = 0;
  bool has_monitors = false;
  mark_start(c, 0);
  for (uint32_t bci = 0, end = code->length; bci < end; bci += instruction_length(bytes, bci)) {
    uint32_t flags = opcode_flags(bytes[bci]);
    uint32_t offset = cell_bytes;
    cell_bytes += cells_bytes_at(bytes, bci, with_branches);
    if (flags & (OPCODE_BRANCHES | OPCODE_SWITCHES)) mark_successors(c, bci, flags);
    layout[bci] = offset;
    has_monitors |= bytes[bci] == OP_monitorenter || bytes[bci] == OP_monitorexit;
    pool_prefetch(c->file, flags & OPCODE_POOL ? instruction_pool_index(bytes, bci) : 0);
  }
  for (uint32_t i = 0; i < code->handler_count; i++)
    mark_start(c, bytecode_handler(code, i).target);
  c->cell_layout = layout;
  if (has_monitors && !c->is_resumable && !(c->method->holder->flags & CLASS_PRIVILEGED))
    c->state->checks_locks = !monitors_are_balanced(code);
  return cell_bytes;
}

Label block_reach(Compiler *c, uint32_t bci) {
  Block *block = &c->blocks[bci];
  if (!block->is_reached) {
    block->is_reached = true;
    block->depth = (uint16_t)c->depth;
    c->waiting[bci / 64] |= 1ULL << (bci % 64);
  }
  return block->label;
}

static void compile_throw(Compiler *c) {
  Operand exception = stack_pop(c, TYPE_REFERENCE);
  stack_reset(c, 0);
  call_runtime(c, SLOW_CALL(CALL_slow_throw, exception));
}

static ALWAYS_INLINE void compile_instruction(Compiler *c, Opcode opcode) {
  switch (opcode) {
  case OP_nop: break;
  case OP_aconst_null ... OP_sipush: compile_small_constant(c, opcode); break;
  case OP_ldc ... OP_ldc2_w: compile_ldc(c); break;
  case OP_aload_0 ... OP_aload_3: compile_load_reference(c, opcode - OP_aload_0); break;
  case OP_aload: compile_load_reference(c, instruction_local(c->bytes, c->bci)); break;
  case OP_iload ... OP_dload:
  case OP_iload_0 ... OP_dload_3: compile_load(c, opcode); break;
  case OP_iaload ... OP_saload: compile_array_load(c, opcode); break;
  case OP_istore ... OP_astore_3: compile_store(c, opcode); break;
  case OP_iastore ... OP_sastore: compile_array_store(c, opcode); break;
  case OP_dup: stack_dup(c); break;
  case OP_pop ... OP_pop2:
  case OP_dup_x1 ... OP_swap: stack_shuffle(c, opcode); break;
  case OP_iadd ... OP_drem:
  case OP_ishl ... OP_lxor: compile_arithmetic(c, opcode); break;
  case OP_ineg ... OP_dneg: compile_negate(c, opcode); break;
  case OP_iinc: compile_iinc(c); break;
  case OP_i2l ... OP_i2s: compile_convert(c, opcode); break;
  case OP_lcmp ... OP_dcmpg: compile_compare(c, opcode); break;
  case OP_ifeq ... OP_if_acmpne:
  case OP_ifnull ... OP_ifnonnull: compile_if(c, opcode); break;
  case OP_goto:
  case OP_goto_w: compile_goto(c); break;
  case OP_jsr:
  case OP_jsr_w: compile_jsr(c); break;
  case OP_ret: compile_ret(c); break;
  case OP_tableswitch ... OP_lookupswitch: compile_switch(c); break;
  case OP_ireturn ... OP_return: compile_return(c); break;
  case OP_getstatic ... OP_putfield: compile_field(c, opcode); break;
  case OP_invokevirtual ... OP_invokedynamic: compile_invoke(c, opcode); break;
  case OP_new: compile_new(c); break;
  case OP_newarray ... OP_anewarray: compile_new_array(c, opcode); break;
  case OP_multianewarray: compile_new_multi(c); break;
  case OP_arraylength: compile_array_length(c); break;
  case OP_athrow: compile_throw(c); break;
  case OP_checkcast ... OP_instanceof: compile_type_test(c, opcode); break;
  case OP_monitorenter ... OP_monitorexit: compile_monitor(c, opcode); break;
  default:
    UNREACHABLE("opcode %u in " BYTECODE_NAME_FORMAT, opcode, BYTECODE_NAME(&c->state->bytecode));
  }
}

/* Deoptimization may enter here. Two Sites may not share an offset, so a dummy move parts them. */
static void mark_resume_point(Compiler *c, uint32_t bci) {
  const Site *sites = c->assembly.sites[0].items;
  uint32_t count = c->assembly.sites[0].count;
  if (count > 0 && sites[count - 1].offset == masm_position(masm_of(c)).offset)
    masm_move(masm_of(c), TYPE_INT, TEMP, constant(0));
  assembly_add_site(&c->assembly, SITE_RESUME, (Bci){bci}, c->depth);
}

static void begin_block(Compiler *c, uint32_t bci) {
  c->waiting[bci / 64] &= ~(1ULL << (bci % 64));
  stack_reset(c, c->blocks[bci].depth);
  c->bci = bci;
  memset(c->awaited, 0, sizeof c->awaited); /* the classes that this block has seen initialized */
  masm_bind(masm_of(c), c->blocks[bci].label);
  if (LIKELY(!c->is_resumable)) return;
  mark_resume_point(c, bci);
  if (c->is_hooked) hook_instruction(c);
}

/* Compiles from the block at `bci` for as long as control falls through to new code. */
static void compile_run(Compiler *c, uint32_t bci) {
  begin_block(c, bci);
  for (;; bci = c->next_bci) {
    Opcode opcode = instruction_opcode(c->bytes, bci);
    c->next_bci = bci + instruction_length(c->bytes, bci);
    c->bci = bci;
    c->in_use = 0;
    c->blocks[bci].is_compiled = true;
    if (UNLIKELY(c->plan)) emit_probes(c, AT_BLOCK, BEFORE_INSTRUCTION);
    compile_instruction(c, opcode);
    if (opcode_flags(opcode) & OPCODE_ENDS_FLOW) return;
    if (UNLIKELY(c->plan)) emit_probes(c, AFTER_INSTRUCTION, AFTER_INSTRUCTION);
    count_edge(c, c->next_bci);
    point_after_instruction(c, opcode);
    if (LIKELY(!c->blocks[c->next_bci].is_start)) continue;

    stack_store_all(c);
    Label next = block_reach(c, c->next_bci);
    if (c->blocks[c->next_bci].is_compiled) {
      masm_jump(masm_of(c), next);
      return;
    }
    begin_block(c, c->next_bci);
  }
}

static void compile_waiting(Compiler *c) {
  uint32_t word_count = c->state->bytecode.length / 64 + 1;
  for (uint32_t i = 0; i < word_count; i++) {
    if (!c->waiting[i]) continue;
    compile_run(c, 64 * i + (uint32_t)__builtin_ctzll(c->waiting[i]));
    i = UINT32_MAX; /* it may have reached earlier blocks */
  }
}

static bool covers_compiled_code(const Compiler *c, Handler handler) {
  for (uint32_t bci = handler.start; bci < handler.end; bci++) {
    if (c->blocks[bci].is_compiled) return true;
  }
  return false;
}

static void compile_handlers(Compiler *c) {
  const Bytecode *code = &c->state->bytecode;
  for (bool found_more = true; found_more;) {
    found_more = false;
    for (uint32_t i = 0; i < code->handler_count; i++) {
      Handler handler = bytecode_handler(code, i);
      if (c->blocks[handler.target].is_reached || !covers_compiled_code(c, handler)) continue;
      stack_reset(c, 1);
      block_reach(c, handler.target);
      compile_waiting(c);
      found_more = true;
    }
  }
}

static uint32_t frame_bytes(const Compiler *c) {
  /* No call has more arguments than the stack has slots, but for an appendix. */
  uint32_t most_arguments = MIN(c->state->bytecode.max_stack + 1U, MAX_ARGUMENTS);
  uint32_t in_registers = MIN(target.arguments.count, target.float_arguments.count);
  uint32_t in_memory = most_arguments - MIN(most_arguments, in_registers);
  return convention_frame_bytes((uint32_t)-baseline_jsr_offset(c->method, c->state, 0),
                                in_memory * WORD_BYTES);
}

static void prepare(Compiler *c) {
  Arena *arena = masm_of(c)->arena;
  MethodState *state = c->state;
  uint32_t length = state->bytecode.length;
  bool is_initializer = c->method->name == SYMBOL("<clinit>");
  c->guesses =
      resolve_may_guess(method_pool(c->method)); /* a snapshot's links start with guesses */
  c->is_compact = is_initializer || length >= MIN_TABLE_FILLER_BYTES; /* it probably runs once */
  c->locals_offset = (int32_t)baseline_slot_offset(c->method, 0);
  c->stack_offset = (int32_t)baseline_slot_offset(c->method, state->bytecode.max_locals);
  c->blocks = ARENA_NEW(arena, Block, length + 1);
  c->waiting = ARENA_NEW(arena, uint64_t, length / 64 + 1);
  c->stack = ARENA_NEW(arena, StackEntry, state->bytecode.max_stack);
  for (uint32_t i = 0; i < COUNT_OF(c->assembly.sites); i++)
    LIST_RESERVE(arena, &c->assembly.sites[i], length / BYTES_PER_SITE + 2);
  /* Other threads are reading the state by the time that the resumable version is made. */
  if (!c->is_resumable) state->profiles_branches = options.branch_profile && !is_initializer;
  uint32_t cell_bytes = scan(c);
  if (c->is_resumable) {
    for (uint32_t bci = 0; bci < length; bci += instruction_length(c->bytes, bci))
      mark_start(c, bci);
  } else if (cell_bytes) {
    state->cells = meta_alloc(&method_pool(c->method)->lifetime->cells, cell_bytes);
  }
}

static Code *install(Compiler *c) {
  const Bytecode *bytecode = &c->state->bytecode;
  Code *code = code_install(&c->assembly, CODE_BASELINE, c->method, c->frame_bytes,
                            bytecode->handler_count * sizeof(CodeOffset));
  if (!code) return NULL;
  CodeOffset *offsets = code_table(code);
  for (uint32_t i = 0; i < bytecode->handler_count; i++) {
    const Block *block = &c->blocks[bytecode_handler(bytecode, i).target];
    offsets[i] = block->is_compiled ? masm_label_offset(masm_of(c), block->label) : (CodeOffset){0};
  }
  return code;
}

static Code *compile_method(Compiler *c, ClassFileError *error) {
  prepare(c);
  bool is_one_block = masm_of(c)->labels.count == 1; /* which is mapped in a single pass */
  if (c->jsr_bcis.count > 0 || (!is_one_block && refmap_may_pass_limit(&c->state->bytecode))) {
    c->maps = method_maps(c->method, c->state, error);
    if (!c->maps) return NULL;
    if (!c->is_resumable) c->state->subroutine_count = (uint16_t)refmap_subroutine_count(c->maps);
    list_subroutine_callers(c);
  }
  c->plan = plan_for(c->method); /* its counters; NULL unless this is a counting run */
  c->has_stepping_returns = c->plan && steps_include_returns(c->plan);
  c->frame_bytes = frame_bytes(c);
  instruction_counts_begin(masm_of(c), c->method, &c->bci);
  compile_prologue(c);
  if (UNLIKELY(c->plan)) emit_probes(c, AT_ENTRY, AT_ENTRY);
  if (c->is_hooked) hook_entry(c);
  block_reach(c, 0);
  compile_waiting(c);
  compile_handlers(c);
  instruction_counts_end(masm_of(c));
  return install(c);
}

typedef enum CodeVersion { VERSION_ORDINARY, VERSION_RESUMABLE, VERSION_HOOKED } CodeVersion;

static NOINLINE Code *compile(Method *method, MethodState *state, CodeVersion version,
                              ClassFileError *error) {
  Arena arena = {0};
  Compiler c = {.method = method,
                .state = state,
                .is_resumable = version != VERSION_ORDINARY,
                .is_hooked = version == VERSION_HOOKED,
                .file = method_pool(method)->file,
                .bytes = state->bytecode.bytes};
  masm_init(masm_of(&c), &arena, EXPECTED_EXPANSION * state->bytecode.length + 128);
  c.assembly.is_reserved = version == VERSION_RESUMABLE; /* room has been set aside for its code */
  Code *code = compile_method(&c, error);
  arena_free(&arena);
  return code;
}

/* Both clocks overstate, so the lesser counts: elapsed time includes other threads' turns on the
 * processor, and CPU time the system call that reads it. */
static COLD Code *compile_with_stats(Method *method, MethodState *state, ClassFileError *error) {
  int64_t cpu_start_ns = os_thread_cpu_ns();
  int64_t start_ns = os_monotonic_ns();
  Code *code = compile(method, state, VERSION_ORDINARY, error);
  int64_t elapsed_ns = os_monotonic_ns() - start_ns;
  int64_t cpu_ns = os_thread_cpu_ns() - cpu_start_ns;
  if (!code) return NULL;
  stat_add(&methods_compiled, 1);
  stat_add(&bytecode_bytes, state->bytecode.length);
  stat_add(&instruction_bytes, code->instruction_bytes);
  stat_add(&compile_ns, (uint64_t)MIN(elapsed_ns, cpu_ns));
  return code;
}

Code *baseline_compile(Method *method, MethodState *state, ClassFileError *error) {
  DOES_NOT_COLLECT;
  return options.stats ? compile_with_stats(method, state, error)
                       : compile(method, state, VERSION_ORDINARY, error);
}

Code *baseline_compile_resumable(Method *method, MethodState *state) {
  ClassFileError error;
  return compile(method, state, VERSION_RESUMABLE, &error);
}

Code *baseline_compile_hooked(Method *method, MethodState *state) {
  ClassFileError error;
  return compile(method, state, VERSION_HOOKED, &error);
}
