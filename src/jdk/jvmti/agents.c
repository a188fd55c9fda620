/* Agents' libraries, and the phases of the VM's life that they see. */
#include "jdk/jvmti/agents.h"

#include "jdk/jvmti/events.h"
#include "jdk/options/arguments.h"
#include "runtime/class_events.h"
#include "runtime/faults/error_actions.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/named_calls.h"

#include <dlfcn.h>
#include <unistd.h>

/* The JDK's library that runs Java agents. */
#define INSTRUMENT "instrument"

typedef jint(JNICALL *AgentEntry)(JavaVM *vm, char *options, void *reserved);

typedef struct Agent {
  AgentOption option;
  void *library;
  bool is_built_in; /* it is linked into the program, and its functions' names end with its own */
  struct Agent *next;
} Agent;

static JavaVM *java_vm;
static Agent *agents; /* the oldest first; changed under environment_lock */

bool agents_are_present(void) { return LOAD_ACQUIRE(&agents) || environment_next(NULL); }

/* ---- Libraries ---- */

static void *find_function(const Agent *agent, const char *function) {
  if (!agent->is_built_in) return dlsym(agent->library, function);
  char *name = checked_format("%s_%s", function, agent->option.name);
  void *address = dlsym(RTLD_DEFAULT, name);
  free(name);
  return address;
}

/* Looks in the program, in the JDK, and where the system looks. dlerror says why it has failed. */
static bool open_library(Agent *agent, const char *entry) {
  const char *name = agent->option.name;
  agent->is_built_in = !agent->option.is_path;
  if (agent->is_built_in && find_function(agent, entry)) return true;
  agent->is_built_in = false;
  if (agent->option.is_path) return (agent->library = dlopen(name, RTLD_LAZY)) != NULL;
  char *path = checked_format("%s/lib%s.so", arguments_property("sun.boot.library.path"), name);
  agent->library = dlopen(path, RTLD_LAZY) ?: dlopen(strrchr(path, '/') + 1, RTLD_LAZY);
  free(path);
  return agent->library != NULL;
}

const void *agents_find_symbol(const char *name) {
  const void *function = NULL;
  for (const Agent *agent = LOAD_ACQUIRE(&agents); agent && !function;
       agent = LOAD_ACQUIRE(&agent->next))
    function = dlsym(agent->is_built_in ? RTLD_DEFAULT : agent->library, name);
  return function;
}

static void enlist(Agent *agent) {
  mutex_lock(&environment_lock);
  Agent **link = &agents;
  while (*link) link = &(*link)->next;
  STORE_RELEASE(link, agent);
  mutex_unlock(&environment_lock);
}

/* An agent may keep its options, and may write to them. */
static jint call_entry(const Agent *agent, AgentEntry entry) {
  const char *options = agent->option.options;
  return entry(java_vm, options ? checked_strdup(options) : NULL, NULL);
}

static jint call_entry_safely(Thread *thread, const Agent *agent, AgentEntry entry) {
  LocalHandles handles = handle_begin_call(thread);
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  jint result = call_entry(agent, entry);
  thread_end_safe(thread, &segment);
  handle_end_call(thread, handles);
  exception_take(thread);
  return result;
}

/* ---- At start-up ---- */

static _Noreturn PRINTF_LIKE(1, 2) void fail(const char *format, ...) {
  puts("Error occurred during initialization of VM");
  va_list arguments;
  va_start(arguments, format);
  puts(checked_vformat(format, arguments));
  va_end(arguments);
  (void)fflush(NULL);
  if (error_actions.abort_hook) error_actions.abort_hook();
  _exit(1);
}

/* A library for -Xrun may have an entry from before JVMTI, which is called once the VM is up. */
static AgentEntry late_entry(const Agent *agent) {
  return agent->option.is_from_xrun ? find_function(agent, "JVM_OnLoad") : NULL;
}

