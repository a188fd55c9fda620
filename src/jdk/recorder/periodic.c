/* Gathers the values of the periodic events, from the VM and from /proc. */
#include "jdk/recorder/periodic.h"

#include "base/memory/address_table.h"
#include "base/os/thread_times.h"
#include "base/os/uptime.h"
#include "base/stats.h"
#include "jdk/options/arguments.h"
#include "jdk/options/flag_values.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/thread_dump.h"
#include "runtime/threads/thread_list.h"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

/* What follows `key`, and any colon and spaces, on the first line of the file that starts with it.
 * Empty if there is none. */
static Name read_line(const char *path, const char *key) {
  Name line = {""};
  FILE *file = fopen(path, "re");
  bool is_found = false;
  while (file && !is_found && fgets(line.text, sizeof line.text, file))
    is_found = starts_with(line.text, key);
  if (file) fclose(file);
  if (!is_found) return (Name){""};
  const char *value = line.text + strlen(key);
  value += strspn(value, ": \t");
  return name_format("%.*s", (int)strcspn(value, "\n"), value);
}

static int64_t read_kilobytes(const char *path, const char *key) {
  return strtoll(read_line(path, key).text, NULL, 10) * (int64_t)KB;
}

/* ---- What does not change ---- */

static void emit_vm_information(Emission it) {
  char *given = arguments_joined();
  vm_event_emit(
      it, FIELD_VALUES({"jvmName", .text = arguments_property("java.vm.name")},
                       {"jvmVersion",
                        .text = name_format("Tally 64-Bit VM (%s), Tally %s",
                                            arguments_property("java.vm.version"), TALLY_VERSION)
                                    .text},
                       {"jvmArguments", .text = given},
                       {"javaArguments", .text = arguments_property("sun.java.command")},
                       {"jvmStartTime", .number = uptime_start_wall_ns / NS_PER_MS},
                       {"pid", .number = getpid()}));
  free(given);
}

static void emit_os_information(Emission it) {
  struct utsname system = {0};
  uname(&system);
  Name text = name_format("uname: %s %s %s %s", system.sysname, system.release, system.version,
                          system.machine);
  vm_event_emit(it, FIELD_VALUES({"osVersion", .text = text.text}));
}

static void emit_cpu_information(Emission it) {
  Name model = read_line("/proc/cpuinfo", "model name");
  int64_t threads = sysconf(_SC_NPROCESSORS_ONLN);
  int64_t per_socket = strtoll(read_line("/proc/cpuinfo", "siblings").text, NULL, 10) ?: threads;
  int64_t cores = strtoll(read_line("/proc/cpuinfo", "cpu cores").text, NULL, 10) ?: per_socket;
  int64_t sockets = MAX(threads / per_socket, 1);
  vm_event_emit(it,
                FIELD_VALUES({"cpu", .text = model.text}, {"description", .text = model.text},
                             {"sockets", .number = sockets}, {"cores", .number = sockets * cores},
                             {"hwThreads", .number = threads}));
}

static void emit_properties(Emission it) {
  for (uint32_t i = 0; i < vm_arguments.properties.count; i++) {
    Property property = vm_arguments.properties.items[i];
    if (arguments_property(property.key) == property.value) /* and not a later one */
      vm_event_emit(it,
                    FIELD_VALUES({"key", .text = property.key}, {"value", .text = property.value}));
  }
}

static void emit_environment(Emission it) {
  for (char **entry = environ; entry && *entry; entry++) {
    char *value = checked_strdup(*entry), *key = strsep(&value, "=");
    vm_event_emit(it, FIELD_VALUES({"key", .text = key}, {"value", .text = value}));
    free(key);
  }
}

