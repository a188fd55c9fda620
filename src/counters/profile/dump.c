/* Writes a run's counts as the records of a profile, method by method and line by line. A method's
 * CountPlan locates its counters. A bank says whose work was counted, the program's or the VM's. A
 * context is a node of the call tree of --stacks; a flat one has what is in no node. An account has
 * what libraries did for one call in the user's code, and is written as that call's charge. */
#include "counters/profile/dump.h"

#include "base/options.h"
#include "counters/profile/stable_names.h"
#include "counters/table/derive.h"
#include "runtime/metadata/versions.h"

typedef struct OpcodeCounts {
  uint32_t site_count; /* the instructions with this opcode that ran */
  uint64_t started;    /* their executions */
} OpcodeCounts;

typedef struct CallLine {
  const Symbol *name; /* of the method called; NULL after the last */
  uint32_t line;
} CallLine;

typedef struct WrittenMethod {
  ProfileMethodId id;
  const uint16_t *lines; /* NULL unless its instructions are counted */
  const CallLine *calls; /* NULL until they are needed */
} WrittenMethod;

typedef struct Dump {
  CountVisitor visitor; /* first, so that its callbacks can find the Dump */
  ProfileWriter *writer;
  CounterTable *table;
  CountContext *charged; /* the sum of all accounts */
  Arena arena;
  const CountPlan *newest_plan; /* those that are made meanwhile are left out */
  WrittenMethod *methods;       /* by plan number; zero until it is written */
  OpcodeCounts opcodes[OPCODE_COUNT];
  const Class *holder; /* of the last method written */
  ProfileMethod of_holder;

  /* The method that is being written, and the line, whose instructions make one record. */
  const CountPlan *plan;
  ProfileBank bank;
  bool is_charged;
  uint8_t *has_started; /* by bci: whether the instruction is among `opcodes` already */
  ProfilePlace place;   /* zero between lines */
  ProfileCounts line_counts;
} Dump;

/* ---- Methods ---- */

/* Returns the source line of each bci, with 0 where it is unknown. */
static uint16_t *lines_of(Arena *arena, const Bytecode *code) {
  uint16_t *lines = ARENA_NEW(arena, uint16_t, code->length);
  bytecode_lines(code, lines);
  return lines;
}

static const char *source_file_of(const ClassFile *file) {
  Attribute attribute = classfile_attribute(file, file->attributes, "SourceFile");
  return attribute.bytes ? pool_utf8(file, read_u16(attribute.bytes))->text : NULL;
}

typedef struct LineFingerprint {
  uint32_t line, hash;
} LineFingerprint;

typedef struct LineFingerprints {
  LineFingerprint *items;
  uint32_t count, highest_line;
} LineFingerprints;

/* A line's instructions may lie apart, as those of a `for` do. */
static LineFingerprint *fingerprint_of(LineFingerprints *fingerprints, uint32_t line) {
  for (uint32_t i = line > fingerprints->highest_line ? 0 : fingerprints->count; i > 0; i--)
    if (fingerprints->items[i - 1].line == line) return &fingerprints->items[i - 1];
  fingerprints->highest_line = MAX(fingerprints->highest_line, line);
  fingerprints->items[fingerprints->count] = (LineFingerprint){line, 0};
  return &fingerprints->items[fingerprints->count++];
}

/* A line's fingerprint is a hash of its instructions, by which `tally diff` matches lines. They are
 * much of the cost of a profile, so only methods with counts get them. */
static void write_lines(Dump *dump, const WrittenMethod *method, const Bytecode *code,
                        bool has_fingerprints) {
  LineFingerprints fingerprints = {.items = checked_calloc(code->length, sizeof(LineFingerprint))};
  LineFingerprint *fingerprint = NULL;
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    if (!method->lines[bci]) continue;
    if (!fingerprint || fingerprint->line != method->lines[bci])
      fingerprint = fingerprint_of(&fingerprints, method->lines[bci]);
    if (has_fingerprints) fingerprint->hash = fingerprint_instruction(fingerprint->hash, code, bci);
  }
  for (fingerprint = fingerprints.items; fingerprint < fingerprints.items + fingerprints.count;
       fingerprint++) {
    profile_write_line(dump->writer, method->id, fingerprint->line, fingerprint->hash);
  }
  free(fingerprints.items);
}

