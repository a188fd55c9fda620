/* Generates the stubs that all compiled code shares (code/stubs.h): calls between C and Java,
 * unwinding, linking and dispatch. The anchor is the frame from which stack walks start. */
#include "base/options.h"
#include "counters/thread/events.h"
#include "counters/thread/thread_counters.h"
#include "jit/baseline/frame_locks.h"
#include "jit/code/dispatch.h"
#include "jit/code/link.h"
#include "jit/code/print.h"
#include "jit/code/slow_paths.h"
#include "jit/debug/debug.h"
#include "jit/emit/counting.h"
#include "jit/frozen_frames.h"
#include "jit/policy/first_code.h"
#include "jit/policy/tiering.h"
#include "runtime/scheduling.h"

#define CELL (target.temps[1]) /* the calling instruction's inline cache or link */

/* All stubs are assembled together. An Export says where one's address is to be stored. */
typedef struct Export {
  Label label;
  const void **address;
} Export;

typedef struct Generator {
  Assembly assembly;
  LIST(Export) exports;
  Label unwind;
} Generator;

static Label begin_stub(Generator *g, const void **address) {
  Masm *m = &g->assembly.masm;
  Label label = masm_label_here(m);
  if (address) LIST_PUSH(m->arena, &g->exports, (Export){label, address});
  return label;
}

static Label begin_trampoline(Generator *g, Trampoline **trampoline) {
  *trampoline = META_NEW(&immortal_arena, Trampoline, 1); /* it can stand in for a Method */
  return begin_stub(g, &(*trampoline)->entry);
}

/* Calls `function` with the Thread first, from a stub whose frame becomes the anchor. */
static void call_runtime(Masm *m, const void *function) {
  masm_store(m, TYPE_WORD, THREAD_FIELD(anchor), in_reg(target.fp));
  masm_move(m, TYPE_WORD, target.c_arguments[0], in_reg(target.thread));
  emit_c_call(m, function);
  masm_move(m, TYPE_WORD, target.temps[0], in_reg(target.c_result));
}

static void unwind_if_thrown(Generator *g) {
  masm_branch(&g->assembly.masm, IF_NOT_EQUAL, TYPE_WORD, in_memory(THREAD_FIELD(exception)),
              constant(0), g->unwind);
}

static void jump_to_method(Masm *m) {
  masm_jump_out(m, in_memory(at(METHOD, offsetof(Method, entry))));
}

static void generate_unwind(Generator *g) {
  Masm *m = &g->assembly.masm;
  int64_t resume = -(int64_t)sizeof(Resume);
  g->unwind = begin_stub(g, &stubs.unwind);
  masm_address_of(m, target.sp, at(target.fp, -(int64_t)convention_frame_bytes(sizeof(Resume), 0)));
  masm_address_of(m, target.c_arguments[1], at(target.fp, resume));
  call_runtime(m, (const void *)frames_unwind);
  Reg pc = target.temps[1];
  Reg sp = target.temps[2];
  masm_move(m, TYPE_WORD, pc, in_memory(at(target.fp, resume + offsetof(Resume, pc))));
  masm_move(m, TYPE_WORD, sp, in_memory(at(target.fp, resume + offsetof(Resume, sp))));
  masm_move(m, TYPE_WORD, target.fp, in_memory(at(target.fp, resume + offsetof(Resume, fp))));
  masm_move(m, TYPE_WORD, target.sp, in_reg(sp));
  masm_jump_out(m, in_reg(pc));
}

const void *stubs_function(RuntimeCall call) {
  static const void *const functions[] = {
#define X(function) (const void *)(function),
      RUNTIME_CALLS(X)
#undef X
  };
  return functions[call];
}

static void generate_runtime_call(Generator *g, RuntimeCall call) {
  Masm *m = &g->assembly.masm;
  begin_stub(g, &stubs.runtime[call]);
  masm_enter(m, convention_frame_bytes(0, 0));
  call_runtime(m, stubs_function(call));
  masm_fence(m, FENCE_STORES); /* see execution_call */
  unwind_if_thrown(g);
  masm_leave(m);
  masm_return(m);
}

static void transfer_list(Masm *m, const RegList *list, Type type, Address first, bool is_load) {
  for (uint32_t i = 0; i < list->count; i++, first.offset += WORD_BYTES)
    emit_transfer(m, is_load, type, list->regs[i], first);
}

