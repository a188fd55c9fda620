/* Links baseline code lazily. Each instruction has a cell of data, for its resolved link or inline
 * cache, which its first run fills here. A snapshot's cell may start with a guess. */
#include "jit/code/link.h"

#include "jit/code/frames.h"
#include "jit/code/method_state.h"
#include "runtime/call_sites/call_sites.h"
#include "runtime/classes/link/guesses.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/exception.h"
#include "runtime/frame_clearing.h"
#include "runtime/invoke/constants.h"
#include "runtime/select.h"

#include <frameclear.h>

/* ---- Fields, classes, constants and dynamic calls ---- */

/* A value, and the class that must be initialized before it is used, if any. */
typedef struct Link {
  uintptr_t value;
  Class *needs;
} Link;

/* `field` may be NULL. */
static Link link_field(const Field *field, LinkCell *cell) {
  if (!field) return (Link){0};
  STORE_RELAXED(&cell->is_volatile, (field->access & ACC_VOLATILE) != 0);
  return field_is_static(field) ? (Link){(uintptr_t)field_static_address(field), field->holder}
                                : (Link){field->offset, NULL};
}

static Link link_class(Thread *thread, Instruction at) {
  Class *class = resolve_class(thread, method_pool(at.method), at.pool_index);
  if (class && at.opcode == OP_anewarray) class = class_array_of(thread, class);
  if (class && at.opcode == OP_new && (class->access & (ACC_ABSTRACT | ACC_INTERFACE))) {
    object_instantiate(thread, class); /* for its error */
  }
  return (Link){(uintptr_t) class, at.opcode == OP_new ? class : NULL};
}

static Link find_link(Thread *thread, Instruction at, LinkCell *cell) {
  Class *pool = method_pool(at.method);
  switch (pool_tag(pool->file, at.pool_index)) {
  case CONSTANT_Fieldref:
    return link_field(resolve_field(thread, at.method, at.pool_index, at.opcode), cell);
  case CONSTANT_Class: return link_class(thread, at);
  case CONSTANT_Methodref:
    return (Link){(uintptr_t)resolve_polymorphic(thread, pool, at.pool_index), NULL};
  case CONSTANT_InvokeDynamic:
    return (Link){(uintptr_t)resolve_call_site(thread, at.method, (Bci){at.bci}), NULL};
  default: return (Link){(uintptr_t)resolve_constant(thread, pool, at.pool_index), NULL};
  }
}

static void set_guess(LinkCell *cell, Link link, const Class *named) {
  cell->early_value = link.value;
  cell->guard = meta_ref(named); /* the class that must be ready before `early_value` is used */
  cell->has_guess = true;
  cell->needs_only_linking = !link.needs;
}

void link_guess(LinkCell *cell, const Method *method, Opcode opcode, uint32_t pool_index) {
  Class *from = method_pool(method);
  PoolTag tag = pool_tag(from->file, pool_index);
  if (tag == CONSTANT_Fieldref) {
    const Field *field = resolve_field_guess(from, pool_index, opcode);
    if (field) set_guess(cell, link_field(field, cell), field->holder);
  } else if (tag == CONSTANT_Class && opcode != OP_anewarray) {
    Class *class = resolve_class_guess(from, pool_index);
    if (class && !(opcode == OP_new && class->access & (ACC_ABSTRACT | ACC_INTERFACE)))
      set_guess(cell, (Link){(uintptr_t) class, opcode == OP_new ? class : NULL}, class);
  }
}

/* A class that a snapshot holds in reserve is linked only once this run has really loaded it. */
static bool confirms_guess(const Class *class) {
  return LOAD_ACQUIRE(&class->state) >= CLASS_LINKED && resolve_trusts_guesses();
}

uintptr_t link_cell(Thread *thread, LinkCell *cell) {
  Class *guard = meta_address(LOAD_ACQUIRE(&cell->guard));
  Link link = guard && (!cell->has_guess || confirms_guess(guard))
                  ? (Link){cell->early_value, cell->needs_only_linking ? NULL : guard}
                  : find_link(thread, frames_current_instruction(thread), cell);
  if (exception_pending(thread) || (link.needs && !class_initialize(thread, link.needs))) return 0;
  if (!link.needs || class_is_initialized(link.needs)) {
    STORE_RELEASE(&cell->value, link.value);
  } else {
    cell->early_value = link.value;
    STORE_RELEASE(&cell->guard, meta_ref(link.needs));
  }
  return link.value;
}

uintptr_t link_once(Thread *thread) {
  return find_link(thread, frames_current_instruction(thread), NULL).value;
}

