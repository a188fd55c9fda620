/* The natives of tally.jar (java/tally/Vm.java), through which a program adds to counters of its
 * own and reads its thread's totals. Outside a counting run they do nothing. */
#include "base/options.h"
#include "counters/machine/probes.h"
#include "counters/thread/live_counts.h"
#include "counters/thread/thread_counters.h"
#include "jdk/entry.h"
#include "runtime/exception.h"
#include "runtime/objects/strings.h"

static bool is_counting(UNUSED Thread *thread) { return options.count != NULL; }

static bool is_counting_cost(UNUSED Thread *thread) { return options.count_cost; }

static void reset_machine(Thread *thread) {
  if (!options.count_cost) return;
  for (BankKind bank_kind = 0; bank_kind < BANK_KIND_COUNT; bank_kind++)
    probes_forget(thread->counters->table.flat[bank_kind].bank);
}

static int32_t find_counter(Thread *thread, Object *group, Object *name) {
  if (!group || !name || !options.count) return NO_SLOT;
  char *group_text = string_to_text(group);
  char *name_text = string_to_text(name);
  const NamedCounter *counter = registry_named(group_text, name_text);
  free(group_text);
  free(name_text);
  if (!counter)
    throw_format(thread, KNOWN_IllegalStateException, "more than %d counters", MAX_NAMED_COUNTERS);
  return counter ? (int32_t)counter->slot : NO_SLOT;
}

/* A counter is NAMED_SLOTS words of the thread's array of counters. Any `slot` stays in bounds. */
static uint64_t *slots_of(Thread *thread, int32_t slot) {
  return thread->flat_bank + (uint32_t)slot % (BANK_SLOTS - NAMED_SLOTS);
}

static int64_t add(Thread *thread, int32_t slot, int64_t amount) {
  return options.count ? (int64_t)(slots_of(thread, slot)[NAMED_VALUE] += (uint64_t)amount) : 0;
}

static void carry(Thread *thread, int32_t slot) { /* moves the value's top bit to a second word */
  if (options.count) named_carry(slots_of(thread, slot));
}

static bool read_totals(Thread *thread, Object *array) {
  /* BANK_VM: the caller is being counted as the VM's own work, as a class loader is. */
  if (!array || !options.count || current_context(thread)->bank_kind == BANK_VM) return false;
  if (!live_counts_follow_caller(thread)) return false;
  ProfileCounts totals = live_counts_of_caller(thread);
  memcpy(ELEMENTS(char, array), totals.of,
         MIN(sizeof totals, array_length(array) * sizeof(int64_t)));
  return true;
}

DIRECT_NATIVES({API_VM_CLASS, "isCounting", "()Z", is_counting},
               {API_VM_CLASS, "isCountingCost", "()Z", is_counting_cost},
               {API_VM_CLASS, "resetMachine", "()V", reset_machine},
               {API_VM_CLASS, "findCounter", "(Ljava/lang/String;Ljava/lang/String;)I",
                find_counter},
               {API_VM_CLASS, API_ADD_NAME, API_ADD_DESCRIPTOR, add},
               {API_VM_CLASS, "carry", "(I)V", carry},
               {API_VM_CLASS, "readTotals", "([J)Z", read_totals});
