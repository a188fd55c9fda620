/* Reading and writing the local variables of a stopped thread's frames. A baseline frame has each
 * in its slot. An optimized one is read through its records, and written through edits. */
#include "classfile/refmap/named_locals.h"
#include "jit/debug/debug.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/records.h"
#include "runtime/metadata/versions.h"
#include "runtime/objects/objects.h"

/* The collector goes by the same map. A subroutine's also depends on its callers, which only a
 * baseline frame has at hand; in an optimized one, the debugger's word has to do. */
bool debug_holds_reference(const JavaFrame *frame, uint32_t slot) {
  MethodState *state = method_state(frame->method);
  if (state->subroutine_count > 0 && frame->code->kind == CODE_OPTIMIZED)
    return named_local_at(&state->bytecode, frame->bci, slot).type == TYPE_REFERENCE;
  ClassFileError error;
  uint64_t bits[(state->bytecode.max_locals + state->bytecode.max_stack) / 64 + 1];
  refmap_resolve(method_maps(frame->method, state, &error), (Bci){frame->bci},
                 (const uint32_t *)(frame->fp + baseline_jsr_offset(frame->method, state, 0)),
                 bits);
  return bits[slot / 64] >> slot % 64 & 1;
}

int32_t debug_slot_of(const JavaFrame *frame, const Object *object) {
  if (!debug_frame_has_bytecode(frame)) return -1;
  uint32_t slot = 0, count = method_state(frame->method)->bytecode.max_locals;
  while (slot < count &&
         (frame_local_object(frame, slot) != object || !debug_holds_reference(frame, slot)))
    slot++;
  return (int32_t)slot;
}

static DebugOutcome check_access(const JavaFrame *frame, const LocalAccess *access) {
  Bytecode newest; /* a redefinition that keeps the code may still rename its variables */
  const Bytecode *code = &newest;
  method_bytecode(method_newest(frame->method), &newest);
  uint32_t slot = access->slot, last = slot + type_slots(access->type) - 1;
  if (slot >= code->max_locals || last >= code->max_locals) return DEBUG_NO_LOCAL;
  Type named = named_local_at(code, frame->bci, slot).type;
  if (named_locals_have_table(code) && named != access->type)
    return named == TYPE_VOID ? DEBUG_NO_LOCAL : DEBUG_WRONG_TYPE;
  if (access->type == TYPE_REFERENCE) {
    if (debug_holds_reference(frame, slot)) return DEBUG_DONE;
    return named == TYPE_VOID ? DEBUG_NO_LOCAL : DEBUG_WRONG_TYPE;
  }
  bool hits_reference = debug_holds_reference(frame, slot) || debug_holds_reference(frame, last);
  return hits_reference ? DEBUG_WRONG_TYPE : DEBUG_DONE;
}

/* ---- Optimized frames ---- */

static uint32_t outermost_height(const JavaFrame *frame, uint32_t height) {
  for (uint32_t state = record_of_state(frame->code, frame->scope).caller; state;
       state = record_of_state(frame->code, state).caller)
    height--;
  return height;
}

static ValueReader reader_at(const JavaFrame *frame, uint32_t slot) {
  ValueReader reader = {frame, record_of_state(frame->code, frame->scope).locations, NULL, 0};
  for (; slot > 0; slot--) record_value(&reader);
  return reader;
}

bool debug_allocate_objects(Thread *thread, LocalAccess *access) {
  const VirtualShape *shapes = access->missing.items;
  Object *objects =
      array_new_of(thread, known_class_now(KNOWN_Object), (int32_t)access->missing.count);
  for (int32_t i = 0; objects && i < array_length(objects); i++) {
    Object *object = class_is_array(shapes[i].class)
                         ? array_new(thread, shapes[i].class, shapes[i].length)
                         : object_allocate(thread, shapes[i].class);
    if (!object) objects = NULL;
    if (objects) array_set(objects, i, object);
  }
  free(access->missing.items);
  access->missing = (Scratch){0};
  access->objects = objects;
  return objects != NULL;
}

/* From now on the frame has to use these very objects, so it can't go on in its code. */
static bool find_virtuals(const DebugStack *stack, const JavaFrame *frame, uint32_t height,
                          LocalAccess *access, Value *virtuals) {
  if (edits_get(stack->debuggee, height, EDIT_VIRTUALS, virtuals)) return true;
  if (!deopt_fill_virtuals(frame, access->objects, &access->missing)) return false;
  *virtuals = object_value(access->objects);
  edits_put(stack->debuggee, height, EDIT_VIRTUALS, TYPE_REFERENCE, *virtuals);
  debug_refresh(stack);
  return true;
}

static DebugOutcome access_optimized(const DebugStack *stack, const JavaFrame *frame,
                                     LocalAccess *access) {
  uint32_t height = debug_frame_count(stack) - 1 - access->depth;
  if (access->writes) {
    edits_put(stack->debuggee, height, access->slot, access->type, access->value);
    debug_refresh(stack);
    return DEBUG_DONE;
  }
  if (edits_get(stack->debuggee, height, access->slot, &access->value)) return DEBUG_DONE;
  ValueReader reader = reader_at(frame, access->slot);
  int32_t index = record_virtual_index(&reader);
  if (index < 0) {
    access->value = record_value(&reader);
    return DEBUG_DONE;
  }
  Value virtuals;
  if (!find_virtuals(stack, frame, outermost_height(frame, height), access, &virtuals))
    return DEBUG_NEEDS_OBJECTS;
  access->value = object_value(array_get(virtuals.object, index));
  return DEBUG_DONE;
}

/* Ordinary code may still mean to read an operand from the local, so the frame moves first. */
static DebugOutcome access_baseline(const JavaFrame *frame, LocalAccess *access) {
  if (!access->writes) {
    access->value = *baseline_slot(frame, access->slot);
    return DEBUG_DONE;
  }
  if (!hooked_move_frame(frame)) return DEBUG_OPAQUE;
  *baseline_slot(frame, access->slot) = access->value;
  return DEBUG_DONE;
}

/* A JNI stub keeps the receiver first in its frame. */
static DebugOutcome access_native(const JavaFrame *frame, LocalAccess *access) {
  if (frame->code->kind != CODE_JNI_NATIVE || access->writes || access->slot != 0 ||
      access->type != TYPE_REFERENCE || method_is_static(frame->method))
    return DEBUG_OPAQUE;
  access->value = ((const Value *)frame->fp)[-1];
  return DEBUG_DONE;
}

DebugOutcome debug_access_local(const DebugStack *stack, LocalAccess *access) {
  JavaFrame frame;
  if (!debug_find_frame(stack, access->depth, &frame)) return DEBUG_NO_FRAME;
  if (!debug_frame_has_bytecode(&frame)) return access_native(&frame, access);
  if (access->writes && stack->is_copy) return DEBUG_OPAQUE;
  DebugOutcome outcome = check_access(&frame, access);
  if (outcome) return outcome;
  return frame.code->kind == CODE_OPTIMIZED ? access_optimized(stack, &frame, access)
                                            : access_baseline(&frame, access);
}
