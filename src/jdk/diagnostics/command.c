/* Keeps the table of diagnostic commands, reads command lines, and answers `help`. */
#include "jdk/diagnostics/command.h"

#include "runtime/exception.h"
#include "runtime/objects/handles.h"
#include "runtime/objects/strings.h"

#include <strings.h>

#define SPACES " \t\r"

static Arena table_arena;
static LIST(Command) commands;

/* ---- The table ---- */

Command *command_define(const char *name, void (*run)(CommandCall *call), Impact impact,
                        CommandAccess access, const char *description) {
  LIST_PUSH(&table_arena, &commands,
            (Command){name, run, impact, access, .description = description});
  return &commands.items[commands.count - 1];
}

void command_add_parameter(ParameterKind kind, const char *name, const char *description) {
  Command *command = &commands.items[commands.count - 1];
  LIST_PUSH(&table_arena, &command->parameters, (CommandParameter){kind, name, description});
}

static int compare_names(const void *left, const void *right) {
  return strcmp(((const Command *)left)->name, ((const Command *)right)->name);
}

static void help(CommandCall *call);

static void define_all(void) {
  commands_define_for_vm();
  commands_define_for_heap();
  commands_define_for_agents();
  commands_define_for_recorder();
  command_define("help", help, IMPACT_LOW, ACCESS_MONITOR, "List the commands, or describe one.");
  command_add_parameter(PARAMETER_SWITCH, "-all", "Say what each command does");
  command_add_parameter(PARAMETER_OPTIONAL, "command name", "The command to describe");
  qsort(commands.items, commands.count, sizeof(Command), compare_names);
}

const Command *command_at(uint32_t index) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, define_all);
  return index < commands.count ? &commands.items[index] : NULL;
}

const Command *command_named(const char *name) {
  const Command *command = NULL;
  for (uint32_t i = 0; (command = command_at(i)) && strcmp(command->name, name) != 0;) i++;
  return command;
}

const char *command_impact_name(Impact impact) {
  return impact == IMPACT_LOW ? "Low" : impact == IMPACT_MEDIUM ? "Medium" : "High";
}

/* ---- Help ---- */

static bool is_option(const CommandParameter *parameter) {
  return parameter->kind <= PARAMETER_OPTION;
}

static void describe_parameters(FILE *out, const Command *command, bool of_options) {
  const char *heading =
      of_options
          ? "\nOptions: (options must be specified using the <key> or <key>=<value> syntax)\n"
          : "\nArguments:\n";
  for (uint32_t i = 0; i < command->parameters.count; i++) {
    const CommandParameter *it = &command->parameters.items[i];
    if (is_option(it) != of_options) continue;
    fprintf(out, "%s\t%s : %s%s (%s)\n", heading, it->name,
            it->kind == PARAMETER_MANDATORY ? "" : "[optional] ", it->description,
            it->kind == PARAMETER_SWITCH ? "BOOLEAN, false" : "STRING, no default value");
    heading = "";
  }
}

static void describe(FILE *out, const Command *command) {
  fprintf(out, "%s\n%s\n\nImpact: %s\n\nSyntax : %s", command->name, command->description,
          command_impact_name(command->impact), command->name);
  for (uint32_t i = 0; i < command->parameters.count; i++) {
    const CommandParameter *it = &command->parameters.items[i];
    if (!is_option(it)) {
      fprintf(out, it->kind == PARAMETER_MANDATORY ? " <%s>" : " [<%s>]", it->name);
    } else if (i == 0) {
      fputs(" [options]", out);
    }
  }
  fputc('\n', out);
  describe_parameters(out, command, false);
  describe_parameters(out, command, true);
}

static void help(CommandCall *call) {
  const char *name = command_value(call, "command name");
  const Command *command = name ? command_named(name) : NULL;
  if (command) {
    describe(call->out, command);
    /* DiagnosticCommandMBean asks for all help as it starts, and must not load the recorder. */
    if (command->print_help && !call->is_from_jmx)
      command->print_help(&(CommandCall){call->thread, call->out, .command = command});
  } else if (name) {
    fprintf(call->out, "Help unavailable : '%s' : No such command\n", name);
  } else {
    fputs("The following commands are available:\n", call->out);
    for (uint32_t i = 0; (command = command_at(i)); i++) {
      fprintf(call->out, "%s\n", command->name);
      if (command_switch(call, "-all")) fprintf(call->out, "\t%s\n\n", command->description);
    }
    fputs("\nFor more information about a specific command use 'help <command>'.\n", call->out);
  }
}

/* ---- Reading a command line ---- */

