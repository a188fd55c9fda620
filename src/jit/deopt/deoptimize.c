/* Replacing an optimized frame with one baseline frame for each of its activations.
 *
 * The virtual objects, which escape analysis removed, are allocated first. That may run a GC, and
 * nothing later does: the frames are laid out in an image that the trap stub copies over the old
 * frame. The oldest of them keeps that frame's links.
 *
 * An activation that is in a call goes on in its method's ordinary code, as if the call returned
 * there. Any other goes on in the resumable version, which can be entered at any instruction. */
#include "base/stats.h"
#include "counters/thread/events.h"
#include "jit/asm/masm_vector.h"
#include "jit/baseline/baseline.h"
#include "jit/deopt/boxes.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/edits.h"
#include "jit/deopt/records.h"
#include "runtime/exception.h"
#include "runtime/frame_clearing.h"
#include "runtime/threads/monitor.h"

STAT(frames_rebuilt, "deoptimization", "baseline frames rebuilt");
STAT(objects_allocated, "deoptimization", "virtual objects allocated");
STAT(locks_taken, "deoptimization", "elided locks taken");

typedef struct Deoptimizer {
  Thread *thread;
  const JavaFrame *frame;
  SiteRecord site;
  Type result_type; /* of the call that has returned, if any */
  Value result;
  StateRecord *states; /* the innermost first */
  uint32_t state_count;
  const uint8_t *virtual_records;
  uint32_t virtual_count;
  Object **virtuals;
  bool are_filled; /* a debugger has had the virtual objects made, and may have changed them */
  uint32_t height; /* of the outermost activation, if the thread has a debugger's edits */
} Deoptimizer;

/* ---- Virtual objects ---- */

typedef struct VirtualRecord {
  Class *class;
  int32_t length;
  uint32_t lock_count, field_count;
  bool is_box;
} VirtualRecord;

static VirtualRecord read_virtual(ValueReader *reader) {
  VirtualRecord record;
  record.class = meta_address((MetaRef)record_number(&reader->next));
  record.length = (int32_t)record_number(&reader->next);
  record.lock_count = (uint32_t)record_number(&reader->next);
  record.is_box = record_number(&reader->next);
  record.field_count = (uint32_t)record_number(&reader->next);
  return record;
}

/* The lanes of a mask become booleans. */
static void copy_lanes(Object *array, const uint8_t *lanes, size_t lane_bytes) {
  char *elements = ((Array *)array)->elements;
  size_t count = (size_t)array_length(array);
  if (object_class(array)->component->type == TYPE_BOOLEAN) {
    for (size_t i = 0; i < count; i++) elements[i] = lanes[i * lane_bytes] != 0;
  } else {
    memcpy(elements, lanes, count * lane_bytes);
  }
}

/* Reads a virtual object's fields into `object`, or skips them if that is NULL. */
static void read_fields(ValueReader *reader, uint32_t count, Object *object) {
  for (; count > 0; count--) {
    uint64_t offset = record_number(&reader->next);
    Type type = (Type)record_number(&reader->next);
    if (type == TYPE_VECTOR) {
      const uint8_t *lanes = record_vector(reader);
      if (object) copy_lanes(object, lanes, offset);
    } else {
      Value value = record_value(reader);
      if (object) value_store((char *)object + offset, type, value);
    }
  }
}

/* The frames' handlers may need any of these objects, so an OutOfMemoryError could be thrown only
 * by skipping them. A full heap is overdrawn instead, and the program's next allocation fails. */
static Object *allocate_virtual(Allocator *allocator, VirtualRecord record) {
  const Shape *shape = &record.class->shape;
  allocator->may_exceed_limit = true;
  Object *object = class_is_array(record.class) ? heap_new_array(allocator, shape, record.length)
                                                : heap_new_instance(allocator, shape);
  allocator->may_exceed_limit = false;
  if (!object) fatal("the heap's whole range is full of the objects of deoptimized frames");
  return object;
}

static void allocate_virtuals(const Deoptimizer *d) {
  ValueReader reader = {d->frame, d->virtual_records, NULL, 0};
  for (uint32_t i = 0; i < d->virtual_count; i++) {
    VirtualRecord record = read_virtual(&reader);
    d->virtuals[i] = allocate_virtual(&d->thread->allocator, record);
    read_fields(&reader, record.field_count, record.is_box ? d->virtuals[i] : NULL);
    if (record.is_box) d->virtuals[i] = box_share(d->virtuals[i]);
  }
  stat_add(&objects_allocated, d->virtual_count);
}

/* Also takes the locks that were left out, of these objects and of allocated ones. No other thread
 * knows them, so that can't block. Only the frame's thread does it. */
static void fill_virtuals(const Deoptimizer *d) {
  ValueReader reader = {d->frame, d->virtual_records, d->virtuals, 0};
  for (uint32_t i = 0; i < d->virtual_count; i++) {
    VirtualRecord record = read_virtual(&reader);
    read_fields(&reader, record.field_count,
                record.is_box || d->are_filled ? NULL : d->virtuals[i]);
    for (; d->thread && record.lock_count > 0; record.lock_count--)
      monitor_enter(d->thread, d->virtuals[i]);
  }
  for (uint64_t left = record_number(&reader.next); d->thread && left > 0; left--) {
    monitor_enter(d->thread, record_value(&reader).object);
    stat_add(&locks_taken, 1);
  }
  atomic_thread_fence(memory_order_release);
}

