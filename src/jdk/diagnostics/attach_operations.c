/* The operations of the attach protocol, with the answers that the JDK's tools expect. */
#include "jdk/diagnostics/attach_operations.h"

#include "jdk/diagnostics/command.h"
#include "jdk/diagnostics/diagnostics.h"
#include "jdk/diagnostics/heap_dump.h"
#include "jdk/diagnostics/heap_summary.h"
#include "jdk/jvmti/agents.h"
#include "jdk/options/flag_values.h"
#include "runtime/exception.h"
#include "runtime/objects/named_calls.h"
#include "runtime/threads/thread_dump.h"

#include <errno.h>

typedef struct Operation {
  Thread *thread;
  const char *const *arguments;
  FILE *out;
} Operation;

static bool run_jcmd(Operation it) {
  command_run(it.thread, it.arguments[0], false, it.out);
  return true;
}

/* Since JDK 21 a tool learns of a failure from the text alone. */
static bool load_agent(Operation it) {
  if (!it.thread->java_thread) {
    fputs("The heap is too full to load an agent\n", it.out);
    return false;
  }
  return agents_attach(it.thread, it.arguments[0], strcmp(it.arguments[1], "true") == 0,
                       *it.arguments[2] ? it.arguments[2] : NULL, it.out) ||
         jdk_is(SINCE_21);
}

static bool print_properties(Operation it) {
  command_run(it.thread, "VM.system_properties", false, it.out);
  return true;
}

static bool print_agent_properties(Operation it) {
  command_print_object(it.out, named_call_static(it.thread, "jdk/internal/vm/VMSupport",
                                                 "serializeAgentPropertiesToByteArray", "()[B")
                                   .object);
  return true;
}

static bool dump_data(Operation it) {
  diagnostics_dump_to_console(it.thread);
  return true;
}

/* jstack's options are the letters of its one argument. */
static bool dump_threads(Operation it) {
  const char *letters = it.arguments[0];
  char *text =
      thread_dump(it.thread, (ThreadDumpOptions){strchr(letters, 'l'), strchr(letters, 'e')});
  fputs(text, it.out);
  free(text);
  return true;
}

static bool read_liveness(Operation it, const char *word, bool *collects) {
  *collects = strcmp(word, "-all") != 0;
  if (!*collects || !*word || strcmp(word, "-live") == 0) return true;
  fprintf(it.out, "Invalid argument '%s'; write -live or -all\n", word);
  return false;
}

static bool dump_heap(Operation it) {
  HeapDumpRequest request = {.progress = it.out};
  if (!read_liveness(it, it.arguments[1], &request.collects)) return false;
  if (*it.arguments[2] && !heap_dump_parse_level(it.arguments[2], &request.gzip_level, it.out))
    return false;
  heap_dump(it.thread, it.arguments[0], request);
  return true;
}

static bool inspect_heap(Operation it) {
  bool collects = true;
  if (!read_liveness(it, it.arguments[0], &collects)) return false;
  const char *path = it.arguments[1];
  FILE *file = *path ? fopen(path, "we") : it.out;
  if (!file) {
    fprintf(it.out, "Unable to create %s: %s\n", path, strerror(errno));
    return false;
  }
  heap_summary_print_histogram(it.thread, collects, file);
  if (!*path) return true;
  bool is_written = fclose(file) == 0;
  fprintf(it.out, "Heap inspection file %s: %s\n", is_written ? "created" : "is incomplete", path);
  return is_written;
}

static bool print_flag(Operation it) {
  FlagValue flag;
  if (flag_values_find(it.arguments[0], &flag)) {
    flag_values_print(it.out, flag);
    fputc('\n', it.out);
  } else {
    fprintf(it.out, "no such flag '%s'\n", it.arguments[0]);
  }
  return true;
}

static bool set_flag(Operation it) {
  char *fault = flag_values_set_text(it.arguments[0], it.arguments[1], FLAG_FROM_ATTACH);
  if (!fault) return true;
  fprintf(it.out, "%s\n", fault);
  free(fault);
  return false;
}

/*  the name in the protocol, function */
#define OPERATIONS(X)                          \
  X("jcmd", run_jcmd)                          \
  X("load", load_agent)                        \
  X("properties", print_properties)            \
  X("agentProperties", print_agent_properties) \
  X("datadump", dump_data)                     \
  X("threaddump", dump_threads)                \
  X("dumpheap", dump_heap)                     \
  X("inspectheap", inspect_heap)               \
  X("printflag", print_flag)                   \
  X("setflag", set_flag)

/* JDK 25's tools ask for "getversion" first, and take a refusal to mean the first version. */
static bool perform(const char *name, Operation operation) {
#define X(spelling, function) \
  if (strcmp(name, spelling) == 0) return function(operation);
  OPERATIONS(X)
#undef X
  fprintf(operation.out, "Operation %.100s not recognized!\n", name);
  return false;
}

int attach_operation_perform(Thread *thread, const char *name, const char *const *arguments,
                             FILE *out) {
  bool is_done = perform(name, (Operation){thread, arguments, out});
  const Object *exception = exception_take(thread);
  if (!exception) return is_done ? ATTACH_DONE : ATTACH_FAILED;
  const Object *message = known_get(exception, KNOWN_Throwable_detailMessage);
  fprintf(out, "%s%s", class_java_name(object_class(exception)).text, message ? ": " : "");
  command_print_object(out, message);
  fputc('\n', out);
  return ATTACH_FAILED;
}
