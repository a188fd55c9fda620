/* Writes a run's counts as the records of a profile, method by method and line by line. A method's
 * CountPlan locates its counters. A bank says whose work was counted, the program's or the VM's.
 * The program's is written in two parts: what the user's calls are charged for, and the rest. */
#include "counters/profile/dump.h"

#include "counters/plan/slot_owners.h"
#include "counters/profile/dump_tree.h"
#include "counters/profile/stable_names.h"
#include "counters/table/derive.h"

typedef struct OpcodeCounts {
  uint32_t site_count; /* the instructions with this opcode that ran */
  uint64_t started;    /* their executions */
} OpcodeCounts;

typedef struct Dump {
  CountVisitor visitor; /* first, so that its callbacks can find the Dump */
  ProfileWriter *writer;
  CounterTable *table;
  CountContext *charged; /* the sum of all accounts */
  Arena arena;
  WrittenMethods methods;
  OpcodeCounts opcodes[OPCODE_COUNT];

  /* The method that is being written. */
  const CountPlan *plan;
  const WrittenMethod *method;
  ProfileBank bank;
  bool is_charged;
  uint8_t *has_started; /* by bci: whether the instruction is among `opcodes` already */

  /* The line whose instructions make the next record, and the bcis known to be on it. */
  ProfilePlace place; /* zero between lines */
  uint32_t run_start, run_length;
  ProfileCounts line_counts;
} Dump;

/* ---- The counts of methods ---- */

static ProfilePlace place_at(const Dump *dump, uint32_t bci) {
  const SourceLines *lines = dump->method->lines;
  return (ProfilePlace){dump->method->id, bci,
                        lines ? lines->runs[source_lines_run_at(lines, bci)].line : 0};
}

static void end_line(Dump *dump) {
  if (!dump->place.method.value) return;
  profile_write_site(dump->writer, dump->bank, dump->place, &dump->line_counts);
  if (dump->is_charged) profile_mark_charged(dump->writer);
  dump->place = (ProfilePlace){0};
  dump->run_length = 0;
  dump->line_counts = (ProfileCounts){0};
}

static NOINLINE void enter_run(Dump *dump, uint32_t bci) {
  const SourceLines *lines = dump->method->lines;
  uint32_t index = lines ? source_lines_run_at(lines, bci) : 0;
  LineRun run = lines ? lines->runs[index] : (LineRun){0};
  if (!dump->place.method.value || run.line != dump->place.line) {
    end_line(dump);
    dump->place = (ProfilePlace){dump->method->id, bci, run.line};
  }
  bool is_last = !lines || index + 1 == lines->run_count;
  dump->run_start = run.start;
  dump->run_length = (is_last ? UINT16_MAX : lines->runs[index + 1].start) - run.start;
}

static void found_count(CountVisitor *visitor, uint32_t bci, ProfileMetric metric, uint64_t count) {
  Dump *dump = (Dump *)visitor;
  if (bci - dump->run_start >= dump->run_length) enter_run(dump, bci);
  dump->line_counts.of[metric] += count;
  if (metric == PROFILE_METRIC_BYTECODES && dump->bank == PROFILE_BANK_PROGRAM) {
    OpcodeCounts *opcode = &dump->opcodes[instruction_opcode(dump->plan->code.bytes, bci)];
    opcode->site_count += !dump->has_started[bci];
    opcode->started += count;
    dump->has_started[bci] = true;
  }
}

static void found_allocation(CountVisitor *visitor, uint32_t bci, const Class *class,
                             uint64_t objects, uint64_t size_bytes) {
  Dump *dump = (Dump *)visitor;
  profile_write_allocation(dump->writer, dump->bank, place_at(dump, bci),
                           stable_class_name(&dump->arena, class), objects, size_bytes);
  if (dump->is_charged) profile_mark_charged(dump->writer);
}

static void found_branch(CountVisitor *visitor, uint32_t bci, uint32_t target_bci, uint64_t count) {
  Dump *dump = (Dump *)visitor;
  profile_write_branch(dump->writer, dump->bank, place_at(dump, bci), target_bci, count);
}

static void write_counts(Dump *dump, const CountPlan *plan, const CountContext *flat) {
  if (!derive_has_counts(plan, flat)) return;
  dump->plan = plan;
  dump->bank = profile_bank_of(flat->bank_kind);
  dump->method = written_method(&dump->methods, plan, dump->bank == PROFILE_BANK_PROGRAM);
  dump->is_charged = flat == dump->charged;
  derive_method(plan, flat, &dump->visitor);
  end_line(dump);
}

