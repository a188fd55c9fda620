/* The process that makes start-up snapshots, which are saved VMs. A user's own run has state of its
 * own, so it only leaves a request. The writer boots a clean VM, in a child process for each
 * snapshot, and follows a load list, which names the classes to load and the methods to compile:
 *
 *  - for the booted VM, the JDK's part of what the program Warmup needs;
 *  - for an application, starting from that, what the run that asked for it needed of the
 *    JDK, and its other classes, which lie dormant until a run defines them.
 *
 * The list is followed without running any Java code, so the heap stays as boot left it.
 *
 * Writers take turns, by a lock on a file in the folder. */
#include "base/files/cache_folder.h"
#include "base/files/cache_request.h"
#include "counters/thread/live_counts.h"
#include "jdk/boot/boot.h"
#include "jdk/boot/invocation.h"
#include "jdk/boot/resume.h"
#include "jdk/entry.h"
#include "jdk/options/arguments.h"
#include "runtime/classes/find/image.h"
#include "runtime/exception.h"
#include "snapshot/cache.h"
#include "snapshot/profile_list.h"
#include "snapshot/request.h"
#include "snapshot/snapshot.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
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

static bool run_in_child(void (*work)(const Request *job), const Request *job) {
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

static void capture_output(void) {
  int output = memfd_create("tally-cache-output", 0);
  if (dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0) _exit(EXIT_FAILURE);
}

/* Boots with the options in `key`, which follow a first word of facts about the build and the
 * machine. Starts from the snapshot with `base_key`, unless that is empty. */
static JNIEnv *start_vm(Extent key, Extent base_key) {
  Arena arena = {0};
  LIST(JavaVMOption) words = {0};
  FOR_EACH_KEY_WORD(word, key) {
    if (word != key.start) LIST_PUSH(&arena, &words, (JavaVMOption){(char *)word, NULL});
  }
  JavaVMInitArgs arguments = {JNI_VERSION_10, (jint)words.count, words.items, false};
  /* Whatever is printed from here on, a run that starts from the snapshot would leave out. */
  capture_output();
  if (!arguments_parse(&arguments)) _exit(EXIT_FAILURE);
  return thread_env(boot_for_snapshot(&java_vm, base_key));
}

/* Rehearses a start from the snapshot, so that the code for that is saved linked and compiled. This
 * drops the counts, so they are first checked for Java code that loading has run. */
static void resume_once(Thread *thread, BootStage stage, SnapshotLabel *label) {
  if (!label->refusal && live_counts_have_vm_work(thread))
    label->refusal = "loading its classes takes Java code, which could change the counts";
  if (exception_pending(thread) || !resume_jdk(thread, stage)) _exit(EXIT_FAILURE);
}

static BootStage stage_of(const Request *job) {
  return key_has_word(job->keys.boot, BEFORE_MODULES_WORD) ? STAGE_BEFORE_MODULES : STAGE_BOOTED;
}

/* A snapshot that is to be shipped must not know where the JDK lies. To prove that each start
 * renews all copies of that path, one is rehearsed under another name for the same folder. */
static void forget_home(Thread *thread, const Request *job, SnapshotLabel *label) {
  char *alias = checked_format("/proc/self/fd/%d", open(job->java_home, O_PATH | O_DIRECTORY));
  arguments_set_property("java.home", alias);
  arguments_set_property("sun.boot.library.path", checked_format("%s/lib", alias));
  resume_once(thread, stage_of(job), label);
  if (!label->refusal && snapshot_would_hold(job->java_home))
    label->refusal = "the JDK keeps the path of its home as it starts with these options";
}

static void save(Thread *thread, const Request *job, SnapshotLabel label) {
  if (key_is_portable(label.key)) forget_home(thread, job, &label);
  if (!resume_prepare_saving(thread)) _exit(EXIT_FAILURE);
  if (!label.refusal) label.refusal = resume_obstacle(); /* a reason to save no VM */
  if (!label.refusal && (fflush(NULL) != 0 || lseek(STDOUT_FILENO, 0, SEEK_END) > 0))
    label.refusal = "the JDK prints something as it starts";
  if (snapshot_write(cache_snapshot_folder(), label) != 0) _exit(EXIT_FAILURE);
}

/* Runs Warmup on a VM of its own, and returns that run's load list. */
static Extent run_warmup(const Request *job, const char *how_much) {
  char *program = cache_installed_command();
  const char *arguments[] = {program,
                             key_has_word(job->keys.boot, COUNTING_WORD)
                                 ? COUNTING_WORD "," WARMUP_OPTIONS
                                 : "-Xtally:" WARMUP_OPTIONS,
                             "-cp",
                             cache_installed_file("warmup"),
                             "tally.cache.Warmup",
                             how_much,
                             NULL};
  pid_t child = 0;
  int status = -1;
  capture_output();
  if (setenv("JAVA_HOME", job->java_home, true) != 0 ||
      dup2(memfd_create("tally-load-list", 0), STDIN_FILENO) < 0 ||
      posix_spawn(&child, program, NULL, NULL, (char **)arguments, environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0)
    _exit(EXIT_FAILURE);
  return request_map_file(STDIN_FILENO);
}

/* What every program needs comes first, so that the smallest ones touch few pages. */
static void write_booted_vm(const Request *job) {
  Extent lists[2] = {0};
  if (!key_has_word(job->keys.boot, NO_PRELOAD_WORD)) {
    lists[0] = run_warmup(job, "least");
    lists[1] = run_warmup(job, "most");
  }
  ENTER_VM(thread, start_vm(job->keys.boot, (Extent){0}));
  SnapshotLabel label = {.key = job->keys.boot};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    LoadList loaded = load_list_load(thread, lists[i], true);
    load_list_prepare(thread, &loaded);
    resume_once(thread, stage_of(job), &label);
  }
  save(thread, job, label);
}

/* Linking the JDK's lambdas wakes their proxies, which are then compiled with all their links. */
static void write_application(const Request *job) {
  ENTER_VM(thread, start_vm(job->keys.application, job->keys.boot));
  LoadList loaded = load_list_load(thread, job->load_list, false);
  DormantList dormant = dormant_list_define(thread, job->dormant_list, &loaded);
  load_list_prepare(thread, &loaded);
  dormant_list_compile(&dormant);
  profile_list_restore(job->profile_list, &dormant);
  SnapshotLabel label = {.key = job->keys.application, .generation = job->generation};
  resume_once(thread, stage_of(job), &label);
  save(thread, job, label);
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

/* Opening a snapshot also records that it has been checked, so that no run has to do that. */
static Outcome inspect(const Request *job, Extent key, int64_t since_ns) {
  Snapshot snapshot;
  if (snapshot_open(&snapshot, cache_place(job->java_home, key), key)) return OUTCOME_FAILED;
  if (snapshot.label.refusal) fprintf(stderr, "tally: no snapshot: %s\n", snapshot.label.refusal);
  Outcome outcome = snapshot.label.refusal                     ? OUTCOME_REFUSED
                    : snapshot.label.written_at_ns >= since_ns ? OUTCOME_USABLE
                                                               : OUTCOME_FAILED;
  snapshot_close(&snapshot);
  return outcome;
}

/* Makes the snapshot, unless there is one that was written since that time. */
static Outcome provide(const Request *job, Extent key, int64_t since_ns,
                       void (*write)(const Request *job)) {
  Outcome present = inspect(job, key, since_ns);
  return present || !run_in_child(write, job) ? present : inspect(job, key, 0);
}

static bool do_job(const Request *job, const char *folder) {
  Outcome outcome = provide(job, job->keys.boot, 0, write_booted_vm);
  if (outcome) unlink(snapshot_path(folder, job->keys.boot, REQUEST_SUFFIX));
  if (outcome == OUTCOME_USABLE && job->generation) /* 0 asks only for the booted VM */
    outcome = provide(job, job->keys.application, job->started_at_ns, write_application);
  cache_trim(folder, SNAPSHOT_SUFFIX, CACHE_LIMIT_BYTES);
  cache_trim(folder, RECEIPT_SUFFIX, RECEIPT_LIMIT_BYTES);
  /* Whoever is training has asked for the snapshot, and must learn of a refusal. */
  return key_is_portable(job->keys.boot) ? outcome == OUTCOME_USABLE : outcome != OUTCOME_FAILED;
}

/* `tally cache --writer`. It ends with the process that waits for it. */
EXPORT int Tally_WriteCaches(void) {
  static const char *const option_variables[] = {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS",
                                                 "JDK_JAVA_OPTIONS"};
  for (size_t i = 0; i < COUNT_OF(option_variables); i++) unsetenv(option_variables[i]);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  (void)signal(SIGCHLD, SIG_DFL);
  umask(S_IRWXG | S_IRWXO);
  Request job;
  if (!request_read(STDIN_FILENO, &job)) return EXIT_SUCCESS; /* the next run asks again */
  image_open(job.java_home, PREFERRED_IMAGE_BASE);
  if (strcmp(key_facts(key_is_portable(job.keys.boot)), job.keys.boot.start) != 0)
    return WRITER_NOT_MINE;
  const char *folder = cache_snapshot_folder();
  bool is_done = chdir("/") == 0 && folder && take_turn(folder) && do_job(&job, folder);
  return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
