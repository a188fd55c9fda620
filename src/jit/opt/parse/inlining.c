/* The inlining policy. A callee's size is that of the bytecode which its profile has reached, and a
 * call's worth is how often it runs. Quick mode, the first of two compilations, inlines less. */
#include "jit/opt/parse/parser.h"

/* Sizes are in bytes of bytecode. */
typedef struct Limits {
  uint32_t warm_bytes, hot_bytes; /* the largest callee of a warm call, and of a hot one */
  uint32_t depth;
  uint32_t node_count; /* of the graph, past which only trivial methods are inlined */
} Limits;

static const Limits limits_of[] = {
    [MODE_QUICK] = {30, 30, 5, 1500},
    [MODE_FULL] = {40, 300, 12, 4000},
};

/* A method of this size is no larger than the call itself. */
enum { TRIVIAL_BYTES = 12 };
/* These bind even the methods that ask to be inlined. */
enum { MAX_NESTING = 48, MAX_FORCED_NODES = 30000 };
/* A method whose own optimized code is larger would only be compiled twice. */
enum { MAX_COMPILED_BYTES = 2000 };
enum { MAX_VECTOR_HELPER_BYTES = 300 };
/* A method this many times the limit is not worth analyzing to see how much of it runs. */
enum { MAX_UNREACHED_FACTOR = 3 };

/* A call is warm, or hot, if it runs this often for each entry to the compiled code. */
#define WARM_FREQUENCY 0.01F
#define HOT_FREQUENCY 0.2F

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

static bool is_compiled_large(const Method *method) {
  const Optimized *optimized = optimized_find(method, NO_OSR);
  return optimized && optimized->code->instruction_bytes > MAX_COMPILED_BYTES;
}

/* The sizes of the graph and of its own code say little of such a method, as nearly all that the
 * Vector API adds to them folds away. A call would box its vectors, or lose their species. */
static bool is_for_vectors(const Method *method) {
  return strstr(method->descriptor->text, "Ljdk/incubator/vector/") != NULL;
}

static uint32_t allowed_bytes(const Builder *b, const Method *method, CompileMode mode) {
  const Limits *limits = &limits_of[mode];
  uint32_t recursion = activation_count(b->scope, method); /* full mode inlines one level of it */
  float frequency = relative_frequency(b);
  bool is_plumbing = method->annotations & (ANNOTATION_FORCE_INLINE | ANNOTATION_LAMBDA_FORM);
  if (is_plumbing && (frequency >= WARM_FREQUENCY / 10 || b->graph->has_vectors)) return UINT16_MAX;
  if (recursion > (mode == MODE_FULL)) return 0;
  if (b->graph->has_vectors && frequency >= WARM_FREQUENCY && is_for_vectors(method))
    return MAX_VECTOR_HELPER_BYTES;
  if (frequency < WARM_FREQUENCY || b->scope->inlining_depth >= limits->depth ||
      ir_size(b->graph) > limits->node_count)
    return TRIVIAL_BYTES;
  bool is_hot = frequency >= HOT_FREQUENCY && !is_compiled_large(method);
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
  return NULL;
}
