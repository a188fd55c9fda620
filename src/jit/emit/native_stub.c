/* Emits the stubs of native methods, and traces the handles in a JNI stub's frame. */
#include "jit/emit/native_stub.h"

#include "counters/thread/events.h"
#include "jit/asm/masm_optional.h"
#include "jit/emit/counting.h"
#include "jit/emit/steps.h"
#include "runtime/debugging.h"
#include "runtime/known/known.h"
#include "runtime/threads/native_call.h"

typedef struct NativeStub {
  Assembly assembly;
  Method *method;
  const CountPlan *plan; /* in a counting run */
  /* The C function's parameters: the Thread or JNIEnv, perhaps a mirror, and then Java's. */
  uint32_t count, first_from_java;
  Type types[MAX_ARGUMENTS];
  Operand locations[MAX_ARGUMENTS];
  uint32_t frame_bytes;
} NativeStub;

static int64_t slot_offset(uint32_t index) { return -WORD_BYTES * ((int64_t)index + 1); }
static Address slot(uint32_t index) { return at(target.fp, slot_offset(index)); }

static void list_parameters(NativeStub *stub, bool passes_mirror) {
  stub->first_from_java = 1 + passes_mirror;
  stub->types[0] = TYPE_WORD;
  stub->types[1] = TYPE_REFERENCE;
  stub->count = stub->first_from_java + convention_types(method_signature(stub->method),
                                                         !method_is_static(stub->method),
                                                         stub->types + stub->first_from_java);
}

void emit_anchor(Masm *m, Address place) {
  Reg anchor = target.temps[0];
  Reg pc = target.temps[1];
  Label here = masm_label_here(m);
  masm_address_of(m, anchor, place);
  masm_address_of_label(m, pc, here);
  masm_store(m, TYPE_WORD, at(anchor, offsetof(FrameLinks, fp)), in_reg(target.fp));
  masm_store(m, TYPE_WORD, at(anchor, offsetof(FrameLinks, pc)), in_reg(pc));
  masm_store(m, TYPE_WORD, THREAD_FIELD(anchor), in_reg(anchor));
}

/* Enters a frame with `slot_bytes` of slots, and below them the anchor, where stack walks start. */
static void enter(NativeStub *stub, uint32_t slot_bytes) {
  Masm *m = &stub->assembly.masm;
  uint32_t outgoing_bytes = target_c_locations(stub->types, stub->count, stub->locations);
  uint32_t used_bytes = slot_bytes + sizeof(FrameLinks);
  stub->frame_bytes = convention_frame_bytes(used_bytes, outgoing_bytes);
  masm_enter(m, stub->frame_bytes);
  if (stub->plan) emit_count_entry(m, stub->plan, NULL);
  emit_anchor(m, at(target.fp, -(int64_t)used_bytes));
}

static Reg c_result(Type type) {
  return type_is_floating(type) ? target.c_float_result : target.c_result;
}

/* Counts the object that the native method has allocated. The result stays in its register. */
static void count_result(NativeStub *stub) {
  Masm *m = &stub->assembly.masm;
  bool is_tree = stub->plan->rule.allocation == ALLOCATES_TREE; /* nested arrays */
  masm_move(m, TYPE_REFERENCE, target.c_arguments[1], in_reg(target.c_result));
  masm_move(m, TYPE_WORD, target.c_arguments[0], in_reg(target.thread));
  emit_c_call(m, (const void *)(is_tree ? events_count_tree : events_count_object));
}

/* Emits the return or the unwinding, and installs the code. Only the bits of the result's own type
 * can be trusted in what C returns. */
static Code *finish(NativeStub *stub, CodeKind kind, Label thrown) {
  Masm *m = &stub->assembly.masm;
  Type type = method_signature(stub->method)->result;
  Reg result = convention_result(type);
  masm_branch(m, IF_NOT_EQUAL, TYPE_WORD, in_memory(THREAD_FIELD(exception)), constant(0), thrown);
  if (stub->plan && stub->plan->rule.allocation != ALLOCATES_NOTHING) count_result(stub);
  if (type_on_stack(type) == TYPE_INT) {
    masm_convert(m, TYPE_INT, result, type, c_result(type));
  } else if (type != TYPE_VOID) {
    masm_move(m, type, result, in_reg(c_result(type)));
  }
  if (type == TYPE_REFERENCE) masm_fence(m, FENCE_STORES); /* see execution_call */
  if (type == TYPE_BOOLEAN && kind == CODE_JNI_NATIVE)
    masm_move_if(m, IF_NOT_EQUAL, TYPE_INT, in_reg(result), constant(0), result, constant(1));
  masm_leave(m);
  masm_return(m);
  masm_bind(m, thrown);
  masm_jump_out(m, meta_constant(stubs.unwind));

  Code *code = code_install(&stub->assembly, kind, stub->method, stub->frame_bytes, 0);
  arena_free(m->arena);
  return code;
}