static uint32_t write_variations(Dump *dump, const CountPlan *plan) {
  uint32_t place_count = 0;
  for (const CountEvent *event = LOAD_ACQUIRE(&plan->events); event; event = event->older) {
    if (event->kind < EVENT_VARIATION) continue; /* the rest are causes of varying counts */
    uint64_t count = context_read(&dump->table->flat[BANK_PROGRAM], event->slot);
    if (count == 0) continue;
    const Method *called = event->subject;
    const char *detail =
        called ? written_name(&dump->methods, stable_class_name(&dump->arena, called->holder),
                              called->name)
               : NULL;
    profile_write_variation(dump->writer, event->kind - EVENT_VARIATION,
                            written_place(&dump->methods, plan, event->bci), count, detail);
    place_count++;
  }
  return place_count;
}

/* Returns the number of places that can make counts vary. */
static uint32_t write_methods(Dump *dump) {
  const CountContext *parts[] = {&dump->table->flat[BANK_PROGRAM], dump->charged,
                                 &dump->table->flat[BANK_VM]};
  PlanSet set = {.arena = &dump->arena};
  for (size_t part = 0; part < COUNT_OF(parts); part++)
    slot_owners_collect(&set, parts[part]->bank);
  uint32_t varying_count = 0;
  for (uint32_t i = 0; i < set.plans.count; i++) {
    const CountPlan *plan = set.plans.items[i];
    memset(dump->has_started, 0, plan->code.length);
    for (size_t part = 0; part < COUNT_OF(parts); part++) write_counts(dump, plan, parts[part]);
    varying_count += write_variations(dump, plan);
  }
  return varying_count;
}

/* ---- Named counters ---- */

static void write_named(Dump *dump, const NamedCounter *counter, ProfileBank bank,
                        uint32_t site_count) {
  const uint64_t *slots = counter_table_flat(dump->table, bank)->bank + counter->slot;
  unsigned __int128 value = ((unsigned __int128)slots[NAMED_CARRIES] << 63) + slots[NAMED_VALUE];
  if (value > UINT64_MAX)
    profile_write_overflow(dump->writer,
                           arena_format(&dump->arena, "%s/%s", counter->group, counter->name));
  profile_write_counter(dump->writer, bank, counter->group, counter->name, site_count,
                        (uint64_t)value);
}

static void write_counters(Dump *dump, const LiveCounts *live) {
  for (const NamedCounter *counter = live->newest_named; counter; counter = counter->older) {
    for (ProfileBank bank = 0; bank < PROFILE_BANK_COUNT; bank++)
      write_named(dump, counter, bank, live->named_site_counts[counter->slot]);
  }
  for (int opcode = 0; opcode < OPCODE_COUNT; opcode++) {
    OpcodeCounts counts = dump->opcodes[opcode];
    if (counts.started == 0) continue;
    profile_write_counter(dump->writer, PROFILE_BANK_PROGRAM, PROFILE_OPCODE_GROUP,
                          opcode_name(opcode), counts.site_count, counts.started);
  }
}

static void write_threads(const Dump *dump, const LiveCounts *live) {
  for (uint32_t i = 0; i < live->threads.count; i++) {
    const ThreadTotals *thread = &live->threads.items[i];
    for (ProfileBank bank = 0; bank < PROFILE_BANK_COUNT; bank++) {
      if (counts_are_zero(&thread->banks[bank])) continue;
      profile_write_thread(dump->writer, bank, thread->name, &thread->banks[bank]);
    }
  }
}

uint32_t dump_live_counts(ProfileWriter *writer, LiveCounts *live) {
  CounterTable accounts;
  counter_table_init(&accounts);
  Dump dump = {.visitor = {found_count, found_allocation, found_branch},
               .writer = writer,
               .table = &live->table,
               .charged = &accounts.flat[BANK_PROGRAM]};
  dump.methods = written_methods_begin(writer, &dump.arena);
  dump.has_started = ARENA_NEW(&dump.arena, uint8_t, UINT16_MAX);
  dump_tree(&dump.methods, dump.table);
  counter_table_flatten(dump.table, dump.charged, &dump.table->flat[BANK_PROGRAM]);
  uint32_t varying_count = write_methods(&dump);
  written_methods_add_unexecuted(&dump.methods);
  write_threads(&dump, live);
  write_counters(&dump, live);
  arena_free(&dump.arena);
  counter_table_free(&accounts);
  return varying_count;
}