static void emit_flags(Emission it) {
  static const char origins[][20] = {[FLAG_FROM_DEFAULT] = "Default",
                                     [FLAG_FROM_COMMAND_LINE] = "Command line",
                                     [FLAG_FROM_MANAGEMENT] = "Management",
                                     [FLAG_FROM_ATTACH] = "Attach on demand"};
  FlagType type = it.event == EVENT_BooleanFlag ? FLAG_SWITCH
                  : it.event == EVENT_LongFlag  ? FLAG_NUMBER
                                                : FLAG_TEXT;
  for (uint32_t i = 0; i < hotspot_reported_flag_count; i++) {
    FlagValue flag = flag_values_get(i);
    if (flag.type != type) continue;
    vm_event_emit(it, FIELD_VALUES({"name", .text = flag.name},
                                   {"value", (int64_t)flag.number, .text = flag.text},
                                   {"origin", .text = origins[flag.origin]}));
  }
}

static void emit_collector_configuration(Emission it) {
  vm_event_emit(it,
                FIELD_VALUES({"youngCollector", .text = "Tally Minor"},
                             {"oldCollector", .text = "Tally Full"},
                             {"parallelGCThreads", .number = os_cpu_count()},
                             {"usesDynamicGCThreads", .number = true},
                             {"isExplicitGCDisabled", .number = vm_arguments.ignore_explicit_gc},
                             {"pauseTarget", .number = INT64_MIN}));
}

static void emit_heap_configuration(Emission it) {
  int64_t initial_bytes = (int64_t)vm_arguments.heap.initial_bytes;
  vm_event_emit(it, FIELD_VALUES({"minSize", .number = initial_bytes},
                                 {"initialSize", .number = initial_bytes},
                                 {"maxSize", .number = (int64_t)heap_usage().max_bytes},
                                 {"usesCompressedOops", .number = true},
                                 {"compressedOopsMode", .text = "Zero based"},
                                 {"objectAlignment", .number = (int64_t)heap_alignment()},
                                 {"heapAddressBits", .number = 8 * sizeof(Ref)}));
}

/* ---- Memory ---- */

static void emit_heap_usage(Emission it) {
  HeapUsage heap = heap_usage();
  vm_event_emit(it, FIELD_VALUES({"used", .number = (int64_t)heap.used_bytes},
                                 {"committed", .number = (int64_t)heap.committed_bytes},
                                 {"max", .number = (int64_t)heap.max_bytes}));
}

static void emit_physical_memory(Emission it) {
  int64_t total_bytes = read_kilobytes("/proc/meminfo", "MemTotal");
  int64_t used_bytes = total_bytes - read_kilobytes("/proc/meminfo", "MemAvailable");
  vm_event_emit(
      it, FIELD_VALUES({"totalSize", .number = total_bytes}, {"usedSize", .number = used_bytes}));
}

static void emit_resident_memory(Emission it) {
  vm_event_emit(it, FIELD_VALUES({"size", .number = read_kilobytes("/proc/self/status", "VmRSS")},
                                 {"peak", .number = read_kilobytes("/proc/self/status", "VmHWM")}));
}

/* ---- Processors. A load is the share of all of them, since the event before. ---- */

typedef struct CpuTimes {
  int64_t time_ns, user_ns, system_ns;
  int64_t machine_ticks, machine_idle_ticks;
} CpuTimes;

static double share(int64_t part, int64_t whole) {
  return whole > 0 ? MIN(MAX((double)part / (double)whole, 0), 1) : 0;
}

static int64_t timeval_ns(struct timeval time) {
  return time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000;
}

static CpuTimes read_cpu_times(void) {
  enum { IDLE = 3, WAITING = 4, STATES = 8 }; /* the columns of /proc/stat */
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  CpuTimes times = {uptime_ns(), timeval_ns(usage.ru_utime),
                    .system_ns = timeval_ns(usage.ru_stime)};
  Name line = read_line("/proc/stat", "cpu ");
  char *at = line.text;
  for (int state = 0; state < STATES; state++) {
    int64_t ticks = strtoll(at, &at, 10);
    times.machine_ticks += ticks;
    if (state == IDLE || state == WAITING) times.machine_idle_ticks += ticks;
  }
  return times;
}