/* Remembers the last class, as its methods mostly come in a row. */
static const ProfileMethod *describe_holder(Dump *dump, const Class *holder) {
  if (holder != dump->holder) {
    dump->holder = holder;
    dump->of_holder = (ProfileMethod){
        .class_name = stable_class_name(&dump->arena, holder),
        .source_file = source_file_of(holder->file),
        .origin = class_is_from_jdk(holder) ? PROFILE_ORIGIN_JDK : PROFILE_ORIGIN_APPLICATION};
  }
  return &dump->of_holder;
}

/* `code` is NULL if the method's instructions are not counted. */
static WrittenMethod write_method(Dump *dump, const Method *method, const Bytecode *code,
                                  uint32_t site_count) {
  WrittenMethod written = {.lines = code ? lines_of(&dump->arena, code) : NULL};
  ProfileMethod record = *describe_holder(dump, method->holder);
  record.name = method->name->text;
  record.descriptor = method->descriptor->text;
  record.first_line = code ? written.lines[0] : 0;
  record.site_count = site_count;
  record.is_users = rule_stays_in_users_code(method, false);
  written.id = profile_write_method(dump->writer, &record);
  return written;
}

static WrittenMethod *written_method(Dump *dump, const CountPlan *plan) {
  WrittenMethod *method = &dump->methods[plan->number];
  if (!method->id.value)
    *method = write_method(dump, plan->method, plan_is_counted(plan) ? &plan->code : NULL,
                           plan->slot_count);
  return method;
}

static ProfilePlace place_at(Dump *dump, const CountPlan *plan, uint32_t bci) {
  const WrittenMethod *method = written_method(dump, plan);
  return (ProfilePlace){method->id, bci, method->lines ? method->lines[bci] : 0};
}

static bool is_written(const Dump *dump, const Method *method) {
  const CountPlan *plan = plan_find(method);
  return plan && plan->number <= dump->newest_plan->number && dump->methods[plan->number].id.value;
}

/* The method itself or, if an agent has redefined it, any of its versions. NULL if none is. */
static const Method *written_version(const Dump *dump, const Method *method) {
  if (is_written(dump, method)) return method;
  const MethodHistory *history = method_history(method);
  const MethodVersion *version = history ? history->versions : NULL;
  while (version && !is_written(dump, &version->method)) version = version->next;
  return version ? &version->method : NULL;
}

static bool is_first_written(const Dump *dump, const Method *method) {
  const Class *class = method->holder;
  const Method *first = NULL;
  for (uint32_t i = 0; i < class->method_count && !first; i++)
    first = written_version(dump, &class->methods[i]);
  return first == method;
}

static void write_unexecuted_methods(Dump *dump, const Class *class) {
  for (const Method *method = class->methods; method < class->methods + class->method_count;
       method++) {
    Bytecode code;
    if (written_version(dump, method) || !method_bytecode(method_running(method), &code)) continue;
    WrittenMethod written = write_method(dump, method, &code, 0);
    write_lines(dump, &written, &code, false);
  }
}

/* For coverage reports, writes the methods that never ran in each of the program's classes that has
 * counts. Classes without counts are left out, as which of them were loaded depends on the
 * snapshot. */
static void write_unexecuted_code(Dump *dump) {
  for (const CountPlan *plan = dump->newest_plan; plan; plan = plan->older) {
    if (!dump->methods[plan->number].id.value) continue;
    const Class *class = plan->method->holder;
    if (!class_is_from_jdk(class) && !rule_is_transparent_class(class) &&
        is_first_written(dump, plan->method))
      write_unexecuted_methods(dump, class);
  }
}

/* ---- The counts of methods ---- */

static void end_line(Dump *dump) {
  if (!dump->place.method.value) return;
  profile_write_site(dump->writer, dump->bank, dump->place, &dump->line_counts);
  if (dump->is_charged) profile_mark_charged(dump->writer);
  dump->place = (ProfilePlace){0};
  dump->line_counts = (ProfileCounts){0};
}

