/* The tiering policy. Quick, full and peak are the optimizer's modes; quick code inlines little.
 *
 *     baseline --warm--> quick --hot--> full --found by sampling (hot_code.h)--> peak
 *         ^  \--stuck in a loop--> full code for that loop, entered by on-stack replacement
 *         \--too many deoptimizations, or invalidated
 *
 * A deoptimization costs microseconds and a compilation milliseconds, so code is kept until it has
 * deoptimized several times, by when the profile has often learnt more than one thing. Each setback
 * doubles that number, and the wait for the next compilation, so that compiling never takes over.
 *
 * Threads update these records without locks. A lost update only moves a decision a little. */
#include "jit/policy/tiering.h"

#include "base/options.h"
#include "base/stats.h"
#include "jit/code/print.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/edits.h"
#include "jit/policy/compile_queue.h"
#include "jit/profile/history.h"

STAT(invocation_notifications, "profile", "invocation notifications");
STAT(inlined_notifications, "profile", "notifications of inlined calls");
STAT(back_edge_notifications, "profile", "back-edge notifications");
STAT(osr_entries, "optimizer", "on-stack replacements");

#define X(name, description) STAT(deopt_##name, "deoptimized by", description);
DEOPT_REASONS(X)
#undef X
#define X(name, description) STAT(bailout_##name, "not optimized as", description);
BAILOUTS(X)
#undef X

static Stat *const deopt_stats[] = {
#define X(name, description) &deopt_##name,
    DEOPT_REASONS(X)
#undef X
};

static Stat *const bailout_stats[] = {NULL,
#define X(name, description) &bailout_##name,
                                      BAILOUTS(X)
#undef X
};

/* How far setbacks raise each threshold: until waiting costs about as much as compiling. */
enum { MAX_HEAT_DOUBLINGS = 10, MAX_LOOP_DOUBLINGS = 5, MAX_DEOPTIMIZATION_DOUBLINGS = 8 };

typedef struct Thresholds {
  uint32_t warm, hot;        /* heat (calls + back edges / 8) in the baseline, and in quick code */
  uint32_t stuck_back_edges; /* in one activation */
  uint32_t deoptimizations;
} Thresholds;

static const Thresholds usual = {
    .warm = 512, .hot = 8000, .stuck_back_edges = 8192, .deoptimizations = 8};
static const Thresholds eager = {
    .warm = 1, .hot = 64, .stuck_back_edges = 128, .deoptimizations = 1};

/* NULL while nothing is to be optimized. */
static const Thresholds *thresholds;

void tiering_start(void) {
  thresholds = options_tier_is("eager") ? &eager : options_tier_is("adaptive") ? &usual : NULL;
}

static uint32_t doubled(uint32_t threshold, const TierHistory *history, uint32_t most) {
  return threshold << MIN(history->setbacks, most);
}

/* ---- Notifications ---- */

/* Baseline code is several times slower than quick code, so its requests are more urgent. */
static void request(Thread *thread, const JavaFrame *frame, int32_t osr_bci, CompileMode mode) {
  uint32_t urgency = frame->code->kind == CODE_BASELINE ? 4 : 1;
  if (mode == MODE_FULL && options.peak_stress) mode = MODE_PEAK;
  compile_queue_add(thread, (CompileRequest){frame->code->method, osr_bci, mode, urgency},
                    thresholds == &eager);
}

static void consider_method(Thread *thread, const JavaFrame *frame, const TierHistory *history) {
  Method *method = frame->code->method;
  const Optimized *present = optimized_find(method, NO_OSR);
  if (present) {
    uint32_t quick_heat =
        heat(history->quick.invocations, history->quick.back_edges + history->inlined_calls);
    if (present->mode == MODE_QUICK && quick_heat >= thresholds->hot)
      request(thread, frame, NO_OSR, MODE_FULL);
    return;
  }
  uint32_t wanted =
      MAX(doubled(thresholds->warm, history, MAX_HEAT_DOUBLINGS) / 2, thresholds->warm);
  bool is_called_again = method_state(method)->invocation_count > 1;
  if (is_called_again && baseline_heat(method) - history->heat_at_setback >= wanted)
    request(thread, frame, NO_OSR, history->has_been_full ? MODE_FULL : MODE_QUICK);
}

/* Finds the notifying frame, and returns its method's history, or NULL if nothing is to be done. */
static TierHistory *find_notifier(const Thread *thread, JavaFrame *frame) {
  if (!thresholds || !frames_first(thread, frame) || method_is_marked(frame->code->method))
    return NULL;
  TierHistory *history = history_of(frame->code->method);
  return history->is_abandoned ? NULL : history; /* the optimizer has given up on it */
}

void tiering_on_invocation(Thread *thread) {
  stat_add(&invocation_notifications, 1);
  JavaFrame frame;
  const TierHistory *history = find_notifier(thread, &frame);
  if (history) consider_method(thread, &frame, history);
}