/* Cuts the next word off `*rest` and takes its quotes out. NULL if there is none. */
static char *next_word(Thread *thread, char **rest) {
  char *word = *rest + strspn(*rest, SPACES), *from = word, *to = word, quote = 0;
  if (!*word) return NULL;
  for (; *from && (quote || !strchr(SPACES, *from)); from++) {
    bool may_open = !quote && (from == word || from[-1] == '=');
    if (*from == quote || (may_open && strchr("\"'", *from))) {
      quote = (char)(quote ? '\0' : *from);
    } else {
      *to++ = *from;
    }
  }
  *rest = from + (*from != '\0');
  *to = '\0';
  if (!quote) return word;
  throw_format(thread, KNOWN_IllegalArgumentException,
               "Format error in diagnostic command arguments: a quote is not closed");
  return NULL;
}

static bool take_option(CommandCall *call, uint32_t index, const char *after_name) {
  const CommandParameter *option = &call->command->parameters.items[index];
  bool is_switch = option->kind == PARAMETER_SWITCH;
  const char *value = *after_name ? after_name + 1 : is_switch ? "true" : "";
  if (call->values[index])
    return fail_with(call->thread, KNOWN_IllegalArgumentException,
                     "Duplicates in diagnostic command arguments: %s", option->name);
  if (is_switch && strcasecmp(value, "true") != 0 && strcasecmp(value, "false") != 0)
    return fail_with(call->thread, KNOWN_IllegalArgumentException,
                     "Boolean parsing error in command argument '%s'; write true or false",
                     option->name);
  call->values[index] = value;
  return true;
}

static bool take_word(CommandCall *call, const char *word) {
  const CommandParameter *parameters = call->command->parameters.items;
  uint32_t count = call->command->parameters.count;
  size_t length = strcspn(word, "=");
  for (uint32_t i = 0; i < count; i++)
    if (is_option(&parameters[i]) && strlen(parameters[i].name) == length &&
        strncmp(parameters[i].name, word, length) == 0)
      return take_option(call, i, word + length);
  for (uint32_t i = 0; i < count; i++) {
    if (is_option(&parameters[i]) || call->values[i]) continue;
    call->values[i] = word;
    return true;
  }
  return fail_with(call->thread, KNOWN_IllegalArgumentException,
                   "Unknown argument '%.*s' in diagnostic command.", (int)length, word);
}

static bool take_arguments(CommandCall *call, char *rest) {
  const char *word;
  while ((word = next_word(call->thread, &rest)) && take_word(call, word)) continue;
  for (uint32_t i = 0; i < call->command->parameters.count; i++) {
    const CommandParameter *it = &call->command->parameters.items[i];
    if (it->kind == PARAMETER_MANDATORY && !call->values[i] && !exception_pending(call->thread))
      throw_format(call->thread, KNOWN_IllegalArgumentException, "The argument '%s' is mandatory.",
                   it->name);
  }
  return !exception_pending(call->thread);
}

static void run_line(CommandCall call, Arena *arena, char *line) {
  const char *name = next_word(call.thread, &line);
  if (!name) return;
  call.command = command_named(name);
  if (!call.command || (call.is_from_jmx && call.command->access == ACCESS_ATTACH_ONLY)) {
    throw_format(call.thread, KNOWN_IllegalArgumentException, "Unknown diagnostic command");
    return;
  }
  call.arguments = arena_format(arena, "%s", line);
  call.values = ARENA_NEW(arena, const char *, call.command->parameters.count);
  handle_push_frame(call.thread);
  if (call.command->parses_itself || take_arguments(&call, line)) call.command->run(&call);
  handle_pop_frame(call.thread);
}

void command_run(Thread *thread, const char *text, bool is_from_jmx, FILE *out) {
  /* A client that may run one command must not get a second one in as an argument of that. */
  if (is_from_jmx && strchr(text, '\n')) {
    throw_format(thread, KNOWN_IllegalArgumentException, "Invalid syntax: more than one line");
    return;
  }
  Arena arena = {0};
  for (char *rest = arena_format(&arena, "%s", text); rest && !exception_pending(thread);)
    run_line((CommandCall){thread, .out = out, .is_from_jmx = is_from_jmx}, &arena,
             strsep(&rest, "\n"));
  arena_free(&arena);
}

/* ---- For the commands ---- */

const char *command_value(const CommandCall *call, const char *parameter) {
  for (uint32_t i = 0; i < call->command->parameters.count; i++)
    if (strcmp(call->command->parameters.items[i].name, parameter) == 0) return call->values[i];
  UNREACHABLE("%s has no parameter %s", call->command->name, parameter);
}

bool command_switch(const CommandCall *call, const char *parameter) {
  return strcasecmp(command_value(call, parameter) ?: "false", "true") == 0;
}

void command_print_object(FILE *out, const Object *text) {
  if (!text) return;
  if (class_is_array(object_class(text))) {
    fwrite(ELEMENTS(char, text), 1, (size_t)array_length(text), out);
  } else {
    char *copy = string_to_text(text);
    fputs(copy, out);
    free(copy);
  }
}
