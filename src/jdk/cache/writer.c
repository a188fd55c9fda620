/* The process that makes snapshots, in the background. A snapshot is never taken of a user's own
 * run, which has state of its own. The writer boots a clean VM, in a child process for each
 * snapshot, and follows a recipe:
 *
 *  - for the booted VM, the JDK's part of what the program Warmup needs;
 *  - for an application, starting from that, what the run that asked for it needed.
 *
 * For counting runs the recipe is followed without any Java code, so the heap stays as boot left
 * it.
 *
 * Writers take turns, by a lock on a file in the folder. */
#include "base/cache_folder.h"
#include "base/options.h"
#include "counters/census.h"
#include "jdk/cache/cache.h"
#include "jdk/cache/class_path.h"
#include "jdk/cache/resume.h"
#include "jdk/entry.h"
#include "runtime/exception.h"
#include "runtime/java_thread.h"
#include "runtime/loader.h"
#include "snapshot/recipe.h"
#include "snapshot/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIN_FREE_BYTES (16 * MB)
#define WARMUP_OPTIONS "cache=off,tier=baseline,cache-recipe=/dev/stdin"

enum { LOWEST_PRIORITY = 19, TIME_LIMIT_SECONDS = 300 };

typedef struct Job {
  CacheRequest request;
  const char *java_home;
  CacheKeys keys;
  Extent recipe;
} Job;

static Extent map_file(int file) {
  struct stat status;
  if (fstat(file, &status) != 0) fatal("cannot read the writer's input: %s", strerror(errno));
  size_t size_bytes = (size_t)status.st_size;
  void *start = mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) fatal("cannot read the writer's input: %s", strerror(errno));
  return (Extent){start, size_bytes};
}

static Job read_job(void) {
  Extent input = map_file(STDIN_FILENO);
  if (input.size_bytes < sizeof(CacheRequest)) fatal("the writer's input is no request");
  CacheRequest request = *(const CacheRequest *)input.start;
  size_t key_at = sizeof request + request.home_bytes;
  size_t recipe_at = align_up(key_at + request.application_key_bytes, _Alignof(CacheRequest));
  if (recipe_at > input.size_bytes) fatal("the writer's input is no request");
  char *start = input.start;
  CacheKeys keys = {{start + key_at, request.boot_key_bytes},
                    {start + key_at, request.application_key_bytes}};
  return (Job){
      request, start + sizeof request, keys, {start + recipe_at, input.size_bytes - recipe_at}};
}

static bool run_in_child(void (*work)(const Job *job), const Job *job) {
  pid_t child = fork();
  if (child == 0) {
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
  if (!label->refusal && census_has_vm_work(thread))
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
  java_thread_save(thread);
  /* A full disk is no failure of the VM's, and the next run may try again. */
  (void)snapshot_write(cache_snapshot_folder(), label);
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

/* False if the files may no longer be those that the run saw. */
static bool record_class_path(Thread *thread, const Job *job, SnapshotLabel *label) {
  Witnesses witnesses = {0};
  if (!class_path_retire(thread, &witnesses)) _exit(EXIT_FAILURE);
  return witnesses_record(&witnesses, job->request.started_at_ns, &label->witnesses);
}

static void write_application(const Job *job) {
  cache_insist_on(job->keys.boot);
  ENTER_VM(thread, start_vm(job->keys.application));
  Recipe recipe = recipe_read(job->recipe, false);
  SnapshotLabel label = {.key = job->keys.application,
                         .generation = job->request.generation,
                         .refusal = recipe_load(thread, &recipe)};
  /* Recorded before anything is compiled, and with the class path closed, so nothing loads unseen.
   */
  if (!record_class_path(thread, job, &label)) return;
  if (!label.refusal) recipe_prepare(thread, &recipe);
  finish(thread, label);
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

/* Makes the snapshot unless another writer just has. False if it is refused. */
static bool provide(const Job *job, Extent key, uint32_t generation,
                    void (*write)(const Job *job)) {
  const char *folder = cache_snapshot_folder();
  Snapshot snapshot;
  if (!snapshot_open(&snapshot, folder, key)) {
    bool is_refused = snapshot.label.refusal, is_done = snapshot.label.generation >= generation;
    snapshot_close(&snapshot);
    if (is_refused || is_done) return !is_refused;
  }
  return run_in_child(write, job);
}

/* `tally cache --writer`, which a run starts as it ends. */
EXPORT int Tally_WriteCaches(void) {
  static const char *const option_variables[] = {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS",
                                                 "JDK_JAVA_OPTIONS"};
  for (size_t i = 0; i < COUNT_OF(option_variables); i++) unsetenv(option_variables[i]);
  umask(S_IRWXG | S_IRWXO);
  Job job = read_job();
  const char *folder = cache_snapshot_folder();
  if (nice(LOWEST_PRIORITY) < 0 || chdir("/") != 0 || !folder || !take_turn(folder) ||
      strcmp(cache_facts(job.java_home), job.keys.boot.start) != 0)
    return EXIT_FAILURE;
  bool is_done = provide(&job, job.keys.boot, 0, write_booted_vm);
  if (is_done && job.request.generation)
    is_done = provide(&job, job.keys.application, job.request.generation, write_application);
  cache_trim(folder, SNAPSHOT_SUFFIX, CACHE_LIMIT_BYTES);
  return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
