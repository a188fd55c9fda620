/* The slow paths of probes. Their quick paths are in jit/baseline/probes.c. */
#include "counters/machine/probes.h"

#include "base/os/os.h"
#include "counters/machine/bulk.h"
#include "counters/machine/caches.h"
#include "counters/machine/placement.h"
#include "counters/machine/predictor.h"

void probes_begin(uint64_t *flat_bank, bool is_program, uint32_t seed) {
  Machine *machine = machine_in(flat_bank);
  placement_init(&machine->placement, is_program, seed);
  caches_init(&machine->caches);
}

void probes_forget(uint64_t *flat_bank) {
  Machine *machine = machine_in(flat_bank);
  if (!machine_is_on(machine)) return;
  Placement placement = machine->placement;
  CounterSlot first = registry_first_private();
  os_zero(flat_bank + first, (BANK_SLOTS - first) * sizeof *flat_bank);
  placement_reset(&placement);
  machine->placement = placement;
  caches_init(&machine->caches);
}

/* `kind` is the probe's, or one that has the same counters. */
static Visit begin_visit(ProbeKind kind, uint64_t *flat_bank, const Probe *probe, uint64_t *bank) {
  return (Visit){machine_in(flat_bank), probe, bank + probe->counter, kind};
}

FLATTEN void probe_escape(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, Object *object) {
  Visit visit = begin_visit(PROBE_ESCAPE, flat_bank, probe, bank);
  if (machine_is_on(visit.machine)) placement_escape(&visit, object);
}

/* A machine that is switched off only keeps the next access off the slow path. */
static uint32_t touch_line(const Visit *visit, Object *object, uint64_t offset) {
  if (!machine_is_on(visit->machine)) {
    uint32_t line = word_line(model_word(object), offset);
    visit->machine->caches.filter[line % FILTER_LINES] = line;
    return model_word(object);
  }
  uint32_t word = placement_locate(visit, object);
  caches_access(visit, visit_state(visit), word_line(word, offset));
  return word;
}

FLATTEN void probe_object(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, Object *object) {
  Visit visit = begin_visit(PROBE_OBJECT, flat_bank, probe, bank);
  ((AccessState *)visit_state(&visit))->last_word = touch_line(&visit, object, 0) - 1;
}

FLATTEN void probe_element(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, Object *array,
                           uintptr_t index) {
  Visit visit = begin_visit(PROBE_ELEMENT, flat_bank, probe, bank);
  if ((uint32_t)index < (uint32_t)array_length(array))
    touch_line(&visit, array, sizeof(Array) + ((uint64_t)(uint32_t)index << probe->detail));
}

/* An optimizer removes the locks of an object that never exists. But one that is locked again and
 * again has outlived the code that made it. */
FLATTEN void probe_lock(uint64_t *flat_bank, const Probe *probe, uint64_t *bank,
                        const uintptr_t *lock_top) {
  Visit visit = begin_visit(PROBE_LOCK, flat_bank, probe, bank);
  uintptr_t entry = lock_top[-1];
  Object *object = (Object *)(entry & ~(uintptr_t)LOCK_ENTRY_RECURSIVE);
  if (!machine_is_on(visit.machine) || !object) return;
  uint32_t word = model_word(object);
  if (word_is_unborn(word) && word_is_unborn(word + 1)) {
    model_word_set(object, word + 1);
    return;
  }
  placement_escape(&visit, object);
  visit_pay(&visit, entry & LOCK_ENTRY_RECURSIVE ? ITEM_NESTED_LOCK : ITEM_LOCK, 1);
}

FLATTEN void probe_branch(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, uint32_t way) {
  Visit visit = begin_visit(PROBE_BRANCH, flat_bank, probe, bank);
  predictor_note_branch(&visit, way);
}

FLATTEN void probe_bulk(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, const char *fp,
                        int32_t offset) {
  Visit visit = begin_visit(PROBE_BULK, flat_bank, probe, bank);
  if (machine_is_on(visit.machine)) bulk_visit(&visit, (const uint64_t *)(fp + offset));
}

FLATTEN void probe_dispatch(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, const char *fp,
                            int32_t offset) {
  Visit visit = begin_visit(PROBE_DISPATCH, flat_bank, probe, bank);
  Object *const *argument = (Object *const *)(fp + offset);
  Object *receiver = *argument--;
  if (!predictor_note_call(&visit, object_class(receiver), word_is_unborn(model_word(receiver))))
    return;
  for (uint32_t slots = probe->reference_slots; slots; slots &= slots - 1)
    placement_escape(&visit, argument[-__builtin_ctz(slots)]);
}
