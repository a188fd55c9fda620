/* The verifier's current frame: pushing, popping, loading and storing types, with their checks. A
 * long or a double has a VTYPE_HALF in its second slot. Expecting VTYPE_TOP accepts any type. */
#include "classfile/verify/verifier.h"

static bool push_slot(Verifier *v, VType type) {
  TypeFrame *frame = &v->method.frame;
  if (frame->depth == v->method.code.max_stack) return verify_fail(v, "Operand stack overflow");
  frame->stack[frame->depth++] = type;
  return true;
}

bool frame_push(Verifier *v, VType type) {
  return push_slot(v, type) && (!vtype_has_half(type) || push_slot(v, VTYPE_HALF));
}

static bool take_slot(Verifier *v, VType expected, VType *actual) {
  TypeFrame *frame = &v->method.frame;
  if (frame->depth == 0) return verify_fail(v, "Operand stack underflow");
  *actual = frame->stack[--frame->depth];
  return *actual == expected || vtype_expect(v, expected, *actual, "stack", frame->depth) ||
         verify_fail(v, "Bad type on operand stack");
}

bool frame_take(Verifier *v, VType expected, VType *actual) {
  if (!vtype_has_half(expected)) return take_slot(v, expected, actual);
  if (v->method.frame.depth < 2) return verify_fail(v, "Operand stack underflow");
  return take_slot(v, VTYPE_HALF, actual) && take_slot(v, expected, actual);
}

bool frame_pop(Verifier *v, VType expected) {
  VType actual;
  return frame_take(v, expected, &actual);
}

bool frame_load(Verifier *v, uint32_t local, VType expected, VType *actual) {
  const MethodCheck *m = &v->method;
  bool has_half = vtype_has_half(expected);
  if (local + has_half >= m->code.max_locals)
    return verify_fail(v, has_half ? "get long/double overflows locals"
                                   : "Local variable table overflow");
  *actual = locals_get(&m->space, m->frame.locals, local);
  return vtype_expect(v, expected, *actual, "locals", local) ||
         verify_fail(v, "Bad local variable type");
}

static void set_local(MethodCheck *m, uint32_t local, VType type) {
  m->frame.locals = locals_set(&m->space, m->frame.locals, local, type);
}

bool frame_store(Verifier *v, uint32_t local, VType type) {
  MethodCheck *m = &v->method;
  uint32_t last = local + vtype_has_half(type);
  if (last >= m->code.max_locals) return verify_fail(v, "Local variable table overflow");
  /* Overwriting half of a long or double loses the other. */
  if (locals_get(&m->space, m->frame.locals, local) == VTYPE_HALF)
    set_local(m, local - 1, VTYPE_TOP);
  if (vtype_has_half(locals_get(&m->space, m->frame.locals, last)))
    set_local(m, last + 1, VTYPE_TOP);
  set_local(m, local, type);
  if (last > local) set_local(m, last, VTYPE_HALF);
  return true;
}

/* A shuffle (pop, dup, swap) cuts the stack below all that it pops, and below the first slot that
 * it pushes. Neither cut may go through a long or double. */
bool frame_shuffle(Verifier *v, Opcode opcode) {
  const OpcodeInfo *info = &opcode_table[opcode];
  uint32_t cut = info->push_count ? (uint32_t)info->pushes[0] - '0' : 0;
  VType popped[sizeof info->pops];
  for (uint32_t i = info->pop_count; i-- > 0;) {
    if (!take_slot(v, VTYPE_TOP, &popped[i])) return false;
    if (popped[i] == VTYPE_TOP || (popped[i] == VTYPE_HALF && (i == 0 || i == cut))) {
      v->reason = arena_format(&v->arena, "Type %s (current frame, stack[%u]) is not a whole value",
                               vtype_text(v, popped[i]), v->method.frame.depth);
      return verify_fail(v, "Bad type on operand stack");
    }
  }
  for (const char *digit = info->pushes; *digit; digit++) /* each numbers a popped slot */
    if (!push_slot(v, popped[*digit - '0'])) return false;
  return true;
}

void frame_initialize(Verifier *v, VType uninitialized, VType type) {
  MethodCheck *m = &v->method;
  TypeFrame *frame = &m->frame;
  frame->locals = locals_initialize(&m->space, frame->locals, uninitialized, type);
  for (uint32_t i = 0; i < frame->depth; i++)
    if (frame->stack[i] == uninitialized) frame->stack[i] = type;
  m->space.steps += frame->depth / SLOTS_PER_STEP; /* the method's work is limited */
  if (uninitialized == VTYPE_UNINITIALIZED_THIS) frame->is_this_uninitialized = false;
}