static void found_count(CountVisitor *visitor, uint32_t bci, ProfileMetric metric, uint64_t count) {
  Dump *dump = (Dump *)visitor;
  ProfilePlace place = place_at(dump, dump->plan, bci);
  if (!dump->place.method.value || place.line != dump->place.line) {
    end_line(dump);
    dump->place = place;
  }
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
  profile_write_allocation(dump->writer, dump->bank, place_at(dump, dump->plan, bci),
                           stable_class_name(&dump->arena, class), objects, size_bytes);
  if (dump->is_charged) profile_mark_charged(dump->writer);
}

static void found_branch(CountVisitor *visitor, uint32_t bci, uint32_t target_bci, uint64_t count) {
  Dump *dump = (Dump *)visitor;
  profile_write_branch(dump->writer, dump->bank, place_at(dump, dump->plan, bci), target_bci,
                       count);
}

/* Returns false if the method has no counts in this flat context. */
static bool write_counts(Dump *dump, const CountPlan *plan, const CountContext *context) {
  if (!derive_has_counts(plan, context)) return false;
  dump->plan = plan;
  dump->bank = profile_bank_of(context->bank_kind);
  dump->is_charged = context == dump->charged;
  derive_method(plan, context, &dump->visitor);
  end_line(dump);
  return true;
}

static void write_method_counts(Dump *dump, const CountPlan *plan) {
  memset(dump->has_started, 0, plan->code.length);
  bool is_in_program = write_counts(dump, plan, &dump->table->flat[BANK_PROGRAM]);
  is_in_program |= write_counts(dump, plan, dump->charged);
  write_counts(dump, plan, &dump->table->flat[BANK_VM]);
  const WrittenMethod *method = &dump->methods[plan->number];
  if (method->lines) write_lines(dump, method, &plan->code, is_in_program);
}

/* A method as people write it: java.util.List.add. */
static const char *dotted_name(Dump *dump, const char *class_name, const Symbol *name) {
  char *text = arena_format(&dump->arena, "%s.%s", class_name, name->text);
  for (char *slash = text; (slash = strchr(slash, '/'));) *slash = '.';
  return text;
}

static uint32_t write_variations(Dump *dump, const CountPlan *plan) {
  uint32_t place_count = 0;
  for (const CountEvent *event = LOAD_ACQUIRE(&plan->events); event; event = event->older) {
    if (event->kind < EVENT_VARIATION) continue; /* the rest are causes of varying counts */
    uint64_t count =
        context_read(counter_table_flat(dump->table, PROFILE_BANK_PROGRAM), event->slot);
    if (count == 0) continue;
    const Method *called = event->subject;
    const char *detail =
        called ? dotted_name(dump, stable_class_name(&dump->arena, called->holder), called->name)
               : NULL;
    profile_write_variation(dump->writer, event->kind - EVENT_VARIATION,
                            place_at(dump, plan, event->bci), count, detail);
    place_count++;
  }
  return place_count;
}

/* ---- Contexts ---- */

static const CallLine *list_calls(Arena *arena, const Bytecode *code, const uint16_t *lines) {
  LIST(CallLine) calls = {0};
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    if (!(opcode_flags(code->bytes[bci]) & OPCODE_INVOKES)) continue;
    const Symbol *name = pool_member_name(code->file, instruction_pool_index(code->bytes, bci));
    LIST_PUSH(arena, &calls, (CallLine){name, lines ? lines[bci] : 0});
  }
  LIST_PUSH(arena, &calls, (CallLine){0});
  return calls.items;
}

/* Calls from several lines of a method share a context, which goes to the first that names it. */
static uint32_t call_line(Dump *dump, const CountPlan *caller, const Method *callee) {
  WrittenMethod *method = written_method(dump, caller);
  if (!method->calls) method->calls = list_calls(&dump->arena, &caller->code, method->lines);
  const CallLine *call = method->calls;
  while (call->name && call->name != callee->name) call++;
  return call->line;
}

/* What was counted in a flat context has no caller. */
static void write_flat_contexts(Dump *dump, ProfileBank bank) {
  for (const CountPlan *plan = dump->newest_plan; plan; plan = plan->older) {
    ProfileCounts counts = derive_method(plan, counter_table_flat(dump->table, bank), NULL);
    if (counts_are_zero(&counts)) continue;
    profile_write_context(dump->writer, bank, (ProfileContextId){0}, 0,
                          written_method(dump, plan)->id, &counts);
  }
}

