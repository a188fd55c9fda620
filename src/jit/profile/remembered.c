/* Carries a method's profile from one run into a snapshot. It is a Header, the method's cells
 * (inline caches and branch counters), and a DeoptCause for each failed speculation. It only ever
 * passes between two processes of one build, which lay out the cells alike. */
#include "jit/profile/remembered.h"

#include "jit/code/link.h"
#include "jit/profile/history.h"
#include "jit/profile/sampling.h"
#include "jit/profile/speculation.h"

#include <math.h>

/* A method that was optimized asks for that again after this many calls. By then most of the
 * classes that it uses are initialized. */
enum { CALLS_BEFORE_OPTIMIZING = 64 };
/* The profile of any other method counts for this many calls at most, so that it gets no warmer. */
enum { COLD_INVOCATIONS = 16 };

typedef struct Header {
  uint32_t invocation_count, back_edge_count;
  uint32_t cell_bytes;
  uint16_t failure_count;
  bool was_optimized, was_full; /* in any mode, and in the optimizer's full mode */
} Header;

/* ---- Writing ---- */

static uint32_t cell_bytes_of(const MethodState *state) {
  const uint8_t *code = state->bytecode.bytes;
  uint32_t size_bytes = 0;
  for (uint32_t bci = 0; bci < state->bytecode.length; bci += instruction_length(code, bci))
    size_bytes += cells_bytes_at(code, bci, state->profiles_branches);
  return size_bytes;
}

void remembered_profile_write(FILE *out, const Method *method) {
  const MethodState *state = method_state(method);
  const TierHistory *history = LOAD_ACQUIRE(&state->history);
  const Failure *failures = LOAD_ACQUIRE(&state->failures);
  Header header = {.invocation_count = LOAD_RELAXED(&state->invocation_count),
                   .back_edge_count = LOAD_RELAXED(&state->back_edge_count),
                   .cell_bytes = state->cells ? cell_bytes_of(state) : 0,
                   .was_optimized = history && history->has_been_optimized,
                   .was_full = history && history->has_been_full};
  for (const Failure *it = failures; it && header.failure_count < UINT16_MAX; it = it->next)
    header.failure_count++;
  (void)fwrite(&header, sizeof header, 1, out);
  if (header.cell_bytes) (void)fwrite(state->cells, 1, header.cell_bytes, out);
  for (uint32_t i = 0; i < header.failure_count; i++, failures = failures->next)
    (void)fwrite(&(DeoptCause){0, failures->bci, failures->reason}, sizeof(DeoptCause), 1, out);
}

/* ---- Restoring ---- */

typedef struct Restorer {
  Method *method;
  double scale; /* of every count */
  ClassTranslator *translate;
  void *context;
} Restorer;

/* Rounds up, so that an event that was seen never comes to look unseen. */
static uint32_t scaled(const Restorer *r, uint32_t count) {
  return (uint32_t)ceil(count * r->scale);
}

static Class *translated(const Restorer *r, MetaRef address) {
  return address ? r->translate(address, r->context) : NULL;
}

/* A cell whose classes this process lacks starts afresh. */
static void restore_call(const Restorer *r, uint32_t bci, CallCell *cell, const CallCell *saved) {
  Class *first = translated(r, saved->first.class), *second = translated(r, saved->second.class);
  if (!cell->on_miss || !first || (saved->second.class && !second)) return;
  link_expect_receivers(cell, r->method, bci, first, second);
  cell->count = scaled(r, saved->count);
  cell->second_count = scaled(r, saved->second_count);
  cell->other_count = scaled(r, saved->other_count);
  cell->majority_class = meta_ref(translated(r, saved->majority_class)); /* of the other classes */
  cell->lead = cell->majority_class ? (int32_t)scaled(r, (uint32_t)MAX(saved->lead, 0)) : 0;
}

static void restore_cells(const Restorer *r, const MethodState *state, const uint32_t *saved) {
  const uint8_t *code = state->bytecode.bytes;
  uint32_t *cells = state->cells;
  for (uint32_t bci = 0; bci < state->bytecode.length; bci += instruction_length(code, bci)) {
    uint32_t word_count = cells_bytes_at(code, bci, state->profiles_branches) / sizeof(uint32_t);
    if (code[bci] == OP_invokevirtual || code[bci] == OP_invokeinterface) {
      restore_call(r, bci, (CallCell *)cells, (const CallCell *)saved);
    } else {
      for (uint32_t i = 0; i < word_count; i++) cells[i] = scaled(r, saved[i]);
    }
    cells += word_count;
    saved += word_count;
  }
}

/* The policy is notified when the count reaches the end of a period. */
static uint32_t first_invocation_count(const Header *header) {
  uint32_t period = 1U << sampling_of_invocations().notify_shift;
  uint32_t most =
      header->was_optimized ? period - MIN(period / 2, CALLS_BEFORE_OPTIMIZING) : COLD_INVOCATIONS;
  return MIN(header->invocation_count, most);
}

/* A sampled count moves in steps, and would pass the end of its period if it were between them. */
static uint32_t in_whole_steps(uint32_t count, Sampling sampling) {
  return (uint32_t)align_down(count, 1U << sampling.sample_shift);
}

static void restore(Restorer *r, const Header *header, const DeoptCause *failures) {
  MethodState *state = method_state(r->method);
  uint32_t invocation_count = first_invocation_count(header);
  r->scale = header->invocation_count ? (double)invocation_count / header->invocation_count : 1;
  state->invocation_count = in_whole_steps(invocation_count, sampling_of_invocations());
  state->back_edge_count =
      in_whole_steps(scaled(r, header->back_edge_count), sampling_of_back_edges());
  if (header->cell_bytes) restore_cells(r, state, (const uint32_t *)(header + 1));
  if (header->was_full) history_of(r->method)->has_been_full = true;
  /* The counters now have the edges that were missed, and links are each run's own. */
  for (const DeoptCause *it = failures; it < failures + header->failure_count; it++) {
    if (it->reason != DEOPT_UNREACHED && it->reason != DEOPT_UNLINKED)
      speculation_note_failure(r->method, (Bci){it->bci}, it->reason);
  }
}

const char *remembered_profile_restore(const char *bytes, Method *method,
                                       ClassTranslator *translate, void *context) {
  const Header *header = (const Header *)bytes;
  const DeoptCause *failures = (const DeoptCause *)(bytes + sizeof *header + header->cell_bytes);
  if (method && method_state(method))
    restore(&(Restorer){method, 1, translate, context}, header, failures);
  return (const char *)(failures + header->failure_count);
}