static void emit_cpu_load(Emission it) {
  static CpuTimes last;
  CpuTimes now = read_cpu_times();
  int64_t capacity_ns = (now.time_ns - last.time_ns) * sysconf(_SC_NPROCESSORS_ONLN);
  double user = share(now.user_ns - last.user_ns, capacity_ns);
  double system = share(now.system_ns - last.system_ns, capacity_ns);
  int64_t ticks = now.machine_ticks - last.machine_ticks;
  double machine = share(ticks - (now.machine_idle_ticks - last.machine_idle_ticks), ticks);
  if (last.time_ns)
    vm_event_emit(it,
                  FIELD_VALUES({"jvmUser", .fraction = user}, {"jvmSystem", .fraction = system},
                               {"machineTotal", .fraction = MIN(MAX(machine, user + system), 1)}));
  last = now;
}

/* ---- Threads and classes ---- */

static void emit_loads_stopped(void *emission) {
  static AddressTable last_user_ns, last_total_ns; /* by the id of the thread */
  static int64_t last_ns;
  Emission it = *(Emission *)emission;
  AddressTable user_ns = {0}, total_ns = {0};
  int64_t capacity_ns = (uptime_ns() - last_ns) * os_cpu_count();
  for (it.thread = NULL; (it.thread = thread_next(it.thread));) {
    uint64_t id = it.thread->java_thread ? (uint64_t)java_thread_id(it.thread->java_thread) : 0;
    if (!id) continue;
    uint64_t user = *address_table_place(&user_ns, id) =
        (uint64_t)thread_times_cpu_ns(it.thread->os_id, false);
    uint64_t total = *address_table_place(&total_ns, id) =
        (uint64_t)thread_times_cpu_ns(it.thread->os_id, true);
    user -= address_table_get(&last_user_ns, id);
    total -= address_table_get(&last_total_ns, id);
    if (total < NS_PER_MS || !vm_event_begin(&it)) continue;
    vm_event_end(&it,
                 FIELD_VALUES({"eventThread", .number = constants_thread(it.thread->java_thread)},
                              {"user", .fraction = share((int64_t)user, capacity_ns)},
                              {"system", .fraction = share((int64_t)(total - user), capacity_ns)}));
  }
  address_table_free(&last_user_ns);
  address_table_free(&last_total_ns);
  last_user_ns = user_ns;
  last_total_ns = total_ns;
  last_ns = uptime_ns();
}

static void emit_thread_loads(Emission it) {
  thread_stop_world(current_thread, emit_loads_stopped, &it);
}

static void emit_allocation_stopped(void *emission) {
  for (const Thread *thread = NULL; (thread = thread_next(thread));) {
    if (!thread->java_thread || !vm_event_begin(emission)) continue;
    vm_event_end(emission,
                 FIELD_VALUES({"allocated", .number = (int64_t)thread_allocated_bytes(thread)},
                              {"thread", .number = constants_thread(thread->java_thread)}));
  }
}

static void emit_thread_allocation(Emission it) {
  thread_stop_world(current_thread, emit_allocation_stopped, &it);
}

static void emit_thread_counts(Emission it) {
  ThreadCounts counts = java_thread_counts();
  vm_event_emit(it, FIELD_VALUES({"activeCount", .number = counts.live},
                                 {"daemonCount", .number = counts.daemons},
                                 {"accumulatedCount", .number = (int64_t)counts.started},
                                 {"peakCount", .number = counts.peak}));
}

static void emit_thread_dump(Emission it) {
  char *text = thread_dump(current_thread, (ThreadDumpOptions){0});
  vm_event_emit(it, FIELD_VALUES({"result", .text = text}));
  free(text);
}

static void emit_class_counts(Emission it) {
  vm_event_emit(
      it,
      FIELD_VALUES({"loadedClassCount", .number = (int64_t)stats_value("classes", "defined")},
                   {"unloadedClassCount", .number = (int64_t)stats_value("classes", "unloaded")}));
}

void periodic_emit(VmEvent event, int64_t time_ns) {
  if (event == VM_EVENT_COUNT || !vm_event_settings(event)) return;
#define X(name, emit) \
  if (event == EVENT_##name) emit((Emission){event, NULL, time_ns, time_ns});
  PERIODIC_EVENTS(X)
#undef X
}
