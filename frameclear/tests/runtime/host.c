/* Usage: host SCENARIO ROUNDS LIBRARY...
 *
 * Loads each library of probes in turn, runs the scenario on it, prints its statistics and unloads
 * it. Exits with 1 if a probe fails. This file is built without the hook. */
#define _GNU_SOURCE
#include "probes.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREAD_COUNT = 4, SIGNAL_STACK_BYTES = 64 * 1024 };

static bool (*probes)(void);
static int rounds;
static atomic_int running_threads, signals_handled;

static void require(bool condition, const char *what) {
  if (condition) return;
  (void)fprintf(stderr, "host: %s\n", what);
  _exit(1);
}

static void run_rounds(void) {
  for (int i = 0; i < rounds; i++) {
    errno = EDOM;
    require(probes(), "a probe failed");
    require(errno == EDOM, "errno changed");
  }
}

static void handle_signal(int number) {
  (void)number;
  require(probes(), "a probe failed in a signal handler");
  signals_handled++;
}

/* Handlers get a stack of their own: on this one, a signal between the hook and the prologue would
 * leave its dirt in the cleared frame. */
static void *work(void *signal_stack) {
  stack_t stack = {.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_BYTES};
  require(sigaltstack(&stack, NULL) == 0, "sigaltstack");
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, NULL);
  run_rounds();
  running_threads--;
  return NULL;
}

static void run_threads(bool with_signals) {
  static char signal_stacks[THREAD_COUNT][SIGNAL_STACK_BYTES];
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle_signal, .sa_flags = SA_ONSTACK},
            NULL);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  pthread_t threads[THREAD_COUNT];
  running_threads = THREAD_COUNT;
  for (int i = 0; i < THREAD_COUNT; i++)
    require(pthread_create(&threads[i], NULL, work, signal_stacks[i]) == 0, "pthread_create");
  /* At most one signal a round, so that slow handlers cannot starve the threads. */
  for (int i = 0; with_signals && i < rounds && running_threads > 0; i++) {
    pthread_kill(threads[i % THREAD_COUNT], SIGUSR1);
    usleep(100);
  }
  for (int i = 0; i < THREAD_COUNT; i++) pthread_join(threads[i], NULL);
}

/* Refuses this process writable code, as systemd's MemoryDenyWriteExecute does. */
static void deny_writable_code(void) {
  enum { LOW_HALF = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0 };
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2]) + LOW_HALF),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
              prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0,
          "seccomp is not available");
}

static void require_no_writable_code(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  require(maps != NULL, "/proc/self/maps");
  for (char line[1024]; fgets(line, sizeof line, maps);)
    require(!strstr(line, " rwx") || !strstr(line, "probes"), line);
  (void)fclose(maps);
}

static void run_library(const char *scenario, const char *path) {
  void *library = dlopen(path, RTLD_LAZY);
  require(library != NULL, dlerror());
  probes = (bool (*)(void))dlsym(library, "run_probes");
  if (strcmp(scenario, "threads") == 0 || strcmp(scenario, "signals") == 0)
    run_threads(strcmp(scenario, "signals") == 0);
  else
    run_rounds();
  if (strcmp(scenario, "protection") == 0) require_no_writable_code();
  FrameclearStats stats = ((FrameclearStats(*)(void))dlsym(library, "probe_stats"))();
  printf("at %p hits %" PRIu64 " misses %" PRIu64 " bytes %" PRIu64 " patched %" PRIu64
         " skipped %" PRIu64 " signals %d\n",
         (void *)probes, stats.hits, stats.misses, stats.bytes_cleared, stats.patched,
         stats.skipped, signals_handled);
  require(dlclose(library) == 0 && !dlopen(path, RTLD_LAZY | RTLD_NOLOAD), "dlclose");
}

int main(int argc, char **argv) {
  require(argc >= 4, "usage: host SCENARIO ROUNDS LIBRARY...");
  rounds = atoi(argv[2]);
  if (strcmp(argv[1], "unwritable") == 0) deny_writable_code();
  for (int i = 3; i < argc; i++) run_library(argv[1], argv[i]);
  return 0;
}