/* An account is no context of the profile's, but it knows the line of the call. */
static ProfileContextId write_context(Dump *dump, const CountContext *context,
                                      ProfileContextId parent_id, const ProfileCounts *counts) {
  const CountContext *parent = context_parent(context);
  uint32_t line = 0;
  if (parent->kind == CONTEXT_METHOD)
    line = call_line(dump, context_plan(parent), context_plan(context)->method);
  if (parent->kind == CONTEXT_ACCOUNT)
    line = place_at(dump, context_call(parent)->plan, context_call(parent)->bci).line;
  return profile_write_context(dump->writer, PROFILE_BANK_PROGRAM, parent_id, line,
                               written_method(dump, context_plan(context))->id, counts);
}

/* An invokedynamic names no class. */
static const char *callee_name(Dump *dump, const CountedCall *call) {
  const Bytecode *code = &call->plan->code;
  uint32_t index = instruction_pool_index(code->bytes, call->bci);
  const Symbol *name = pool_member_name(code->file, index);
  if (code->bytes[call->bci] == OP_invokedynamic) return name->text;
  return dotted_name(dump, pool_class_name(code->file, pool_first(code->file, index))->text, name);
}

static void write_charge(Dump *dump, const CountContext *account, ProfileCounts *counts) {
  if (account->bank) derive_bank(account, counts);
  if (counts_are_zero(counts)) return;
  const CountedCall *call = context_call(account);
  profile_write_charge(dump->writer, place_at(dump, call->plan, call->bci), callee_name(dump, call),
                       counts);
}

/* What a node of the tree hands down to its children. */
typedef struct Inheritance {
  ProfileContextId id;
  uint32_t charge; /* an index, if the node is charged */
} Inheritance;

typedef struct Charge {
  const CountContext *account;
  ProfileCounts counts;
} Charge;

static void write_tree(Dump *dump) {
  Inheritance *nodes = ARENA_NEW(&dump->arena, Inheritance, dump->table->node_count);
  LIST(Charge) charges = {0};
  for (uint32_t i = 0; i < dump->table->node_count; i++) {
    const CountContext *context = counter_table_node(dump->table, i);
    if (context_parent(context)->kind != CONTEXT_FLAT)
      nodes[i] = nodes[context_parent(context)->index];
    if (context->kind == CONTEXT_ACCOUNT) {
      nodes[i].charge = charges.count;
      LIST_PUSH(&dump->arena, &charges, (Charge){.account = context});
      continue;
    }
    ProfileCounts counts = derive_method(context_plan(context), context, NULL);
    if (context->is_charged) counts_add(&charges.items[nodes[i].charge].counts, &counts);
    if (options.count_stacks) nodes[i].id = write_context(dump, context, nodes[i].id, &counts);
  }
  for (uint32_t i = 0; i < charges.count; i++)
    write_charge(dump, charges.items[i].account, &charges.items[i].counts);
  for (ProfileBank bank = 0; options.count_stacks && bank < PROFILE_BANK_COUNT; bank++)
    write_flat_contexts(dump, bank);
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
               .charged = &accounts.flat[BANK_PROGRAM],
               .newest_plan = plan_newest()};
  dump.methods = ARENA_NEW(&dump.arena, WrittenMethod, dump.newest_plan->number + 1);
  dump.has_started = ARENA_NEW(&dump.arena, uint8_t, UINT16_MAX);
  write_tree(&dump);
  counter_table_flatten(dump.table, dump.charged, &dump.table->flat[BANK_PROGRAM]);
  uint32_t varying_count = 0;
  for (const CountPlan *plan = dump.newest_plan; plan; plan = plan->older) {
    varying_count += write_variations(&dump, plan);
    write_method_counts(&dump, plan);
  }
  write_unexecuted_code(&dump);
  write_threads(&dump, live);
  write_counters(&dump, live);
  arena_free(&dump.arena);
  counter_table_free(&accounts);
  return varying_count;
}
