/* The diagnostic commands that describe the VM and its threads, change its flags and logs, and ask
 * a counting run for its profile. */
#include "base/command_line.h"
#include "base/log/configuration.h"
#include "base/options.h"
#include "base/os/uptime.h"
#include "base/stats.h"
#include "counters/session.h"
#include "jdk/diagnostics/command.h"
#include "jdk/options/arguments.h"
#include "jdk/options/flag_values.h"
#include "jdk/recorder/recorder.h"
#include "jit/code/code.h"
#include "runtime/exception.h"
#include "runtime/objects/named_calls.h"
#include "runtime/threads/thread_dump.h"

#include <inttypes.h>
#include <malloc.h>
#include <time.h>

/* ---- The VM ---- */

static void print_version(CommandCall *call) {
  const char *version = arguments_property("java.vm.version");
  fprintf(call->out, "%s version %s\nJDK %.*s\nTally %s\n", arguments_property("java.vm.name"),
          version, (int)strcspn(version, "+-"), version, TALLY_VERSION);
}

static void print_uptime(CommandCall *call) {
  if (command_switch(call, "-date")) {
    char date[64];
    strftime(date, sizeof date, "%FT%T%z", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    fprintf(call->out, "%s: ", date);
  }
  int64_t up_ms = uptime_ns() / NS_PER_MS;
  fprintf(call->out, "%" PRId64 ".%03d s\n", up_ms / 1000, (int)(up_ms % 1000));
}

static void print_command_line(CommandCall *call) {
  fputs("VM Arguments:\n", call->out);
  char *given = arguments_joined();
  if (*given) fprintf(call->out, "jvm_args: %s \n", given);
  free(given);
  const char *class_path = arguments_property("java.class.path");
  fprintf(call->out, "java_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
          arguments_property("sun.java.command") ?: "<unknown>",
          *class_path ? class_path : "<not set>",
          arguments_property("sun.java.launcher") ?: "generic");
}

static void print_properties(CommandCall *call) {
  command_print_object(call->out, named_call_static(call->thread, "jdk/internal/vm/VMSupport",
                                                    "serializePropertiesToByteArray", "()[B")
                                      .object);
}

static void print_flags(CommandCall *call) {
  (command_switch(call, "-all") ? flag_values_print_all : flag_values_print_given)(call->out);
}

static void set_flag(CommandCall *call) {
  char *fault = flag_values_set_text(command_value(call, "flag name"),
                                     command_value(call, "string value"), FLAG_FROM_MANAGEMENT);
  if (fault) fprintf(call->out, "%s\n", fault);
  free(fault);
}

static void print_mappings(CommandCall *call) {
  FILE *maps = fopen("/proc/self/maps", "re");
  for (int c; maps && (c = fgetc(maps)) != EOF;) fputc(c, call->out);
  if (maps) fclose(maps);
}

static void print_information(CommandCall *call) {
  command_run(call->thread,
              "VM.version\nVM.uptime\nVM.command_line\nVM.flags\nGC.heap_info\n"
              "Compiler.codecache\nTally.stats\nVM.dynlibs",
              false, call->out);
}

static void print_code_space(CommandCall *call) {
  size_t size_kb = address_space.code.size_bytes / KB, used_kb = code_space_used_bytes() / KB;
  fprintf(call->out, "CodeCache: size=%zuKb used=%zuKb free=%zuKb\n", size_kb, used_kb,
          size_kb - used_kb);
}

/* Scripts take these words, which are the stock JVM's when it tracks nothing, for "off". */
static void print_native_memory(CommandCall *call) {
  fputs("Native memory tracking is not enabled\n", call->out);
}

static void trim_native_heap(CommandCall *call) {
  fprintf(call->out, "Trim native heap: %s\n", malloc_trim(0) ? "done" : "nothing to give back");
}

static void configure_logs(CommandCall *call) {
  LogRequest request = {command_value(call, "what"), command_value(call, "output"),
                        command_value(call, "decorators"), command_value(call, "output_options")};
  if (command_switch(call, "disable")) log_disable();
  if (request.selections || request.output || request.decorators || request.options) {
    char *fault = log_configure(request);
    if (fault) fprintf(call->out, "Invalid log configuration: %s\n", fault);
    if (!fault && log_selects_missing(request.selections))
      fprintf(call->out, "Tally lacks a log of %s; see VM.log list\n", request.selections);
    free(fault);
  }
  recorder_update_log_levels();
  if (command_switch(call, "rotate")) log_rotate();
  if (command_switch(call, "list") || !*call->arguments) log_describe(call->out);
}

static void define_for_vm(void) {
  command_define("VM.version", print_version, IMPACT_LOW, ACCESS_MONITOR,
                 "Print the versions of the VM and the JDK.");
  command_define("VM.uptime", print_uptime, IMPACT_LOW, ACCESS_MONITOR,
                 "Print how long the VM has run.");
  command_add_parameter(PARAMETER_SWITCH, "-date", "Start with today's date and time");
  command_define("VM.command_line", print_command_line, IMPACT_LOW, ACCESS_MONITOR,
                 "Print the command line that started the VM.");
  command_define("VM.system_properties", print_properties, IMPACT_LOW, ACCESS_MONITOR,
                 "Print the system properties.");
  command_define("VM.flags", print_flags, IMPACT_LOW, ACCESS_MONITOR,
                 "Print the -XX flags that have been set.");
  command_add_parameter(PARAMETER_SWITCH, "-all", "Print every flag that Tally reports");
  command_define("VM.set_flag", set_flag, IMPACT_LOW, ACCESS_CONTROL, "Change a manageable flag.");
  command_add_parameter(PARAMETER_MANDATORY, "flag name", "The flag");
  command_add_parameter(PARAMETER_OPTIONAL, "string value", "Its new value");
  command_define("VM.dynlibs", print_mappings, IMPACT_LOW, ACCESS_MONITOR,
                 "Print the libraries and other mappings of the process.");
  command_define("VM.info", print_information, IMPACT_LOW, ACCESS_MONITOR,
                 "Print the VM's version, options, memory and statistics.");
  command_define("VM.native_memory", print_native_memory, IMPACT_LOW, ACCESS_MONITOR,
                 "Say that Tally does not track native memory.")
      ->parses_itself = true;
  command_add_parameter(PARAMETER_SWITCH, "summary", "Has no effect");
  command_define("Compiler.codecache", print_code_space, IMPACT_LOW, ACCESS_MONITOR,
                 "Print how much room compiled code takes.");
  command_define("System.trim_native_heap", trim_native_heap, IMPACT_LOW, ACCESS_CONTROL,
                 "Have malloc give its free memory back to the system.");
  command_define("VM.log", configure_logs, IMPACT_LOW, ACCESS_CONTROL,
                 "List or change the logs, as -Xlog does.");
  command_add_parameter(PARAMETER_OPTION, "what", "The selections, as in gc*=info");
  command_add_parameter(PARAMETER_OPTION, "output", "stdout, stderr, a file, or a listed #number");
  command_add_parameter(PARAMETER_OPTION, "decorators", "What precedes a line, as in time,tags");
  command_add_parameter(PARAMETER_OPTION, "output_options", "As in filecount=3,filesize=10M");
  command_add_parameter(PARAMETER_SWITCH, "disable", "Switch all logs off");
  command_add_parameter(PARAMETER_SWITCH, "list", "List the logs and their outputs");
  command_add_parameter(PARAMETER_SWITCH, "rotate", "Start new files");
}

/* ---- Threads ---- */

static void print_threads(CommandCall *call) {
  char *text = thread_dump(
      call->thread, (ThreadDumpOptions){command_switch(call, "-l"), command_switch(call, "-e")});
  fputs(text, call->out);
  free(text);
}

/* The JDK writes this dump itself, as only it knows of all virtual threads. */
static void dump_threads_to_file(CommandCall *call) {
  const char *format = command_value(call, "-format") ?: "plain";
  bool is_json = strcmp(format, "json") == 0;
  if (!is_json && strcmp(format, "plain") != 0) {
    throw_format(call->thread, KNOWN_IllegalArgumentException, "-format must be plain or json");
    return;
  }
  char *path = command_line_expand_pid(command_value(call, "filepath"));
  Object *file = named_string(call->thread, path);
  free(path);
  Value reply = named_call_static(
      call->thread, "jdk/internal/vm/ThreadDumper", is_json ? "dumpThreadsToJson" : "dumpThreads",
      "(Ljava/lang/String;Z)[B", file, command_switch(call, "-overwrite"));
  command_print_object(call->out, reply.object);
}

static void print_from_jcmd_support(CommandCall *call) {
  const char *method = strstr(call->command->name, "pollers") ? "printPollers" : "printScheduler";
  command_print_object(
      call->out,
      named_call_static(call->thread, "jdk/internal/vm/JcmdVThreadCommands", method, "()[B")
          .object);
}

static void define_for_threads(void) {
  command_define("Thread.print", print_threads, IMPACT_MEDIUM, ACCESS_MONITOR,
                 "Print all threads with their stacks and locks, and any deadlock.");
  command_add_parameter(PARAMETER_SWITCH, "-l", "Print the locks of java.util.concurrent too");
  command_add_parameter(PARAMETER_SWITCH, "-e", "Print what each thread has allocated");
  if (jdk_is(JDK_17)) return;
  command_define("Thread.dump_to_file", dump_threads_to_file, IMPACT_MEDIUM, ACCESS_CONTROL,
                 "Write the stacks of all threads, virtual ones included, to a file.");
  command_add_parameter(PARAMETER_SWITCH, "-overwrite", "Replace a file that exists");
  command_add_parameter(PARAMETER_OPTION, "-format", "plain or json");
  command_add_parameter(PARAMETER_MANDATORY, "filepath", "The file");
  if (jdk_is(JDK_21)) return;
  command_define("Thread.vthread_scheduler", print_from_jcmd_support, IMPACT_LOW, ACCESS_MONITOR,
                 "Print the scheduler of virtual threads.");
  command_define("Thread.vthread_pollers", print_from_jcmd_support, IMPACT_LOW, ACCESS_MONITOR,
                 "Print the I/O pollers of virtual threads.");
}

/* ---- Tally's own ---- */

static void dump_profile(CommandCall *call) {
  if (!options.count) {
    throw_format(call->thread, KNOWN_IllegalStateException,
                 "nothing is being counted: start the program with tally count, or with "
                 "-Xtally:count=FILE");
    return;
  }
  char *path = command_line_expand_pid(command_value(call, "filename") ?: options.count);
  const char *fault = session_dump(call->thread, path);
  if (fault) {
    throw_format(call->thread, KNOWN_IllegalStateException, "cannot write the profile %s: %s", path,
                 fault);
  } else {
    fprintf(call->out, "Profile written to %s\n", path);
  }
  free(path);
}

static void print_statistics(CommandCall *call) { stats_print_counts(call->out); }

void commands_define_for_vm(void) {
  define_for_vm();
  define_for_threads();
  command_define("Tally.profile_dump", dump_profile, IMPACT_MEDIUM, ACCESS_CONTROL,
                 "Write the counts of a counting run so far. Counting goes on.");
  command_add_parameter(PARAMETER_OPTIONAL, "filename", "The file, if not the run's own profile");
  command_define("Tally.stats", print_statistics, IMPACT_LOW, ACCESS_MONITOR,
                 "Print the VM's statistics, as -Xtally:stats does at exit.");
}
