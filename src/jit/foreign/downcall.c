/* Emits the stub of a downcall, which Java code calls as a static method. Its frame has a slot for
 * each parameter, one for the result, the anchor where stack walks start, and C's stack arguments.
 *
 * The frame holds no reference that a collection could see. Only a critical call is given arrays,
 * and its thread stays running, so that they cannot move. Any other thread is safe while it is in
 * C: see runtime/threads/safepoint.h. */
#include "jit/code/frames.h"
#include "jit/emit/native_stub.h"
#include "jit/foreign/foreign_call.h"
#include "runtime/invoke/polymorphic.h"
#include "runtime/threads/native_call.h"

#include <errno.h>

typedef struct Downcall {
  Masm *m;
  const ForeignCall *call;
  const Signature *signature;
} Downcall;

static Address slot(uint32_t index) { return at(target.fp, -WORD_BYTES * ((int64_t)index + 1)); }
static Address result_slot(const Downcall *d) { return slot(d->signature->parameter_count); }

/* The index of the parameter that has this use, or -1. */
static int find_parameter(const Downcall *d, StorageKind kind) {
  for (int i = 0; i < d->signature->parameter_count; i++)
    if (d->call->parameters[i].kind == kind) return i;
  return -1;
}

static Operand parameter_for(const Downcall *d, StorageKind kind) {
  int index = find_parameter(d, kind);
  ASSERT(index >= 0, "a downcall has no parameter of kind %d", kind);
  return in_memory(slot((uint32_t)index));
}

static uint32_t outgoing_bytes(const Downcall *d) {
  uint32_t size_bytes = 0;
  for (uint32_t i = 0; i < d->signature->parameter_count; i++) {
    Storage storage = d->call->parameters[i];
    if (storage.kind == STORAGE_STACK) size_bytes = MAX(size_bytes, storage.place + WORD_BYTES);
  }
  return size_bytes;
}

/* An array and its offset become one address, in the array's slot. */
static void store_arguments(const Downcall *d) {
  Reg sum = target.temps[0];
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0; i < d->signature->parameter_count; i++) {
    Type type = convention_type(d->signature, false, i);
    Operand from = convention_incoming(&cursor, type);
    if (d->call->parameters[i].kind == STORAGE_OFFSET) {
      masm_move(d->m, TYPE_WORD, sum, in_memory(slot(i - 1)));
      masm_arithmetic(d->m, ARITH_ADD, TYPE_WORD, sum, sum, from);
      masm_store(d->m, TYPE_WORD, slot(i - 1), in_reg(sum));
    } else {
      masm_store(d->m, type, slot(i), from);
    }
  }
}

static void load_c_arguments(const Downcall *d) {
  for (uint32_t i = 0; i < d->signature->parameter_count; i++) {
    Type type = convention_type(d->signature, false, i);
    Storage to = d->call->parameters[i];
    if (to.kind == STORAGE_REGISTER) masm_move(d->m, type, (Reg)to.place, in_memory(slot(i)));
    if (to.kind == STORAGE_STACK)
      masm_store(d->m, type, at(target.sp, to.place), in_memory(slot(i)));
  }
}

static void store_results(const Downcall *d) {
  if (d->call->result_count == 1) {
    masm_store(d->m, type_on_stack(d->signature->result), result_slot(d),
               in_reg((Reg)d->call->results[0].place));
  } else if (d->call->result_count > 1) {
    Reg buffer = target.temps[2];
    masm_move(d->m, TYPE_WORD, buffer, parameter_for(d, STORAGE_RETURN_BUFFER));
    emit_return_buffer(d->m, d->call, at(buffer, 0), false);
  }
}

/* The address may be any byte of an array. */
static void save_errno(void *address) { memcpy(address, &errno, sizeof errno); }

static void call_c(Masm *m, const void *function, Operand argument) {
  masm_move(m, TYPE_WORD, target.c_arguments[0], argument);
  emit_c_call(m, function);
}

/* ---- The transitions of runtime/threads/safepoint.h, in line ---- */

/* It does not wake a thread that waits for this one to stop, which soon looks again by itself. */
static void become_safe(Masm *m) {
  IF_CHECKED(call_c(m, (const void *)checked_transition, constant(CHECKED_SAFE)));
  masm_store(m, TYPE_BYTE, THREAD_FIELD(newest_frames.is_dormant), constant(false));
  masm_fence(m, FENCE_RELEASE);
  masm_store(m, TYPE_INT, THREAD_FIELD(state), constant(THREAD_SAFE));
}

static void become_running(Masm *m) {
  Label has_request = masm_label(m);
  Label served = masm_label(m);
  IF_CHECKED(call_c(m, (const void *)checked_transition, constant(CHECKED_RUNNING)));
  masm_store(m, TYPE_INT, THREAD_FIELD(state), constant(THREAD_RUNNING));
  masm_fence(m, FENCE_FULL);
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT, in_memory(THREAD_FIELD(attention)), constant(0),
              has_request);
  masm_fence(m, FENCE_ACQUIRE);
  masm_bind(m, served);
  masm_bind_cold(m, has_request);
  call_c(m, (const void *)native_serve_requests, in_reg(target.thread));
  masm_jump(m, served);
  masm_end_cold(m);
}

/* The function may have used JNI, and left an exception pending. */
static void finish(const Downcall *d) {
  Masm *m = d->m;
  Label thrown = masm_label(m);
  Type type = type_on_stack(d->signature->result);
  masm_branch(m, IF_NOT_EQUAL, TYPE_WORD, in_memory(THREAD_FIELD(exception)), constant(0), thrown);
  if (type != TYPE_VOID) masm_move(m, type, convention_result(type), in_memory(result_slot(d)));
  masm_leave(m);
  masm_return(m);
  masm_bind(m, thrown);
  masm_jump_out(m, meta_constant(stubs.unwind));
}

static Code *compile(const ForeignCall *call, UNUSED const void *context) {
  Arena arena = {0};
  Assembly assembly = {0};
  Masm *m = &assembly.masm;
  const Downcall *d = &(Downcall){m, call, signature_of(call->descriptor)};
  uint32_t used_bytes = (uint32_t)-result_slot(d).offset + sizeof(FrameLinks);
  uint32_t frame_bytes = convention_frame_bytes(used_bytes, outgoing_bytes(d));
  masm_init(m, &arena, 256);
  masm_enter(m, frame_bytes);
  emit_anchor(m, at(target.fp, -(int64_t)used_bytes));
  store_arguments(d);
  if (!call->is_critical) become_safe(m);
  load_c_arguments(d);
  masm_call(m, parameter_for(d, STORAGE_FUNCTION));
  store_results(d);
  /* Before the thread can block, which may change errno. */
  if (find_parameter(d, STORAGE_ERRNO) >= 0)
    call_c(m, (const void *)save_errno, parameter_for(d, STORAGE_ERRNO));
  if (!call->is_critical) become_running(m);
  finish(d);

  Method *method = polymorphic_new_downcall(call->descriptor);
  Code *code = code_install(&assembly, CODE_DIRECT_NATIVE, method, frame_bytes, 0);
  if (code) method->entry = code->instructions;
  arena_free(&arena);
  return code;
}

Method *downcall_method(const ForeignCall *call) {
  static Map stubs_made;
  const Code *code = foreign_stub_for(call, &stubs_made, compile, NULL);
  return code ? code->method : NULL;
}
