/* The process that makes snapshots. A snapshot is never taken of a user's own
 * run, which has state of its own. The writer boots a clean VM, in a child process for each
 * snapshot, and follows a recipe:
 *
 *  - for the booted VM, the JDK's part of what the program Warmup needs;
 *  - for an application, starting from that, what the run that asked for it needed of the
 *    JDK, and its other classes, which lie dormant.
 *
 * For counting runs the recipe is followed without any Java code, so the heap stays as boot left
 * it.
 *
 * Writers take turns, by a lock on a file in the folder. */
#include "base/files/cache_folder.h"
#include "base/files/cache_request.h"
#include "base/files/checksum.h"
#include "base/options.h"
#include "counters/thread/live_counts.h"
#include "jdk/cache/cache.h"
#include "jdk/cache/resume.h"
#include "jdk/entry.h"
#include "runtime/classes/find/image.h"
#include "runtime/classes/load/dormant_writing.h"
#include "runtime/classes/load/loader.h"
#include "runtime/exception.h"
#include "runtime/threads/java_thread.h"
#include "snapshot/dormant_list.h"
#include "snapshot/profile_list.h"
#include "snapshot/recipe.h"
#include "snapshot/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIN_FREE_BYTES (16 * MB)
#define WARMUP_OPTIONS "cache=off,tier=baseline,cache-recipe=/dev/stdin"

#define RECEIPT_LIMIT_BYTES (64 * KB)

enum { TIME_LIMIT_SECONDS = 120 };

typedef struct Job {
  CacheRequest request;
  const char *java_home;
  CacheKeys keys;
  Extent recipe, profile_list, dormant_list;
} Job;

static Extent map_file(int file) {
  struct stat status;
  if (fstat(file, &status) != 0) fatal("cannot read the writer's input: %s", strerror(errno));
  size_t size_bytes = (size_t)status.st_size;
  void *start = mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) fatal("cannot read the writer's input: %s", strerror(errno));
  return (Extent){start, size_bytes};
}

/* False if it is damaged. */
static bool read_job(Job *job) {
  CacheRequest request;
  if (pread(STDIN_FILENO, &request, sizeof request, 0) != sizeof request ||
      request.checksum != checksum_of_file(STDIN_FILENO, sizeof request.checksum)) {
    return false;
  }
  Extent input = map_file(STDIN_FILENO);
  size_t key_at = sizeof request + request.home_bytes;
  size_t recipe_at = align_up(key_at + request.application_key_bytes, _Alignof(CacheRequest));
  size_t profiles_at = recipe_at + request.recipe_bytes;
  size_t list_at = profiles_at + request.profile_bytes;
  if (list_at > input.size_bytes) return false;
  char *start = input.start;
  *job = (Job){
      request,
      start + sizeof request,
      {{start + key_at, request.boot_key_bytes}, {start + key_at, request.application_key_bytes}},
      {start + recipe_at, request.recipe_bytes},
      {start + profiles_at, request.profile_bytes},
      {start + list_at, input.size_bytes - list_at}};
  return true;
}