static void load(AgentOption option) {
  Agent *agent = checked_calloc(1, sizeof *agent);
  agent->option = option;
  if (!open_library(agent, "Agent_OnLoad"))
    fail("Could not find agent library %s %s, with error: %s%s", option.name,
         option.is_path ? "in absolute path" : "on the library path", dlerror(),
         strcmp(option.name, INSTRUMENT) == 0
             ? "\nModule java.instrument may be missing from runtime image."
             : "");
  enlist(agent);
  if (late_entry(agent)) return;
  AgentEntry entry = find_function(agent, "Agent_OnLoad");
  if (!entry) fail("Could not find Agent_OnLoad function in the agent library: %s", option.name);
  if (call_entry(agent, entry) != JNI_OK)
    fail("agent library failed %s: %s", jdk_is(JDK_17) ? "to init" : "Agent_OnLoad", option.name);
}

void agents_load(JavaVM *vm) {
  java_vm = vm;
  if (!vm_arguments.agents.count) return;
  jvmti_phase = JVMTI_PHASE_ONLOAD;
  for (uint32_t i = 0; i < vm_arguments.agents.count; i++) load(vm_arguments.agents.items[i]);
  jvmti_phase = JVMTI_PHASE_PRIMORDIAL;
  if (environment_next(NULL)) events_recompute(NULL);
}

bool agents_watch_boot(void) {
  return jvmti_acquired.named.can_generate_early_vmstart ||
         jvmti_acquired.named.can_generate_early_class_hook_events;
}

/* ---- Phases ---- */

static void enter_phase(Thread *thread, jvmtiPhase phase) {
  jvmti_phase = phase;
  if (environment_next(NULL)) events_recompute(thread);
}

/* The stock JVM loads these before any agent can see them. They work hand in hand with the VM, and
 * an agent that changes every class that it sees must not reach them here either. */
static void load_vm_classes(Thread *thread) {
  static const KnownClass classes[] = {
      KNOWN_MethodHandle, KNOWN_VarHandle,          KNOWN_MethodType,     KNOWN_LambdaForm,
      KNOWN_MemberName,   KNOWN_ResolvedMethodName, KNOWN_CallSite,       KNOWN_MethodHandleNatives,
      KNOWN_ConstantPool, KNOWN_MethodAccessorImpl, KNOWN_StackFrameInfo, KNOWN_StackTraceElement};
  for (size_t i = 0; i < COUNT_OF(classes); i++) known_class(thread, classes[i]);
  if (jdk_is(SINCE_21)) {
    known_class(thread, KNOWN_Continuation);
    known_class(thread, KNOWN_StackChunk);
    known_class(thread, KNOWN_VirtualThread);
  }
  exception_take(thread);
}

static void post_start(Thread *thread, bool is_early) {
  enter_phase(thread, JVMTI_PHASE_START);
  agents_watch_classes = !is_early || agents_watch_boot();
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_VM_START); delivery_next(&it);)
    if (it.environment->capabilities.named.can_generate_early_vmstart == is_early)
      DELIVER(&it, jvmtiEventVMStart, it.jni);
}

void agents_start_early(Thread *thread) {
  if (agents) post_start(thread, true);
}

void agents_start(Thread *thread) {
  if (agents) load_vm_classes(thread);
  events_are_past_early_start = true;
  if (agents) post_start(thread, false);
}

void agents_go_live(Thread *thread) {
  if (!agents) {
    jvmti_phase = JVMTI_PHASE_LIVE;
    return;
  }
  for (const Agent *agent = agents; agent; agent = agent->next)
    if (late_entry(agent) && call_entry_safely(thread, agent, late_entry(agent)) != JNI_OK)
      fail("-Xrun library failed to init: %s", agent->option.name);
  enter_phase(thread, JVMTI_PHASE_LIVE);
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_VM_INIT); delivery_next(&it);)
    DELIVER(&it, jvmtiEventVMInit, it.jni, it.java_thread);
  /* The main thread started before anyone could be told. */
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_THREAD_START); delivery_next(&it);)
    DELIVER(&it, jvmtiEventThreadStart, it.jni, it.java_thread);
}

