/* Reads the frames of the StackMapTable attribute (JVMS 4.7.4), and checks that the verifier's
 * current frame is assignable to them. */
#include "classfile/reader.h"
#include "classfile/verify/verifier.h"

enum {
  FRAME_ONE_ITEM = 64,
  FRAME_RESERVED = 128,
  FRAME_ONE_ITEM_EXTENDED = 247,
  FRAME_SAME_EXTENDED = 251, /* those just below chop, and those above append */
  FRAME_FULL = 255,
};

enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED = 8 };

typedef struct MapReader {
  Verifier *v;
  Reader in;
  TypeFrame frame;
  uint32_t local_count;
  uint32_t uninitialized_this_count; /* among the locals */
} MapReader;

/* ---- Reading ---- */

static bool malformed(MapReader *r, const char *fault) {
  if (r->in.overran) fault = "access beyond the end of attribute";
  return verify_fail_format(r->v,
                            arena_format(&r->v->arena, "StackMapTable format error: %s", fault));
}

static bool read_type(MapReader *r, VType *type) {
  static const VType simple[ITEM_OBJECT] = {VTYPE_TOP,
                                            VTYPE_INT,
                                            VTYPE_FLOAT,
                                            VTYPE_DOUBLE,
                                            VTYPE_LONG,
                                            VTYPE_NULL,
                                            VTYPE_UNINITIALIZED_THIS};
  const MethodCheck *m = &r->v->method;
  uint32_t tag = reader_u8(&r->in);
  if (r->in.overran || tag > ITEM_UNINITIALIZED) return malformed(r, "bad verification type");
  if (tag < ITEM_OBJECT) {
    *type = simple[tag];
    return true;
  }
  uint32_t operand = reader_u16(&r->in);
  if (tag == ITEM_OBJECT) {
    if (pool_tag(r->v->file, operand) != CONSTANT_Class) return malformed(r, "bad class index");
    *type = vtype_of_class(r->v, operand);
    return true;
  }
  *type = vtype_uninitialized(operand);
  bool is_new = operand < m->code.length && m->bci_info[operand].is_instruction &&
                m->code.bytes[operand] == OP_new;
  return is_new || malformed(r, "bad offset for Uninitialized");
}

static bool append_slot(MapReader *r, VType type) {
  MethodCheck *m = &r->v->method;
  if (r->local_count == m->code.max_locals) return malformed(r, "bad type array size");
  r->frame.locals = locals_set(&m->space, r->frame.locals, r->local_count++, type);
  r->uninitialized_this_count += type == VTYPE_UNINITIALIZED_THIS;
  return true;
}

static bool read_locals(MapReader *r, uint32_t count) {
  for (VType type = VTYPE_TOP; count > 0; count--) {
    if (!read_type(r, &type) || !append_slot(r, type)) return false;
    if (vtype_has_half(type) && !append_slot(r, VTYPE_HALF)) return false; /* a long or double */
  }
  return true;
}

static bool chop_locals(MapReader *r, uint32_t count) {
  LocalsSpace *space = &r->v->method.space;
  while (count > 0) {
    if (r->local_count == 0) return malformed(r, "bad chop");
    VType type = locals_get(space, r->frame.locals, --r->local_count);
    r->frame.locals = locals_set(space, r->frame.locals, r->local_count, VTYPE_TOP);
    r->uninitialized_this_count -= type == VTYPE_UNINITIALIZED_THIS;
    count -= type != VTYPE_HALF;
  }
  return true;
}

static bool read_stack(MapReader *r, uint32_t count) {
  TypeFrame *frame = &r->frame;
  frame->stack = ARENA_NEW(&r->v->method.arena, VType, 2 * count);
  for (VType type = VTYPE_TOP; count > 0; count--) {
    if (!read_type(r, &type)) return false;
    frame->stack[frame->depth++] = type;
    if (vtype_has_half(type)) frame->stack[frame->depth++] = VTYPE_HALF;
  }
  return frame->depth <= r->v->method.code.max_stack || malformed(r, "bad type array size");
}

