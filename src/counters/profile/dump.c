/* Writes a run's counts as the records of a profile: the methods with their lines, the tree, the
 * threads and the named counters. A bank says whose work was counted, the program's or the VM's. */
#include "counters/profile/dump.h"

#include "counters/profile/dump_methods.h"
#include "counters/profile/dump_tree.h"
#include "counters/table/derive.h"

static void write_named(ProfileWriter *writer, LiveCounts *live, const NamedCounter *counter,
                        ProfileBank bank) {
  const uint64_t *slots = counter_table_flat(&live->table, bank)->bank + counter->slot;
  unsigned __int128 value = ((unsigned __int128)slots[NAMED_CARRIES] << 63) + slots[NAMED_VALUE];
  if (value > UINT64_MAX)
    profile_write_overflow(writer,
                           arena_format(&live->arena, "%s/%s", counter->group, counter->name));
  profile_write_counter(writer, bank, counter->group, counter->name,
                        live->named_site_counts[counter->slot], (uint64_t)value);
}

static void write_counters(ProfileWriter *writer, LiveCounts *live) {
  for (const NamedCounter *counter = live->newest_named; counter; counter = counter->older)
    for (ProfileBank bank = 0; bank < PROFILE_BANK_COUNT; bank++)
      write_named(writer, live, counter, bank);
}

static void fill_in_rest(LiveCounts *live, MethodTotals left) {
  ThreadTotals *rest = NULL;
  for (ThreadTotals *thread = live->threads.items;
       thread < live->threads.items + live->threads.count; thread++) {
    if (thread->is_rest) rest = thread;
    for (ProfileBank bank = 0; bank < PROFILE_BANK_COUNT; bank++)
      for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
        left.banks[bank].of[metric] -= thread->banks[bank].of[metric];
  }
  if (rest) memcpy(rest->banks, left.banks, sizeof rest->banks);
}

static void write_threads(ProfileWriter *writer, const LiveCounts *live) {
  for (uint32_t i = 0; i < live->threads.count; i++) {
    const ThreadTotals *thread = &live->threads.items[i];
    for (ProfileBank bank = 0; bank < PROFILE_BANK_COUNT; bank++) {
      if (counts_are_zero(&thread->banks[bank])) continue;
      profile_write_thread(writer, bank, thread->name, &thread->banks[bank]);
    }
  }
}

/* The program's sums lie in two of the flat contexts of `room`. */
static CountSums sum_contexts(const CounterTable *table, CounterTable *room) {
  CountContext *charged = &room->flat[BANK_PROGRAM], *rest = &room->flat[BANK_OUTSIDE];
  context_add_all(&room->space, rest, &table->flat[BANK_PROGRAM]);
  counter_table_flatten(table, charged, rest);
  return (CountSums){charged, rest, &table->flat[BANK_VM]};
}

uint32_t dump_live_counts(ProfileWriter *writer, LiveCounts *live) {
  CounterTable room;
  counter_table_init(&room);
  CountSums sums = sum_contexts(&live->table, &room);
  PlanSet set = plan_set_new(&live->arena);
  slot_owners_collect(&set, sums.rest->bank);
  slot_owners_collect(&set, sums.charged->bank);
  slot_owners_collect(&set, live->table.flat[BANK_PROGRAM].bank);
  TreeDump tree = dump_tree_begin(&live->table, &set);
  uint32_t program_count = set.plans.count;
  slot_owners_collect(&set, sums.vm->bank);

  WrittenMethods methods = written_methods_list(&set, program_count);
  MethodScribe scribes[MAX_PARALLEL_WORKERS] = {0};
  MethodTotals totals = dump_methods(&methods, scribes, sums, writer);
  dump_tree(&tree, &methods, writer);
  fill_in_rest(live, totals);
  write_threads(writer, live);
  write_counters(writer, live);
  for (int i = 0; i < MAX_PARALLEL_WORKERS; i++) arena_free(&scribes[i].arena);
  counter_table_free(&room);
  return totals.varying_count;
}
