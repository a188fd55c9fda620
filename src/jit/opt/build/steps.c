/* Builds the steps of the repeatable schedule (schedule/steps.h), from plain loads and stores and a
 * guard. The guard resumes before the instruction, so baseline code takes the quantum's last step.
 */
#include "schedule/steps.h"
#include "jit/opt/build/builder.h"

static Node *load_word(Builder *b, Node *base, size_t offset, uint16_t location) {
  return put_load(&b->at, TYPE_LONG, base, NULL, access_of_metadata(TYPE_LONG, offset, location));
}

/* What a step counts for, or NULL if that is known to be nothing. Optimized code does not switch
 * banks for what it has inlined, so the thread's bank tells only about the code's caller. */
static Node *weight_of_step(Builder *b) {
  if (b->scope->chain->is_muted) return NULL;
  for (const CallChain *chain = b->scope->chain; chain; chain = chain->caller) {
    if (chain->plan->rule.is_vm_work) return NULL;
    if (chain->plan->rule.is_own_initializer) return ir_constant(b->graph, TYPE_LONG, 1);
  }
  Node *bank = load_word(b, put_thread(&b->at), offsetof(Thread, flat_bank), LOCATION_THREAD);
  return load_word(b, bank, STEP_SLOT * sizeof(uint64_t), LOCATION_THREAD);
}

static bool takes_steps(const Builder *b) {
  return b->scope->chain && steps_have_begun() && steps_are_taken_in(b->scope->chain->plan) &&
         is_reached(b);
}

static void put_step(Builder *b) {
  Node *weight = weight_of_step(b);
  if (!weight) return;
  Cursor *at = &b->at;
  Node *left = put_binary(at, IR_SUBTRACT,
                          put_load(at, TYPE_LONG, put_thread(at), NULL, access_of_steps()), weight);
  guard(b, predicate(left, IF_GREATER_OR_EQUAL, zero_constant(at, TYPE_LONG)), DEOPT_QUANTUM);
  put_store(at, put_thread(at), NULL, access_of_steps(), left);
}

void put_edge_step(Builder *b, uint32_t from_bci, uint32_t to_bci) {
  if (to_bci <= from_bci && takes_steps(b)) put_step(b);
}

void put_return_step(Builder *b) {
  if (takes_steps(b) && steps_include_returns(b->scope->chain->plan)) put_step(b);
}
