/* Chooses and installs a method's first code, and frees code that can never run again. */
#include "jit/policy/first_code.h"

#include "base/options.h"
#include "jit/baseline/baseline.h"
#include "jit/code/link.h"
#include "jit/code/method_state.h"
#include "jit/code/print.h"
#include "jit/emit/handle_stub.h"
#include "jit/emit/native_stub.h"
#include "runtime/class_events.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/loader.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/frame_clearing.h"
#include "runtime/metadata/versions.h"
#include "runtime/native.h"
#include "runtime/select.h"

/* Threads compile different methods side by side. A compilation never waits for a safepoint, so
 * neither need those that wait for it. */
static Mutex compile_locks[32] = {[0 ... 31] = MUTEX(COMPILATION)};

static bool is_for_snapshot;
SNAPSHOT_HOOK(SNAPSHOT_PLANNED) { is_for_snapshot = true; }

static Code *compile_bytecode(Method *method, ClassFileError *error) {
  const MethodState *earlier = method_state(method); /* from before it was obsolete for a while */
  if (earlier && earlier->baseline)
    return method_is_marked(method) ? earlier->hooks->code : earlier->baseline;
  MethodState *state = META_NEW(&method_pool(method)->lifetime->cells, MethodState, 1);
  method_bytecode(method, &state->bytecode);
  state->is_in_snapshot = is_for_snapshot;
  state->baseline = baseline_compile(method, state, error);
  if (state->baseline) STORE_RELEASE(&method->state, meta_ref(state));
  return state->baseline;
}

static Code *compile(Method *method, ClassFileError *error) { /* undeclared: invokeBasic, linkTo* */
  if (method->kind != METHOD_DECLARED) return handle_stub_compile(method);
  if (method->is_obsolete) return forwarding_stub_compile(method);
  bool is_native = method->access & ACC_NATIVE;
  if (is_native || (method->annotations & ANNOTATION_INTRINSIC_CANDIDATE)) {
    const void *direct = native_find_direct(method); /* the VM's own C function for it */
    if (direct) return native_stub_compile_direct(method, direct);
  }
  return is_native ? native_stub_compile_jni(method) : compile_bytecode(method, error);
}

static COLD void throw_compile_error(Thread *thread, const Method *method,
                                     const ClassFileError *error) {
  Class *class = loader_load(thread, loader_boot(), symbol_from_text(error->exception));
  char message[sizeof(Name) + sizeof error->message + 2];
  snprintf(message, sizeof message, "%s: %s", method_full_name(method).text, error->message);
  if (class) throw_with_cause(thread, class, message, NULL);
}

/* False if the code range is full, or with the cause in `error`. */
static bool install_first_code(Method *method, ClassFileError *error) {
  error->exception = NULL;
  Mutex *lock = &compile_locks[meta_ref(method) / sizeof(Method) % COUNT_OF(compile_locks)];
  mutex_lock(lock);
  if (LOAD_ACQUIRE(&method->entry) == execution_first_entry) { /* the stub for no code yet */
    Code *code = compile(method, error);
    if (code) {
      print_code(code, "");
      if (agents_want(AGENT_EVENT_COMPILED_METHOD_LOAD)) agents_note_code_loaded(code);
      STORE_RELEASE(&method->entry, (const void *)code->instructions);
    }
  }
  bool has_code = LOAD_ACQUIRE(&method->entry) != execution_first_entry;
  mutex_unlock(lock);
  return has_code;
}

static bool can_have_code(const Method *method) {
  return !(method->access & ACC_ABSTRACT) || method->is_obsolete;
}

static COLD void throw_bodiless(Thread *thread, Method *method) {
  if (method_is_deleted(method)) {
    throw_format(thread, KNOWN_NoSuchMethodError, "'%s'", method_java_name(method).text);
  } else {
    throw_abstract_method(thread, NULL, method);
  }
}

bool method_try_prepare(Method *method) {
  DOES_NOT_COLLECT;
  ClassFileError error;
  return can_have_code(method) && (code_may_use_reserve(method) || !metaspace_is_exhausted()) &&
         install_first_code(method, &error);
}

bool method_prepare(Thread *thread, Method *method) {
  if (!can_have_code(method)) {
    throw_bodiless(thread, method);
    return false;
  }
  if (!metadata_ensure_room(thread)) return false;
  ClassFileError error;
  if (install_first_code(method, &error)) return true;
  if (error.exception) {
    throw_compile_error(thread, method, &error);
    return false;
  }
  /* Classes that are no longer in use give up their code when they are unloaded. */
  heap_collect_clearing_soft_references();
  if (install_first_code(method, &error)) return true;
  throw_out_of_memory(thread, "Code cache");
  return false;
}

/* The method has no frame yet that would keep its class from being unloaded. */
static COLD bool prepare_slowly(Thread *thread, Method *method, SavedArguments *saved) {
  const Signature *signature = method_signature(method);
  CLEARED_ARRAY(Object *, pins, signature->parameter_count + 2U);
  pins[0] = class_keeper(method_pool(method));
  link_pin_arguments(thread, signature, !method_is_static(method), saved, pins + 1);
  keep_alive(pins);
  bool has_code = method_prepare(thread, method);
  keep_alive(pins);
  return has_code;
}

Method *method_first_call(Thread *thread, Method *method, SavedArguments *arguments) {
  return method_try_prepare(method) || prepare_slowly(thread, method, arguments) ? method : NULL;
}

/* A forwarding stub has no frames, so it can be freed at once. */
void execution_reset_entry(Method *method) {
  if (method->is_obsolete && method->entry != execution_first_entry) {
    const Code *code = code_at((const char *)method->entry + 1);
    if (code->kind == CODE_STUB && code->method == method) code_free((Code *)code);
  }
  method->entry = execution_first_entry;
}

void execution_unload(Lifetime *lifetime) {
  while (lifetime->code) {
    Code *code = lifetime->code;
    MethodState *state = method_state(code->method);
    if (state) baseline_unreserve_resumable(state);
    code_free(code);
  }
}

/* Code from a snapshot stays: freeing would only copy its pages, and some of it runs again. An
 * initializer whose loop was hot may still be with the optimizer, which reads the baseline code. */
void execution_initializer_done(Method *initializer) {
  MethodState *state = method_state(initializer);
  if (!state || !state->baseline || state->is_in_snapshot || state->history) return;
  execution_reset_entry(initializer);
  code_free(state->baseline);
  state->baseline = NULL;
}
