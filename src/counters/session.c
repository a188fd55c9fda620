/* Checks a counting run's options, and decides when its profile and summary are written. A "region"
 * is a method that --only selects. The run marker is a file beside the profile which says that a
 * run has yet to write it. A bank holds the counts of the program, or those of the VM. */
#include "counters/session.h"

#include "base/command_line.h"
#include "base/files/atomic_file.h"
#include "base/files/jdk_release.h"
#include "base/files/run_marker.h"
#include "base/options.h"
#include "base/os/os.h"
#include "counters/cost/prices.h"
#include "counters/profile/cost_items.h"
#include "counters/profile/dump.h"
#include "counters/table/derive.h"
#include "counters/thread/thread_counters.h"
#include "runtime/threads/thread_list.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/utsname.h>

enum { MAX_PERIOD_SECONDS = 1000000000 };
/* With a seed, pools need several threads for their tasks to race. */
enum { SEEDED_PROCESSORS = 4 };

static char *path;
static const char *jdk_home, *jdk_version;

static Mutex writing_lock = MUTEX(PROFILE);
static bool has_ended;
static int64_t known_version; /* of the file, as this run found or left it */
static bool is_file_shared;

int session_processor_count(void) {
  if (!options.count || options.active_processor_count) return os_cpu_count_now();
  return options.schedule ? SEEDED_PROCESSORS : 1;
}

/* A number that changes when the profile's file is replaced; 0 for a stream or a missing file. */
static int64_t file_version(void) {
  struct stat status;
  if (atomic_file_is_stream(path) || stat(path, &status) != 0) return 0;
  return (status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec) ^ (int64_t)status.st_ino;
}

void session_prepare(const char *java_home) {
  if (!options.count) {
    if (options.count_only || options.count_user_code || options.count_stacks ||
        options.count_instructions || options.count_fixed_clock || options.count_every ||
        options.count_full_command || options.count_free_threads || options.count_cost)
      fatal("the options of a counting run need -Xtally:count=FILE");
    return;
  }
  if (options.count_cost && options.count_instructions)
    fatal("--cost and --instructions cannot be combined, as the model's probes would be counted");
  path = command_line_expand_pid(options.count);
  int error = atomic_file_check(path);
  if (error) fatal("cannot write the profile %s: %s", path, strerror(error));
  known_version = file_version();
  if (known_version || strstr(options.count, "%p")) run_marker_place(path);
  ending_begin();
  jdk_home = java_home;
  const char *release = jdk_release_read(java_home);
  jdk_version = release ? jdk_release_check(release, java_home, "java.home") : NULL;
}

/* ---- The profile ---- */

static void write_command(ProfileWriter *writer) {
  FILE *file = fopen("/proc/self/cmdline", "re");
  if (!file) return;
  Arena arena = {0};
  LIST(char *) words = {0};
  LIST_RESERVE(&arena, &words, 1);
  char *word = NULL;
  size_t capacity = 0;
  while (getdelim(&word, &capacity, '\0', file) > 0)
    LIST_PUSH(&arena, &words, checked_strdup(word));
  size_t count =
      options.count_full_command ? words.count : command_line_redact(words.items, words.count);
  profile_write_command(writer, (const char *const *)words.items, count);
  while (count > 0) free(words.items[--count]);
  free(word);
  arena_free(&arena);
  fclose(file);
}

static const char *join_patterns(Arena *arena, const OptionTexts *patterns) {
  const char *joined = NULL;
  for (const OptionTexts *pattern = patterns; pattern; pattern = pattern->next)
    joined = joined ? arena_format(arena, "%s %s", joined, pattern->text) : pattern->text;
  return joined;
}

