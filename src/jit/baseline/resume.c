/* Finds the places where deoptimization enters baseline code, and makes the resumable version: a
 * second compilation of a method, which can be entered at every instruction. */
#include "base/stats.h"
#include "jit/baseline/hooked.h"
#include "jit/code/print.h"

/* A resumable version keeps no operand in a register, and has a Site for every instruction. This is
 * how many times the size of the ordinary code is reserved for it. */
enum { RESUMABLE_GROWTH = 4 };

STAT(resumable_bytes, "deoptimization", "bytes of resumable code");
STAT(reserved_bytes, "deoptimization", "bytes that were reserved for that code");

static Mutex resumable_lock = MUTEX(COMPILATION);

const void *baseline_find_site(const Code *code, SiteKind kind, Bci bci) {
  const Site *sites = code_sites(code);
  for (uint32_t i = 0; i < code->site_count; i++) {
    if (sites[i].kind == kind && sites[i].bci == bci.value)
      return code->instructions + sites[i].offset;
  }
  return NULL;
}

static const Code *code_for_calls(const Thread *thread, Method *method) {
  return hooked_code_if_wanted(thread, method) ?: method_state(method)->baseline;
}

/* The first call that is outside the method's body is that of the stack check. */
const void *baseline_entry_point(const Thread *thread, Method *method) {
  return baseline_find_site(code_for_calls(thread, method), SITE_OUTSIDE, (Bci){0});
}

const void *baseline_return_point(const Thread *thread, Method *method, Bci bci) {
  return baseline_find_site(code_for_calls(thread, method), SITE_CALL, bci);
}

static size_t reservation_bytes(const MethodState *state) {
  return (size_t)RESUMABLE_GROWTH * state->baseline->size_bytes;
}

bool baseline_reserve_resumable(const Method *method) {
  MethodState *state = method_state(method);
  if (LOAD_ACQUIRE(&state->has_reservation)) return true;
  mutex_lock(&resumable_lock);
  if (!state->resumable && code_space_reserve(reservation_bytes(state)))
    STORE_RELEASE(&state->has_reservation, true);
  bool can_resume = state->resumable || state->has_reservation;
  mutex_unlock(&resumable_lock);
  return can_resume;
}

void baseline_unreserve_resumable(MethodState *state) {
  if (state->has_reservation) code_space_unreserve(reservation_bytes(state));
  STORE_RELEASE(&state->has_reservation, false);
}

static const Code *resumable_code(Method *method, MethodState *state) {
  if (LOAD_ACQUIRE(&state->resumable)) return state->resumable;
  mutex_lock(&resumable_lock);
  if (!state->resumable) {
    Code *code = baseline_compile_resumable(method, state);
    ASSERT(code, "%s has outgrown its reservation of %zu bytes", method_full_name(method).text,
           reservation_bytes(state));
    stat_add(&resumable_bytes, code->size_bytes);
    stat_add(&reserved_bytes, reservation_bytes(state));
    baseline_unreserve_resumable(state);
    print_code(code, "");
    STORE_RELEASE(&state->resumable, code);
  }
  mutex_unlock(&resumable_lock);
  return state->resumable;
}

const void *baseline_resume_point(const Thread *thread, Method *method, Bci bci) {
  DOES_NOT_COLLECT;
  const Code *code =
      hooked_code_if_wanted(thread, method) ?: resumable_code(method, method_state(method));
  const void *pc = baseline_find_site(code, SITE_RESUME, bci);
  ASSERT(pc, "%s has no instruction at %u", method_full_name(method).text, bci.value);
  return pc;
}
