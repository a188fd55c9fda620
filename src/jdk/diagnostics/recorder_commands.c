/* The diagnostic commands of the flight recorder. jdk.jfr has a class for each, which reads the
 * arguments and does the work. */
#include "jdk/diagnostics/recorder_commands.h"

#include "base/command_line.h"
#include "base/log/log.h"
#include "jdk/diagnostics/command.h"
#include "jdk/options/arguments.h"
#include "runtime/exception.h"
#include "runtime/objects/named_calls.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

#include <ctype.h>

#define STRING "Ljava/lang/String;"
#define LONG "Ljava/lang/Long;"

/* JFR.start is DCmdStart. */
static Object *new_command(Thread *thread, const char *name) {
  const char *verb = strchr(name, '.') + 1;
  named_load_module(thread, "jdk.jfr");
  return named_construct(
      thread, name_format("jdk/jfr/internal/dcmd/DCmd%c%s", toupper(*verb), verb + 1).text);
}

/* Returns the lines of the answer. */
static Object *execute(Thread *thread, const char *name, const char *source, const char *arguments,
                       char separator) {
  Object *command = new_command(thread, name), *source_string = named_string(thread, source);
  return named_call(thread, command, "execute", "(" STRING STRING "C)[" STRING, source_string,
                    named_string(thread, arguments), separator)
      .object;
}

static void print_lines(FILE *out, const Object *lines) {
  for (int32_t i = 0; lines && i < array_length(lines); i++) {
    command_print_object(out, array_get(lines, i));
    fputc('\n', out);
  }
}

/* As on the stock JVM, what is wrong with a command is its answer. */
static void answer(CommandCall *call, const Object *lines) {
  print_lines(call->out, lines);
  const Object *exception = call->thread->exception;
  if (!exception || object_class(exception)->name != SYMBOL("jdk/jfr/internal/dcmd/DCmdException"))
    return;
  command_print_object(call->out,
                       known_get(exception_take(call->thread), KNOWN_Throwable_detailMessage));
  fputc('\n', call->out);
}

static void run(CommandCall *call) {
  answer(call, execute(call->thread, call->command->name, call->is_from_jmx ? "mbean" : "attach",
                       call->arguments, ' '));
}

static void print_help(CommandCall *call) {
  print_lines(call->out, named_call(call->thread, new_command(call->thread, call->command->name),
                                    jdk_is(JDK_25) ? "getHelp" : "printHelp", "()[" STRING)
                             .object);
}

/* ---- JFR.configure, whose arguments the VM has to read ---- */

static Object *boxed_option(const CommandCall *call, const char *name, Type type) {
  const char *text = command_value(call, name);
  if (!text || exception_pending(call->thread)) return NULL;
  if (type == TYPE_BOOLEAN)
    return value_box(call->thread, type, int_value(command_switch(call, name)));
  uint64_t number = 0;
  if (command_line_parse_size(text, &number) &&
      number <= (type == TYPE_INT ? INT32_MAX : INT64_MAX))
    return value_box(call->thread, type,
                     type == TYPE_INT ? int_value((int32_t)number) : long_value((int64_t)number));
  throw_format(call->thread, KNOWN_IllegalArgumentException,
               "%s must be a number, as in 64 or 10m, and not '%s'", name, text);
  return NULL;
}

static const char *last_configure_option(void) {
  return jdk_is(JDK_17) ? "samplethreads" : "preserve-repository";
}

static void configure(CommandCall *call) {
  Thread *thread = call->thread;
  Object *command = new_command(thread, "JFR.configure");
  Object *repository = named_string(thread, command_value(call, "repositorypath"));
  Object *dump_path = named_string(thread, command_value(call, "dumppath"));
  answer(call, named_call(thread, command, "execute",
                          "(Z" STRING STRING "Ljava/lang/Integer;" LONG LONG LONG LONG LONG
                          "Ljava/lang/Boolean;)[" STRING,
                          true, repository, dump_path, boxed_option(call, "stackdepth", TYPE_INT),
                          boxed_option(call, "globalbuffercount", TYPE_LONG),
                          boxed_option(call, "globalbuffersize", TYPE_LONG),
                          boxed_option(call, "thread_buffer_size", TYPE_LONG),
                          boxed_option(call, "memorysize", TYPE_LONG),
                          boxed_option(call, "maxchunksize", TYPE_LONG),
                          boxed_option(call, last_configure_option(), TYPE_BOOLEAN))
                   .object);
}