static NativeStub *new_stub(Arena *arena, Method *method, bool passes_mirror) {
  NativeStub *stub = ARENA_NEW(arena, NativeStub, 1);
  stub->method = method;
  stub->plan = plan_for(method);
  masm_init(&stub->assembly.masm, arena, 256);
  list_parameters(stub, passes_mirror);
  return stub;
}

static Code *compile_plain_direct(Method *method, const void *function) {
  Arena arena = {0};
  NativeStub *stub = new_stub(&arena, method, false);
  Masm *m = &stub->assembly.masm;
  enter(stub, 0);
  if (steps_include_native(stub->plan, true)) emit_native_steps(m);
  Move *moves = ARENA_NEW(&arena, Move, stub->count);
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0; i < stub->count; i++) {
    Type type = stub->types[i];
    Operand from = i == 0 ? in_reg(target.thread) : convention_incoming(&cursor, type);
    moves[i] = (Move){type, stub->locations[i], from};
  }
  emit_moves(m, moves, stub->count);
  masm_finish_c_arguments(m, stub->types, stub->count);
  emit_c_call(m, function);
  return finish(stub, CODE_DIRECT_NATIVE, masm_label(m));
}

static void store_arguments(NativeStub *stub) {
  Masm *m = &stub->assembly.masm;
  ArgumentCursor cursor = {0};
  for (uint32_t i = 1; i < stub->count; i++) {
    Operand from = i < stub->first_from_java ? in_memory(at_fixed(&stub->method->holder->mirror))
                                             : convention_incoming(&cursor, stub->types[i]);
    masm_store(m, stub->types[i], slot(i - 1), from);
  }
}

/* The value of the JNI function's parameter `index`. */
static Operand jni_argument(NativeStub *stub, uint32_t index) {
  Masm *m = &stub->assembly.masm;
  Reg pointer = target.temps[0];
  if (index == 0) {
    masm_address_of(m, pointer, THREAD_FIELD(jni_functions));
    return in_reg(pointer);
  }
  if (stub->types[index] != TYPE_REFERENCE) return in_memory(slot(index - 1));
  Label is_null = masm_near_label(m);
  masm_move(m, TYPE_WORD, pointer, in_memory(slot(index - 1)));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(pointer), constant(0), is_null);
  masm_address_of(m, pointer, slot(index - 1));
  masm_bind(m, is_null);
  return in_reg(pointer);
}

static void call_transition(NativeStub *stub, const void *function, Address call) {
  Masm *m = &stub->assembly.masm;
  masm_move(m, TYPE_WORD, target.c_arguments[0], in_reg(target.thread));
  masm_move(m, TYPE_WORD, target.c_arguments[1], meta_constant(stub->method));
  masm_address_of(m, target.c_arguments[2], slot(0));
  masm_address_of(m, target.c_arguments[3], call);
  emit_c_call(m, function);
}

