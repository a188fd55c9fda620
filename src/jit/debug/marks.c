/* Breakpoints and watches, as marks on instructions, and what debuggers need of optimized code. A
 * method with a mark is entered in its hooked code, and is neither optimized nor inlined. */
#include "jit/debug/debug.h"
#include "jit/deopt/optimized.h"
#include "jit/policy/first_code.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/known/intrinsics.h"
#include "runtime/known/known.h"
#include "runtime/metadata/versions.h"
#include "runtime/threads/thread_list.h"

uint8_t debug_needs;

/* Set when a method gets its first mark, and cleared by debug_apply_marks. */
static bool has_new_marks, has_marked_intrinsic;

/* Object's constructor is the one method whose baseline code has no poll. */
static Method *object_constructor(void) {
  return method_running(
      class_declared_method(known_class_now(KNOWN_Object), SYMBOL("<init>"), SYMBOL("()V")));
}

/* The entry of an obsolete method must go on forwarding. */
static void set_entry(Method *method, const void *entry) {
  if (!method->is_obsolete) STORE_RELEASE(&method->entry, entry);
}

static void hook_object_constructor(void) {
  Method *method = object_constructor();
  const Code *code = method_try_prepare(method) ? hooked_code_of(method) : NULL;
  if (code) set_entry(method, code->instructions);
}

/* Their next calls make new stubs, which can report. */
static void forget_direct_stubs(Class *class, UNUSED void *context) {
  for (Method *method = class->methods; method < class->methods + class->method_count; method++) {
    if (method->access & ACC_NATIVE &&
        code_at((const char *)method->entry + 1)->kind == CODE_DIRECT_NATIVE)
      set_entry(method, execution_first_entry);
  }
}

static void add_needs(void *needs) {
  bool adds_entries = *(uint8_t *)needs & ~debug_needs & NEED_ENTRIES;
  STORE_RELAXED(&debug_needs, debug_needs | *(uint8_t *)needs);
  optimized_invalidate_users(NULL, NULL);
  if (!adds_entries) return;
  hook_object_constructor();
  loader_visit_classes(forget_direct_stubs, NULL);
}

void debug_add_needs(Thread *thread, uint8_t needs) {
  if (!thread) STORE_RELAXED(&debug_needs, debug_needs | needs);
  if (needs & ~LOAD_RELAXED(&debug_needs)) thread_stop_world(thread, add_needs, &needs);
}

static void add_mark(Method *method, MethodHooks *hooks) {
  if (hooks->mark_count++ > 0) return;
  set_entry(method, hooks->code->instructions);
  has_new_marks = true;
  has_marked_intrinsic |= intrinsic_of(method) != NO_INTRINSIC;
}

static void remove_mark(Method *method, const MethodState *state) {
  if (--state->hooks->mark_count > 0) return;
  if (method == object_constructor() && debug_has_need(NEED_ENTRIES)) return;
  set_entry(method,
            state->baseline ? (const void *)state->baseline->instructions : execution_first_entry);
}

bool debug_set_mark(Method *method, Bci bci, Mark mark, bool is_on) {
  if (!is_on && !method_is_marked(method)) return true;
  if (!method_state(method) && !method_try_prepare(method)) return false;
  MethodState *state = method_state(method);
  if (!state) return true; /* the VM's own C runs in place of the bytecode */
  if (!hooked_code_of(method)) return false;
  uint8_t before = state->hooks->marks[bci.value];
  uint8_t after = is_on ? before | mark : before & ~mark;
  state->hooks->marks[bci.value] = after;
  if (after && !before) add_mark(method, state->hooks);
  if (before && !after) remove_mark(method, state);
  return true;
}

static bool is_marked(const Method *method, UNUSED void *context) {
  return method_is_marked(method);
}

/* Optimized code keeps no list of the intrinsics that it has used. */
void debug_apply_marks(void) {
  if (!has_new_marks) return;
  optimized_invalidate_users(has_marked_intrinsic ? NULL : is_marked, NULL);
  has_new_marks = has_marked_intrinsic = false;
  for (const Thread *thread = NULL; (thread = thread_next(thread));) {
    JavaFrame frame;
    for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame))
      if (method_is_marked(frame.method)) debug_hook_frame(&frame);
  }
}
