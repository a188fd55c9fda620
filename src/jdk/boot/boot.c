/* Starts the VM, in two halves. The first prepares what belongs to this process: address ranges,
 * signal handlers, native threads and libraries. The second runs the JDK's own start-up, and its
 * whole result lies in the metadata, code and heap ranges (base/os/address_space.h). So a snapshot
 * of those can take its place (snapshot/cache.h).
 *
 * Nothing is loaded ahead of need unless the JDK depends on the order, or the need would come when
 * the stack or the heap is exhausted. */
#include "jdk/boot/boot.h"

#include "base/options.h"
#include "base/os/uptime.h"
#include "base/stats.h"
#include "base/transient_files.h"
#include "counters/session.h"
#include "jdk/boot/properties.h"
#include "jdk/boot/resume.h"
#include "jdk/diagnostics/diagnostics.h"
#include "jdk/jni/checked/table.h"
#include "jdk/jvmti/agents.h"
#include "jdk/options/arguments.h"
#include "jdk/options/flag_values.h"
#include "jit/policy/tiering.h"
#include "runtime/classes/find/application_path.h"
#include "runtime/classes/find/boot_path.h"
#include "runtime/classes/find/image.h"
#include "runtime/classes/find/jdk_library.h"
#include "runtime/classes/load/loader.h"
#include "runtime/faults/error_actions.h"
#include "runtime/faults/signals.h"
#include "runtime/native.h"
#include "runtime/objects/strings.h"
#include "runtime/roots/references.h"
#include "runtime/scheduling.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/thread_list.h"
#include "snapshot/cache.h"
#include "snapshot/snapshot.h"

#include <sys/resource.h>
#include <unistd.h>

enum { MAX_CAUSES = 8 };

STAT(boot_us, "boot", "microseconds");

int64_t boot_end_ms;

/* ---- This process ---- */

