/* The VM's options: java's, HotSpot's and Tally's own, which docs/command-line.md lists. They are
 * read once, before boot and before any other thread starts. An option either sets another module's
 * settings at once, or is kept in vm_arguments for boot and the natives to consult. */
#pragma once

#include "base/memory/arena.h"
#include "heap/heap.h"

#include <jni.h>

typedef struct Property {
  const char *key;
  const char *value;
} Property;

typedef LIST(const char *) Words;

/* What -javaagent implies. */
#define JAVA_AGENT_MODULE_OPTION "--add-modules=java.instrument"

/* An agent's library, as -agentlib, -agentpath, -javaagent or -Xrun names it. */
typedef struct AgentOption {
  const char *name;
  const char *options; /* NULL if there are none */
  bool is_path, is_from_xrun;
} AgentOption;

/* What becomes of an agent that is attached to the running VM: -XX:EnableDynamicAgentLoading. */
typedef enum DynamicAgents {
  DYNAMIC_AGENTS_WITH_WARNING,
  DYNAMIC_AGENTS_WELCOME,
  DYNAMIC_AGENTS_REFUSED,
} DynamicAgents;

typedef struct VmArguments {
  Arena arena;               /* holds all the text; never freed */
  Words given;               /* as RuntimeMXBean.getInputArguments reports them */
  LIST(Property) properties; /* of several with one key, the last counts */
  Words patches;             /* of --patch-module */
  const char *boot_append_path;
  LIST(AgentOption) agents;
  DynamicAgents dynamic_agents;
  HeapSettings heap;
  bool reduce_signals;              /* -Xrs */
  bool ignore_explicit_gc;          /* -XX:+DisableExplicitGC */
  bool keep_file_limit;             /* -XX:-MaxFDLimit */
  _Atomic bool plain_null_messages; /* -XX:-ShowCodeDetailsInExceptionMessages */
  bool checks_jni;
  bool lacks_continuations;                                  /* -Xcheck:jni */
  bool hides_warnings;                                       /* -XX:-PrintWarnings */
  bool prints_options, prints_given_flags, prints_all_flags; /* -XX:+PrintVMOptions and its kin */
  bool prints_gc, prints_gc_details;                         /* -XX:+PrintGC and its kin */
  const char *gc_log_path;                                   /* -Xloggc */
  bool refuses_attach, listens_at_once;  /* -XX:+DisableAttachMechanism, +StartAttachListener */
  bool lacks_perf_data, hides_perf_data; /* -XX:-UsePerfData, +PerfDisableSharedMem */
  bool starts_management_agent;          /* -XX:+ManagementServer */
  bool lacks_recorder;                   /* -XX:-FlightRecorder */
  Words recordings, recorder_options;    /* -XX:StartFlightRecording, -XX:FlightRecorderOptions */
  /* -Xint, -XX:TieredStopAtLevel and -XX:CompilationMode. A later option can take each back. */
  bool asks_for_interpreter, stops_below_optimizer, compiles_quickly;
  /* An embedder's replacements for C's functions. */
  jint (*vfprintf_hook)(FILE *stream, const char *format, va_list arguments);
  void (*exit_hook)(jint status);
} VmArguments;

/* Constant once the VM runs. */
extern VmArguments vm_arguments;

/* Reads the options given, and those of the environment. Says on standard error what is wrong. */
bool arguments_parse(const JavaVMInitArgs *given);
/* Whether java's own options keep the run to baseline code, whatever -Xtally:tier says. */
bool arguments_rule_out_optimizer(void);
/* Whether they name the JDK's debugging agent. */
bool arguments_ask_for_debugger(void);
/* Whether the caller is the JDK's launcher, as opposed to a program that embeds the VM. */
bool arguments_come_from_launcher(const JavaVMInitArgs *given);
/* The options that were given, with spaces between them. The caller frees the text. */
char *arguments_joined(void);
/* The value of a -D option, or NULL. */
const char *arguments_property(const char *key);
void arguments_set_property(const char *key, const char *value);
/* Removes the properties that stand for module options. */
void arguments_forget_module_options(void);
/* An empty class path means the working folder, unless a module is being run: then this is NULL. */
const char *arguments_class_path(void);