static void write_stamps(ProfileWriter *writer) {
  Arena arena = {0};
  struct utsname system;
  const char *stamps[PROFILE_STAMP_COUNT] = {
      [PROFILE_STAMP_RULES] = COUNTING_RULES,
      [PROFILE_STAMP_COST_MODEL] = options.count_cost ? COST_MODEL : NULL,
      [PROFILE_STAMP_TALLY] = TALLY_VERSION,
      [PROFILE_STAMP_JDK] = jdk_version,
      [PROFILE_STAMP_JAVA_HOME] = jdk_home,
      [PROFILE_STAMP_TARGET] = uname(&system) == 0 ? system.machine : NULL,
      [PROFILE_STAMP_BYTE_ORDER] = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "big" : "little",
      [PROFILE_STAMP_ONLY] = join_patterns(&arena, options.count_only),
      [PROFILE_STAMP_USER_CODE] = join_patterns(&arena, options.count_user_code) ?: "auto",
      [PROFILE_STAMP_CLOCK] = options.count_fixed_clock ? "fixed" : NULL,
      [PROFILE_STAMP_THREADS] = options.count_free_threads ? "free" : options.schedule,
  };
  for (ProfileStamp stamp = 0; stamp < PROFILE_STAMP_COUNT; stamp++)
    if (stamps[stamp]) profile_write_stamp(writer, stamp, stamps[stamp]);
  ending_write(writer);
  write_command(writer);
  arena_free(&arena);
}

/* Prints a total right-aligned, with commas between the thousands. */
static void print_total(uint64_t value, const char *name) {
  char text[sizeof "18,446,744,073,709,551,615"] = "";
  char *start = text + sizeof text - 1;
  for (int digits = 0; digits == 0 || value; digits++, value /= 10) {
    if (digits > 0 && digits % 3 == 0) *--start = ',';
    *--start = (char)('0' + value % 10);
  }
  fprintf(stderr, "%19s  %s\n", start, name);
}

static ProfileCounts program_totals(const LiveCounts *live) {
  ProfileCounts totals = {0};
  for (uint32_t i = 0; i < live->threads.count; i++)
    counts_add(&totals, &live->threads.items[i].banks[PROFILE_BANK_PROGRAM]);
  return totals;
}

static void print_summary(const ProfileCounts *totals, uint32_t varying_count) {
  static const char *const names[] = {PROFILE_METRICS(PROFILE_WORD)};
  fputc('\n', stderr);
  for (ProfileMetric metric = 0; metric < PROFILE_METRIC_COUNT; metric++) {
    if (totals->of[metric] || metric <= PROFILE_METRIC_ALLOCATED_BYTES)
      print_total(totals->of[metric], names[metric]);
  }
  fputc('\n', stderr);
  if (varying_count > 0)
    fprintf(stderr,
            "The counts may differ between runs, because of what the program does at %" PRIu32
            " place%s.\n",
            varying_count, varying_count == 1 ? "" : "s");
  fprintf(stderr, "For more: tally report %s\n", path);
}

static bool has_run_in(const CounterTable *table, const CountPlan *plan, BankKind bank_kind) {
  for (uint32_t i = 0; bank_kind == BANK_PROGRAM && i < table->node_count; i++) {
    const CountContext *context = counter_table_node(table, i);
    if (context->kind == CONTEXT_METHOD ? context_plan(context) == plan
                                        : context->bank && derive_has_counts(plan, context))
      return true;
  }
  /* A transparent method has no counts of its own, though its callees have. */
  return plan->slot_count == 0 || derive_has_counts(plan, &table->flat[bank_kind]);
}

static bool region_has_run_in(const CounterTable *table, const char *pattern, BankKind bank_kind) {
  for (const CountPlan *plan = plan_newest(); plan; plan = plan->older) {
    if (plan->rule.is_region && rule_pattern_matches(pattern, plan->method) &&
        has_run_in(table, plan, bank_kind))
      return true;
  }
  return false;
}

/* Returns a pattern of --only that matched nothing, or NULL. Each has to match, or renaming a
 * method would quietly take it out of a CI gate. But some of a build's forks may never reach the
 * region. Their profiles are empty, and a gate refuses a folder that has no others. */