static void unload(Thread *thread, const Agent *agent) {
  void(JNICALL * on_unload)(JavaVM *) = find_function(agent, "Agent_OnUnload");
  if (!on_unload) return;
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  on_unload(java_vm);
  thread_end_safe(thread, &segment);
}

void agents_end(Thread *thread) {
  static Mutex lock = MUTEX(SHUTDOWN);
  static Thread *ender;
  /* A callback that exits comes back here. */
  if (!agents_are_present() || LOAD_RELAXED(&ender) == thread) return;
  thread_lock(thread, &lock);
  if (!ender) {
    STORE_RELAXED(&ender, thread);
    for (Delivery it = delivery_begin(thread, AGENT_EVENT_VM_DEATH); delivery_next(&it);)
      DELIVER(&it, jvmtiEventVMDeath, it.jni);
    enter_phase(thread, JVMTI_PHASE_DEAD);
    for (const Agent *agent = agents; agent; agent = agent->next) unload(thread, agent);
  }
  mutex_unlock(&lock);
}

/* ---- Attaching ---- */

/* The module of Java agents may not have been resolved at start-up. */
static bool load_instrument_module(Thread *thread, FILE *out) {
  named_load_module(thread, "java.instrument");
  const Object *exception = exception_take(thread);
  if (exception)
    fprintf(out, "%s: cannot load the module java.instrument\n",
            class_java_name(object_class(exception)).text);
  return !exception;
}

static bool is_loaded(const void *library) {
  for (const Agent *agent = LOAD_ACQUIRE(&agents); agent; agent = LOAD_ACQUIRE(&agent->next))
    if (agent->library == library) return true;
  return false;
}

/* The JDK's Java code warns of a Java agent. */
static void warn_of_dynamic_load(const Agent *agent) {
  if (jdk_is(JDK_17) || vm_arguments.dynamic_agents != DYNAMIC_AGENTS_WITH_WARNING ||
      strcmp(agent->option.name, INSTRUMENT) == 0 || is_loaded(agent->library))
    return;
  fprintf(stderr,
          "WARNING: A JVM TI agent has been loaded dynamically (%s)\n"
          "WARNING: If a serviceability tool is in use, please run with "
          "-XX:+EnableDynamicAgentLoading to hide this warning\n"
          "WARNING: Dynamic loading of agents will be disallowed by default in a future release\n",
          agent->option.name);
}

static AgentEntry find_attach_entry(Agent *agent, FILE *out) {
  if (!open_library(agent, "Agent_OnAttach")) {
    fprintf(out, "%s was not loaded.\n%s\n", agent->option.name, dlerror());
    return NULL;
  }
  AgentEntry entry = find_function(agent, "Agent_OnAttach");
  if (entry) return entry;
  fprintf(out, "Agent_OnAttach is not available in %s\n", agent->option.name);
  dlclose(agent->library);
  return NULL;
}

bool agents_attach(Thread *thread, const char *name, bool is_path, const char *options, FILE *out) {
  if (vm_arguments.dynamic_agents == DYNAMIC_AGENTS_REFUSED) {
    fputs("Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch "
          "target VM.",
          out);
    return false;
  }
  if (strcmp(name, INSTRUMENT) == 0 && !load_instrument_module(thread, out)) return false;
  Agent agent = {.option = {.name = name, .options = options, .is_path = is_path}};
  AgentEntry entry = find_attach_entry(&agent, out);
  if (!entry) return false;
  warn_of_dynamic_load(&agent);
  load_vm_classes(thread);
  jint result = call_entry_safely(thread, &agent, entry);
  if (result == JNI_OK) {
    Agent *kept = checked_calloc(1, sizeof *kept);
    *kept = agent;
    kept->option = (AgentOption){.name = checked_strdup(name), .is_path = is_path};
    enlist(kept);
  }
  fprintf(out, "return code: %d\n", (int)result);
  return true;
}

EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad(void) {
  return vm_arguments.dynamic_agents == DYNAMIC_AGENTS_WITH_WARNING;
}
