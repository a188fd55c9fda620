/* Parses the invoke instructions. It devirtualizes a call by the receiver's facts, the class
 * hierarchy, constant method handles and, failing those, the receiver profile. */
#include "jit/deopt/boxes.h"
#include "jit/opt/intrinsics/intrinsics.h"
#include "jit/opt/parse/parser.h"
#include "runtime/call_sites/call_sites.h"
#include "runtime/classes/link/signature_polymorphic.h"
#include "runtime/invoke/member_name.h"
#include "runtime/metadata/versions.h"
#include "runtime/select.h"

/* Where a call has seen more classes than its profile (a CallCell) holds, one needs this share. */
#define MIN_RECEIVER_SHARE 0.3F

static void call_exactly(Builder *b, Invocation call, Paths *results);

static void call_selected(Builder *b, Invocation call, Method *selected, Paths *results) {
  call.method = selected;
  call_exactly(b, call, results);
}

/* ---- The receiver's profile ---- */

typedef struct Receiver {
  Class *class;
  Method *selected;
  float share; /* of the calls that get as far as its test */
} Receiver;

enum { MAX_RECEIVERS = 3 };

typedef struct Receivers {
  Receiver items[MAX_RECEIVERS];
  uint32_t count;
  bool are_all;      /* the site has seen no other class */
  bool awaits_class; /* a profile from an earlier run names a class that is not loaded yet */
} Receivers;

typedef struct ReceiverCount {
  Class *class;
  float count;
} ReceiverCount;

static int by_falling_count(const void *a, const void *b) {
  const ReceiverCount *left = a, *right = b;
  return (left->count < right->count) - (left->count > right->count);
}

/* Estimates the calls on the class that leads the cell's majority vote among the other classes.
 * Each vote that is not in the lead was cancelled by one against. A narrow lead may be chance. */
static float count_of_majority(const CallCell *cell) {
  float lead = (float)cell->lead, votes = (float)cell->other_count;
  return lead > votes / 8 ? MIN(lead + votes, 2 * votes) / 2 : 0;
}

static Receivers read_profile(Builder *b, const CallCell *cell, const Invocation *call,
                              const Class *named) {
  /* The program goes on changing the cell, and each class in it was stored with release. */
  CallCell seen = {.count = cell->count,
                   .first.class = LOAD_ACQUIRE(&cell->first.class),
                   .second.class = LOAD_ACQUIRE(&cell->second.class),
                   .second_count = LOAD_RELAXED(&cell->second_count),
                   .other_count = cell->other_count,
                   .majority_class = LOAD_ACQUIRE(&cell->majority_class),
                   .lead = cell->lead};
  float second = (float)seen.second_count, other = (float)seen.other_count;
  ReceiverCount counts[MAX_RECEIVERS] = {
      {meta_address(seen.first.class), MAX((float)seen.count - second - other, 1)},
      {meta_address(seen.second.class), second},
      {meta_address(seen.majority_class), count_of_majority(&seen)}};
  float total = counts[0].count + second + other, left = total;
  qsort(counts, MAX_RECEIVERS, sizeof *counts, by_falling_count);
  Receivers receivers = {.are_all = seen.first.class && seen.other_count == (uint32_t)seen.lead};
  const Class *known = facts_at(b->at.block, call->arguments[0]).class;
  for (const ReceiverCount *it = counts; it < counts + MAX_RECEIVERS; it++) {
    if (!it->class || (!receivers.are_all && it->count < MIN_RECEIVER_SHARE * total)) continue;
    receivers.awaits_class |= !class_is_in_use(it->class);
    if (!class_is_in_use(it->class) || !class_is_subtype(it->class, named)) continue;
    Method *selected = select_method_now(it->class, call->method);
    if (!selected || (known && !class_is_subtype(it->class, known))) continue;
    compilation_keep_class(b->compilation, it->class);
    receivers.items[receivers.count++] =
        (Receiver){it->class, selected, MIN(it->count / MAX(left, 1), 0.999F)};
    left -= it->count;
  }
  return receivers;
}

/* Classes that select the same method share its code. */
static uint32_t first_alike(const Receivers *receivers, uint32_t index) {
  uint32_t first = 0;
  while (receivers->items[first].selected != receivers->items[index].selected) first++;
  return first;
}

