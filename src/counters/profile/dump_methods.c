/* Derives a method's counts instruction by instruction, and sums them for each line. A method's
 * CountPlan locates its counters. A bank says whose work was counted, the program's or the VM's. */
#include "counters/profile/dump_methods.h"

#include "counters/profile/stable_names.h"
#include "counters/table/derive.h"

enum { METHODS_PER_PART = 128 };

typedef struct OpcodeCounts {
  uint32_t site_count; /* the instructions with this opcode that ran */
  uint64_t started;    /* their executions */
} OpcodeCounts;

/* What one thread works with. */
typedef struct Worker {
  CountVisitor visitor; /* first, so that its callbacks can find the Worker */
  ProfileWriter *writer;
  Arena *arena;
  OpcodeCounts opcodes[OPCODE_COUNT];
  MethodTotals totals;

  /* The method that is being written. */
  const WrittenMethod *method;
  ProfileBank bank;
  bool is_charged;

  /* The line whose instructions make the next record, and the bcis known to be on it. */
  ProfilePlace place; /* zero between lines */
  uint32_t run_index, run_start, run_length;
  ProfileCounts line_counts;

  uint8_t has_started[UINT16_MAX]; /* by bci: whether the instruction is among `opcodes` already */
} Worker;

typedef struct MethodsDump {
  WrittenMethods *methods;
  MethodScribe *scribes;
  CountSums sums;
  Worker *workers;
} MethodsDump;

static void end_line(Worker *w) {
  if (!w->place.method.value) return;
  profile_write_site(w->writer, w->bank, w->place, &w->line_counts);
  if (w->is_charged) profile_mark_charged(w->writer);
  w->place = (ProfilePlace){0};
  w->run_length = 0;
  w->line_counts = (ProfileCounts){0};
}

static NOINLINE void enter_run(Worker *w, uint32_t bci) {
  const SourceLines *lines = w->method->lines;
  uint32_t index = lines ? source_lines_run_near(lines, bci, w->run_index) : 0;
  LineRun run = lines ? lines->runs[index] : (LineRun){0};
  if (!w->place.method.value || run.line != w->place.line) {
    end_line(w);
    w->place = (ProfilePlace){w->method->id, bci, run.line};
  }
  bool is_last = !lines || index + 1 == lines->run_count;
  w->run_index = index;
  w->run_start = run.start;
  w->run_length = (is_last ? UINT16_MAX : lines->runs[index + 1].start) - run.start;
}

static inline void add_to_line(Worker *w, uint32_t bci, ProfileMetric metric, uint64_t count) {
  if (bci - w->run_start >= w->run_length) enter_run(w, bci);
  w->line_counts.of[metric] += count;
}

static inline void add_to_opcode(Worker *w, const uint8_t *bytes, uint32_t bci, uint64_t count) {
  if (w->bank != PROFILE_BANK_PROGRAM) return;
  OpcodeCounts *opcode = &w->opcodes[instruction_opcode(bytes, bci)];
  opcode->site_count += !w->has_started[bci];
  opcode->started += count;
  w->has_started[bci] = true;
}

static void found_count(CountVisitor *visitor, uint32_t bci, ProfileMetric metric, uint64_t count) {
  Worker *w = (Worker *)visitor;
  add_to_line(w, bci, metric, count);
  if (metric == PROFILE_METRIC_BYTECODES) add_to_opcode(w, w->method->plan->code.bytes, bci, count);
}

static void found_plain_block(CountVisitor *visitor, CountedBlock block, uint64_t entries) {
  Worker *w = (Worker *)visitor;
  const uint8_t *bytes = w->method->plan->code.bytes;
  for (uint32_t bci = block.start; bci <= block.last; bci += instruction_length(bytes, bci)) {
    add_to_line(w, bci, PROFILE_METRIC_BYTECODES, entries);
    add_to_opcode(w, bytes, bci, entries);
  }
}

static void found_allocation(CountVisitor *visitor, uint32_t bci, const Class *class,
                             uint64_t objects, uint64_t size_bytes) {
  Worker *w = (Worker *)visitor;
  profile_write_allocation(w->writer, w->bank, written_place(w->method, bci),
                           stable_class_name(w->arena, class), objects, size_bytes);
  if (w->is_charged) profile_mark_charged(w->writer);
}

