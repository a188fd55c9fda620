/* The events of a class's life: its file passes through the agents, it is loaded, and it is
 * prepared. */
#include "runtime/class_events.h"

#include "jdk/jvmti/events.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/objects/known_calls.h"
#include "runtime/scheduling.h"
#include "runtime/thread_events.h"

/* ---- ClassFileLoadHook ---- */

static bool wants_file(const Environment *environment) {
  const jvmtiCapabilities *has = &environment->capabilities.named;
  return events_phase_of(environment) != JVMTI_PHASE_PRIMORDIAL ||
         (has->can_generate_early_class_hook_events && has->can_generate_all_class_hook_events);
}

static void replace_bytes(Transformation *t, const Environment *environment, Extent bytes) {
  if (environment->is_retransformable && !t->base_bytes.start) {
    t->base_bytes = t->bytes;
    t->owned[1] = t->owned[0];
  } else {
    free(t->owned[0]);
  }
  t->bytes = bytes;
  t->owned[0] = bytes.start;
}

/* Before the start phase there is no JNI, and so are no handles. */
static void call_hook(Delivery *it, Transformation *t) {
  Thread *thread = it->thread;
  bool has_jni = events_phase_of(it->environment) != JVMTI_PHASE_PRIMORDIAL;
  jclass redefined = class_to_jni(thread, t->redefined);
  jobject loader = to_jni(thread, loader_object(t->loader));
  jobject domain = to_jni(thread, t->protection_domain);
  jint length = 0;
  unsigned char *bytes = NULL;
  DELIVER(it, jvmtiEventClassFileLoadHook, has_jni ? it->jni : NULL, redefined, loader, t->name,
          domain, (jint)t->bytes.size_bytes, t->bytes.start, &length, &bytes);
  if (bytes) replace_bytes(t, it->environment, (Extent){bytes, (size_t)MAX(length, 0)});
}

static void call_hooks(Thread *thread, Transformation *t, bool are_retransformable) {
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_CLASS_FILE_LOAD_HOOK); delivery_next(&it);)
    if (it.environment->is_retransformable == are_retransformable && wants_file(it.environment))
      call_hook(&it, t);
}

static Module *module_of(const Transformation *t) {
  if (t->redefined) return class_module(t->redefined);
  const Symbol *name =
      t->name && strlen(t->name) <= SYMBOL_MAX_LENGTH ? symbol_from_text(t->name) : NULL;
  const Package *package = name ? package_find(t->loader, name) : NULL;
  return package ? package->module : NULL;
}

/* Instrumented code calls the agent's classes, which are in the unnamed module of the boot loader
 * or of the application's. */
static void let_module_read_agents(Thread *thread, Module *module) {
  if (!module || !module->name || !events_are_past_early_start ||
      __atomic_exchange_n(&module->reads_agents, true, __ATOMIC_RELAXED))
    return;
  known_call(thread, KNOWN_Modules_transformedByAgent, module_object(module));
  if (exception_take(thread)) STORE_RELAXED(&module->reads_agents, false);
}

/* Agents that cannot retransform come first, so that their work is part of what the others start
 * from each time. */
void agents_transform(Thread *thread, Transformation *t) {
  const void *given = t->bytes.start;
  if (!t->is_retransformation) call_hooks(thread, t, false);
  call_hooks(thread, t, true);
  if (t->bytes.start != given) let_module_read_agents(thread, module_of(t));
}

/* ---- ClassLoad and ClassPrepare ---- */

static void post(Thread *thread, AgentEvent event, const Class *class) {
  for (Delivery it = delivery_begin(thread, event); delivery_next(&it);) {
    jclass handle = class_to_jni(thread, class);
    DELIVER(&it, jvmtiEventClassLoad, it.jni, it.java_thread, handle);
  }
}

void agents_post_class_load(Thread *thread, Class *class) {
  post(thread, AGENT_EVENT_CLASS_LOAD, class);
}

/* A thread that may be posting a class's ClassPrepare. The record lies on its stack. */
typedef struct Preparation {
  const Class *class;
  const Thread *thread;
  struct Preparation *next;
} Preparation;

static Mutex preparation_lock = MUTEX(INITIALIZATION);
static Condition preparation_ended;
static Preparation *preparations;

static void begin_preparation(Thread *thread, Preparation *own) {
  thread_lock(thread, &preparation_lock);
  own->next = preparations;
  preparations = own;
  mutex_unlock(&preparation_lock);
}

static void end_preparation(Thread *thread, const Preparation *own) {
  thread_lock(thread, &preparation_lock);
  Preparation **link = &preparations;
  while (*link != own) link = &(*link)->next;
  *link = own->next;
  schedule_broadcast(&preparation_ended);
  mutex_unlock(&preparation_lock);
}

static bool is_prepared_elsewhere(const Thread *thread, const Class *class) {
  for (const Preparation *it = preparations; it; it = it->next)
    if (it->class == class && it->thread != thread) return true;
  return false;
}

void agents_await_preparation(Thread *thread, const Class *class) {
  thread_lock(thread, &preparation_lock);
  while (is_prepared_elsewhere(thread, class))
    thread_wait(thread, &preparation_ended, &preparation_lock, NO_DEADLINE);
  mutex_unlock(&preparation_lock);
}

void agents_prepare_class(Thread *thread, Class *class, bool (*mark_linked)(Class *class)) {
  Preparation own = {.class = class, .thread = thread};
  bool is_wanted = agents_want(AGENT_EVENT_CLASS_PREPARE);
  if (is_wanted) begin_preparation(thread, &own);
  if (mark_linked(class)) {
    if (agents_watch_fields) agents_note_linked(thread, class);
    if (agents_want(AGENT_EVENT_COMPILED_METHOD_LOAD)) agents_note_class_code(class);
    post(thread, AGENT_EVENT_CLASS_PREPARE, class);
  }
  if (is_wanted) end_preparation(thread, &own);
}

JVMTI_PART(part) {
  part->always.named.can_generate_all_class_hook_events = true;
  part->on_load.named.can_generate_early_class_hook_events = true;
  part->on_load.named.can_generate_early_vmstart = true;
}