static const char *find_empty_region(const LiveCounts *live) {
  ProfileCounts totals = program_totals(live);
  if (counts_are_zero(&totals) && strstr(options.count, "%p")) return NULL;
  for (const OptionTexts *pattern = options.count_only; pattern; pattern = pattern->next) {
    if (counts_are_zero(&totals) || !region_has_run_in(&live->table, pattern->text, BANK_PROGRAM))
      return pattern->text;
  }
  return NULL;
}

static void report_empty_region(const LiveCounts *live, const char *pattern) {
  fprintf(
      stderr, "tally: no method that the program ran matches '%s', so there is no profile; %s\n",
      pattern,
      region_has_run_in(&live->table, pattern, BANK_VM)
          ? "what class loading and the JDK's initializers call is the VM's work, and is left out"
          : "a pattern looks like shop.Till.total, shop.Till.* or shop.Till$Item.price(I)J");
  /* The marker is still needed if an earlier run's profile could pass for this one's. */
  if (!known_version) run_marker_remove(path);
}

/* Returns 0 or an errno value. */
static int write_file(const char *to_path, LiveCounts *live, uint32_t *varying_count) {
  ProfileWriter *writer = profile_writer_open(to_path);
  if (!writer) return errno;
  write_stamps(writer);
  if (options.count_cost) cost_items_write(writer, &live->table);
  *varying_count = dump_live_counts(writer, live);
  return profile_writer_close(writer);
}

static bool write_live_counts(LiveCounts *live) {
  const char *empty_region = find_empty_region(live);
  if (empty_region) {
    if (has_ended) report_empty_region(live, empty_region);
    return false;
  }
  int64_t version = file_version();
  is_file_shared |= version && version != known_version;
  uint32_t varying_count = 0;
  int error = write_file(path, live, &varying_count);
  known_version = file_version();
  if (error) {
    fprintf(stderr, "tally: cannot write the profile %s: %s\n", path, strerror(error));
  } else if (has_ended && options.count_summary) {
    ProfileCounts totals = program_totals(live);
    print_summary(&totals, varying_count);
  }
  return !error;
}

/* The world stops only while the counts are copied. */
static bool write_profile(Thread *thread) {
  LiveCounts live;
  live_counts_read(thread, &live, has_ended);
  if (has_ended) thread_counters_reset(thread); /* C's exit handlers may still call Java */
  VmSegment segment;
  thread_begin_safe(thread, &segment); /* collections may run while the file is written */
  bool is_written = write_live_counts(&live);
  live_counts_free(&live);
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
    write_profile(thread);
  }
  mutex_unlock(&writing_lock);
}

static const char *dump_counts(LiveCounts *live, const char *to_path) {
  if (find_empty_region(live)) return "no method that count-only names has run yet";
  /* The run must not take its own file for another run's. */
  bool was_known = file_version() == known_version;
  int error = write_file(to_path, live, &(uint32_t){0});
  if (was_known) known_version = file_version();
  return error ? strerror(error) : NULL;
}

const char *session_dump(Thread *thread, const char *to_path) {
  const char *fault = "the run has ended";
  thread_lock(thread, &writing_lock);
  if (!has_ended) {
    LiveCounts live;
    live_counts_read(thread, &live, false);
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    fault = dump_counts(&live, to_path);
    live_counts_free(&live);
    thread_end_safe(thread, &segment);
  }
  mutex_unlock(&writing_lock);
  return fault;
}

void session_begin(Thread *thread) {
  if (!options.count) return;
  if (options.count_every && !thread_start_service("Tally profile", write_periodically))
    fatal("cannot start a thread to write the profile");
  thread_counters_begin_program(thread);
}

bool session_end(Thread *thread, int exit_status) {
  if (!options.count || options.has_no_profile) return true;
  thread_lock(thread, &writing_lock);
  has_ended = true;
  ending_note(thread, exit_status);
  bool is_written = write_profile(thread);
  if (is_file_shared) {
    fprintf(stderr,
            "tally: warning: another run wrote %s meanwhile, and its profile is lost; put %%p in "
            "the name\n",
            path);
    run_marker_place(path);
  } else if (is_written) {
    run_marker_remove(path);
  }
  mutex_unlock(&writing_lock);
  return is_written;
}
