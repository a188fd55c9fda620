/* The diagnostic commands that collect, describe and dump the heap, and list the class loaders. */
#include "base/command_line.h"
#include "jdk/diagnostics/command.h"
#include "jdk/diagnostics/heap_dump.h"
#include "jdk/diagnostics/heap_summary.h"
#include "runtime/exception.h"
#include "runtime/objects/named_calls.h"

static void collect(UNUSED CommandCall *call) { heap_collect_because("Diagnostic Command"); }

static void run_finalizers(CommandCall *call) {
  named_call_static(call->thread, "java/lang/System", "runFinalization", "()V");
}

static void print_finalizer_queue(CommandCall *call) {
  const Object *entries =
      named_call_static(call->thread, "java/lang/ref/FinalizerHistogram", "getFinalizerHistogram",
                        "()[Ljava/lang/ref/FinalizerHistogram$Entry;")
          .object;
  if (!entries) return;
  fputs(array_length(entries) ? "Unreachable instances waiting for finalization\n#instances  class "
                                "name\n-----------------------\n"
                              : "No instances waiting for finalization found\n",
        call->out);
  for (int32_t i = 0; i < array_length(entries); i++) {
    const Object *entry = array_get(entries, i);
    fprintf(call->out, "%10d  ",
            FIELD_AT(int32_t, entry, named_offset(object_class(entry), "instanceCount", "I")));
    command_print_object(call->out, object_get(entry, named_offset(object_class(entry), "className",
                                                                   "Ljava/lang/String;")));
    fputc('\n', call->out);
  }
}

static void print_heap(CommandCall *call) { heap_summary_print(call->out); }

static void print_histogram(CommandCall *call) {
  heap_summary_print_histogram(call->thread, !command_switch(call, "-all"), call->out);
}

static void dump_heap(CommandCall *call) {
  const char *level = command_value(call, "-gz");
  HeapDumpRequest request = {.collects = !command_switch(call, "-all"),
                             .overwrites = command_switch(call, "-overwrite"),
                             .progress = call->out};
  if (level && !heap_dump_parse_level(level, &request.gzip_level, call->out)) return;
  char *path = command_line_expand_pid(command_value(call, "filename"));
  heap_dump(call->thread, path, request);
  free(path);
}

static void print_loaders(CommandCall *call) {
  heap_summary_print_loaders(call->thread, call->out);
}

void commands_define_for_heap(void) {
  command_define("GC.run", collect, IMPACT_MEDIUM, ACCESS_MONITOR, "Run a full collection.");
  command_define("GC.run_finalization", run_finalizers, IMPACT_MEDIUM, ACCESS_MONITOR,
                 "Call System.runFinalization().");
  command_define("GC.finalizer_info", print_finalizer_queue, IMPACT_MEDIUM, ACCESS_MONITOR,
                 "Count the objects that wait for their finalizers.");
  command_define("GC.heap_info", print_heap, IMPACT_LOW, ACCESS_MONITOR,
                 "Print how much of the heap and of metadata is in use.");
  command_define("GC.class_histogram", print_histogram, IMPACT_HIGH, ACCESS_MONITOR,
                 "Print the number and size of each class's live objects.");
  command_add_parameter(PARAMETER_SWITCH, "-all", "Count unreachable objects too");
  command_add_parameter(PARAMETER_OPTION, "-parallel", "Has no effect");
  command_define("GC.heap_dump", dump_heap, IMPACT_HIGH, ACCESS_ATTACH_ONLY,
                 "Write the live objects to a file in the HPROF format.");
  command_add_parameter(PARAMETER_SWITCH, "-all", "Write unreachable objects too");
  command_add_parameter(PARAMETER_OPTION, "-gz", "Compress with gzip, at a level from 1 to 9");
  command_add_parameter(PARAMETER_SWITCH, "-overwrite", "Replace a file that exists");
  command_add_parameter(PARAMETER_OPTION, "-parallel", "Has no effect");
  command_add_parameter(PARAMETER_MANDATORY, "filename", "The file; %p is the process id");
  command_define("VM.classloader_stats", print_loaders, IMPACT_MEDIUM, ACCESS_MONITOR,
                 "Print each class loader, and how many classes it has defined.");
}