/* Leaves the cursor where the receiver has none of the profile's classes, if that is compiled. */
static void call_by_profile(Builder *b, const CallCell *cell, Invocation call, const Class *named,
                            Paths *results) {
  Receivers receivers = read_profile(b, cell, &call, named);
  if (receivers.count == 0 && receivers.awaits_class && !has_failed(b, DEOPT_UNLINKED)) {
    put_deoptimize(b, DEOPT_UNLINKED);
    return;
  }
  Node *class = put_class_of(&b->at, call.arguments[0]);
  Paths matches[MAX_RECEIVERS] = {0};
  for (uint32_t i = 0; i < receivers.count && b->at.block; i++) {
    Predicate is_it = predicate(class, IF_EQUAL, ir_word(b->graph, receivers.items[i].class));
    Fork fork = {0};
    if (receivers.are_all && i == receivers.count - 1) {
      guard(b, is_it, DEOPT_RECEIVER);
    } else {
      fork = fork_on(b, is_it, receivers.items[i].share);
      b->at.block = fork.holds;
    }
    add_path(b, &matches[first_alike(&receivers, i)], NULL);
    b->at.block = fork.fails;
  }
  IrBlock *unmatched = b->at.block;
  for (uint32_t i = 0; i < receivers.count; i++) {
    if (matches[i].count == 0) continue;
    merge_values(b, &matches[i], TYPE_VOID);
    call_selected(b, call, receivers.items[i].selected, results);
  }
  b->at.block = unmatched;
}

/* ---- Dispatch ---- */

static bool is_final(const Method *method) {
  return (method->access & (ACC_PRIVATE | ACC_FINAL)) || (method->holder->access & ACC_FINAL);
}

/* `named` is the class or interface that the call names. NULL if there could be several. */
static Method *sole_target(Builder *b, const Invocation *call, Class *named) {
  Node *receiver = call->arguments[0];
  Fact fact = facts_at(b->at.block, receiver);
  bool is_within = fact.class && class_is_subtype(fact.class, named);
  if (is_within && fact.is_exact) return select_method_now(fact.class, call->method);
  if (is_final(call->method)) {
    if (class_is_interface(named)) {
      guard(b, is_true(b, put_is_instance(&b->at, receiver, ir_word(b->graph, named), false)),
            DEOPT_CAST);
    }
    return call->method;
  }
  Class *class = is_within ? fact.class : named;
  if (class_is_interface(class) || class_is_array(class)) return NULL;
  return assume_sole_method(b->compilation, class, call->method);
}

/* If only one class and its subclasses implement the interface, a cheap guard proves it. With
 * several such classes, `sole_implementor` is the interface itself. */
static Method *sole_implementation(Builder *b, const Invocation *call, const Class *named) {
  Class *class = class_is_interface(named) ? LOAD_ACQUIRE(&named->sole_implementor) : NULL;
  if (!class || class == named || has_failed(b, DEOPT_CAST)) return NULL;
  compilation_keep_class(b->compilation, class);
  Method *method = assume_sole_method(b->compilation, class, call->method);
  if (method) {
    guard(b,
          is_true(b, put_is_instance(&b->at, call->arguments[0], ir_word(b->graph, class), false)),
          DEOPT_CAST);
  }
  return method;
}

/* `cell` may be NULL. */
static void call_virtually(Builder *b, Invocation call, Class *named, const CallCell *cell,
                           Paths *results) {
  check_not_null(b, call.arguments[0]);
  Method *method = sole_target(b, &call, named);
  if (!method && (!cell || LOAD_RELAXED(&cell->second.class))) /* no profile, or several classes */
    method = sole_implementation(b, &call, named);
  if (method) {
    call_selected(b, call, method, results);
    return;
  }
  if (cell) call_by_profile(b, cell, call, named, results);
  if (!b->at.block) return;
  bool has_slot = call.method->vtable_index != NO_VTABLE_INDEX;
  add_path(b, results,
           put_dispatched_call(b, &call, has_slot ? DISPATCH_VIRTUAL : DISPATCH_INTERFACE));
}

/* ---- Method handles ---- */

/* Nothing checks a primitive's types against its target's. They can differ on a path that a lambda
 * form's own test keeps from ever running. A result may be dropped. */
static bool fits_signature(const Invocation *call) {
  const Signature *signature = method_signature(call->method);
  bool has_receiver = !method_is_static(call->method);
  if (call->count != has_receiver + (uint32_t)signature->parameter_count) return false;
  for (uint32_t i = 0; i < call->count; i++) {
    if (call->arguments[i]->type != convention_type(signature, has_receiver, i)) return false;
  }
  return call->result == TYPE_VOID || call->result == type_on_stack(signature->result);
}

static Method *method_named_by(const Object *constant, MethodKind primitive) {
  if (primitive == METHOD_INVOKE_BASIC) return handle_entry_method(constant);
  return primitive == METHOD_LINK_TO_NATIVE ? entry_point_method(constant)
                                            : member_name_method(constant);
}

/* invokeBasic with a constant handle, or linkTo* with a constant last argument, calls the method
 * that the constant names. */
static bool call_through_handle(Builder *b, Invocation call, Paths *results) {
  MethodKind kind = call.method->kind;
  const Object *constant =
      constant_object(call.arguments[kind == METHOD_INVOKE_BASIC ? 0 : call.count - 1]);
  if (!constant) return false;
  call.method = method_named_by(constant, kind);
  if (kind != METHOD_INVOKE_BASIC) call.count--;
  if (!call.method || !fits_signature(&call)) return false;
  compilation_keep_class(b->compilation, call.method->holder);
  if (kind == METHOD_LINK_TO_VIRTUAL || kind == METHOD_LINK_TO_INTERFACE) {
    call_virtually(b, call, call.method->holder, NULL, results);
    return true;
  }
  if (kind == METHOD_LINK_TO_SPECIAL) check_not_null(b, call.arguments[0]);
  call_exactly(b, call, results);
  return true;
}

