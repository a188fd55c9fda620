/* Builds calls, and the dispatch of their exceptions. Only the handlers that have caught something
 * are compiled. An exception for any other is thrown by the runtime, which deoptimizes the frame;
 * the baseline then notes the handler for next time. */
#include "base/options.h"
#include "jit/opt/build/builder.h"
#include "runtime/debugging.h"

static bool is_compiled(const Scope *s, uint32_t handler_bci) { /* a Scope is one activation */
  const ProfiledBlock *from = s->region->block,
                      *handler = profiled_block_at(s->profile, handler_bci);
  for (uint32_t i = 0; i < from->targets.count; i++) {
    if (from->targets.items[i] == handler) return true;
  }
  return false;
}

static bool covers(Handler handler, uint32_t bci) {
  return handler.start <= bci && bci < handler.end;
}

/* The runtime unwinds a synchronized method, until an exception has left it. It always does in a
 * counting run, where it also counts the stop. */
static bool unlocks_on_throw(const Scope *s) {
  return s->lock && !options.count && !debug_has_need(NEED_THROWS) &&
         speculation_has_failed(s->profile->state, (Bci){0}, DEOPT_THROWN_FROM_LOCK);
}

/* Whether compiled code has anything to do if the call throws. */
static bool may_catch(const Scope *s) {
  for (; s; s = s->lock ? NULL : s->caller) {
    if (unlocks_on_throw(s)) return true;
    for (uint32_t row = 0; row < s->profile->code->handler_count; row++) {
      Handler handler = bytecode_handler(s->profile->code, row);
      if (covers(handler, s->bci) && is_compiled(s, handler.target)) return true;
    }
  }
  return false;
}

static Node *new_runtime_call(Builder *b, RuntimeCall function, Type type, Node *first,
                              Node *second) {
  Node *call =
      ir_new_with(b->graph, IR_CALL_RUNTIME, type, (Node *[]){first, second}, !!first + !!second);
  call->runtime_call = function;
  return call;
}

static void throw_in_state(Builder *b, FrameState *state, Node *exception) {
  Node *call = new_runtime_call(b, CALL_slow_rethrow, TYPE_VOID, exception, NULL);
  call->state = state;
  put_as_is(&b->at, call);
  end_block(b, IR_UNREACHABLE, NULL);
}

static void throw_from(Builder *b, Scope *s, Node *exception) {
  throw_in_state(b, capture_state(b, s, RESUME_AFTER, s->bci, 0), exception);
}

/* For a throw from the outermost method once it has unlocked. The unwinder passes a frame in this
 * state, so nothing resumes from it. */
static FrameState *state_without_lock(Builder *b, Scope *s) {
  FrameState *state = capture_state(b, s, RESUME_ENTRY, 0, 0);
  memset((void *)state->values, 0, state_value_count(state) * sizeof(Node *));
  return state;
}

static void enter_handler(Builder *b, const Scope *s, uint32_t bci, Node *exception) {
  put_catch_count(b, s, bci);
  Scope catcher = *s;
  Node **bottom = &s->slots[s->local_count], *hidden = *bottom;
  *bottom = exception;
  catcher.depth = 1;
  go_to(b, &catcher, profiled_block_at(s->profile, bci));
  *bottom = hidden;
}

/* Leaves the cursor where none of the scope's handlers applies, if anywhere. */
static void try_handlers(Builder *b, Scope *s, Node *exception) {
  for (uint32_t row = 0; row < s->profile->code->handler_count && b->at.block; row++) {
    Handler handler = bytecode_handler(s->profile->code, row);
    if (!covers(handler, s->bci)) continue;
    Class *class =
        handler.catch_type ? resolve_class_now(method_pool(s->method), handler.catch_type) : NULL;
    Node *matches = class ? put_is_instance(&b->at, exception, ir_word(b->graph, class), false)
                          : int_constant(&b->at, 1);
    bool is_wanted = (class || !handler.catch_type) && is_compiled(s, handler.target);
    Fork fork = fork_on(b, is_true(b, matches), is_wanted ? 0.9F : THROW_PROBABILITY);
    b->at.block = fork.holds;
    if (fork.holds && is_wanted) enter_handler(b, s, handler.target, exception);
    if (fork.holds && !is_wanted) throw_from(b, s, exception);
    b->at.block = fork.fails;
  }
}

/* Tries the handlers of each inlined activation, from the innermost out, and else rethrows. */
static void dispatch_exception(Builder *b, Node *exception) {
  Scope *s = b->scope;
  while (may_catch(s)) {
    try_handlers(b, s, exception);
    if (!b->at.block) return;
    if (unlocks_on_throw(s)) {
      put_with_state(b, IR_UNLOCK, s->lock, capture_state(b, s, RESUME_AFTER, s->bci, 0));
      if (!s->caller) {
        throw_in_state(b, state_without_lock(b, s), exception);
        return;
      }
    } else if (s->lock || !s->caller) {
      break;
    }
    put_stop_count(b, s); /* for a counting run: the instruction did not finish */
    s = s->caller;
  }
  throw_from(b, s, exception);
}

