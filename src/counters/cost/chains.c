/* Finds the longest chain by a bounded search back from its end, through the inputs. */
#include "counters/cost/chains.h"

#include "counters/cost/idioms.h"

enum { MAX_VISITS = 200, NO_PATH = UINT32_MAX };
enum { LOAD_CLOCKS = 4, FORWARDING_CLOCKS = 4 };

typedef struct Search {
  const Operations *operations;
  const Operation *start; /* or the store, whose earlier value any fitting load starts from */
  uint32_t stamp, visits;
} Search;

static uint32_t clocks_of_product(const Operation *product) {
  const Operation *factor = product->inputs[product->inputs[1]->kind == OPERATION_CONSTANT];
  if (idiom_is_power_of_two(factor, 0)) return 1;
  return idiom_is_power_of_two(factor, 1) || idiom_is_power_of_two(factor, -1) ? 2 : 3;
}

static uint32_t clocks_of_division(const Operation *division) {
  const Operation *divisor = division->inputs[1];
  if (!divisor->is_constant) return division->type == TYPE_LONG ? 16 : 13;
  if (idiom_is_power_of_two(divisor, 0)) return 3;
  return division->kind >= OP_irem ? 10 : 6;
}

/* From its inputs to its result. */
static uint32_t clocks_of(const Operation *operation) {
  if (operation_is_call(operation) || operation->kind == OPERATION_PHI) return 0;
  if (operation->known) return idiom_is_square(operation) ? 3 : operation->known->latency;
  if (kind_loads(operation->kind) || operation->kind == OP_arraylength) return LOAD_CLOCKS;
  switch (operation->kind) {
  case OP_imul ... OP_lmul: return clocks_of_product(operation);
  case OP_idiv ... OP_ldiv:
  case OP_irem ... OP_lrem: return clocks_of_division(operation);
  case OP_fadd ... OP_dadd:
  case OP_fsub ... OP_dsub: return 2;
  case OP_fmul ... OP_dmul: return 3;
  case OP_fdiv ... OP_ddiv: return 13;
  case OP_frem ... OP_drem: return 50;
  case OP_l2i: return 0;
  case OP_i2f ... OP_i2d:
  case OP_l2f ... OP_d2f: return 4;
  default: return 1;
  }
}

/* ---- Where a chain starts ---- */

static bool is_previous_index(const Operation *index, const Operation *stored_index) {
  return index->kind == OP_isub && index->inputs[0] == stored_index &&
         index->inputs[1]->kind == OPERATION_CONSTANT && index->inputs[1]->key == 1;
}

static bool loads_last_stored(const Search *s, const Operation *load) {
  const Operation *store = s->start;
  if (!kind_loads(load->kind) || load->location != store->location || load->key != store->key ||
      load->input_count + 1 != store->input_count ||
      (load->input_count > 0 && load->inputs[0] != store->inputs[0]))
    return false;
  if (!kind_loads_element(load->kind)) return true;
  const NaturalLoop *loop = regions_loop_of(&s->operations->regions, store->block);
  const Operation *index = store->inputs[1];
  if (!loop || loop_holds(loop, store->inputs[0]->varies_in)) return false;
  return loop_holds(loop, index->varies_in) ? is_previous_index(load->inputs[1], index)
                                            : load->inputs[1] == index;
}

static bool is_start(const Search *s, const Operation *operation) {
  return kind_stores(s->start->kind) ? loads_last_stored(s, operation) : operation == s->start;
}

/* ---- The search ---- */

/* A callee can continue a chain if it returns the primitive type that it is given. */
static bool passes_on(const Search *s, const Operation *operation, uint32_t input) {
  if (operation_is_call(operation)) {
    const Signature *signature = operation_signature(s->operations, operation);
    uint32_t first = operation->input_count - signature->parameter_count;
    return input >= first && input < CHAINED_ARGUMENTS && signature->result != TYPE_REFERENCE &&
           signature->parameters[input - first] == signature->result;
  }
  if (operation->kind == OPERATION_PHI) return !operation_is_loop_phi(s->operations, operation);
  if (kind_loads(operation->kind)) return s->start->kind != OPERATION_PARAMETER;
  return operation_is_arithmetic(operation);
}

static uint32_t longest_path(Search *s, Operation *end) {
  if (end->path.stamp == s->stamp) return end->path.clocks;
  end->path.stamp = s->stamp;
  end->path.previous = NULL;
  end->path.clocks = is_start(s, end) ? 0 : NO_PATH;
  if (end->path.clocks == 0 || ++s->visits > MAX_VISITS) return end->path.clocks;
  uint32_t longest = 0;
  for (uint32_t i = 0; i < end->input_count; i++) {
    Operation *input = end->inputs[i];
    uint32_t clocks = input && passes_on(s, end, i) ? longest_path(s, input) : NO_PATH;
    if (clocks == NO_PATH || (end->path.previous && clocks <= longest)) continue;
    end->path.previous = input;
    longest = clocks;
  }
  if (end->path.previous) end->path.clocks = longest + clocks_of(end);
  return end->path.clocks;
}

static void add_call(const Search *s, Chain *chain, const Operation *call) {
  uint32_t argument = 0;
  while (call->inputs[argument] != call->path.previous || !passes_on(s, call, argument)) argument++;
  if (chain->call_count < MAX_CHAIN_CALLS)
    chain->calls[chain->call_count++] = (ChainCall){call, argument};
}

/* Returns the chain's start, or NULL. */
static const Operation *find_chain(const Operations *operations, const Operation *start,
                                   Operation *end, Chain *chain) {
  static _Atomic uint32_t last_stamp;
  Search s = {operations, start, ++last_stamp, 0};
  *chain = (Chain){.clocks = longest_path(&s, end)};
  if (chain->clocks == NO_PATH) return NULL;
  bool has_load = false;
  const Operation *first = end;
  for (; first->path.previous; first = first->path.previous) {
    has_load |= kind_loads(first->kind);
    if (operation_is_call(first)) add_call(&s, chain, first);
  }
  for (Operation *link = end; has_load && link; link = link->path.previous)
    link->is_chased |= link != first || link->type != TYPE_REFERENCE;
  return chain->clocks > 0 || chain->call_count > 0 ? first : NULL;
}

bool chain_between(const Operations *operations, const Operation *start, Operation *end,
                   Chain *chain) {
  return find_chain(operations, start, end, chain) &&
         (start->kind == OPERATION_PARAMETER || !idiom_is_step(operations, end, start));
}

bool chain_through_memory(const Operations *operations, const Operation *store, Chain *chain) {
  Operation *value = store->inputs[store->input_count - 1];
  const Operation *load = find_chain(operations, store, value, chain);
  if (!load || idiom_is_step(operations, value, load)) return false;
  /* What is stored to one place again and again is kept in a register too. */
  if (kind_loads_element(load->kind) && load->inputs[1] != store->inputs[1])
    chain->clocks += FORWARDING_CLOCKS;
  return true;
}
