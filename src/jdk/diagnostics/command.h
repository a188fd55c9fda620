/* The one table of diagnostic commands, which jcmd, the other tools that attach, and
 * DiagnosticCommandMBean all run. A command line is a name followed by options, as in -all or
 * filename=x, and by positional arguments. Quotes keep a value with spaces together.
 *
 * The table is built on first use, by the files of this folder that have the commands. */
#pragma once

#include "base/memory/arena.h"
#include "runtime/thread.h"

typedef enum ParameterKind {
  PARAMETER_SWITCH,   /* an option that is true if it is only named */
  PARAMETER_OPTION,   /* an option with a value */
  PARAMETER_OPTIONAL, /* an argument, known by its position */
  PARAMETER_MANDATORY,
} ParameterKind;

typedef struct CommandParameter {
  ParameterKind kind;
  const char *name, *description;
} CommandParameter;

/* How much a command holds the program up, as `help` tells. */
typedef enum Impact { IMPACT_LOW, IMPACT_MEDIUM, IMPACT_HIGH } Impact;

/* Who may run a command besides a tool that has attached. */
typedef enum CommandAccess {
  ACCESS_MONITOR, /* a JMX client too; a security manager asks for ManagementPermission("monitor")
                   */
  ACCESS_CONTROL, /* the same, with "control" */
  ACCESS_ATTACH_ONLY,
} CommandAccess;

typedef struct CommandCall CommandCall;

typedef struct Command {
  const char *name;
  void (*run)(CommandCall *call); /* prints its answer, or throws */
  Impact impact;
  CommandAccess access;
  const char *description;
  LIST(CommandParameter) parameters;
  bool parses_itself; /* its arguments are passed on unchecked, for the JDK's code to read */
  void (*print_help)(CommandCall *call); /* if that code has a description of its own */
} Command;

struct CommandCall {
  Thread *thread;
  FILE *out;
  const Command *command;
  const char *arguments; /* all that follows the name */
  const char **values;   /* for each parameter, or NULL if it was not given */
  bool is_from_jmx;
};

/* Runs each line of `text`, and stops at the first exception. `out` must be a stream in memory, as
 * the caller holds off collections while it is written. */
void command_run(Thread *thread, const char *text, bool is_from_jmx, FILE *out);
/* The commands in the order of their names. NULL past the last, or if there is no such name. */
const Command *command_at(uint32_t index);
const Command *command_named(const char *name);
const char *command_impact_name(Impact impact);

/* ---- For the commands themselves ---- */

/* The value of a parameter, or NULL. */
const char *command_value(const CommandCall *call, const char *parameter);
bool command_switch(const CommandCall *call, const char *parameter);
/* Prints a String, or a byte[] of text, that a Java method has returned. Null prints nothing. */
void command_print_object(FILE *out, const Object *text);

/* These build the table. A parameter belongs to the command that was defined last. */
Command *command_define(const char *name, void (*run)(CommandCall *call), Impact impact,
                        CommandAccess access, const char *description);
void command_add_parameter(ParameterKind kind, const char *name, const char *description);
void commands_define_for_vm(void);
void commands_define_for_heap(void);
void commands_define_for_agents(void);
void commands_define_for_recorder(void);
