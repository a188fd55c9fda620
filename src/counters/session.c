#include "counters/session.h"

#include "base/atomic_file.h"
#include "base/jdk_release.h"
#include "base/options.h"
#include "base/os.h"
#include "counters/activity.h"
#include "counters/derive.h"
#include "counters/dump.h"
#include "runtime/execution.h"
#include "runtime/thread_list.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum { MAX_PERIOD_SECONDS = 1000000000 };

static char *path;
static const char *jdk_home, *jdk_version;

static Mutex writing_lock;
static bool has_ended;

int session_processor_count(void) {
  return options.count && !options.active_processor_count ? 1 : os_cpu_count();
}

void session_prepare(const char *java_home) {
  if (!options.count) {
    if (options.count_only || options.count_stacks || options.count_instructions ||
        options.count_fixed_clock || options.count_every) {
      fatal("the options of a counting run need -Xtally:count=FILE");
    }
    return;
  }
  path = profile_writer_path(options.count);
  int error = atomic_file_check(path);
  if (error) fatal("cannot write the profile %s: %s", path, strerror(error));
  jdk_home = java_home;
  const char *release = jdk_release_read(java_home);
  jdk_version = release ? jdk_release_check(release, java_home, "java.home") : NULL;
}

/* ---- The profile ---- */

static void write_command(ProfileWriter *writer) {
  FILE *file = fopen("/proc/self/cmdline", "re");
  if (!file) return;
  Arena arena = {0};
  LIST(const char *) words = {0};
  char *word = NULL;
  size_t capacity = 0;
  while (getdelim(&word, &capacity, '\0', file) > 0) {
    LIST_PUSH(&arena, &words, arena_format(&arena, "%s", word));
  }
  profile_write_command(writer, words.items, words.count);
  free(word);
  arena_free(&arena);
  fclose(file);
}

static void write_stamps(ProfileWriter *writer, const char *ending) {
  struct utsname system;
  const char *stamps[PROFILE_STAMP_COUNT] = {
      [PROFILE_STAMP_RULES] = COUNTING_RULES,
      [PROFILE_STAMP_TALLY] = TALLY_VERSION,
      [PROFILE_STAMP_JDK] = jdk_version,
      [PROFILE_STAMP_JAVA_HOME] = jdk_home,
      [PROFILE_STAMP_TARGET] = uname(&system) == 0 ? system.machine : NULL,
      [PROFILE_STAMP_BYTE_ORDER] = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "big" : "little",
      [PROFILE_STAMP_ONLY] = options.count_only,
      [PROFILE_STAMP_CLOCK] = options.count_fixed_clock ? "fixed" : NULL,
      [PROFILE_STAMP_ENDING] = ending,
  };
  for (ProfileStamp stamp = 0; stamp < PROFILE_STAMP_COUNT; stamp++) {
    if (stamps[stamp]) profile_write_stamp(writer, stamp, stamps[stamp]);
  }
  write_command(writer);
}

/* Right-aligned, with commas between the thousands. */
static void print_total(uint64_t value, const char *name) {
  char text[sizeof "18,446,744,073,709,551,615"] = "";
  char *start = text + sizeof text - 1;
  for (int digits = 0; digits == 0 || value; digits++, value /= 10) {
    if (digits > 0 && digits % 3 == 0) *--start = ',';
    *--start = (char)('0' + value % 10);
  }
  fprintf(stderr, "%19s  %s\n", start, name);
}

static ProfileCounts program_totals(const Census *census) {
  ProfileCounts totals = {0};
  for (uint32_t i = 0; i < census->threads.count; i++) {
    counts_add(&totals, &census->threads.items[i].banks[PROFILE_BANK_PROGRAM]);
  }
  return totals;
}

static void print_summary(const ProfileCounts *totals, uint32_t varying_count) {
  static const char *const names[] = {PROFILE_METRICS(PROFILE_WORD)};
  fputc('\n', stderr);
  for (ProfileMetric metric = 0; metric < PROFILE_METRIC_COUNT; metric++) {
    if (totals->of[metric] || metric <= PROFILE_METRIC_ALLOCATED_BYTES) {
      print_total(totals->of[metric], names[metric]);
    }
  }
  fputc('\n', stderr);
  if (varying_count > 0) {
    fprintf(stderr,
            "The counts may differ between runs, because of what the program does at %" PRIu32
            " place%s.\n",
            varying_count, varying_count == 1 ? "" : "s");
  }
  fprintf(stderr, "For more: tally report %s\n", path);
}

static bool region_has_a_method(void) {
  const CountPlan *plan = plan_newest();
  while (plan && !plan->rule.is_region) plan = plan->older;
  return plan != NULL;
}

static void report_empty_region(void) {
  fprintf(stderr,
          "tally: no method that the program ran matches '%s', so there is no profile; %s\n",
          options.count_only,
          region_has_a_method()
              ? "what class loading and class initializers call is the VM's work, and is left out"
              : "a pattern looks like shop.Till.total, shop.Till.* or shop.Till$Item.price(I)J");
}

static bool write_census(Census *census, const char *ending) {
  ProfileCounts totals = program_totals(census);
  if (options.count_only && counts_are_zero(&totals)) {
    if (has_ended) report_empty_region();
    return false;
  }
  uint32_t varying_count = 0;
  ProfileWriter *writer = profile_writer_open(path);
  int error = writer ? 0 : errno;
  if (writer) {
    write_stamps(writer, ending);
    varying_count = dump_census(writer, census);
    error = profile_writer_close(writer);
  }
  if (error) {
    fprintf(stderr, "tally: cannot write the profile %s: %s\n", path, strerror(error));
  } else if (has_ended && options.count_summary) {
    print_summary(&totals, varying_count);
  }
  return !error;
}

/* The world stops only while the counts are copied. */
static bool write_profile(Thread *thread, const char *ending) {
  Census census;
  census_take(thread, &census, has_ended);
  if (has_ended) activity_forget(thread); /* C's exit handlers may still call Java */
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  bool is_written = write_census(&census, ending);
  census_free(&census);
  thread_end_safe(thread, &segment);
  return is_written;
}

/* ---- When it is written ---- */

static void write_periodically(Thread *thread) {
  Condition never = {0};
  int64_t period_ns = (int64_t)MIN(options.count_every, MAX_PERIOD_SECONDS) * NS_PER_SECOND;
  thread_lock(thread, &writing_lock);
  for (;;) {
    int64_t deadline_ns = os_monotonic_ns() + period_ns;
    while (thread_wait(thread, &never, &writing_lock, deadline_ns)) continue;
    if (has_ended) break;
    write_profile(thread, PROFILE_ENDING_PERIODIC);
  }
  mutex_unlock(&writing_lock);
}

void session_begin(Thread *thread) {
  if (!options.count || options.is_writing_cache) return;
  if (options.count_every && !thread_start_service("Tally profile", write_periodically)) {
    fatal("cannot start a thread to write the profile");
  }
  activity_begin_program(thread);
}

/* The JDK's handler of SIGTERM, SIGINT and SIGHUP calls exit. */
static bool is_ending_for_signal(const Thread *thread) {
  JavaFrame frame;
  for (bool found = frames_first(thread, &frame); found; found = frames_next(&frame)) {
    if (frame.method->holder->name == SYMBOL("java/lang/Terminator$1")) return true;
  }
  return false;
}

bool session_end(Thread *thread) {
  if (!options.count) return true;
  thread_lock(thread, &writing_lock);
  has_ended = true;
  bool is_written = write_profile(thread, is_ending_for_signal(thread) ? "signal" : "exit");
  mutex_unlock(&writing_lock);
  return is_written;
}