static bool run_in_child(void (*work)(const Job *job), const Job *job) {
  pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(TIME_LIMIT_SECONDS);
    work(job);
    _exit(EXIT_SUCCESS);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* ---- In a child ---- */

static JNIEnv *start_vm(Extent key) {
  Arena arena = {0};
  LIST(JavaVMOption) words = {0};
  FOR_EACH_KEY_WORD(word, key) {
    if (word != key.start) LIST_PUSH(&arena, &words, (JavaVMOption){(char *)word, NULL});
  }
  JavaVMInitArgs arguments = {JNI_VERSION_10, (jint)words.count, words.items, false};
  options.is_writing_cache = true;
  options.active_processor_count = 1; /* so that the collector starts no thread */
  /* Whatever is printed from here on, a run that starts from the snapshot would leave out. */
  int output = memfd_create("tally-cache-output", 0);
  JavaVM *vm;
  JNIEnv *env;
  if (dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0 ||
      JNI_CreateJavaVM(&vm, (void **)&env, &arguments) != JNI_OK)
    _exit(EXIT_FAILURE);
  return env;
}

/* The counters themselves tell. */
static void check_for_traces(const Thread *thread, SnapshotLabel *label) {
  if (!label->refusal && live_counts_have_vm_work(thread))
    label->refusal = "loading its classes takes Java code, which could change the counts";
}

static void finish(Thread *thread, SnapshotLabel label) {
  check_for_traces(thread, &label);
  /* Resuming once leaves all that it takes linked and compiled. */
  if (exception_pending(thread) || !resume_jdk(thread) || !resume_prepare_saving(thread))
    _exit(EXIT_FAILURE);
  if (!label.refusal) label.refusal = resume_obstacle();
  if (!label.refusal && (fflush(NULL) != 0 || lseek(STDOUT_FILENO, 0, SEEK_END) > 0))
    label.refusal = "the JDK prints something as it starts";
  dormant_note_preloaded();
  java_thread_save(thread);
  if (snapshot_write(cache_snapshot_folder(), label) != 0) _exit(EXIT_FAILURE);
}

static bool is_for_counting(const Job *job) {
  FOR_EACH_KEY_WORD(word, job->keys.boot) {
    if (strcmp(word, COUNTING_WORD) == 0) return true;
  }
  return false;
}

/* Runs Warmup on a VM of its own. */
static Extent warmup_recipe(const Job *job, const char *extent) {
  char *program = cache_installed_file("../../bin/tally");
  const char *arguments[] = {program,
                             is_for_counting(job) ? COUNTING_WORD "," WARMUP_OPTIONS
                                                  : "-Xtally:" WARMUP_OPTIONS,
                             "-cp",
                             cache_installed_file("warmup"),
                             "tally.cache.Warmup",
                             extent,
                             NULL};
  pid_t child = 0;
  int status = -1;
  if (setenv("JAVA_HOME", job->java_home, true) != 0 ||
      dup2(memfd_create("tally-cache-recipe", 0), STDIN_FILENO) < 0 ||
      posix_spawn(&child, program, NULL, NULL, (char **)arguments, environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0)
    _exit(EXIT_FAILURE);
  return map_file(STDIN_FILENO);
}

/* What every program needs comes first, so that the smallest ones touch few pages. */
static void write_booted_vm(const Job *job) {
  Extent recipes[] = {warmup_recipe(job, "least"), warmup_recipe(job, "most")};
  ENTER_VM(thread, start_vm(job->keys.boot));
  SnapshotLabel label = {.key = job->keys.boot};
  for (size_t i = 0; i < COUNT_OF(recipes); i++) {
    Recipe recipe = recipe_read(recipes[i], true);
    recipe_load(thread, &recipe);
    recipe_prepare(thread, &recipe);
    check_for_traces(thread, &label);
    if (!resume_jdk(thread)) _exit(EXIT_FAILURE);
  }
  finish(thread, label);
}

/* Linking the JDK's lambdas wakes their proxies, which are then compiled with all their links. */
static void write_application(const Job *job) {
  cache_insist_on(job->keys.boot);
  ENTER_VM(thread, start_vm(job->keys.application));
  Recipe recipe = recipe_read(job->recipe, false);
  recipe_load(thread, &recipe);
  DormantList list = dormant_list_define(thread, job->dormant_list, &recipe);
  recipe_prepare(thread, &recipe);
  dormant_list_compile(&list);
  profile_list_restore(job->profile_list, &list);
  finish(thread,
         (SnapshotLabel){.key = job->keys.application, .generation = job->request.generation});
}

/* ---- The writer itself ---- */

static bool take_turn(const char *folder) {
  int lock =
      open(checked_format("%s/turn", folder), O_RDWR | O_CREAT | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (lock < 0 || flock(lock, LOCK_EX) != 0) return false;
  cache_trim(folder, ".tmp", 0); /* left by a writer that was killed */
  struct statvfs disk;
  return fstatvfs(lock, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize >= MIN_FREE_BYTES;
}

typedef enum Outcome { OUTCOME_FAILED, OUTCOME_REFUSED, OUTCOME_USABLE } Outcome;

/* Opening it leaves a receipt too, so that no run has to check it. */
static Outcome inspect(Extent key, int64_t since_ns) {
  Snapshot snapshot;
  if (snapshot_open(&snapshot, cache_snapshot_folder(), key)) return OUTCOME_FAILED;
  Outcome outcome = snapshot.label.refusal                     ? OUTCOME_REFUSED
                    : snapshot.label.written_at_ns >= since_ns ? OUTCOME_USABLE
                                                               : OUTCOME_FAILED;
  snapshot_close(&snapshot);
  return outcome;
}

/* Makes the snapshot, unless there is one that was written since that time. */
static Outcome provide(const Job *job, Extent key, int64_t since_ns,
                       void (*write)(const Job *job)) {
  Outcome present = inspect(key, since_ns);
  return present || !run_in_child(write, job) ? present : inspect(key, 0);
}

static bool do_job(const Job *job, const char *folder) {
  Outcome outcome = provide(job, job->keys.boot, 0, write_booted_vm);
  if (outcome) unlink(snapshot_path(folder, job->keys.boot, REQUEST_SUFFIX));
  if (outcome == OUTCOME_USABLE && job->request.generation)
    outcome = provide(job, job->keys.application, job->request.started_at_ns, write_application);
  cache_trim(folder, SNAPSHOT_SUFFIX, CACHE_LIMIT_BYTES);
  cache_trim(folder, RECEIPT_SUFFIX, RECEIPT_LIMIT_BYTES);
  return outcome != OUTCOME_FAILED;
}

/* `tally cache --writer`. It ends with the process that waits for it. */
EXPORT int Tally_WriteCaches(void) {
  static const char *const option_variables[] = {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS",
                                                 "JDK_JAVA_OPTIONS"};
  for (size_t i = 0; i < COUNT_OF(option_variables); i++) unsetenv(option_variables[i]);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  (void)signal(SIGCHLD, SIG_DFL);
  umask(S_IRWXG | S_IRWXO);
  Job job;
  if (!read_job(&job)) return EXIT_SUCCESS; /* the next run asks again */
  image_open(job.java_home);
  if (strcmp(cache_facts(), job.keys.boot.start) != 0) return WRITER_NOT_MINE;
  const char *folder = cache_snapshot_folder();
  bool is_done = chdir("/") == 0 && folder && take_turn(folder) && do_job(&job, folder);
  return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