/* Turns the reader's frame into the next one, which lies `*delta` further on. */
static bool read_frame(MapReader *r, uint32_t *delta) {
  uint32_t kind = reader_u8(&r->in);
  r->frame.depth = 0;
  if (kind < FRAME_RESERVED) {
    *delta = kind % FRAME_ONE_ITEM;
    return kind < FRAME_ONE_ITEM || read_stack(r, 1);
  }
  *delta = reader_u16(&r->in);
  if (kind < FRAME_ONE_ITEM_EXTENDED) return malformed(r, "reserved frame type");
  if (kind == FRAME_ONE_ITEM_EXTENDED) return read_stack(r, 1);
  if (kind < FRAME_SAME_EXTENDED) return chop_locals(r, FRAME_SAME_EXTENDED - kind);
  if (kind < FRAME_FULL) return read_locals(r, kind - FRAME_SAME_EXTENDED);
  *r = (MapReader){.v = r->v, .in = r->in};
  return read_locals(r, reader_u16(&r->in)) && read_stack(r, reader_u16(&r->in));
}

static bool read_frames(MapReader *r) {
  MethodCheck *m = &r->v->method;
  uint32_t bci = UINT32_MAX;
  for (uint32_t left = reader_u16(&r->in); left > 0; left--) {
    locals_freeze(&m->space); /* later changes copy, so the frames so far keep their locals */
    uint32_t delta;
    if (!read_frame(r, &delta)) return false;
    if (r->in.overran) break;
    bci += delta + 1;
    if (bci >= m->code.length || !m->bci_info[bci].is_instruction)
      return verify_fail(r->v, "StackMapTable error: bad offset");
    TypeFrame *frame = ARENA_NEW(&m->arena, TypeFrame, 1);
    *frame = r->frame;
    frame->is_this_uninitialized = r->uninitialized_this_count > 0;
    m->bci_info[bci].frame = frame;
  }
  locals_freeze(&m->space);
  return reader_is_done(&r->in) || malformed(r, "wrong attribute size");
}

static bool read_arguments(MapReader *r) {
  const Verifier *v = r->v;
  const MethodCheck *m = &v->method;
  if (!(member_method_access(v->file, m->code.method) & ACC_STATIC)) {
    r->frame.is_this_uninitialized =
        member_name(v->file, m->code.method) == SYMBOL("<init>") && v->this_type != v->object_type;
    VType receiver = r->frame.is_this_uninitialized ? VTYPE_UNINITIALIZED_THIS : v->this_type;
    if (!append_slot(r, receiver)) return false;
  }
  for (uint32_t i = 0; i < m->descriptor->slot_count; i++)
    if (!append_slot(r, m->descriptor->slots[i])) return false;
  return true;
}

bool stack_map_read(Verifier *v) {
  MethodCheck *m = &v->method;
  MapReader r = {.v = v};
  if (!read_arguments(&r)) return false;
  m->frame = r.frame;
  m->frame.stack = ARENA_NEW(&m->arena, VType, m->code.max_stack);
  Attribute table = classfile_attribute(v->file, m->code.attributes, "StackMapTable");
  if (!table.bytes) return true;
  r.in = reader_over(table.bytes, table.length);
  return read_frames(&r);
}

/* ---- Matching ---- */

static bool accepts_local(void *context, uint32_t index, VType to, VType from) {
  return vtype_expect(context, to, from, "locals", index);
}

bool stack_map_accepts(Verifier *v, const TypeFrame *to, const TypeFrame *from) {
  LocalsSpace *space = &v->method.space;
  if (to->depth != from->depth) {
    v->reason = "Current frame's stack size doesn't match stackmap.";
    return false;
  }
  if (!locals_accept(space, to->locals, from->locals, accepts_local, v)) return false;
  for (uint32_t i = 0; i < to->depth; i++) {
    if (to->stack[i] == from->stack[i]) continue;
    if (!vtype_expect(v, to->stack[i], from->stack[i], "stack", i)) return false;
  }
  space->steps += 1 + to->depth / SLOTS_PER_STEP; /* the method's work is limited */
  if (to->is_this_uninitialized || !from->is_this_uninitialized) return verify_is_within_limit(v);
  v->reason = "Current frame's flags are not assignable to stack map frame's.";
  return false;
}

const TypeFrame *stack_map_at_target(Verifier *v, uint32_t target) {
  const TypeFrame *frame = target < v->method.code.length ? v->method.bci_info[target].frame : NULL;
  if (!frame) verify_fail(v, "Expecting a stackmap frame at branch target %d", (int32_t)target);
  return frame;
}

bool stack_map_check_jump(Verifier *v, uint32_t target) {
  const TypeFrame *frame = stack_map_at_target(v, target);
  return frame && (stack_map_accepts(v, frame, &v->method.frame) ||
                   verify_fail(v, "Inconsistent stackmap frames at branch target %u", target));
}
