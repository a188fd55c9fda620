/* The natives of Stepped.java. With the trap flag set, x86 raises SIGTRAP after each instruction.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <jni.h>
#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

enum { TRAP_FLAG = 0x100 };

static uint64_t range_start, range_size;
static volatile jlong steps;
static volatile sig_atomic_t is_stepping;

static void on_trap(int signal, siginfo_t *info, void *context) {
  (void)signal;
  (void)info;
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  steps += (uint64_t)registers[REG_RIP] - range_start < range_size;
  registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (is_stepping ? TRAP_FLAG : 0);
}

JNIEXPORT void Java_Stepped_startStepping(JNIEnv *env, jclass class, jlong start, jlong size) {
  (void)env;
  (void)class;
  range_start = (uint64_t)start;
  range_size = (uint64_t)size;
  is_stepping = 1;
  struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigaction(SIGTRAP, &action, NULL);
  raise(SIGTRAP);
}

JNIEXPORT jlong Java_Stepped_stopStepping(JNIEnv *env, jclass class) {
  (void)env;
  (void)class;
  is_stepping = 0;
  return steps;
}