/* All the copies of an inlined method share one counter. The copy that fills it is credited with
 * the whole period, which gives each piece of code its own share on average. */
void tiering_on_inlined_invocation(Thread *thread) {
  stat_add(&inlined_notifications, 1);
  JavaFrame frame;
  TierHistory *history = find_notifier(thread, &frame);
  if (!history) return;
  history->inlined_calls += 1U << sampling_of_inlined_invocations().notify_shift;
  consider_method(thread, &frame, history);
}

/* Whether one activation has looped for long enough to be worth on-stack replacement. */
static bool is_stuck(const JavaFrame *frame, TierHistory *history) {
  const Method *method = frame->code->method;
  const Optimized *present = optimized_find(method, NO_OSR);
  uint32_t invocations = method_state(method)->invocation_count + history->quick.invocations;
  bool is_left_behind = present && present->code != frame->code;
  if (invocations != history->last_invocations && !is_left_behind) history->stuck_back_edges = 0;
  history->last_invocations = invocations;
  history->stuck_back_edges += 1U << sampling_of_back_edges().notify_shift;
  /* Quick code loses less by staying, and has to go by way of the baseline. */
  uint32_t limit = doubled(thresholds->stuck_back_edges, history, MAX_LOOP_DOUBLINGS) *
                   (frame->code->kind == CODE_BASELINE ? 1 : 64);
  return history->stuck_back_edges > limit;
}

/* Whether a debugger needs the newest frame to stay in hooked code. */
static bool is_followed(Thread *thread) {
  return thread->hooks & (HOOKS_EVERYWHERE | HOOK_SOON) ||
         (thread->hooks && debug_is_pop_awaited(thread->debuggee, debug_own_height(thread)));
}

static bool enter_loop_code(Thread *thread, const JavaFrame *frame) {
  const Optimized *code = optimized_find(frame->method, (int32_t)frame->bci);
  if (!code || is_followed(thread)) return false;
  stat_add(&osr_entries, 1);
  enter_osr(thread, code->code);
  return true;
}

void tiering_on_back_edge(Thread *thread) {
  stat_add(&back_edge_notifications, 1);
  JavaFrame frame;
  TierHistory *history = find_notifier(thread, &frame);
  if (!history) return;
  consider_method(thread, &frame, history);
  if (frame.code->kind != CODE_BASELINE) {
    if (is_stuck(&frame, history)) deoptimize_later(&frame);
    return;
  }
  if (history->refused_loop == frame.bci + 1 || enter_loop_code(thread, &frame) ||
      !is_stuck(&frame, history))
    return;
  request(thread, &frame, (int32_t)frame.bci, MODE_FULL);
  enter_loop_code(thread, &frame);
}

/* ---- Outcomes ---- */

void tiering_on_compiled(const Compilation *c, const Optimized *result) {
  const Method *method = c->graph.method;
  TierHistory *history = history_of(method);
  if (result) {
    history->has_been_optimized = true;
    history->has_been_full |= c->mode == MODE_FULL && c->graph.osr_bci == NO_OSR;
    history->stuck_back_edges = 0;
    print_tier_event(method, c->graph.osr_bci, "compiled in %s mode", mode_name(c->mode));
  } else if (c->bailout && c->mode != MODE_PEAK) { /* which leaves the full code in use */
    history->refused_loop = (uint32_t)(c->graph.osr_bci + 1); /* + 1, so that 0 means none */
    history->is_abandoned = c->bailout != BAILOUT_LOOP_ENTRY;
    stat_add(bailout_stats[c->bailout], 1);
    print_tier_event(method, c->graph.osr_bci, "not optimized as %s",
                     c->back_end_failure ?: bailout_stats[c->bailout]->name);
  }
}

void tiering_on_deoptimization(const Code *code, DeoptCause cause) {
  DOES_NOT_COLLECT;
  Optimized *optimized = optimized_of(code);
  const Method *culprit = meta_address(cause.method);
  stat_add(deopt_stats[cause.reason], 1);
  if (options.print) {
    print_tier_event(code->method, optimized->osr_bci, "deoptimized by %s, at %u of %s",
                     deopt_stats[cause.reason]->name, cause.bci, method_full_name(culprit).text);
  }
  if (cause.reason == DEOPT_INVALIDATED || cause.reason == DEOPT_QUANTUM ||
      cause.reason == DEOPT_STRESS)
    return;
  /* The baseline notes a handler, once it has found it. */
  if (cause.reason != DEOPT_EXCEPTION)
    speculation_note_failure(culprit, (Bci){cause.bci}, cause.reason);
  bool is_too_often =
      ++optimized->deoptimizations >=
      doubled(thresholds->deoptimizations, history_of(code->method), MAX_DEOPTIMIZATION_DOUBLINGS);
  if (is_too_often && optimized_retire(optimized))
    history_note_setback(code->method, optimized->osr_bci, "retired");
}