static void transfer_arguments(Masm *m, Address saved, bool is_load) {
  transfer_list(m, &target.arguments, TYPE_WORD, saved, is_load);
  saved.offset += offsetof(SavedArguments, floating);
  transfer_list(m, &target.float_arguments, TYPE_DOUBLE, saved, is_load);
}

/* Calls `function(thread, subject, saved arguments)` in the middle of a Java call, and leaves the
 * argument registers as they were. */
static void call_keeping_arguments(Generator *g, const void *function, Reg subject) {
  Masm *m = &g->assembly.masm;
  Address saved = at(target.fp, -(int64_t)sizeof(SavedArguments));
  masm_enter(m, convention_frame_bytes(sizeof(SavedArguments), 0));
  transfer_arguments(m, saved, false);
  masm_move(m, TYPE_WORD, target.c_arguments[1], in_reg(subject));
  masm_address_of(m, target.c_arguments[2], saved);
  call_runtime(m, function);
  unwind_if_thrown(g);
  transfer_arguments(m, saved, true);
  masm_leave(m);
}

/* The body of a stub that asks `function` which Method to run, and goes there. */
static void generate_resolver(Generator *g, const void *function, Reg subject) {
  call_keeping_arguments(g, function, subject);
  jump_to_method(&g->assembly.masm);
}

/* A stub that follows a link from the current counting context. `function` makes a missing one. */
static void generate_link_search(Generator *g, const void **address, size_t number_offset,
                                 const void *function) {
  Masm *m = &g->assembly.masm;
  Label absent = masm_label(m);
  begin_stub(g, address);
  if (!options.count_stacks && (address == &stubs.find_counters || address == &stubs.find_flushes))
    emit_count_search(m, absent);
  emit_link_search(m, number_offset, address == &stubs.find_counters ? COUNTERS_KEY : 0, absent);
  Label found = masm_label_here(m);
  if (address == &stubs.find_counters) emit_take_bank(m);
  if (address == &stubs.enter_account) emit_replace_context(m);
  masm_return(m);
  masm_bind(m, absent);
  call_keeping_arguments(g, function, target.temps[0]);
  masm_move(m, TYPE_WORD, target.temps[1], in_reg(target.temps[0]));
  masm_jump(m, found);
}

static void generate_counting_call(Generator *g, const void **address, const void *function) {
  begin_stub(g, address);
  call_keeping_arguments(g, function, target.temps[0]);
  masm_return(&g->assembly.masm);
}

static void generate_counting_stubs(Generator *g) {
  generate_link_search(g, &stubs.find_callee, offsetof(CountPlan, number),
                       (const void *)thread_counters_find_callee);
  generate_link_search(g, &stubs.find_counters, offsetof(CountPlan, number),
                       (const void *)thread_counters_find_counters);
  generate_link_search(g, &stubs.find_flushes, offsetof(FlushPlan, number),
                       (const void *)thread_counters_find_flushes);
  generate_link_search(g, &stubs.enter_account, offsetof(CountedCall, number),
                       (const void *)thread_counters_find_account);
  generate_counting_call(g, &stubs.find_chain, (const void *)thread_counters_find_chain);
  generate_counting_call(g, &stubs.note_varying_call, (const void *)events_note_varying_call);
}

static void copy_stack_arguments(Masm *m, Reg image) {
  Reg offset = target.temps[0];
  Reg from = target.temps[2];
  Label next = masm_near_label(m);
  Label done = masm_near_label(m);
  masm_move(m, TYPE_WORD, offset, in_memory(at(image, offsetof(CallImage, stack_bytes))));
  masm_move(m, TYPE_WORD, from, in_memory(at(image, offsetof(CallImage, stack))));
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_WORD, target.sp, target.sp, in_reg(offset));
  masm_bind(m, next);
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(offset), constant(0), done);
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_WORD, offset, offset, constant(WORD_BYTES));
  masm_store(m, TYPE_WORD, at_indexed(target.sp, offset, 0, 0),
             in_memory(at_indexed(from, offset, 0, 0)));
  masm_jump(m, next);
  masm_bind(m, done);
}

