/* The inlining policy. A callee's size is that of the bytecode which its profile has reached, and a
 * call's worth is how often it runs. Each mode allows more than the one before it. */
#include "jit/opt/parse/parser.h"

/* Sizes are in bytes of bytecode. */
typedef struct Limits {
  uint32_t cold_bytes, warm_bytes, hot_bytes; /* the largest callee of each kind of call */
  /* A call is warm, or hot, if it runs this often for each entry to the compiled code. */
  float warm_frequency, hot_frequency;
  uint32_t depth, recursion;
  uint32_t node_count;     /* of the graph, past which every call counts as cold */
  uint32_t compiled_bytes; /* a method whose own code is larger would only be compiled twice */
} Limits;

/* A method of 12 bytes is no larger than the call itself. */
static const Limits limits_of[] = {
    [MODE_QUICK] = {12, 30, 30, 0.01F, 0.2F, 5, 0, 1500, 2000},
    [MODE_FULL] = {12, 40, 300, 0.01F, 0.2F, 12, 1, 4000, 2000},
    [MODE_PEAK] = {35, 70, 500, 0.003F, 0.05F, 20, 1, 7000, 5000},
};

/* These bind even the methods that ask to be inlined. */
enum { MAX_NESTING = 48, MAX_FORCED_NODES = 30000 };
/* A method this many times the limit is not worth analyzing to see how much of it runs. */
enum { MAX_UNREACHED_FACTOR = 3 };

enum { MAX_VECTOR_HELPER_BYTES = 300 };

bool asks_to_be_inlined(const Method *method) {
  return (method->annotations & (ANNOTATION_FORCE_INLINE | ANNOTATION_LAMBDA_FORM)) ||
         (method->holder->flags & CLASS_HIDDEN);
}

static bool may_be_inlined(const Builder *b, const Method *method) { /* a dry run makes no code */
  return method->kind == METHOD_DECLARED && method_state(method) && !b->is_dry_run &&
         method_state(method)->subroutine_count == 0 &&
         !(method->annotations & (ANNOTATION_DONT_INLINE | ANNOTATION_RESERVED_STACK)) &&
         b->scope->nesting < MAX_NESTING && ir_size(b->graph) < MAX_FORCED_NODES;
}

static uint32_t activation_count(const Scope *scope, const Method *method) {
  uint32_t count = 0;
  for (; scope; scope = scope->caller) count += scope->method == method;
  return count;
}

/* In a loop that runs very often, what is outside it or rare within it hardly matters. */
static float relative_frequency(const Builder *b) {
  return b->at.block->frequency / MAX(1, b->peak_frequency / 20);
}

static uint32_t compiled_bytes(const Method *method) {
  const Optimized *optimized = optimized_find(method, NO_OSR);
  return optimized ? optimized->code->instruction_bytes : 0;
}

/* The sizes of the graph and of its own code say little of such a method, as nearly all that the
 * Vector API adds to them folds away. A call would box its vectors, or lose their species. */
static bool is_for_vectors(const Method *method) {
  return strstr(method->descriptor->text, "Ljdk/incubator/vector/") != NULL;
}

static uint32_t allowed_bytes(const Builder *b, const Method *method, CompileMode mode) {
  const Limits *limits = &limits_of[mode];
  float frequency = relative_frequency(b);
  bool is_warm = frequency >= limits->warm_frequency;
  bool is_plumbing = method->annotations & (ANNOTATION_FORCE_INLINE | ANNOTATION_LAMBDA_FORM);
  if (is_plumbing && (frequency >= limits->warm_frequency / 10 || b->graph->has_vectors))
    return UINT16_MAX;
  if (activation_count(b->scope, method) > limits->recursion) return 0;
  if (b->graph->has_vectors && is_warm && is_for_vectors(method)) return MAX_VECTOR_HELPER_BYTES;
  if (!is_warm || b->scope->inlining_depth >= limits->depth ||
      ir_size(b->graph) > limits->node_count)
    return limits->cold_bytes;
  bool is_hot =
      frequency >= limits->hot_frequency && compiled_bytes(method) <= limits->compiled_bytes;
  return is_hot ? limits->hot_bytes : limits->warm_bytes;
}

ProfiledFlow *choose_to_inline(Builder *b, const Invocation *call) {
  Compilation *c = b->compilation;
  Method *method = call->method;
  if (!may_be_inlined(b, method)) return NULL;
  uint32_t size_bytes = method_state(method)->bytecode.length;
  uint32_t allowed = allowed_bytes(b, method, c->mode);
  if (size_bytes <= MAX_UNREACHED_FACTOR * allowed) {
    ProfiledFlow *profile = profiled_flow_of(c, method);
    if (profile->bailout) return NULL; /* the optimizer cannot compile it */
    size_bytes = profile->reached_bytes;
    if (size_bytes <= allowed) return profile;
  }
  if (c->mode == MODE_QUICK) c->needs_full |= size_bytes <= allowed_bytes(b, method, MODE_FULL);
  c->needs_peak = c->needs_peak || allowed_bytes(b, method, MODE_PEAK) > allowed;
  return NULL;
}