static void found_branch(CountVisitor *visitor, uint32_t bci, uint32_t target_bci, uint64_t count) {
  Worker *w = (Worker *)visitor;
  const SourceLines *lines = w->method->lines;
  w->run_index = source_lines_run_near(lines, bci, w->run_index);
  ProfilePlace place = {w->method->id, bci, lines->runs[w->run_index].line};
  profile_write_branch(w->writer, w->bank, place, target_bci, count);
}

static void write_counts(Worker *w, const CountContext *sum, ProfileBank bank, bool is_charged) {
  w->bank = bank;
  w->run_index = 0;
  w->is_charged = is_charged;
  if (!derive_has_counts(w->method->plan, sum)) return;
  ProfileCounts counts = derive_method(w->method->plan, sum, &w->visitor);
  counts_add(&w->totals.banks[bank], &counts);
  end_line(w);
}

static void write_variations(Worker *w, const CountContext *sum) {
  for (const CountEvent *event = LOAD_ACQUIRE(&w->method->plan->events); event;
       event = event->older) {
    if (event->kind < EVENT_VARIATION) continue; /* the rest are causes of varying counts */
    uint64_t count = context_read(sum, event->slot);
    if (count == 0) continue;
    const Method *called = event->subject;
    const char *detail =
        called ? written_name(w->arena, stable_class_name(w->arena, called->holder), called->name)
               : NULL;
    profile_write_variation(w->writer, event->kind - EVENT_VARIATION,
                            written_place(w->method, event->bci), count, detail);
    w->totals.varying_count++;
  }
}

static void write_part(void *context, ProfileWriter *writer, Share share) {
  MethodsDump *dump = context;
  MethodScribe *scribe = &dump->scribes[share.worker];
  Worker *w = &dump->workers[share.worker];
  w->visitor = (CountVisitor){found_count, found_plain_block, found_allocation, found_branch};
  w->writer = writer;
  w->arena = &scribe->arena;
  for (uint32_t i = share.first; i < share.end; i++) {
    WrittenMethod *method = &dump->methods->list.items[i];
    written_method_write(method, scribe, writer);
    if (!method->plan) continue;
    w->method = method;
    memset(w->has_started, 0, method->plan->code.length);
    write_counts(w, dump->sums.rest, PROFILE_BANK_PROGRAM, false);
    write_counts(w, dump->sums.charged, PROFILE_BANK_PROGRAM, true);
    write_counts(w, dump->sums.vm, PROFILE_BANK_VM, false);
    write_variations(w, dump->sums.rest);
  }
}

static void write_opcodes(const Worker *workers, ProfileWriter *writer) {
  for (int opcode = 0; opcode < OPCODE_COUNT; opcode++) {
    OpcodeCounts sum = {0};
    for (const Worker *w = workers; w < workers + MAX_PARALLEL_WORKERS; w++) {
      sum.site_count += w->opcodes[opcode].site_count;
      sum.started += w->opcodes[opcode].started;
    }
    if (sum.started == 0) continue;
    profile_write_counter(writer, PROFILE_BANK_PROGRAM, PROFILE_OPCODE_GROUP, opcode_name(opcode),
                          sum.site_count, sum.started);
  }
}

MethodTotals dump_methods(WrittenMethods *methods, MethodScribe *scribes, CountSums sums,
                          ProfileWriter *writer) {
  MethodsDump dump = {methods, scribes, sums, checked_calloc(MAX_PARALLEL_WORKERS, sizeof(Worker))};
  profile_write_parts(writer, methods->list.count, METHODS_PER_PART, write_part, &dump);
  write_opcodes(dump.workers, writer);
  MethodTotals totals = {0};
  for (const Worker *w = dump.workers; w < dump.workers + MAX_PARALLEL_WORKERS; w++) {
    for (ProfileBank bank = 0; bank < PROFILE_BANK_COUNT; bank++)
      counts_add(&totals.banks[bank], &w->totals.banks[bank]);
    totals.varying_count += w->totals.varying_count;
  }
  free(dump.workers);
  return totals;
}