/* The stock JVM does this, and servers count on it. */
static void raise_file_limit(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/* Pins what would differ from run to run (docs/counting.md), as far as settings can. */
static void prepare_counting(const char *java_home) {
  session_prepare(java_home);
  if (!options.count) return; /* not a counting run, which profiles by exact counts */
  vm_arguments.heap.repeatable_references = true;
  arguments_set_property("java.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD", "-1");
}

static void reserve_memory(HeapSettings *heap) {
  size_t least_bytes = heap->has_default_max ? heap->initial_bytes : heap->max_bytes;
  heap->max_bytes = address_space_reserve(heap->max_bytes, least_bytes);
  heap_init(*heap);
  execution_init();
}

static void prepare_process(JavaVM *vm, const char *java_home) {
  signals_init(vm_arguments.reduce_signals);
  signals_unblock();
  if (!vm_arguments.keep_file_limit) raise_file_limit();
  prepare_counting(java_home);
  /* Only the JDK's own bootstrap method heeds these. */
  if (arguments_property("jdk.internal.lambda.dumpProxyClasses") ||
      arguments_property("jdk.invoke.LambdaMetafactory.dumpProxyClassFiles") ||
      arguments_property("jdk.internal.lambda.disableEagerInitialization"))
    options.spin = false; /* so the VM does not generate lambdas' classes itself */
  /* These two come first, so that the ranges are sized by what is left of `ulimit -v`. */
  native_libraries_init(java_home);
  /* A large heap needs the image's usual place. */
  bool is_large = vm_arguments.heap.max_bytes > address_space_largest_heap_bytes(MIN_REF_SHIFT);
  image_open(java_home, is_large ? 0 : PREFERRED_IMAGE_BASE);
  reserve_memory(&vm_arguments.heap);
  const JniTable *table = jni_make_table(vm);
  thread_jni_functions = vm_arguments.checks_jni ? checked_jni_make_table(table) : table;
  flag_values_print_as_asked();
}

/* ---- The JDK ---- */

static Class *initialize(Thread *thread, KnownClass known) {
  Class *class = known_class(thread, known);
  return class && class_initialize(thread, class) ? class : NULL;
}

/* The initializer of UnsafeConstants stores zeros, which are replaced before Unsafe reads them. */
static bool describe_machine(Thread *thread) {
  Class *class = initialize(thread, KNOWN_UnsafeConstants);
  if (!class) return false;
  Object *statics = class->mirror;
  KNOWN_FIELD(int32_t, statics, KNOWN_UnsafeConstants_ADDRESS_SIZE0) = sizeof(void *);
  KNOWN_FIELD(int32_t, statics, KNOWN_UnsafeConstants_PAGE_SIZE) = (int32_t)os_page_bytes();
  KNOWN_FIELD(bool, statics, KNOWN_UnsafeConstants_BIG_ENDIAN) =
      __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
  KNOWN_FIELD(bool, statics, KNOWN_UnsafeConstants_UNALIGNED_ACCESS) = cpu_allows_unaligned();
  return true;
}

static bool run_phase(Thread *thread, KnownMethod phase) {
  known_call(thread, phase);
  return !exception_pending(thread);
}

static bool start_module_system(Thread *thread) {
  /* initPhase2 reports its own failure. */
  if (known_call(thread, KNOWN_System_initPhase2, false, false).i != 0) exit(1);
  return !exception_pending(thread);
}

/* Defining a module makes its Loader, but a small image may have no module for one of these. */
static bool register_built_in_loaders(Thread *thread) {
  Object *loader = known_get(known_class_now(KNOWN_ClassLoader)->mirror, KNOWN_ClassLoader_scl);
  while (loader && loader_of(thread, loader)) loader = known_get(loader, KNOWN_ClassLoader_parent);
  return !exception_pending(thread);
}

/* The VM replaces a method's bytecode only if the method is marked: see known/intrinsics.h. */
static void mark_replaced_methods(Thread *thread) {
  if (jdk_is(JDK_25))
    known_method(KNOWN_Class_getProtectionDomain)->annotations |= ANNOTATION_INTRINSIC_CANDIDATE;
  if (!jdk_is(SINCE_21) || !options.spin) return;
  const Class *factory = known_class(thread, KNOWN_MethodHandleAccessorFactory);
  for (Method *method = factory->methods; method < factory->methods + factory->method_count;
       method++)
    if (native_find_direct(method)) method->annotations |= ANNOTATION_INTRINSIC_CANDIDATE;
}

/* Agents start no sooner, as their calls need the main thread's object and the means to throw. */
static bool start_system(Thread *thread) {
  agents_start_early(thread);
  return run_phase(thread, KNOWN_System_initPhase1);
}

static bool run_first_phase(Thread *thread) {
  execution_bootstrap();
  loader_bootstrap(thread);
  mark_replaced_methods(thread);
  return references_init(thread) && initialize(thread, KNOWN_String) &&
         initialize(thread, KNOWN_System) && initialize(thread, KNOWN_Class) &&
         describe_machine(thread) && java_thread_init(thread) && exception_init(thread) &&
         initialize(thread, KNOWN_Module) &&
         /* This hands ReflectionFactory its access to java.lang.reflect, which it asks for once. */
         initialize(thread, KNOWN_Method) && initialize(thread, KNOWN_Finalizer) &&
         start_system(thread) &&
         /* Reflection is built on method handles, and uses them once this class is initialized. */
         (jdk_is(JDK_17) || initialize(thread, KNOWN_MethodHandleNatives));
}

static bool run_later_phases(Thread *thread) {
  if (!start_module_system(thread)) return false;
  /* Agents see nothing of a boot that a snapshot could have replaced. */
  if (snapshot_options_stage() != STAGE_BOOTED) agents_start(thread);
  if (!run_phase(thread, KNOWN_System_initPhase3)) return false;
  known_check_loaded();
  return register_built_in_loaders(thread);
}

/* Brings the JDK to the stage of boot at which this run's snapshots are taken.
 *
 * Nothing may depend on the caches, and a program or its counts can see any trace that Java code
 * leaves in the heap, such as an interned string or a remembered hash. So the JDK is resumed even
 * if it has just been booted. */
static bool reach_stage(Thread *thread, const char *java_home, BootStage stage, bool has_snapshot) {
  jdk_library_init(java_home);
  boot_path_init(vm_arguments.boot_append_path, vm_arguments.patches.items,
                 vm_arguments.patches.count);
  if (has_snapshot) {
    snapshot_run_hooks(SNAPSHOT_RESUMING);
    return references_init(thread) && resume_jdk(thread, stage);
  }
  return run_first_phase(thread) && (stage != STAGE_BOOTED || run_later_phases(thread)) &&
         (stage == STAGE_NONE || resume_jdk(thread, stage));
}

/* Prints from C, as the JDK may be in no state to do so. */
static void print_throwable(const Object *throwable) {
  const Object *message = known_get(throwable, KNOWN_Throwable_detailMessage);
  char *text = message ? string_to_text(message) : NULL;
  printf("%s%s%s\n", class_java_name(object_class(throwable)).text, text ? ": " : "",
         text ? text : "");
  free(text);
  Method *method = NULL;
  uint32_t bci = 0;
  for (uint32_t i = 0; stack_trace_frame(throwable, i, &method, &bci); i++)
    printf("\tat %s\n", stack_frame_name(method, bci).text);
}

static _Noreturn void fail(const Object *throwable) {
  puts("Error occurred during initialization of VM");
  for (int depth = 0; throwable && depth < MAX_CAUSES; depth++) {
    if (depth > 0) fputs("Caused by: ", stdout);
    print_throwable(throwable);
    const Object *cause = known_get(throwable, KNOWN_Throwable_cause);
    throwable = cause == throwable ? NULL : cause;
  }
  fflush(stdout);
  if (error_actions.abort_hook) error_actions.abort_hook();
  transient_files_remove();
  _exit(1);
}

/* None of this can be in a snapshot. The VM finds the classes of the class path itself, with or
 * without a snapshot, so that it can tell by a CRC that the snapshot has one ready. */
static void prepare_for_program(Thread *thread, BootStage stage) {
  cache_note_started();
  if (stage != STAGE_BOOTED && !run_later_phases(thread)) fail(exception_take(thread));
  if (!properties_name_vendor(thread)) fail(exception_take(thread));
  const char *class_path = arguments_class_path();
  if (stage == STAGE_BOOTED && class_path && snapshot_options_have_plain_class_path())
    application_path_init(class_path);
  if (stage == STAGE_BOOTED) agents_start(thread);
  diagnostics_start(thread);
  session_begin(thread); /* from here on, what is counted is the program's */
  schedule_begin(thread, arguments_ask_for_debugger());
  tiering_start();
  agents_go_live(thread);
  if (!diagnostics_start_management(thread)) fail(exception_take(thread));
}

Thread *boot(JavaVM *vm) {
  uptime_start_ns = os_monotonic_ns();
  uptime_start_wall_ns = os_wall_ns();
  const char *java_home = properties_init();
  agents_load(vm);
  prepare_process(vm, java_home);
  BootStage stage = snapshot_options_stage(); /* how much of boot a snapshot can hold */
  bool has_snapshot = cache_map(java_home, snapshot_options_keys(), snapshot_options_obstacle());
  ENTER_VM(thread, thread_env(thread_adopt_caller()));
  if (!reach_stage(thread, java_home, stage, has_snapshot)) fail(exception_take(thread));
  prepare_for_program(thread, stage);
  boot_end_ms = os_wall_ns() / NS_PER_MS;
  stat_add(&boot_us, (uint64_t)uptime_ns() / 1000);
  return thread;
}

Thread *boot_for_snapshot(JavaVM *vm, Extent base_key) {
  snapshot_run_hooks(SNAPSHOT_PLANNED);
  options.active_processor_count = 1; /* so that the collector starts no thread */
  const char *java_home = properties_init();
  prepare_process(vm, java_home);
  BootStage stage = snapshot_options_stage();
  bool has_snapshot = cache_map_exactly(java_home, base_key);
  ENTER_VM(thread, thread_env(thread_adopt_caller()));
  if (!reach_stage(thread, java_home, stage, has_snapshot)) fail(exception_take(thread));
  return thread;
}