/* ---- Exact calls ---- */

/* Inlines a valueOf that has no IR_BOX. The box may be new or from a cache, but either way it holds
 * the argument. Once unboxing knows that, nothing may need the box at all. */
static void inline_boxing(Builder *b, ProfiledFlow *callee, const Invocation *call,
                          Paths *results) {
  Paths boxes = {0};
  parse_inlined(b, callee, call, &boxes);
  Node *box = merge_values(b, &boxes, TYPE_REFERENCE);
  facts_add(b->graph, NULL, box, (Fact){.class = call->method->holder, .is_not_null = true});
  note_final(b, box, box_field(call->method->holder), call->arguments[0]);
  add_path(b, results, box);
}

static void call_exactly(Builder *b, Invocation call, Paths *results) {
  if (!is_reached(b)) return; /* the code here is dead */
  call.method = method_running(call.method);
  if (call.method->is_version) compilation_keep_class(b->compilation, method_pool(call.method));
  bool is_primitive = call.method->kind != METHOD_DECLARED && call.method->kind != METHOD_DOWNCALL;
  if (is_primitive && call_through_handle(b, call, results)) return;
  bool is_marked = method_is_marked(call.method); /* a debugger must see it run */
  Node *result = is_marked ? NULL : build_intrinsic(b, &call);
  ProfiledFlow *callee = result || is_marked ? NULL : choose_to_inline(b, &call);
  if (callee && intrinsic_is_boxing(call.method)) {
    inline_boxing(b, callee, &call, results);
  } else if (callee) {
    parse_inlined(b, callee, &call, results);
  } else {
    result = result ?: put_direct_call(b, &call);
    add_path(b, results, result);
  }
}

/* ---- The instructions ---- */

static void call_linked(Builder *b, Invocation call, const DynamicLink *link, Paths *results) {
  call.method = link->target;
  uint32_t wanted = method_signature(call.method)->parameter_count + !method_is_static(call.method);
  if (call.count < wanted)
    call.arguments[call.count++] = compilation_object(b->compilation, ref_load(link->appendix));
  call_exactly(b, call, results);
}

/* False if the instruction is not linked. */
static bool make_call(Builder *b, Opcode opcode, Invocation call, Paths *results) {
  Scope *s = b->scope;
  Class *pool = current_pool(b);
  uint32_t index = current_index(b);
  if (opcode == OP_invokedynamic || resolve_is_polymorphic(pool, index, opcode)) {
    const DynamicLink *link = opcode == OP_invokedynamic
                                  ? resolve_call_site_now(s->method, (Bci){s->bci})
                                  : resolve_polymorphic_now(pool, index);
    if (link && opcode == OP_invokevirtual) check_not_null(b, call.arguments[0]);
    if (link) call_linked(b, call, link, results);
    return link != NULL;
  }
  call.method = resolve_method_now(pool, index, opcode);
  if (!call.method) return false;
  if (opcode == OP_invokevirtual || opcode == OP_invokeinterface) {
    Class *named = resolve_class_now(pool, pool_first(pool->file, index));
    if (named) call_virtually(b, call, named, profiled_cell_at(s->profile, s->bci), results);
    return named != NULL;
  }
  if (opcode == OP_invokestatic) {
    check_initialized(b, call.method->holder);
  } else {
    if (call.method->name == SYMBOL("<init>"))
      call.arguments[0] = allocate_late(b, call.arguments[0]);
    check_not_null(b, call.arguments[0]);
    if (resolve_checks_special_receiver(pool, index)) {
      Node *interface = ir_word(b->graph, current_class(b));
      guard(b, is_true(b, put_is_instance(&b->at, call.arguments[0], interface, false)),
            DEOPT_CAST);
    }
  }
  call_exactly(b, call, results);
  return true;
}

void parse_invoke(Builder *b, Opcode opcode) {
  const Signature *signature =
      signature_of(pool_member_descriptor(current_pool(b)->file, current_index(b)));
  Invocation call = {.count = signature->parameter_count +
                              (opcode != OP_invokestatic && opcode != OP_invokedynamic),
                     .result = (uint8_t)type_on_stack(signature->result)};
  call.arguments = ARENA_NEW(b->graph->arena, Node *, call.count + 1);
  for (uint32_t i = call.count; i-- > 0;) call.arguments[i] = pop(b);
  Paths results = {0};
  if (make_call(b, opcode, call, &results)) {
    finish_with(b, &results, call.result);
  } else {
    put_deoptimize(b, DEOPT_UNLINKED);
  }
}
