/* CompiledMethodLoad, CompiledMethodUnload and DynamicCodeGenerated, by which profilers learn what
 * lies at an address. Code is made and freed under the compilers' locks, where no agent may run, so
 * those events wait in a queue for a thread of their own. */
#include "jdk/jvmti/events.h"
#include "jdk/jvmti/members.h"
#include "jdk/options/arguments.h"
#include "jit/code/method_state.h"
#include "runtime/class_events.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/threads/thread_list.h"

typedef struct CodeEvent {
  AgentEvent event;
  jmethodID method;
  Handle mirror; /* keeps the method's class loaded until the agents have been told */
  const void *start;
  jint size_bytes;
} CodeEvent;

static Mutex queue_lock;
static Scratch queue;
static Event arrival;

/* ---- Posting ---- */

static CodeEvent event_for(const Code *code, AgentEvent event) {
  return (CodeEvent){.event = code->method ? event : AGENT_EVENT_DYNAMIC_CODE_GENERATED,
                     .method = code->method ? jvmti_method_id(code->method) : NULL,
                     .start = code->instructions,
                     .size_bytes = (jint)code->instruction_bytes};
}

static void deliver(Delivery *it, const CodeEvent *code) {
  if (code->event == AGENT_EVENT_COMPILED_METHOD_LOAD) {
    DELIVER(it, jvmtiEventCompiledMethodLoad, code->method, code->size_bytes, code->start, 0, NULL,
            NULL);
  } else if (code->event == AGENT_EVENT_COMPILED_METHOD_UNLOAD) {
    DELIVER(it, jvmtiEventCompiledMethodUnload, code->method, code->start);
  } else {
    DELIVER(it, jvmtiEventDynamicCodeGenerated, "stubs", code->start, code->size_bytes);
  }
}

/* Empties the list. `only` is the one environment to tell, or NULL. */
static void post_all(Thread *thread, Scratch *events, Environment *only) {
  for (uint32_t i = 0; i < events->count; i++) {
    const CodeEvent *code = (const CodeEvent *)events->items + i;
    Delivery it = delivery_begin(thread, code->event);
    for (it.only = only; delivery_next(&it);) deliver(&it, code);
    if (code->mirror) handle_delete(code->mirror);
  }
  free(events->items);
  *events = (Scratch){0};
}

/* ---- The queue ---- */

static void enqueue(CodeEvent event) {
  mutex_lock(&queue_lock);
  *(CodeEvent *)scratch_push(&queue, sizeof event) = event;
  mutex_unlock(&queue_lock);
  event_set(&arrival);
}

void agents_note_code_loaded(const Code *code) {
  CodeEvent event = event_for(code, AGENT_EVENT_COMPILED_METHOD_LOAD);
  event.mirror = handle_new_global(code->method->holder->mirror);
  enqueue(event);
}

void agents_note_code_unloaded(const Code *code) {
  if (code->method) enqueue(event_for(code, AGENT_EVENT_COMPILED_METHOD_UNLOAD));
}

void agents_note_class_code(const Class *class) {
  for (uint32_t i = 0; i < class->method_count; i++) {
    const MethodState *state = method_state(&class->methods[i]);
    if (state && state->is_in_snapshot && state->baseline) agents_note_code_loaded(state->baseline);
  }
}

static void serve_queue(Thread *thread) {
  for (;;) {
    mutex_lock(&queue_lock);
    Scratch events = queue;
    queue = (Scratch){0};
    mutex_unlock(&queue_lock);
    post_all(thread, &events, NULL);
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    event_wait(&arrival, NO_DEADLINE);
    thread_end_safe(thread, &segment);
  }
}

/* ---- GenerateEvents ---- */

typedef struct Survey {
  AgentEvent event;
  Scratch found;
} Survey;

/* A snapshot also has code of classes that this run has not loaded. */
static void note_if_wanted(const Code *code, void *context) {
  Survey *survey = context;
  CodeEvent event = event_for(code, AGENT_EVENT_COMPILED_METHOD_LOAD);
  if (event.event != survey->event || (code->method && !class_is_in_use(code->method->holder)))
    return;
  if (code->method) event.mirror = handle_new_global(code->method->holder->mirror);
  *(CodeEvent *)scratch_push(&survey->found, sizeof event) = event;
}

static void survey_code(void *survey) { code_space_visit_code(note_if_wanted, survey); }

static void post_present_code(Thread *thread, AgentEvent event, Environment *only) {
  Survey survey = {.event = event};
  thread_stop_world(thread, survey_code, &survey);
  post_all(thread, &survey.found, only);
}

static jvmtiError JNICALL GenerateEvents(jvmtiEnv *env, jvmtiEvent event) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  bool is_of_methods = event == JVMTI_EVENT_COMPILED_METHOD_LOAD;
  RETURN_UNLESS(is_of_methods || event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED, ILLEGAL_ARGUMENT);
  if (is_of_methods) RETURN_UNLESS_CAPABLE(env, can_generate_compiled_method_load_events);
  post_present_code(thread, (AgentEvent)event, environment_of(env));
  return JVMTI_ERROR_NONE;
}

/* An agent that was there from the start is told of the code from boot, or from a snapshot, as the
 * live phase begins. Any other asks with GenerateEvents. */
static void start_serving(Thread *thread) {
  static atomic_bool has_been_live, has_started;
  if (!thread || !jvmti_is_in(IN_LIVE)) return;
  bool is_going_live = !atomic_exchange(&has_been_live, true) && vm_arguments.agents.count;
  if (is_going_live && agents_want(AGENT_EVENT_DYNAMIC_CODE_GENERATED))
    post_present_code(thread, AGENT_EVENT_DYNAMIC_CODE_GENERATED, NULL);
  if (is_going_live && agents_want(AGENT_EVENT_COMPILED_METHOD_LOAD))
    post_present_code(thread, AGENT_EVENT_COMPILED_METHOD_LOAD, NULL);
  bool is_wanted = agents_want(AGENT_EVENT_COMPILED_METHOD_LOAD) ||
                   agents_want(AGENT_EVENT_COMPILED_METHOD_UNLOAD);
  if (is_wanted && !atomic_exchange(&has_started, true) &&
      !thread_start_service("Code Events", serve_queue))
    fatal("cannot start a thread for an agent: raise the limit on processes or on memory");
}

JVMTI_PART(part) {
  part->table->GenerateEvents = GenerateEvents;
  part->always.named.can_generate_compiled_method_load_events = true;
  part->events_changed = start_serving;
}
