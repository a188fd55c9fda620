/* Finds the places where deoptimization enters baseline code, and makes the resumable version: a
 * second compilation of a method, which can be entered at every instruction. */
#include "base/stats.h"
#include "jit/baseline/baseline.h"
#include "jit/code/print.h"

/* A resumable version keeps no operand in a register, and has a Site for every instruction. This is
 * how many times the size of the ordinary code is reserved for it. */
enum { RESUMABLE_GROWTH = 4 };

STAT(resumable_bytes, "deoptimization", "bytes of resumable code");
STAT(reserved_bytes, "deoptimization", "bytes that were reserved for that code");

static Mutex resumable_lock = MUTEX(COMPILATION);

static const void *find_site(const Code *code, SiteKind kind, uint32_t bci) {
  const Site *sites = code_sites(code);
  for (uint32_t i = 0; i < code->site_count; i++) {
    if (sites[i].kind == kind && sites[i].bci == bci) return code->instructions + sites[i].offset;
  }
  return NULL;
}

/* The first call that is outside the method's body is that of the stack check. */
const void *baseline_entry_point(const Method *method) {
  return find_site(method_state(method)->baseline, SITE_OUTSIDE, 0);
}

const void *baseline_return_point(const Method *method, Bci bci) {
  return find_site(method_state(method)->baseline, SITE_CALL, bci.value);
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

const void *baseline_resume_point(Method *method, Bci bci) {
  DOES_NOT_COLLECT;
  const void *pc = find_site(resumable_code(method, method_state(method)), SITE_RESUME, bci.value);
  ASSERT(pc, "%s has no instruction at %u", method_full_name(method).text, bci.value);
  return pc;
}