/* ---- A debugger's edits ---- */

static bool has_edits(const Deoptimizer *d) { return UNLIKELY(d->thread->hooks & HOOK_EDITS); }

/* A debugger may suspend the thread in a collection, so this comes after the allocations. */
static void adopt_edits(Deoptimizer *d) {
  d->height = debug_own_height(d->thread) + 1 - d->state_count;
  Value objects;
  d->are_filled = edits_get(d->thread->debuggee, d->height, EDIT_VIRTUALS, &objects);
  for (uint32_t i = 0; d->are_filled && i < d->virtual_count; i++)
    d->virtuals[i] = array_get(objects.object, (int32_t)i);
}

/* ---- Frames ---- */

static FrameImage *new_image(Thread *thread, char *sp, const char *top) {
  Scratch *scratch = &thread->frame_image;
  size_t size_bytes = sizeof(FrameImage) + (size_t)(top - sp);
  if (size_bytes > scratch->capacity) {
    scratch->items = checked_realloc(scratch->items, size_bytes);
    scratch->capacity = (uint32_t)size_bytes;
  }
  FrameImage *image = memset(scratch->items, 0, size_bytes);
  image->resume.sp = sp;
  image->size_bytes = (uintptr_t)(top - sp);
  return image;
}

/* The place in the image that will be copied to the stack at `address`. */
static void *in_image(FrameImage *image, const char *address) {
  return (char *)image->words + (address - image->resume.sp);
}

static uint32_t frame_bytes_of(const StateRecord *state) {
  return method_state(state->method)->baseline->frame_bytes;
}

/* The fp of the callee of a frame that has this sp. */
static char *callee_fp(char *sp) { return sp - sizeof(FrameLinks); }

static Value *slot_of(FrameImage *image, const char *fp, const Method *method, uint32_t slot) {
  return in_image(image, fp + baseline_slot_offset(method, slot));
}

/* The number of locals and stack slots, without the subroutines' hidden slots. */
static uint32_t frame_slot_count(const StateRecord *state) {
  return state->slot_count - method_state(state->method)->subroutine_count;
}

static void fill_frame(const Deoptimizer *d, const StateRecord *state, FrameImage *image,
                       char *fp) {
  const Method *method = state->method;
  ValueReader reader = {d->frame, state->locations, d->virtuals, 0};
  for (uint32_t i = 0; i < frame_slot_count(state); i++)
    *slot_of(image, fp, method, i) = record_value(&reader);
  for (uint32_t i = 0; i < method_state(method)->subroutine_count; i++) {
    int32_t *jsr_bci = in_image(image, fp + baseline_jsr_offset(method, method_state(method), i));
    *jsr_bci = record_value(&reader).i;
  }
  if (!(method->access & ACC_SYNCHRONIZED)) return;
  Object *lock = record_value(&reader).object;
  if (!lock) {
    lock =
        method_is_static(method) ? method->holder->mirror : slot_of(image, fp, method, 0)->object;
  }
  *(Object **)in_image(image, fp + BASELINE_LOCK_OFFSET) = lock;
}

static void edit_frame(const Deoptimizer *d, uint32_t index, FrameImage *image, const char *fp) {
  const Method *method = d->states[index].method;
  uint32_t height = d->height + d->state_count - 1 - index;
  for (uint32_t i = 0; i < method_state(method)->bytecode.max_locals; i++)
    edits_get(d->thread->debuggee, height, i, slot_of(image, fp, method, i));
}

static const void *resume_point(const Deoptimizer *d, const StateRecord *state, FrameImage *image,
                                char *fp) {
  Method *method = state->method;
  if (state->resume == RESUME_ENTRY)
    return baseline_entry_point(d->thread, method); /* it was just called */
  const void *pc = /* RESUME_AFTER is within the instruction, and RESUME_AT before it */
      state->resume == RESUME_AFTER ? baseline_return_point(d->thread, method, (Bci){state->bci})
                                    : NULL;
  if (pc) return pc;
  if (state->resume == RESUME_AT || exception_pending(d->thread))
    return baseline_resume_point(d->thread, method, (Bci){state->bci});
  /* An instruction that the baseline does not make by a call has just ended. */
  if (d->result_type != TYPE_VOID) {
    Value *slot = slot_of(image, fp, method, frame_slot_count(state));
    *slot = d->result;
    if (d->result_type == TYPE_INT) slot->i = (int32_t)d->result.j;
  }
  const uint8_t *bytes = method_state(method)->bytecode.bytes;
  uint32_t next_bci = state->bci + instruction_length(bytes, state->bci);
  events_fall_through(d->thread, method, state->bci, next_bci);
  return baseline_resume_point(d->thread, method, (Bci){next_bci});
}

