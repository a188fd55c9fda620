/* Describes methods and their lines to the profile's writer, and remembers which it has. */
#include "counters/profile/written_methods.h"

#include "counters/profile/stable_names.h"
#include "runtime/metadata/versions.h"

WrittenMethods written_methods_begin(ProfileWriter *writer, Arena *arena) {
  uint32_t highest_number = plan_newest()->number;
  return (WrittenMethods){.writer = writer,
                          .arena = arena,
                          .highest_number = highest_number,
                          .by_number = ARENA_NEW(arena, WrittenMethod, highest_number + 1)};
}

/* Remembers the last class, as its methods mostly come in a row. */
static const ProfileMethod *describe_holder(WrittenMethods *methods, const Class *holder) {
  if (holder != methods->holder) {
    methods->holder = holder;
    methods->of_holder = (ProfileMethod){
        .class_name = stable_class_name(methods->arena, holder),
        .source_file = source_file_of(holder->file),
        .origin = class_is_from_jdk(holder) ? PROFILE_ORIGIN_JDK : PROFILE_ORIGIN_APPLICATION};
  }
  return &methods->of_holder;
}

static ProfileMethodId write_method(WrittenMethods *methods, const Method *method,
                                    const SourceLines *lines, uint32_t site_count,
                                    bool has_fingerprints) {
  ProfileMethod record = *describe_holder(methods, method->holder);
  record.name = method->name->text;
  record.descriptor = method->descriptor->text;
  record.first_line = lines ? lines->runs[0].line : 0;
  record.site_count = site_count;
  record.is_users = rule_stays_in_users_code(method, false);
  ProfileMethodId id = profile_write_method(methods->writer, &record);
  for (uint32_t i = 0; lines && i < lines->line_count; i++) {
    profile_write_line(methods->writer, id, lines->lines[i].line,
                       has_fingerprints ? lines->lines[i].hash : 0);
  }
  return id;
}

WrittenMethod *written_method(WrittenMethods *methods, const CountPlan *plan, bool is_in_program) {
  WrittenMethod *method = &methods->by_number[plan->number];
  if (method->id.value) return method;
  if (plan_is_counted(plan))
    method->lines =
        plan->saved_lines ?: source_lines_read(methods->arena, &plan->code, is_in_program);
  method->id = write_method(methods, plan->method, method->lines, plan->slot_count, is_in_program);
  LIST_PUSH(methods->arena, &methods->plans, plan);
  return method;
}

ProfilePlace written_place(WrittenMethods *methods, const CountPlan *plan, uint32_t bci) {
  const WrittenMethod *method = written_method(methods, plan, true);
  const SourceLines *lines = method->lines;
  return (ProfilePlace){method->id, bci,
                        lines ? lines->runs[source_lines_run_at(lines, bci)].line : 0};
}

const char *written_name(WrittenMethods *methods, const char *class_name, const Symbol *name) {
  char *text = arena_format(methods->arena, "%s.%s", class_name, name->text);
  for (char *slash = text; (slash = strchr(slash, '/'));) *slash = '.';
  return text;
}

/* ---- Methods that never ran ---- */

static bool is_written(const WrittenMethods *methods, const Method *method) {
  const CountPlan *plan = plan_find(method);
  return plan && plan->number <= methods->highest_number &&
         methods->by_number[plan->number].id.value;
}

/* Whether the method itself is or, if an agent has redefined it, any of its versions. */
static bool has_written_version(const WrittenMethods *methods, const Method *method) {
  if (is_written(methods, method)) return true;
  const MethodHistory *history = method_history(method);
  const MethodVersion *version = history ? history->versions : NULL;
  while (version && !is_written(methods, &version->method)) version = version->next;
  return version != NULL;
}

static void write_unexecuted_methods(WrittenMethods *methods, const Class *class) {
  for (const Method *method = class->methods; method < class->methods + class->method_count;
       method++) {
    Bytecode code;
    if (!has_written_version(methods, method) && method_bytecode(method_running(method), &code))
      write_method(methods, method, source_lines_read(methods->arena, &code, false), 0, false);
  }
}

static int compare_classes(const void *left, const void *right) {
  const Class *a = *(const Class *const *)left, *b = *(const Class *const *)right;
  return (a > b) - (a < b);
}

void written_methods_add_unexecuted(WrittenMethods *methods) {
  LIST(const Class *) classes = {0};
  for (uint32_t i = 0; i < methods->plans.count; i++) {
    const Class *class = methods->plans.items[i]->method->holder;
    bool is_repeat = classes.count > 0 && classes.items[classes.count - 1] == class;
    if (!is_repeat && !class_is_from_jdk(class)) LIST_PUSH(methods->arena, &classes, class);
  }
  if (classes.count) qsort(classes.items, classes.count, sizeof(Class *), compare_classes);
  for (uint32_t i = 0; i < classes.count; i++) {
    const Class *class = classes.items[i];
    if ((i == 0 || class != classes.items[i - 1]) && !rule_is_transparent_class(class))
      write_unexecuted_methods(methods, class);
  }
}
