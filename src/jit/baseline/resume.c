/* The places where deoptimization enters baseline code. */
#include "jit/baseline/baseline.h"

#include "jit/print.h"

static Mutex resumable_lock;

static const void *find_site(const Code *code, SiteKind kind, uint32_t bci) {
  const Site *sites = code_sites(code);
  for (uint32_t i = 0; i < code->site_count; i++) {
    if (sites[i].kind == kind && sites[i].bci == bci) return code->instructions + sites[i].offset;
  }
  return NULL;
}

/* The first such site is that of the stack check. */
const void *baseline_entry_point(const Method *method) {
  return find_site(method_state(method)->baseline, SITE_OUTSIDE, 0);
}

const void *baseline_return_point(const Method *method, uint32_t bci) {
  return find_site(method_state(method)->baseline, SITE_CALL, bci);
}

static const Code *resumable_code(Method *method, MethodState *state) {
  if (LOAD_ACQUIRE(&state->resumable)) return state->resumable;
  mutex_lock(&resumable_lock);
  if (!state->resumable) {
    Code *code = baseline_compile_resumable(method, state);
    if (!code) fatal("no room for the code to deoptimize %s", method_full_name(method).text);
    print_code(code);
    STORE_RELEASE(&state->resumable, code);
  }
  mutex_unlock(&resumable_lock);
  return state->resumable;
}

const void *baseline_resume_point(Method *method, uint32_t bci) {
  const void *pc = find_site(resumable_code(method, method_state(method)), SITE_RESUME, bci);
  ASSERT(pc, "%s has no instruction at %u", method_full_name(method).text, bci);
  return pc;
}
