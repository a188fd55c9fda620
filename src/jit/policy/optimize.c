/* Takes a Compilation through its steps, and hands its handles and assumptions to the new code. */
#include "jit/policy/optimize.h"

#include "jit/backend/backend.h"
#include "jit/code/print.h"
#include "jit/opt/build/profiled_flow.h"
#include "jit/opt/pipeline.h"
#include "runtime/threads/safepoint.h"

static Compilation *in_progress;

static void take_over(Optimized *optimized, const Compilation *c) {
  optimized->holds_young = true; /* its constant objects may still be young */
  optimized->needs_peak = c->needs_peak && c->mode == MODE_FULL;
  optimized->handle_count = c->handles.count;
  optimized->handles = checked_calloc(c->handles.count + 1, sizeof(Handle));
  for (uint32_t i = 0; i < c->handles.count; i++) optimized->handles[i] = c->handles.items[i];
  optimized->source_count = c->profiles.count;
  optimized->sources = checked_calloc(c->profiles.count + 1, sizeof(Method *));
  for (uint32_t i = 0; i < c->profiles.count; i++)
    optimized->sources[i] = c->profiles.items[i]->method;
  optimized->assumption_count = c->assumptions.count;
  optimized->assumptions = checked_calloc(c->assumptions.count + 1, sizeof(Assumption));
  for (uint32_t i = 0; i < c->assumptions.count; i++) {
    optimized->assumptions[i] = c->assumptions.items[i];
    optimized->assumptions[i].owner = optimized;
  }
}

static Code *generate(Compilation *c, Optimized *owner) {
  VmSegment segment;
  thread_begin_safe(c->thread, &segment); /* collections may run during the back end */
  Code *code = backend_compile(&c->graph, owner, &c->back_end_failure);
  if (code) print_code(code, name_format(" [%s]", mode_name(c->mode)).text);
  thread_end_safe(c->thread, &segment);
  if (!code) c->bailout = BAILOUT_BACK_END;
  return code;
}

const Optimized *optimize(Thread *thread, Compilation *c) {
  c->thread = thread;
  c->graph.arena = &c->arena;
  c->graph.compilation = c;
  in_progress = c;
  uint32_t epoch = optimized_epoch();
  compilation_keep_class(c, method_pool(c->graph.method));
  pipeline_make_graph(c);
  Optimized *optimized = checked_calloc(1, sizeof *optimized);
  *optimized = (Optimized){
      .method = c->graph.method, .osr_bci = c->graph.osr_bci, .mode = c->mode, .epoch = epoch};
  if (!c->bailout) optimized->code = generate(c, optimized); /* a bailout is a reason to give up */
  take_over(optimized, c);
  in_progress = NULL;
  arena_free(&c->arena);

  return optimized_install(optimized) ? optimized : NULL;
}

/* The handles are weak, so they are updated with the other weak ones. */
void optimize_trace_roots(Collection *collection) {
  for (uint32_t i = 0; in_progress && i < in_progress->handles.count; i++)
    collection_trace(collection, &(Object *){*in_progress->handles.items[i]});
}