static void define_configure(void) {
  command_define("JFR.configure", configure, IMPACT_LOW, ACCESS_CONTROL,
                 "Print or change the flight recorder's settings.");
  command_add_parameter(PARAMETER_OPTION, "repositorypath", "The folder for chunks");
  command_add_parameter(PARAMETER_OPTION, "stackdepth", "The most frames of a stack trace");
  command_add_parameter(PARAMETER_OPTION, "memorysize", "What a recording in memory keeps");
  command_add_parameter(PARAMETER_OPTION, "maxchunksize", "The size at which a chunk ends");
  command_add_parameter(PARAMETER_SWITCH, last_configure_option(),
                        jdk_is(JDK_17) ? "Has no effect"
                                       : "Keep the chunks after the VM has ended");
  static const char idle[][20] = {"dumppath", "globalbuffercount", "globalbuffersize",
                                  "thread_buffer_size"};
  for (size_t i = 0; i < COUNT_OF(idle); i++)
    command_add_parameter(PARAMETER_OPTION, idle[i], "Has no effect");
}

static void define(const char *name, Impact impact, const char *description) {
  Command *command = command_define(name, run, impact, ACCESS_CONTROL, description);
  command->parses_itself = true;
  command->print_help = print_help;
  command_add_parameter(PARAMETER_OPTIONAL, "arguments", "As its help lists them");
}

void commands_define_for_recorder(void) {
  define("JFR.start", IMPACT_MEDIUM, "Start a flight recording.");
  define("JFR.stop", IMPACT_LOW, "Stop a flight recording.");
  define("JFR.dump", IMPACT_LOW, "Write what a flight recording has so far to a file.");
  define("JFR.check", IMPACT_LOW, "List the flight recordings.");
  if (jdk_is(SINCE_21)) define("JFR.view", IMPACT_MEDIUM, "Show recorded events as a table.");
  define_configure();
}

/* ---- The options ---- */

static void check(Thread *thread, const char *option) {
  const Object *exception = exception_take(thread);
  if (!exception) return;
  const Object *message = known_get(exception, KNOWN_Throwable_detailMessage);
  char *text = message ? string_to_text(message) : class_copy_java_name(object_class(exception));
  log_text(LOG_JFR_STARTUP, LEVEL_ERROR, text);
  puts("Error occurred during initialization of VM");
  fatal("cannot carry out -XX:%s: %s", option, text);
}

/* The option has its own names for some of the command's arguments. NULL if it has no effect. */
static const char *argument_for(const char *key) {
  static const char idle[][24] = {"retransform",      "old-object-queue-size", "sampleprotection",
                                  "numglobalbuffers", "threadbuffersize",      "samplethreads"};
  for (size_t i = 0; i < COUNT_OF(idle); i++)
    if (strcmp(key, idle[i]) == 0) return NULL;
  return strcmp(key, "repository") == 0 ? "repositorypath" : key;
}

static void apply_recorder_options(Thread *thread, const char *list) {
  char *rest = checked_strdup(list), *copy = rest, *unread = NULL;
  FILE *out = open_memstream(&unread, &(size_t){0});
  if (!out) fatal_no_memory("-XX:FlightRecorderOptions");
  while (rest && !exception_pending(thread)) {
    char *value = strsep(&rest, ",");
    const char *argument = argument_for(strsep(&value, "="));
    if (!argument || !*argument) continue;
    char *line = checked_format("JFR.configure %s=\"%s\"", argument, value ?: "true");
    command_run(thread, line, false, out);
    free(line);
  }
  fclose(out);
  free(unread);
  free(copy);
}

void recorder_commands_apply_options(Thread *thread) {
  for (uint32_t i = 0; i < vm_arguments.recorder_options.count; i++) {
    apply_recorder_options(thread, vm_arguments.recorder_options.items[i]);
    check(thread, "FlightRecorderOptions");
  }
  for (uint32_t i = 0; i < vm_arguments.recordings.count; i++) {
    const Object *lines =
        execute(thread, "JFR.start", "internal", vm_arguments.recordings.items[i], ',');
    check(thread, "StartFlightRecording");
    for (int32_t j = 0; lines && j < array_length(lines); j++) {
      char *line = string_to_text(array_get(lines, j));
      log_text(LOG_JFR_STARTUP, LEVEL_INFO, line);
      free(line);
    }
  }
}
