/* Class initialization, by the numbered steps of JVMS 5.5; class_loading.h declares its entry. One
 * lock and one condition stand for those of all classes, as the lock is held only for a change of
 * state and threads seldom wait. No lock is held while an initializer runs. */
#include "runtime/class_events.h"
#include "runtime/class_loading.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/mirror.h"
#include "runtime/classes/load/origins.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/native.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/strings.h"
#include "runtime/recording.h"
#include "runtime/scheduling.h"
#include "runtime/threads/safepoint.h"

static Mutex state_lock = MUTEX(INITIALIZATION);
static Condition state_changed;

/* Steps 1 to 6. Waits until no other thread is initializing the class, and returns its state. If
 * that is CLASS_LINKED, the caller has become its initializer. */
static ClassState claim(Thread *thread, Class *class) {
  thread_lock(thread, &state_lock);
  while (LOAD_ACQUIRE(&class->state) == CLASS_INITIALIZING && class->initializer != thread)
    thread_wait(thread, &state_changed, &state_lock, NO_DEADLINE);
  ClassState found = LOAD_ACQUIRE(&class->state);
  if (found == CLASS_LINKED) {
    STORE_RELAXED(&class->initializer, thread);
    STORE_RELEASE(&class->state, CLASS_INITIALIZING);
  }
  mutex_unlock(&state_lock);
  return found;
}

static void finish(Thread *thread, Class *class, ClassState state) {
  thread_lock(thread, &state_lock);
  STORE_RELAXED(&class->initializer, NULL);
  STORE_RELEASE(&class->state, state);
  schedule_broadcast(&state_changed);
  mutex_unlock(&state_lock);
}

/* Step 7, for the superinterfaces of `class`. `awaits_defaults` says that an interface, or one
 * above it, has default methods and may be uninitialized. What is complete is not walked again. */
static bool initialize_interfaces(Thread *thread, const Class *class) {
  if (!ensure_stack(thread)) return false;
  for (uint32_t i = 0; i < class->interface_count; i++) {
    Class *interface = class->interfaces[i];
    ClassLinks *links = interface->links;
    if (!LOAD_ACQUIRE(&links->awaits_defaults)) continue;
    if (!initialize_interfaces(thread, interface)) return false;
    if (links->declares_defaults && !class_initialize(thread, interface)) return false;
    bool awaits = links->declares_defaults && !class_is_initialized(interface);
    for (uint32_t j = 0; j < interface->interface_count; j++)
      awaits |= LOAD_ACQUIRE(&interface->interfaces[j]->links->awaits_defaults);
    if (!awaits) STORE_RELEASE(&links->awaits_defaults, false);
  }
  return true;
}

static bool initialize_supertypes(Thread *thread, const Class *class) {
  if (class_is_interface(class) || !class->super) return true;
  return ensure_stack(thread) && class_initialize(thread, class->super) &&
         (!LOAD_ACQUIRE(&class->links->awaits_defaults) || initialize_interfaces(thread, class));
}

static Name describe_failure(const Thread *thread, const Object *exception) {
  const Object *message = known_get(exception, KNOWN_Throwable_detailMessage);
  const Object *name =
      thread->mounted_thread ? known_get(thread->mounted_thread, KNOWN_Thread_name) : NULL;
  char *message_text = message ? string_to_text(message) : NULL;
  char *name_text = name ? string_to_text(name) : NULL;
  Name text = name_format("Exception %s%s%s [in thread \"%s\"]",
                          class_java_name(object_class(exception)).text, message ? ": " : "",
                          message ? message_text : "", name ? name_text : "");
  free(message_text);
  free(name_text);
  return text;
}

/* Keeps a summary of the pending exception, as the cause for all later attempts. With the stack or
 * the heap exhausted there is none. */
static COLD void remember_failure(Thread *thread, Class *class) {
  Object *exception = exception_take(thread);
  Class *summary_class = known_class(thread, KNOWN_ExceptionInInitializerError);
  if (summary_class)
    throw_with_cause(thread, summary_class, describe_failure(thread, exception).text, NULL);
  Object *summary = exception_take(thread);
  if (object_class(summary) == summary_class) {
    known_set(summary, KNOWN_Throwable_backtrace, known_get(exception, KNOWN_Throwable_backtrace));
    KNOWN_FIELD(int32_t, summary, KNOWN_Throwable_depth) =
        KNOWN_FIELD(int32_t, exception, KNOWN_Throwable_depth);
    class->links->initialization_error = class_add_constant(thread, class, summary);
  }
  throw_object(thread, exception);
}

/* Step 11: an exception that is no Error becomes the cause of an ExceptionInInitializerError. */
static void wrap_failure(Thread *thread) {
  if (known_is_instance(thread->exception, KNOWN_Error)) return;
  Object *error =
      known_construct(thread, KNOWN_ExceptionInInitializerError_new, exception_take(thread));
  if (error) throw_object(thread, error);
}

static bool register_if_event(Thread *thread, Class *class) {
  if (UNLIKELY(recorder_exists) && class_is_event(class)) recording_register_class(thread, class);
  return !exception_pending(thread);
}

static bool run_initializer(Thread *thread, Class *class) {
  Method *initializer = class_declared_method(class, SYMBOL("<clinit>"), SYMBOL("()V"));
  if (mirror_set_string_values(thread, class) && initialize_supertypes(thread, class) &&
      register_if_event(thread, class) && initializer) {
    execution_call(thread, initializer, NULL);
    execution_initializer_done(initializer);
    if (class->loader->kind == LOADER_APPLICATION && class_is_in_named_module(class) &&
        !exception_pending(thread))
      native_tool_class_initialized(thread, class);
  }
  bool has_failed = exception_pending(thread);
  if (has_failed) remember_failure(thread, class);
  finish(thread, class, has_failed ? CLASS_ERRONEOUS : CLASS_INITIALIZED);
  if (has_failed) wrap_failure(thread);
  return !has_failed;
}

static COLD bool reject_erroneous(Thread *thread, const Class *class) {
  const Ref *cause = class->links->initialization_error;
  Class *error = known_class(thread, KNOWN_NoClassDefFoundError);
  if (error)
    throw_with_cause(thread, error,
                     name_format("Could not initialize class %s", class_java_name(class).text).text,
                     cause ? ref_load(cause) : NULL);
  return false;
}

static NOINLINE bool initialize_slowly(Thread *thread, Class *class) {
  Object *mirror = class->mirror;
  if (!class_link(thread, class)) return false;
  if (agents_want(AGENT_EVENT_CLASS_PREPARE)) agents_await_preparation(thread, class);
  /* Linking a lambda initializes its class and some interfaces, and that may be for a snapshot. */
  bool is_ordinary = !class_is_interface(class) && !(class->flags & CLASS_HIDDEN);
  if (is_ordinary && !class_ensure_package(thread, class)) return false;
  ClassState found = claim(thread, class);
  bool is_usable = found == CLASS_LINKED      ? run_initializer(thread, class)
                   : found == CLASS_ERRONEOUS ? reject_erroneous(thread, class)
                                              : true;
  keep_alive(mirror); /* so that the class is not unloaded before this point */
  return is_usable;
}

bool class_initialize(Thread *thread, Class *class) {
  IF_CHECKED(checked_may_collect());
  return class_is_initialized_for(class, thread) || initialize_slowly(thread, class);
}
