/* JNI's invocation interface: making and destroying the process's one VM, and attaching native
 * threads to it. The JDK's launcher starts here, as does any program that embeds the VM. */
#include "jdk/boot/invocation.h"

#include "base/options.h"
#include "jdk/boot/boot.h"
#include "jdk/boot/shutdown.h"
#include "jdk/entry.h"
#include "jdk/jni/table.h"
#include "jdk/jvmti/environment.h"
#include "jdk/options/arguments.h"
#include "runtime/faults/signals.h"
#include "runtime/frame_clearing.h"
#include "runtime/scheduling.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/thread_list.h"

typedef enum VmState { VM_ABSENT, VM_BOOTING, VM_RUNNING, VM_DESTROYED } VmState;

/* JNI 1.1's arguments, through which the launcher asks for the size of the main thread's stack. */
typedef struct LegacyInitArgs {
  jint version;
  char **properties;
  jint check_source;
  jint native_stack_bytes;
  jint java_stack_bytes;
} LegacyInitArgs;

static _Atomic VmState state;

/* Until the VM has found its JDK, it takes the versions of any. */
static bool jni_version_is_supported(jint version) {
  switch (version) {
  case JNI_VERSION_1_1:
  case JNI_VERSION_1_2:
  case JNI_VERSION_1_4:
  case JNI_VERSION_1_6:
  case JNI_VERSION_1_8:
  case JNI_VERSION_9:
  case JNI_VERSION_10: return true;
  case JNI_VERSION_OF(19):
  case JNI_VERSION_OF(20):
  case JNI_VERSION_OF(21):
  case JNI_VERSION_OF(24): return state == VM_ABSENT || version <= jni_newest_version();
  default: return false;
  }
}

/* This and leave_for_good do without ENTER_VM, as it would touch a Thread that has been removed. */
static jint attach(void **env, const JavaVMAttachArgs *arguments, bool is_daemon) {
  if (state == VM_DESTROYED) return JNI_ERR;
  if (!current_thread) {
    if (arguments && !jni_version_is_supported(arguments->version)) arguments = NULL;
    signals_unblock();
    Thread *thread = thread_adopt_caller();
    char *older_base = thread_enter_vm(thread, __builtin_dwarf_cfa());
    if (!schedule_attach(thread) ||
        !java_thread_attach(thread, arguments ? from_jni(arguments->group) : NULL,
                            arguments ? arguments->name : NULL, is_daemon)) {
      thread_remove(thread, thread);
      return JNI_ERR;
    }
    thread_leave_vm(thread, older_base);
  }
  *env = thread_env(current_thread);
  return JNI_OK;
}

static jint leave_for_good(Thread *thread, void (*last_work)(Thread *thread)) {
  /* A thread with Java frames is inside a native method, and may not leave. */
  if (thread->anchor) return JNI_ERR; /* the anchor is its newest Java frame */
  thread_enter_vm(thread, __builtin_dwarf_cfa());
  last_work(thread);
  thread_remove(thread, thread);
  return JNI_OK;
}

static jint JNICALL attach_thread(UNUSED JavaVM *vm, void **env, void *arguments) {
  return attach(env, arguments, false);
}

static jint JNICALL attach_daemon(UNUSED JavaVM *vm, void **env, void *arguments) {
  return attach(env, arguments, true);
}

static jint JNICALL detach_thread(UNUSED JavaVM *vm) {
  if (state == VM_DESTROYED) return JNI_ERR;
  if (!current_thread) return JNI_OK;
  return leave_for_good(current_thread, java_thread_end);
}

static jint JNICALL destroy_vm(UNUSED JavaVM *vm) {
  if (state != VM_RUNNING) return JNI_ERR;
  jint result =
      leave_for_good(current_thread ? current_thread : thread_adopt_caller(), shutdown_when_idle);
  if (result == JNI_OK) state = VM_DESTROYED;
  return result;
}

static jint JNICALL get_env(UNUSED JavaVM *vm, void **env, jint version) {
  *env = NULL;
  if (jvmti_owns_version(version)) return environment_new(version, env);
  if (!current_thread) return JNI_EDETACHED;
  if (state == VM_DESTROYED) {
    /* The debugging agent would take the refusal for a fatal error, and change the exit status. */
    if (current_thread->agent_body) thread_hold_while_safe(current_thread);
    return JNI_EDETACHED;
  }
  if (!jni_version_is_supported(version)) return JNI_EVERSION;
  *env = thread_env(current_thread);
  return JNI_OK;
}

JavaVM java_vm = &(const struct JNIInvokeInterface_){
    .DestroyJavaVM = destroy_vm,
    .AttachCurrentThread = attach_thread,
    .DetachCurrentThread = detach_thread,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_daemon,
};

EXPORT jint JNI_GetDefaultJavaVMInitArgs(void *arguments) {
  jint version = ((JavaVMInitArgs *)arguments)->version;
  if (version == JNI_VERSION_1_1) {
    LegacyInitArgs *legacy = arguments;
    legacy->version = JNI_VERSION_1_2;
    legacy->java_stack_bytes = (jint)thread_stack_bytes(thread_default_stack_bytes);
    return JNI_ERR;
  }
  return jni_version_is_supported(version) ? JNI_OK : JNI_ERR;
}

EXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *arguments) {
  const JavaVMInitArgs *given = arguments;
  if (given->version == JNI_VERSION_1_1 || !jni_version_is_supported(given->version))
    return JNI_EVERSION;
  VmState before = VM_ABSENT;
  if (!atomic_compare_exchange_strong(&state, &before, VM_BOOTING))
    return before == VM_DESTROYED ? JNI_ERR : JNI_EEXIST;
  if (!arguments_parse(given)) {
    /* The launcher would add two lines that say nothing more, and exit with this status. */
    if (arguments_come_from_launcher(given)) exit(EXIT_FAILURE);
    state = VM_ABSENT;
    return JNI_EINVAL;
  }
  frame_clearing_start_stats();
  *env = thread_env(boot(&java_vm));
  *vm = &java_vm;
  state = VM_RUNNING;
  return JNI_OK;
}

EXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count) {
  bool exists = state == VM_RUNNING || (state == VM_BOOTING && jvmti_is_in(IN_START_OR_LIVE));
  if (exists && capacity > 0) vms[0] = &java_vm;
  if (count) *count = exists;
  return JNI_OK;
}

EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
  return jni_version_is_supported(version);
}