Code *native_stub_compile_jni(Method *method) {
  Arena arena = {0};
  NativeStub *stub = new_stub(&arena, method, method_is_static(method));
  Masm *m = &stub->assembly.masm;
  Type type = method_signature(method)->result;
  Address result = slot(stub->count - 1);
  Address call = at(target.fp, result.offset - (int64_t)sizeof(NativeCall));
  Reg function = target.temps[2];
  Label thrown = masm_label(m);

  enter(stub, (uint32_t)-call.offset);
  if (steps_include_native(stub->plan, false)) emit_native_steps(m);
  store_arguments(stub);
  call_transition(
      stub, (const void *)(rule_waits_on_socket(method) ? native_enter_socket_wait : native_enter),
      call);
  masm_move(m, TYPE_WORD, function, in_reg(target.c_result));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(function), constant(0), thrown);
  for (uint32_t i = 0; i < stub->count; i++)
    emit_moves(m, &(Move){stub->types[i], stub->locations[i], jni_argument(stub, i)}, 1);
  masm_finish_c_arguments(m, stub->types, stub->count);
  masm_call(m, in_reg(function));

  bool is_primitive = type != TYPE_VOID && type != TYPE_REFERENCE;
  if (is_primitive) masm_store(m, type, result, in_reg(c_result(type)));
  masm_move(m, TYPE_WORD, target.c_arguments[4],
            type == TYPE_REFERENCE ? in_reg(target.c_result) : constant(0));
  call_transition(stub, (const void *)native_leave, call);
  if (is_primitive) masm_move(m, type, c_result(type), in_memory(result));
  return finish(stub, CODE_JNI_NATIVE, thrown);
}

/* ---- Direct natives under a debugger ---- */

/* The frames of a continuation can leave the stack only from a plain stub. */
static bool can_report(const Method *method) {
  return method->access & ACC_NATIVE && !known_is(method->holder, KNOWN_Continuation) &&
         method->name != SYMBOL("wait0");
}

static void call_with_stored_arguments(NativeStub *stub, const void *function) {
  Masm *m = &stub->assembly.masm;
  NativeStub *direct = new_stub(m->arena, stub->method, false);
  target_c_locations(direct->types, direct->count, direct->locations);
  for (uint32_t i = 0; i < direct->count; i++) {
    Operand from = i == 0 ? in_reg(target.thread) : in_memory(slot(i + stub->first_from_java - 2));
    emit_moves(m, &(Move){direct->types[i], direct->locations[i], from}, 1);
  }
  masm_finish_c_arguments(m, direct->types, direct->count);
  emit_c_call(m, function);
}

/* Goes on to `plain`, unless a debugger wants the thread's calls reported. Agents may collect, so
 * it keeps the arguments as a JNI stub does. */
static Code *compile_reporting_direct(Method *method, const void *function, const Code *plain) {
  Arena arena = {0};
  NativeStub *stub = new_stub(&arena, method, method_is_static(method));
  Masm *m = &stub->assembly.masm;
  Type type = method_signature(method)->result;
  bool is_primitive = type != TYPE_VOID && type != TYPE_REFERENCE;
  Address result = slot(stub->count - 1);
  Label reports = masm_label(m);
  masm_branch_bits(m, IF_NOT_EQUAL, TYPE_INT, in_memory(THREAD_FIELD(hooks)), HOOK_CALLS, reports);
  masm_jump_out(m, meta_constant(plain->instructions));
  masm_bind(m, reports);
  enter(stub, (uint32_t)-result.offset);
  store_arguments(stub);
  call_transition(stub, (const void *)debug_enter_native, result);
  call_with_stored_arguments(stub, function);
  if (is_primitive) masm_store(m, type, result, in_reg(c_result(type)));
  masm_move(m, TYPE_WORD, target.c_arguments[3],
            type == TYPE_REFERENCE ? in_reg(target.c_result) : constant(0));
  masm_move(m, TYPE_WORD, target.c_arguments[0], in_reg(target.thread));
  masm_move(m, TYPE_WORD, target.c_arguments[1], meta_constant(method));
  masm_address_of(m, target.c_arguments[2], result);
  emit_c_call(m, (const void *)native_report_return);
  if (is_primitive) masm_move(m, type, c_result(type), in_memory(result));
  return finish(stub, CODE_JNI_NATIVE, masm_label(m));
}

Code *native_stub_compile_direct(Method *method, const void *function) {
  Code *plain = compile_plain_direct(method, function);
  if (!plain || !debug_has_need(NEED_ENTRIES) || !can_report(method)) return plain;
  return compile_reporting_direct(method, function, plain) ?: plain;
}

static void visit_handles(const JavaFrame *frame, SlotVisitor *visit, void *context) {
  const Signature *signature = method_signature(frame->method);
  for (uint32_t i = 0; i <= signature->parameter_count; i++) {
    if (i == 0 || signature->parameters[i - 1] == TYPE_REFERENCE)
      visit((Object **)(frame->fp + slot_offset(i)), context);
  }
}

const FrameModel jni_frame_model = {.visit_references = visit_handles};