const Ref *link_string(Thread *thread, Class *from, uint32_t indices, const Ref **cell) {
  const Ref *slot = resolve_string(thread, from, indices >> 16, indices & UINT16_MAX);
  if (slot && cell) STORE_RELEASE(cell, slot);
  return slot;
}

/* ---- Calls ---- */

/* No map covers the arguments of an interrupted call, so they are pinned as C's own values are.
 * Those in registers already lie in the scanned part of the stack, where the stale registers beside
 * them are cleared here. Those in the caller's frame are copied to `pins`. This cannot run a GC, so
 * its large frame needs no clearing. */
FRAMECLEAR_EXEMPT NOINLINE void link_pin_arguments(const Thread *thread, const Signature *signature,
                                                   bool has_receiver, SavedArguments *saved,
                                                   Object **pins) {
  DOES_NOT_COLLECT;
  Type types[MAX_ARGUMENTS];
  uint32_t count = convention_types(signature, has_receiver, types);
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0; i < count; i++) {
    Operand location = convention_incoming(&cursor, types[i]);
    if (location.kind == OPERAND_MEMORY && types[i] == TYPE_REFERENCE)
      *pins++ = *(Object **)(thread->anchor + location.address.offset);
  }
  for (uint32_t i = cursor.general_count; i < MAX_ARGUMENT_REGS; i++) saved->general[i] = 0;
  for (uint32_t i = cursor.float_count; i < MAX_ARGUMENT_REGS; i++) saved->floating[i].j = 0;
}

static Method *resolve_call(Thread *thread, Instruction at, SavedArguments *saved) {
  Class *pool = method_pool(at.method);
  const Signature *signature = signature_of(pool_member_descriptor(pool->file, at.pool_index));
  CLEARED_ARRAY(Object *, pins, signature->parameter_count + 1U);
  link_pin_arguments(thread, signature, at.opcode != OP_invokestatic, saved, pins);
  keep_alive(pins);
  Method *method = resolve_method(thread, pool, at.pool_index, at.opcode);
  keep_alive(pins);
  return method;
}

static bool initialize_for_call(Thread *thread, const Method *method, SavedArguments *saved) {
  const Signature *signature = method_signature(method);
  CLEARED_ARRAY(Object *, pins, signature->parameter_count + 1U);
  link_pin_arguments(thread, signature, false, saved, pins);
  keep_alive(pins);
  bool is_done = class_initialize(thread, method->holder);
  keep_alive(pins);
  return is_done;
}

Method *link_direct_call(Thread *thread, DirectCell *cell, SavedArguments *arguments) {
  Method *method = meta_address(LOAD_ACQUIRE(&cell->resolved));
  if (!method || !confirms_guess(method->holder))
    method = resolve_call(thread, frames_current_instruction(thread), arguments);
  if (method && method_is_static(method) && !class_is_initialized_for(method->holder, thread) &&
      !initialize_for_call(thread, method, arguments))
    return NULL;
  if (!method) return NULL;
  bool is_ready = !method_is_static(method) || class_is_initialized(method->holder);
  STORE_RELEASE(&cell->resolved, meta_ref(method));
  STORE_RELEASE(&cell->destination,
                is_ready ? meta_ref(method) : meta_ref(stubs.guard_initializing));
  return method;
}

/* ---- Inline caches ---- */

/* A cell that holds, or once held, a class that may die before the cell does. */
typedef struct WatchedCell {
  CallCell *cell;
  const Class *owner;
  struct WatchedCell *next;
} WatchedCell;

static Mutex caches_lock = MUTEX(CODE_TABLES);
static PERSISTENT WatchedCell *watched_cells;

static void watch(const Thread *thread, CallCell *cell, const Class *receiver) {
  if (cell->is_watched || receiver->lifetime->is_immortal) return; /* it is never unloaded */
  JavaFrame caller;
  frames_first(thread, &caller);
  const Class *owner = method_pool(caller.method);
  if (receiver->lifetime == owner->lifetime) return;
  WatchedCell *watched = META_NEW(&owner->lifetime->cells, WatchedCell, 1);
  *watched = (WatchedCell){cell, owner, watched_cells};
  watched_cells = watched;
  cell->is_watched = true;
}

/* The entry that expects this class, or else an empty one, or NULL. */
static CachedReceiver *entry_for(CallCell *cell, const Class *receiver) {
  if (!cell->first.class || cell->first.class == meta_ref(receiver)) return &cell->first;
  return !cell->second.class || cell->second.class == meta_ref(receiver) ? &cell->second : NULL;
}

