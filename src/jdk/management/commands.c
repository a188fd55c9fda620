/* How DiagnosticCommandMBean lists and runs the diagnostic commands, and how
 * HotSpotDiagnosticMXBean dumps the heap. */
#include "jdk/diagnostics/command.h"
#include "jdk/diagnostics/heap_dump.h"
#include "jdk/management/management.h"
#include "jdk/reflect/reflect.h"
#include "runtime/objects/named_calls.h"
#include "runtime/objects/strings.h"

/* libmanagement's descriptions of a command, and of one of its parameters. */
typedef struct CommandReport {
  const char *name, *description, *impact;
  const char *permission_class, *permission_name, *permission_action;
  int parameter_count;
  jboolean is_enabled;
} CommandReport;

typedef struct ParameterReport {
  const char *name, *description, *type, *default_value;
  jboolean is_mandatory, is_option, is_multiple;
  int position;
} ParameterReport;

static bool is_offered(const Command *command) { return command->access != ACCESS_ATTACH_ONLY; }

static jobjectArray command_names(JNIEnv *env) {
  ENTER_VM(thread, env);
  int32_t count = 0;
  for (uint32_t i = 0; command_at(i); i++) count += is_offered(command_at(i));
  Object *names = reflect_new_array(thread, KNOWN_String, count);
  count = 0;
  for (uint32_t i = 0; command_at(i) && !exception_pending(thread); i++)
    if (is_offered(command_at(i)))
      array_set(names, count++, string_from_text(thread, command_at(i)->name));
  return to_jni(thread, names);
}

/* The JDK asks only about the names that it was given. */
static const Command *find_command(const Object *name) {
  char *text = string_to_text(name);
  const Command *command = command_named(text);
  ASSERT(command, "there is no command %s", text);
  free(text);
  return command;
}

static void report_commands(JNIEnv *env, jobjectArray names, CommandReport *out) {
  ENTER_VM(thread, env);
  for (int32_t i = 0; i < array_length(from_jni(names)); i++) {
    const Command *it = find_command(array_get(from_jni(names), i));
    out[i] = (CommandReport){it->name,
                             it->description,
                             command_impact_name(it->impact),
                             "java.lang.management.ManagementPermission",
                             it->access == ACCESS_CONTROL ? "control" : "monitor",
                             NULL,
                             (int)it->parameters.count,
                             true};
  }
}

static void report_parameters(JNIEnv *env, jstring name, ParameterReport *out) {
  ENTER_VM(thread, env);
  const Command *command = find_command(from_jni(name));
  int position = 0;
  for (uint32_t i = 0; i < command->parameters.count; i++) {
    const CommandParameter *it = &command->parameters.items[i];
    bool is_switch = it->kind == PARAMETER_SWITCH, is_option = it->kind <= PARAMETER_OPTION;
    out[i] = (ParameterReport){it->name,
                               it->description,
                               is_switch ? "BOOLEAN" : "STRING",
                               is_switch ? "false" : NULL,
                               it->kind == PARAMETER_MANDATORY,
                               is_option,
                               false,
                               is_option ? -1 : position++};
  }
}

static jstring run_command(JNIEnv *env, jstring line) {
  ENTER_VM(thread, env);
  if (!require_non_null(thread, line)) return NULL;
  char *command = string_to_text(from_jni(line)), *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out) fatal_no_memory("a diagnostic command");
  command_run(thread, command, true, out);
  fclose(out);
  Object *answer = exception_pending(thread) ? NULL : string_from_utf(thread, text, length);
  free(command);
  free(text);
  return to_jni(thread, answer);
}

/* The table of commands never changes, so a listener has nothing to be told. */
static void set_notification(void) {}

static jint dump_heap(JNIEnv *env, jstring file, jboolean only_live) {
  ENTER_VM(thread, env);
  if (!require_non_null(thread, file)) return -1;
  char *path = string_to_text(from_jni(file));
  int error = heap_dump(thread, path, (HeapDumpRequest){.collects = only_live});
  free(path);
  Class *class = error ? named_class(thread, "java/io/IOException") : NULL;
  if (class) throw_with_cause(thread, class, strerror(error), NULL);
  return error ? -1 : 0;
}

void management_add_commands(const void **table) {
  table[SLOT_COMMAND_NAMES] = command_names;
  table[SLOT_COMMANDS] = report_commands;
  table[SLOT_COMMAND_PARAMETERS] = report_parameters;
  table[SLOT_RUN_COMMAND] = run_command;
  table[SLOT_SET_COMMAND_NOTIFICATION] = set_notification;
  table[SLOT_DUMP_HEAP] = dump_heap;
}