/* With an exception, one more frame stands for the callee that threw it. */
static const FrameImage *build_image(const Deoptimizer *d) {
  bool throws = exception_pending(d->thread);
  char *fp = d->frame->fp;
  char *sp = NULL;
  for (uint32_t i = d->state_count; i-- > 0; fp = callee_fp(sp))
    sp = fp - frame_bytes_of(&d->states[i]);
  FrameImage *image = new_image(d->thread, throws ? fp : sp, d->frame->fp);

  fp = d->frame->fp;
  for (uint32_t i = d->state_count; i-- > 0;) {
    const StateRecord *state = &d->states[i];
    fill_frame(d, state, image, fp);
    if (d->thread->counters) {
      *(uint64_t **)in_image(image, fp + baseline_bank_offset(state->method)) =
          events_enter_baseline(d->thread, state->method, state->bci);
    }
    if (has_edits(d)) edit_frame(d, i, image, fp);
    image->resume.fp = fp;
    image->resume.pc = resume_point(d, state, image, fp);
    fp = callee_fp(fp - frame_bytes_of(state));
    if (i == 0 && !throws) break;
    *(FrameLinks *)in_image(image, fp) = (FrameLinks){image->resume.fp, image->resume.pc};
  }
  if (throws) image->resume = (Resume){fp, image->resume.sp, stubs.unwind};
  image->result = image->float_result = d->result;
  stat_add(&frames_rebuilt, d->state_count);
  return image;
}

/* ---- Entry points ---- */

bool deopt_reserve_room(const Code *code) {
  for (uint32_t i = 0; i < code->site_count; i++) {
    for (uint32_t state = record_of_site_at(code, i).state; state;) {
      StateRecord record = record_of_state(code, state);
      if (!baseline_reserve_resumable(record.method)) return false;
      state = record.caller;
    }
  }
  return true;
}

/* Returns the site's detail. */
static uint64_t find_virtuals(Deoptimizer *d) {
  ValueReader reader;
  uint64_t detail = record_detail(d->frame, d->site, &reader);
  for (uint32_t i = 0; i < SITE_OPERAND_COUNT; i++) record_value(&reader);
  d->virtual_count = (uint32_t)record_number(&reader.next);
  d->virtual_records = reader.next;
  return detail;
}

static bool has_shape(const Object *object, VirtualRecord record) {
  return object_class(object) == record.class &&
         (!class_is_array(record.class) || array_length(object) == record.length);
}

bool deopt_fill_virtuals(const JavaFrame *frame, Object *objects, Scratch *shapes) {
  Deoptimizer d = {.frame = frame, .site = record_of_site(frame)};
  find_virtuals(&d);
  CLEARED_ARRAY(Object *, virtuals, d.virtual_count + 1);
  bool fit = objects && array_length(objects) == (int32_t)d.virtual_count;
  ValueReader reader = {frame, d.virtual_records, NULL, 0};
  for (int32_t i = 0; i < (int32_t)d.virtual_count; i++) {
    VirtualRecord record = read_virtual(&reader);
    *(VirtualShape *)scratch_push(shapes, sizeof(VirtualShape)) =
        (VirtualShape){record.class, record.length};
    fit = fit && has_shape(array_get(objects, i), record);
    virtuals[i] = fit ? array_get(objects, i) : NULL;
    read_fields(&reader, record.field_count, record.is_box ? virtuals[i] : NULL);
    if (fit && record.is_box) array_set(objects, i, virtuals[i] = box_share(virtuals[i]));
  }
  d.virtuals = virtuals;
  if (fit) fill_virtuals(&d);
  return fit;
}

static void read_site(Deoptimizer *d) {
  uint64_t detail = find_virtuals(d);
  bool has_returned = !action_is_trap(d->site.action) && !exception_pending(d->thread);
  d->result_type = has_returned ? (Type)detail : TYPE_VOID; /* a call's detail is its type */
  if (d->result_type != TYPE_VOID)
    d->result = frame_registers(d->frame)->regs[convention_result(d->result_type)];
}

const FrameImage *deoptimize(Thread *thread, const JavaFrame *frame) {
  Deoptimizer d = {.thread = thread, .frame = frame, .site = record_of_site(frame)};
  read_site(&d);
  for (uint32_t state = d.site.state; state; state = record_of_state(frame->code, state).caller)
    d.state_count++;

  CLEARED_ARRAY(StateRecord, states, d.state_count);
  d.states = states;
  for (uint32_t i = 0; i < d.state_count; i++)
    states[i] = record_of_state(frame->code, i ? states[i - 1].caller : d.site.state);

  /* The site's map covers all that its state names, so the values stay good through collections. */
  CLEARED_ARRAY(Object *, virtuals, d.virtual_count + 1);
  d.virtuals = virtuals;
  allocate_virtuals(&d);
  if (has_edits(&d)) adopt_edits(&d);
  fill_virtuals(&d);
  events_leave_optimized(thread, d.site.site_counts); /* adds the counts that were put off */
  const FrameImage *image = build_image(&d);
  if (has_edits(&d)) edits_drop_applied(thread->debuggee, d.height);
  if (UNLIKELY(thread->hooks)) debug_update_own_hooks(thread);
  return image;
}