static void generate_call_java(Generator *g) {
  Masm *m = &g->assembly.masm;
  Reg image = target.temps[1];
  begin_stub(g, (const void **)&stubs.call_java);
  masm_enter_from_c(m, convention_frame_bytes(-ENTRY_IMAGE_OFFSET, 0));
  masm_move(m, TYPE_WORD, target.thread, in_reg(target.c_arguments[0]));
  masm_move(m, TYPE_WORD, image, in_reg(target.c_arguments[1]));
  masm_store(m, TYPE_WORD, at(target.fp, ENTRY_IMAGE_OFFSET), in_reg(image));
  masm_store(m, TYPE_WORD, at(target.fp, ENTRY_ANCHOR_OFFSET), in_memory(THREAD_FIELD(anchor)));
  copy_stack_arguments(m, image);
  transfer_arguments(m, at(image, offsetof(CallImage, registers)), true);
  masm_move(m, TYPE_WORD, METHOD, in_memory(at(image, offsetof(CallImage, method))));
  masm_call(m, in_memory(at(METHOD, offsetof(Method, entry))));

  begin_stub(g, &stubs.call_java_return);
  masm_move(m, TYPE_WORD, image, in_memory(at(target.fp, ENTRY_IMAGE_OFFSET)));
  masm_store(m, TYPE_WORD, at(image, offsetof(CallImage, registers.general)),
             in_reg(convention_result(TYPE_WORD)));
  masm_store(m, TYPE_DOUBLE, at(image, offsetof(CallImage, registers.floating)),
             in_reg(convention_result(TYPE_DOUBLE)));
  masm_store(m, TYPE_WORD, THREAD_FIELD(anchor), in_memory(at(target.fp, ENTRY_ANCHOR_OFFSET)));
  masm_return_to_c(m);
}

/* The stub's own frame becomes the oldest of the resumed ones. */
static void generate_thaw(Generator *g) {
  Masm *m = &g->assembly.masm;
  Reg resume = target.temps[1];
  begin_trampoline(g, &stubs.thaw);
  masm_enter(m, convention_frame_bytes(0, 0));
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_WORD, target.sp, target.sp, in_reg(RECEIVER));
  masm_move(m, TYPE_WORD, target.c_arguments[1], in_reg(target.fp));
  masm_move(m, TYPE_WORD, target.c_arguments[0], in_reg(target.thread));
  emit_c_call(m, (const void *)thaw_first_slice);
  masm_move(m, TYPE_WORD, resume, in_reg(target.c_result));
  masm_move(m, TYPE_WORD, target.fp, in_memory(at(resume, offsetof(Resume, fp))));
  masm_jump_out(m, in_memory(at(resume, offsetof(Resume, pc))));

  begin_stub(g, &stubs.return_zero);
  masm_move(m, TYPE_WORD, convention_result(TYPE_INT), constant(0));
  masm_leave(m);
  masm_return(m);
}

/* Takes up the frame that has just returned, as its links are about to become the real ones. */
static void generate_return_barrier(Generator *g) {
  Masm *m = &g->assembly.masm;
  Address result = at(target.fp, -WORD_BYTES), float_result = at(target.fp, -2 * WORD_BYTES);
  begin_stub(g, &stubs.return_barrier);
  masm_move(m, TYPE_WORD, target.temps[1], in_reg(target.fp));
  masm_address_of(m, target.fp, at(target.sp, -(int64_t)sizeof(FrameLinks)));
  masm_address_of(m, target.sp, at(target.fp, -(int64_t)convention_frame_bytes(2 * WORD_BYTES, 0)));
  masm_store(m, TYPE_WORD, result, in_reg(convention_result(TYPE_WORD)));
  masm_store(m, TYPE_DOUBLE, float_result, in_reg(convention_result(TYPE_DOUBLE)));
  masm_move(m, TYPE_WORD, target.c_arguments[0], in_reg(target.temps[1]));
  emit_c_call(m, (const void *)thaw_next_slice);
  masm_move(m, TYPE_WORD, convention_result(TYPE_WORD), in_memory(result));
  masm_move(m, TYPE_DOUBLE, convention_result(TYPE_DOUBLE), in_memory(float_result));
  masm_leave(m);
  masm_return(m);
}

/* The return has left a StackPart in the frame pointer. */
static void generate_watermark(Generator *g) {
  Masm *m = &g->assembly.masm;
  Reg pc = target.temps[1];
  begin_stub(g, &stubs.watermark);
  masm_store(m, TYPE_WORD, at(target.fp, offsetof(StackPart, watermark)), constant(0));
  masm_move(m, TYPE_WORD, pc, in_memory(at(target.fp, offsetof(StackPart, pc))));
  masm_move(m, TYPE_WORD, target.fp, in_memory(at(target.fp, offsetof(StackPart, fp))));
  masm_jump_out(m, in_reg(pc));
}