/* Once both entries are taken, a miss is served by a stub. */
static void cache_receiver(CallCell *cell, const Class *receiver, const Method *resolved,
                           const Method *selected) {
  STORE_RELEASE(&cell->resolved, meta_ref(resolved));
  CachedReceiver *entry = entry_for(cell, receiver);
  if (entry) {
    STORE_RELEASE(&entry->method, meta_ref(selected));
    STORE_RELEASE(&entry->class, meta_ref(receiver));
  }
  if (!cell->second.class) return;
  if (!LOAD_RELAXED(&cell->second_count)) STORE_RELAXED(&cell->second_count, 1);
  bool has_slot = resolved->vtable_index != NO_VTABLE_INDEX;
  STORE_RELEASE(&cell->on_miss, meta_ref(has_slot ? stubs.miss_virtual : stubs.miss_interface));
}

/* A call that is sure to resolve without loading anything is linked too. Any other keeps the
 * trampoline in its entries until it is reached. */
void link_expect_receivers(CallCell *cell, const Method *caller, uint32_t bci, Class *first,
                           Class *second) {
  call_cell_reset(cell);
  cell->first.class = meta_ref(first);
  cell->second.class = meta_ref(second);
  const uint8_t *code = method_state(caller)->bytecode.bytes;
  uint32_t index = instruction_pool_index(code, bci);
  Class *pool = method_pool(caller);
  Method *resolved = resolve_method_now(pool, index, code[bci]);
  if (!resolved) return;
  const Class *named = resolve_class_now(pool, pool_first(pool->file, index));
  cell->names_subinterface = code[bci] == OP_invokeinterface && named != resolved->holder;
  Class *receivers[] = {first, second};
  for (size_t i = 0; i < COUNT_OF(receivers) && receivers[i]; i++) {
    const Method *selected = named && class_is_subtype(receivers[i], named)
                                 ? select_method_now(receivers[i], resolved)
                                 : NULL;
    if (selected) cache_receiver(cell, receivers[i], resolved, selected);
  }
}

static COLD void reject_receiver(Thread *thread, const Class *receiver, const Class *interface) {
  throw_format(thread, KNOWN_IncompatibleClassChangeError,
               "Class %s does not implement the requested interface %s",
               class_java_name(receiver).text, class_java_name(interface).text);
}

/* Gives the resolved method, if the receiver has one to run. Selection checks the method's own
 * interface; JVMS 6.5 asks about the one that the call names. */
static Method *resolve_virtual_call(Thread *thread, CallCell *cell, const Class *receiver,
                                    SavedArguments *arguments) {
  Instruction at = frames_current_instruction(thread);
  Method *resolved = resolve_call(thread, at, arguments);
  if (!resolved || at.opcode != OP_invokeinterface) return resolved;
  Class *pool = method_pool(at.method);
  Class *named = resolve_class(thread, pool, pool_first(pool->file, at.pool_index));
  if (!named) return NULL;
  STORE_RELAXED(&cell->names_subinterface, named != resolved->holder);
  if (class_is_subtype(receiver, named)) return resolved;
  reject_receiver(thread, receiver, named);
  return NULL;
}

Method *link_virtual_call(Thread *thread, CallCell *cell, SavedArguments *arguments) {
  Class *receiver = object_class((Object *)arguments->general[0]);
  Method *resolved = meta_address(LOAD_ACQUIRE(&cell->resolved));
  if (!resolved || LOAD_RELAXED(&cell->names_subinterface) ||
      !class_is_subtype(receiver, resolved->holder) || !resolve_trusts_guesses())
    resolved = resolve_virtual_call(thread, cell, receiver, arguments);
  Method *selected = resolved ? select_method(thread, receiver, resolved) : NULL;
  if (!selected) return NULL;
  mutex_lock(&caches_lock);
  watch(thread, cell, receiver);
  cache_receiver(cell, receiver, resolved, selected);
  mutex_unlock(&caches_lock);
  return selected;
}

static bool is_dead(const Collection *collection, const Class *class) {
  return class && class_is_in_use(class) && !class->lifetime->is_immortal &&
         !collection_survivor(collection, class_keeper(class));
}

void link_sweep(const Collection *collection) {
  for (WatchedCell **link = &watched_cells; *link;) {
    WatchedCell *watched = *link;
    CallCell *cell = watched->cell;
    if (is_dead(collection, watched->owner)) {
      *link = watched->next;
      continue;
    }
    if (is_dead(collection, meta_address(cell->first.class)) ||
        is_dead(collection, meta_address(cell->second.class)))
      call_cell_reset(cell);
    link = &watched->next;
  }
}
