/* Starts the diagnostic services, and does their work in the thread that delivers signals. */
#include "jdk/diagnostics/diagnostics.h"

#include "base/log/log.h"
#include "base/options.h"
#include "base/os/uptime.h"
#include "jdk/diagnostics/agent_commands.h"
#include "jdk/diagnostics/attach.h"
#include "jdk/diagnostics/heap_dump.h"
#include "jdk/diagnostics/heap_summary.h"
#include "jdk/diagnostics/perf_data.h"
#include "jdk/diagnostics/perf_file.h"
#include "jdk/diagnostics/recorder_commands.h"
#include "jdk/options/arguments.h"
#include "jdk/options/flag_values.h"
#include "runtime/faults/error_actions.h"
#include "runtime/faults/signals.h"
#include "runtime/thread_events.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/thread_dump.h"

/* The first sample makes the file. A later one clears away those of killed processes. */
enum { FIRST_SAMPLE_MS = 15, SAMPLE_PERIOD_MS = 100, CLEANING_SAMPLE = 5 };

void diagnostics_dump_to_console(Thread *thread) {
  char *threads =
      thread_dump(thread, (ThreadDumpOptions){manageable_flags.prints_synchronizers, false});
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out) fatal_no_memory("a thread dump");
  fprintf(out, "%sHeap\n", threads);
  heap_summary_print(out);
  fputc('\n', out);
  if (manageable_flags.prints_histogram) heap_summary_print_histogram(thread, true, out);
  fclose(out);
  VmSegment segment;
  thread_begin_safe(thread, &segment); /* The reader may be slow. */
  fputs(text, options_display());
  fflush(options_display());
  thread_end_safe(thread, &segment);
  free(threads);
  free(text);
  if (agents_want(AGENT_EVENT_DATA_DUMP_REQUEST)) agents_post_dump_request(thread);
}

static void on_quit(Thread *thread) {
  if (vm_arguments.refuses_attach || !attach_answer_trigger()) diagnostics_dump_to_console(thread);
}

static int64_t do_chores(void) {
  static uint64_t sample_count;
  if (sample_count++ == 0) attach_remove_stale_socket();
  if (vm_arguments.lacks_perf_data || vm_arguments.hides_perf_data) return NO_DEADLINE;
  perf_data_sample();
  if (sample_count == CLEANING_SAMPLE) perf_file_remove_stale();
  return os_monotonic_ns() + SAMPLE_PERIOD_MS * NS_PER_MS;
}

static bool wants_management_agent(void) {
  for (uint32_t i = 0; i < vm_arguments.properties.count; i++)
    if (starts_with(vm_arguments.properties.items[i].key, "com.sun.management")) return true;
  return vm_arguments.starts_management_agent;
}

void diagnostics_start(Thread *thread) {
  error_actions.dump_heap = heap_dump_on_exhaustion;
  /* Under -Xrs a tool's SIGQUIT would end the process, so the socket has to be there already. */
  if (!vm_arguments.refuses_attach && (vm_arguments.reduce_signals || vm_arguments.listens_at_once))
    attach_listen();
  signals_start_dispatcher(
      (DispatcherDuties){on_quit, do_chores, uptime_start_ns + FIRST_SAMPLE_MS * NS_PER_MS});
  recorder_commands_apply_options(thread);
}

bool diagnostics_start_management(Thread *thread) {
  return !wants_management_agent() || agent_commands_start_management(thread);
}

void diagnostics_await_older_vms(Thread *thread) {
  int64_t deadline_ns = uptime_start_ns + 2 * NS_PER_MS * FIRST_SAMPLE_MS;
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  for (Event never = {0}; !deadline_has_passed(deadline_ns);) event_wait(&never, deadline_ns);
  thread_end_safe(thread, &segment);
}

void diagnostics_finish(void) {
  if (!log_is_on(LOG_GC_HEAP_EXIT)) return;
  char *text = NULL;
  FILE *out = open_memstream(&text, &(size_t){0});
  if (!out) return;
  fputs("Heap\n", out);
  heap_summary_print(out);
  fclose(out);
  for (char *rest = text; *rest;) log_text(LOG_GC_HEAP_EXIT, LEVEL_INFO, strsep(&rest, "\n"));
  free(text);
}
