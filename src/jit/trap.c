/* The trap stub, which is the one slow path of optimized code. It saves all registers, and performs
 * the action that the calling place (site) has on record, or deoptimizes the frame. */
#include "jit/code/slow_paths.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/records.h"
#include "jit/entry_points.h"
#include "jit/policy/tiering.h"
#include "runtime/exception.h"
#include "runtime/threads/monitor.h"

/* Performs the site's action. Returns false if the frame has to be deoptimized. */
static bool perform(Thread *thread, const JavaFrame *frame, SiteRecord site, DeoptCause *cause) {
  ValueReader reader;
  uint64_t detail = record_detail(frame, site, &reader); /* the action's argument */
  Value first = record_value(&reader);
  Value second = record_value(&reader);
  Value *regs = frame_registers(frame)->regs;
  Class *class = meta_address((MetaRef)first.j);
  switch (site.action) {
  case ACTION_DEOPTIMIZE: *cause = cause_unpack(detail); return false;
  case ACTION_CHECK_STACK: slow_poll_at_entry(thread); break;
  case ACTION_POLL: slow_poll_in_loop(thread); break;
  case ACTION_TICK: ((void (*)(Thread *))stubs_function((RuntimeCall)detail))(thread); break;
  case ACTION_NEW: regs[detail].object = object_allocate(thread, class); break;
  case ACTION_NEW_ARRAY: regs[detail].object = array_new(thread, class, second.i); break;
  case ACTION_LOCK: monitor_enter_or_unmount(thread, first.object); return true;
  case ACTION_UNLOCK:
    /* The baseline can do the instruction again, unless this unlocks for an exception. */
    if (!monitor_is_held(thread, first.object) &&
        record_of_state(frame->code, site.state).resume == RESUME_AT) {
      cause->reason = DEOPT_MONITOR;
      return false;
    }
    monitor_exit(thread, first.object);
    break;
  default: UNREACHABLE("a call in %s has trapped", method_full_name(frame->method).text);
  }
  return !exception_pending(thread);
}

/* Marks the calling frame too, so that -Xtally:deopt-stress reaches frames that are in a call. */
static void mark_caller(JavaFrame frame) {
  const char *fp = frame.fp;
  while (frame.fp == fp) {
    if (!frames_next(&frame)) return;
  }
  if (frame.code->kind == CODE_OPTIMIZED) deoptimize_later(&frame);
}

/* Returns the baseline frames that replace this one, or NULL for the code to go on. If the frame
 * was marked for deoptimization meanwhile, it then traps again. */
static const FrameImage *serve_trap(Thread *thread) {
  JavaFrame frame;
  frames_first(thread, &frame);
  /* The saved registers are traced exactly, so the conservative scan has to end below them. */
  char *entry_base = thread->entry_base;
  thread->entry_base = (char *)frame_registers(&frame);

  const FrameImage *image = NULL;
  DeoptCause cause = {meta_ref(frame.method), (uint16_t)frame.bci, DEOPT_INVALIDATED};
  if (frame_is_marked(&frame) || !perform(thread, &frame, record_of_site(&frame), &cause)) {
    if (exception_pending(thread)) cause.reason = DEOPT_EXCEPTION;
    if (cause.reason == DEOPT_STRESS) mark_caller(frame);
    tiering_on_deoptimization(frame.code, cause);
    image = deoptimize(thread, &frame);
  }
  thread->entry_base = entry_base;
  return image;
}

bool trap_expects_fault(const Code *code, const Site *site, const void *pc, bool is_of_null) {
  const uint8_t *end = code->instructions + site->offset;
  if (site->kind != SITE_FAULT || (const uint8_t *)pc < end - site->access_bytes) return false;
  FrameLinks links = {.pc = (const char *)pc + 1}; /* as if it were a return address */
  JavaFrame frame = {.code = code, .callee_fp = (char *)&links};
  ValueReader reader;
  DeoptCause cause = cause_unpack(record_detail(&frame, record_of_site(&frame), &reader));
  return is_of_null || cause.reason == DEOPT_FAULT; /* or Unsafe's access outside the heap */
}

static void transfer_registers(Masm *m, bool is_load) {
  FOR_EACH_REG(reg, convention_free_regs()) {
    Type type = reg_is_float((Reg)reg) ? TYPE_DOUBLE : TYPE_WORD;
    Address slot = at(target.fp, (int64_t)(reg * sizeof(Value)) - (int64_t)sizeof(TrapRegisters));
    emit_transfer(m, is_load, type, (Reg)reg, slot);
  }
}

/* The stack pointer moves first, so that a signal can't overwrite what has been copied. */
static void adopt_image(Masm *m, Reg image) {
  Reg offset = target.temps[2];
  Label next = masm_label(m);
  masm_move(m, TYPE_WORD, target.sp, in_memory(at(image, offsetof(FrameImage, resume.sp))));
  masm_move(m, TYPE_WORD, target.fp, in_memory(at(image, offsetof(FrameImage, resume.fp))));
  masm_move(m, TYPE_WORD, offset, in_memory(at(image, offsetof(FrameImage, size_bytes))));
  masm_bind(m, next);
  masm_arithmetic(m, ARITH_SUBTRACT, TYPE_WORD, offset, offset, constant(WORD_BYTES));
  masm_store(m, TYPE_WORD, at_indexed(target.sp, offset, 0, 0),
             in_memory(at_indexed(image, offset, 0, offsetof(FrameImage, words))));
  masm_branch(m, IF_GREATER, TYPE_WORD, in_reg(offset), constant(0), next);
  masm_move(m, TYPE_WORD, convention_result(TYPE_WORD),
            in_memory(at(image, offsetof(FrameImage, result))));
  masm_move(m, TYPE_DOUBLE, convention_result(TYPE_DOUBLE),
            in_memory(at(image, offsetof(FrameImage, float_result))));
  masm_jump_out(m, in_memory(at(image, offsetof(FrameImage, resume.pc))));
}

Label trap_generate_stub(Masm *m, Label unwind) {
  Reg image = target.temps[1];
  Label is_replaced = masm_label(m);
  masm_enter(m, convention_frame_bytes(sizeof(TrapRegisters), 0));
  transfer_registers(m, false);
  masm_store(m, TYPE_WORD, THREAD_FIELD(anchor), in_reg(target.fp));
  masm_move(m, TYPE_WORD, target.c_arguments[0], in_reg(target.thread));
  emit_c_call(m, (const void *)serve_trap);
  masm_move(m, TYPE_WORD, image, in_reg(target.c_result));
  masm_branch(m, IF_NOT_EQUAL, TYPE_WORD, in_reg(image), constant(0), is_replaced);
  /* Nothing is pending here, unless a virtual thread is leaving its carrier. */
  masm_branch(m, IF_NOT_EQUAL, TYPE_WORD, in_memory(THREAD_FIELD(exception)), constant(0), unwind);
  Label leave = masm_label_here(m);
  transfer_registers(m, true);
  masm_leave(m);
  masm_return(m);
  masm_bind(m, is_replaced);
  adopt_image(m, image);
  return leave;
}
