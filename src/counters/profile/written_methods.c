/* Numbers the methods of a profile, and describes them and their lines to its writer. */
#include "counters/profile/written_methods.h"

#include "base/options.h"
#include "counters/profile/stable_names.h"
#include "runtime/metadata/versions.h"

/* ---- The list ---- */

static uint32_t add_method(WrittenMethods *methods, Arena *arena, WrittenMethod method) {
  method.id.value = methods->list.count + 1;
  LIST_PUSH(arena, &methods->list, method);
  return method.id.value;
}

static bool is_listed(const WrittenMethods *methods, const Method *method) {
  const CountPlan *plan = plan_find(method);
  return plan && plan->number <= methods->highest_number && methods->ids[plan->number];
}

/* Whether the method itself is or, if an agent has redefined it, any of its versions. */
static bool has_listed_version(const WrittenMethods *methods, const Method *method) {
  if (is_listed(methods, method)) return true;
  const MethodHistory *history = method_history(method);
  const MethodVersion *version = history ? history->versions : NULL;
  while (version && !is_listed(methods, &version->method)) version = version->next;
  return version != NULL;
}

static void add_unexecuted_of(WrittenMethods *methods, Arena *arena, const Class *class) {
  for (const Method *method = class->methods; method < class->methods + class->method_count;
       method++) {
    if (!(method->access & (ACC_ABSTRACT | ACC_NATIVE)) && !has_listed_version(methods, method))
      add_method(methods, arena, (WrittenMethod){.method = method});
  }
}

static int compare_classes(const void *left, const void *right) {
  const Class *a = *(const Class *const *)left, *b = *(const Class *const *)right;
  return (a > b) - (a < b);
}

static void add_unexecuted(WrittenMethods *methods, Arena *arena) {
  LIST(const Class *) classes = {0};
  for (uint32_t i = 0; i < methods->list.count; i++) {
    const Class *class = methods->list.items[i].method->holder;
    bool is_repeat = classes.count > 0 && classes.items[classes.count - 1] == class;
    if (!is_repeat && !class_is_from_jdk(class)) LIST_PUSH(arena, &classes, class);
  }
  if (classes.count) qsort(classes.items, classes.count, sizeof(Class *), compare_classes);
  for (uint32_t i = 0; i < classes.count; i++) {
    const Class *class = classes.items[i];
    if ((i == 0 || class != classes.items[i - 1]) && !rule_is_transparent_class(class))
      add_unexecuted_of(methods, arena, class);
  }
}

WrittenMethods written_methods_list(const PlanSet *set, uint32_t program_count) {
  WrittenMethods methods = {.highest_number = set->highest_number,
                            .ids = ARENA_NEW(set->arena, uint32_t, set->highest_number + 1)};
  LIST_RESERVE(set->arena, &methods.list, 3 * set->plans.count);
  for (uint32_t i = 0; i < set->plans.count; i++) {
    const CountPlan *plan = set->plans.items[i];
    WrittenMethod method = {
        .is_in_program = i < program_count, .method = plan->method, .plan = plan};
    methods.ids[plan->number] = add_method(&methods, set->arena, method);
  }
  add_unexecuted(&methods, set->arena);
  return methods;
}

/* ---- Records ---- */

/* Remembers the last class, as its methods mostly come in a row. */
static const ProfileMethod *describe_holder(MethodScribe *scribe, const Class *holder) {
  if (holder != scribe->holder) {
    scribe->holder = holder;
    scribe->of_holder = (ProfileMethod){
        .class_name = stable_class_name(&scribe->arena, holder),
        .source_file = source_file_of(holder->file),
        .origin = class_is_from_jdk(holder) ? PROFILE_ORIGIN_JDK : PROFILE_ORIGIN_APPLICATION};
  }
  return &scribe->of_holder;
}

static const SourceLines *read_lines(Arena *arena, const WrittenMethod *method) {
  const CountPlan *plan = method->plan;
  Bytecode code;
  if (!plan)
    return method_bytecode(method_running(method->method), &code)
               ? source_lines_read(arena, &code, false)
               : NULL;
  if (!plan_is_counted(plan)) return NULL;
  return plan->saved_lines ?: source_lines_read(arena, &plan->code, method->is_in_program);
}

typedef struct CallLine {
  MetaRef name; /* of the method called; 0 in an empty entry */
  uint32_t line;
} CallLine;

static CallLine *find_call(const WrittenMethod *method, const Symbol *name) {
  CallLine *calls = (CallLine *)method->calls;
  uint32_t i = name->hash & method->call_mask;
  while (calls[i].name && calls[i].name != meta_ref(name)) i = (i + 1) & method->call_mask;
  return &calls[i];
}

uint32_t written_call_line(const WrittenMethod *method, const Symbol *name) {
  return find_call(method, name)->line;
}

static void list_calls(Arena *arena, WrittenMethod *method) {
  const Bytecode *code = &method->plan->code;
  uint32_t count = 0;
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci))
    count += (opcode_flags(code->bytes[bci]) & OPCODE_INVOKES) != 0;
  while (method->call_mask < count + count / 2) method->call_mask = 2 * method->call_mask + 1;
  method->calls = ARENA_NEW(arena, CallLine, method->call_mask + 1);
  for (uint32_t bci = 0; count && bci < code->length; bci += instruction_length(code->bytes, bci)) {
    if (!(opcode_flags(code->bytes[bci]) & OPCODE_INVOKES)) continue;
    const Symbol *name = pool_member_name(code->file, instruction_pool_index(code->bytes, bci));
    CallLine *call = find_call(method, name);
    if (!call->name) *call = (CallLine){meta_ref(name), written_place(method, bci).line};
  }
}

void written_method_write(WrittenMethod *method, MethodScribe *scribe, ProfileWriter *writer) {
  const SourceLines *lines = method->lines = read_lines(&scribe->arena, method);
  if (options.count_stacks && method->is_in_program) {
    list_calls(&scribe->arena, method);
    method->weights = weights_find(&scribe->arena, method->plan);
  }
  ProfileMethod record = *describe_holder(scribe, method->method->holder);
  record.name = method->method->name->text;
  record.descriptor = method->method->descriptor->text;
  record.first_line = lines ? lines->runs[0].line : 0;
  record.site_count = method->plan ? method->plan->slot_count : 0;
  record.is_users = rule_stays_in_users_code(method->method, false);
  profile_write_method(writer, method->id, &record);
  for (uint32_t i = 0; lines && i < lines->line_count; i++) {
    profile_write_line(writer, method->id, lines->lines[i].line,
                       method->is_in_program ? lines->lines[i].hash : 0);
  }
}

ProfilePlace written_place(const WrittenMethod *method, uint32_t bci) {
  const SourceLines *lines = method->lines;
  return (ProfilePlace){method->id, bci,
                        lines ? lines->runs[source_lines_run_at(lines, bci)].line : 0};
}

const char *written_name(Arena *arena, const char *class_name, const Symbol *name) {
  char *text = arena_format(arena, "%s.%s", class_name, name->text);
  for (char *slash = text; (slash = strchr(slash, '/'));) *slash = '.';
  return text;
}