static void generate_forced_return(Generator *g) {
  Masm *m = &g->assembly.masm;
  Reg debuggee = target.temps[1];
  begin_stub(g, &stubs.return_forced);
  masm_move(m, TYPE_WORD, debuggee, in_memory(THREAD_FIELD(debuggee)));
  masm_move(m, TYPE_DOUBLE, convention_result(TYPE_DOUBLE),
            in_memory(at(debuggee, offsetof(Debuggee, float_result))));
  masm_move(m, TYPE_WORD, convention_result(TYPE_WORD),
            in_memory(at(debuggee, offsetof(Debuggee, result_word))));
  masm_leave(m);
  masm_return(m);
}

static void generate_search_supertypes(Generator *g) {
  Masm *m = &g->assembly.masm;
  Reg class = target.temps[0];
  Reg wanted = target.temps[1];
  Reg index = target.temps[2];
  Reg set = target.temps[3];
  Operand entry = in_memory(at_indexed(set, index, 2, 0));
  Label probe = masm_near_label(m);
  Label found = masm_near_label(m);
  Label absent = masm_near_label(m);
  begin_stub(g, &stubs.search_supertypes);
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(class), in_reg(wanted), found);
  masm_load_unsigned(m, index, at(wanted, offsetof(Class, hash)));
  masm_load_unsigned(m, set, at(class, offsetof(Class, supertype_set)));
  masm_bind(m, probe);
  masm_arithmetic(m, ARITH_AND, TYPE_INT, index, index,
                  in_memory(at(class, offsetof(Class, supertype_mask))));
  masm_branch(m, IF_EQUAL, TYPE_INT, entry, in_reg(wanted), found);
  masm_branch(m, IF_EQUAL, TYPE_INT, entry, constant(0), absent);
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, index, index, constant(1));
  masm_jump(m, probe);
  masm_bind(m, absent);
  masm_move(m, TYPE_WORD, class, constant(0));
  masm_bind(m, found); /* the class is not zero */
  masm_return(m);
}

static void load_receiver_class(Masm *m, Reg to) {
  masm_load_unsigned(m, to, at(RECEIVER, offsetof(Object, shape)));
}

/* Votes for the class in METHOD as the call's commonest receiver. Threads may lose votes. */
static void vote(Masm *m) {
  Reg temp = target.temps[2];
  Address majority_class = at(CELL, offsetof(CallCell, majority_class));
  Address lead = at(CELL, offsetof(CallCell, lead));
  Label in_favour = masm_label(m);
  Label against = masm_label(m);
  Label done = masm_label(m);
  masm_branch(m, IF_EQUAL, TYPE_INT, in_reg(METHOD), in_memory(majority_class), in_favour);
  masm_branch(m, IF_GREATER, TYPE_INT, in_memory(lead), constant(0), against);
  masm_move(m, TYPE_WORD, temp, in_memory(at(METHOD, offsetof(Class, lifetime))));
  masm_move(m, TYPE_BOOLEAN, temp, in_memory(at(temp, offsetof(Lifetime, is_immortal))));
  masm_branch(m, IF_EQUAL, TYPE_INT, in_reg(temp), constant(0), done);
  masm_store(m, TYPE_INT, majority_class, in_reg(METHOD));
  masm_bind(m, in_favour);
  masm_add_to_memory(m, TYPE_INT, lead, 1);
  masm_jump(m, done);
  masm_bind(m, against);
  masm_add_to_memory(m, TYPE_INT, lead, -1);
  masm_bind(m, done);
}

/* Jumps to the cache's second method if the receiver has its class, and else falls through. */
static void try_second_receiver(Masm *m) {
  Label other = masm_near_label(m);
  load_receiver_class(m, METHOD);
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_reg(METHOD),
              in_memory(at(CELL, offsetof(CallCell, second.class))), other);
  masm_add_to_memory(m, TYPE_INT, at(CELL, offsetof(CallCell, second_count)), 1);
  masm_load_unsigned(m, METHOD, at(CELL, offsetof(CallCell, second.method)));
  jump_to_method(m);
  masm_bind(m, other);
  masm_add_to_memory(m, TYPE_INT, at(CELL, offsetof(CallCell, other_count)), 1);
  vote(m);
}

/* Only the optimizer reads the profile, and without it a table is quicker than a second test. */
static void begin_miss(Masm *m) {
  if (!options_tier_is("baseline") || options.branch_profile) try_second_receiver(m);
  masm_fence(m, FENCE_ACQUIRE);
  masm_load_unsigned(m, METHOD, at(CELL, offsetof(CallCell, resolved)));
}