/* Puts a CALL or CALL_RUNTIME, with the way to any handler that has use for its exceptions. */
static Node *put_call(Builder *b, Node *call) {
  call->state = state_after(b);
  put_as_is(&b->at, call);
  if (!may_catch(b->scope)) return call;
  IrBlock *returned = new_successor(b, 1), *threw = new_successor(b, THROW_PROBABILITY);
  end_block(b, IR_IF_THROWN, NULL);
  b->at.block = threw;
  Node *exception = ir_new(b->graph, IR_CATCH, TYPE_REFERENCE, 0);
  put_as_is(&b->at, exception);
  facts_add(b->graph, NULL, exception, (Fact){.is_not_null = true});
  dispatch_exception(b, exception);
  b->at.block = returned;
  return call;
}

Node *put_runtime_call(Builder *b, RuntimeCall function, Type type, Node *first, Node *second) {
  return put_call(b, new_runtime_call(b, function, type, first, second));
}

/* ---- Exceptions that nobody sees ---- */

/* Whether the handler at `bci` drops its exception at once. */
static bool ignores_exception(const Scope *s, uint32_t bci) {
  Opcode opcode = instruction_opcode(s->bytes, bci);
  if (opcode == OP_pop) return true;
  if (opcode != OP_astore && (opcode < OP_astore_0 || opcode > OP_astore_3)) return false;
  SlotSet live = live_locals_at(s->profile, bci + instruction_length(s->bytes, bci));
  return !slot_set_has(live, instruction_local(s->bytes, bci));
}

/* Goes to the handler that is sure to catch a `thrown` here, if that is compiled and ignores it. */
static bool enter_ignoring_handler(Builder *b, const Class *thrown) {
  for (const Scope *s = b->scope; s; s = s->lock ? NULL : s->caller) {
    for (uint32_t row = 0; row < s->profile->code->handler_count; row++) {
      Handler handler = bytecode_handler(s->profile->code, row);
      if (!covers(handler, s->bci)) continue;
      const Class *caught = handler.catch_type
                                ? resolve_class_now(method_pool(s->method), handler.catch_type)
                                : thrown;
      if (caught && !class_is_subtype(thrown, caught)) continue;
      if (!caught || !is_compiled(s, handler.target) || !ignores_exception(s, handler.target))
        return false;
      enter_handler(b, s, handler.target, null_constant(b));
      return true;
    }
  }
  return false;
}

/* NULL if that is not certain, or not loaded. */
static const Class *class_thrown_by(RuntimeCall function) {
  switch (function) {
  case CALL_slow_throw_null: return known_class_now(KNOWN_NullPointerException);
  case CALL_slow_throw_bounds: return known_class_now(KNOWN_ArrayIndexOutOfBoundsException);
  case CALL_slow_throw_division: return known_class_now(KNOWN_ArithmeticException);
  case CALL_slow_throw_cast: return known_class_now(KNOWN_ClassCastException);
  case CALL_slow_throw_store: return known_class_now(KNOWN_ArrayStoreException);
  default: return NULL;
  }
}

/* An exception that no code can look at is never made. A counting run or a debugger sees all. */
void put_failed_check(Builder *b, ThrowCall throw_call) {
  const Class *thrown = class_thrown_by(throw_call.function);
  if (thrown && !options.count && !debug_has_need(NEED_THROWS) && enter_ignoring_handler(b, thrown))
    return;
  put_runtime_call(b, throw_call.function, TYPE_VOID, throw_call.arguments[0],
                   throw_call.arguments[1]);
  end_block(b, IR_UNREACHABLE, NULL);
}

/* ---- Throws and calls ---- */

void put_throw(Builder *b, Node *exception) {
  check_not_null(b, exception);
  /* The runtime may have to report it, or to count it for a method whose instructions don't. */
  if (debug_has_need(NEED_THROWS) || runtime_counts_throw(b)) {
    put_runtime_call(b, CALL_slow_throw, TYPE_VOID, exception, NULL);
    end_block(b, IR_UNREACHABLE, NULL);
  } else {
    dispatch_exception(b, exception);
  }
}

Node *put_dispatched_call(Builder *b, const Invocation *call, Dispatch dispatch) {
  Node *node = ir_new_with(b->graph, IR_CALL, call->result, call->arguments, call->count);
  node->call.method = call->method;
  node->call.dispatch = (uint8_t)dispatch;
  const Method *method = call->method;
  node->call.stays_in_users_code = call_stays_in_users_code(b, method, dispatch);
  if (node_constructs(node)) forget_finals(b, method->holder); /* it may assign them */
  Type result = method_signature(method)->result;
  if (method->kind == METHOD_DECLARED && result != TYPE_VOID) {
    declare_type(b, node, method->holder, strrchr(method->descriptor->text, ')') + 1);
    facts_add(b->graph, NULL, node, fact_of_type(result));
  }
  return put_call(b, node);
}

Node *put_direct_call(Builder *b, const Invocation *call) {
  Node *result = put_dispatched_call(b, call, DISPATCH_DIRECT);
  undo_intrinsic_count(b, call); /* a call that an intrinsic falls back on must count only once */
  return result;
}