static void generate_virtual_dispatch(Generator *g) {
  Masm *m = &g->assembly.masm;
  Reg class = target.temps[2];
  begin_trampoline(g, &stubs.miss_virtual);
  begin_miss(m);
  begin_stub(g, &stubs.dispatch_virtual);
  load_receiver_class(m, class);
  masm_load_unsigned(m, METHOD, at(METHOD, offsetof(Method, vtable_index)));
  masm_load_unsigned(m, METHOD, at_indexed(class, METHOD, 2, offsetof(Class, vtable)));
  jump_to_method(m);
}

static void generate_interface_dispatch(Generator *g) {
  Masm *m = &g->assembly.masm;
  Reg table = target.temps[2];
  Reg index = target.temps[3];
  Address selector = at_indexed(table, index, 3, offsetof(SelectorTable, entries[0].selector));
  Label probe = masm_near_label(m);
  Label different = masm_near_label(m);
  Label absent = masm_near_label(m);
  begin_trampoline(g, &stubs.miss_interface);
  begin_miss(m);
  begin_stub(g, &stubs.dispatch_interface);
  load_receiver_class(m, table);
  masm_load_unsigned(m, table, at(table, offsetof(Class, selectors)));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(table), constant(0), absent);
  masm_arithmetic(m, ARITH_SHIFT_RIGHT, TYPE_INT, index, METHOD, constant(SELECTOR_HASH_SHIFT));
  masm_bind(m, probe);
  masm_arithmetic(m, ARITH_AND, TYPE_INT, index, index,
                  in_memory(at(table, offsetof(SelectorTable, mask))));
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_memory(selector), in_reg(METHOD), different);
  masm_fence(m, FENCE_ACQUIRE);
  masm_load_unsigned(m, METHOD,
                     at_indexed(table, index, 3, offsetof(SelectorTable, entries[0].method)));
  jump_to_method(m);
  masm_bind(m, different);
  masm_branch(m, IF_EQUAL, TYPE_INT, in_memory(selector), constant(0), absent);
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, index, index, constant(1));
  masm_jump(m, probe);
  masm_bind(m, absent);
  generate_resolver(g, (const void *)dispatch_select, METHOD);
}

/* The thread that is initializing a class may call its methods; any other has to wait. */
static void generate_direct_linking(Generator *g) {
  Masm *m = &g->assembly.masm;
  Reg holder = target.temps[2];
  Label link = begin_trampoline(g, &stubs.link_direct);
  generate_resolver(g, (const void *)link_direct_call, CELL);

  begin_trampoline(g, &stubs.guard_initializing);
  masm_fence(m, FENCE_ACQUIRE);
  masm_load_unsigned(m, METHOD, at(CELL, offsetof(DirectCell, resolved)));
  masm_move(m, TYPE_WORD, holder, in_memory(at(METHOD, offsetof(Method, holder))));
  masm_branch(m, IF_NOT_EQUAL, TYPE_WORD, in_memory(at(holder, offsetof(Class, initializer))),
              in_reg(target.thread), link);
  jump_to_method(m);
}

static void generate_all(Generator *g) {
  generate_unwind(g);
  for (RuntimeCall call = 0; call < RUNTIME_CALL_COUNT; call++) generate_runtime_call(g, call);
  begin_stub(g, &stubs.trap);
  Label leave_trap = trap_generate_stub(&g->assembly.masm, g->unwind);
  LIST_PUSH(g->assembly.masm.arena, &g->exports, (Export){leave_trap, &stubs.leave_trap});
  generate_call_java(g);
  if (jdk_is(SINCE_21)) {
    generate_thaw(g);
    generate_return_barrier(g);
  }
  generate_watermark(g);
  generate_forced_return(g);
  generate_search_supertypes(g);
  generate_virtual_dispatch(g);
  generate_interface_dispatch(g);
  generate_direct_linking(g);
  begin_trampoline(g, &stubs.link_virtual);
  generate_resolver(g, (const void *)link_virtual_call, CELL);
  begin_stub(g, &execution_first_entry);
  generate_resolver(g, (const void *)method_first_call, METHOD);
  if (options.count) generate_counting_stubs(g);
}

void stubs_generate(void) {
  Arena arena = {0};
  Generator g = {0};
  masm_init(&g.assembly.masm, &arena, 4 * KB);
  generate_all(&g);
  Code *code = code_install(&g.assembly, CODE_STUB, NULL, 0, 0);
  for (uint32_t i = 0; i < g.exports.count; i++) {
    Export export = g.exports.items[i];
    *export.address = code_address(code, masm_label_offset(&g.assembly.masm, export.label));
  }
  print_code(code, "");
  arena_free(&arena);
}
