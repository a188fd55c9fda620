/* JVMTI's functions on one frame: its local variables, notice of its end, and ending it early. */
#include "classfile/refmap/named_locals.h"
#include "jdk/jvalue.h"
#include "jdk/jvmti/members.h"
#include "jdk/jvmti/threads/targets.h"

static jvmtiError error_of(DebugOutcome outcome) {
  static const jvmtiError errors[] = {
      [DEBUG_DONE] = JVMTI_ERROR_NONE,
      [DEBUG_NO_FRAME] = JVMTI_ERROR_NO_MORE_FRAMES,
      [DEBUG_OPAQUE] = JVMTI_ERROR_OPAQUE_FRAME,
      [DEBUG_DUPLICATE] = JVMTI_ERROR_DUPLICATE,
      [DEBUG_NO_LOCAL] = JVMTI_ERROR_INVALID_SLOT,
      [DEBUG_WRONG_TYPE] = JVMTI_ERROR_TYPE_MISMATCH,
      [DEBUG_NEEDS_OBJECTS] = JVMTI_ERROR_OUT_OF_MEMORY,
  };
  return errors[outcome];
}

/* Whether the class or one of its supertypes has this name. */
static bool has_supertype(const Class *class, const char *name, size_t length) {
  if (class->name->length == length && memcmp(class->name->text, name, length) == 0) return true;
  for (uint32_t i = 0; i < class->interface_count; i++)
    if (has_supertype(class->interfaces[i], name, length)) return true;
  return class->super && has_supertype(class->super, name, length);
}

/* Whether a variable of that type may hold such an object. It goes by names, to load no class. */
static bool fits_descriptor(const Class *class, const char *descriptor) {
  for (; *descriptor == '['; descriptor++, class = class->component)
    if (!class_is_array(class)) return false;
  if (*descriptor != 'L') return class->type == type_from_letter(*descriptor);
  return !class_is_primitive(class) &&
         has_supertype(class, descriptor + 1,
                       (size_t)(strchrnul(descriptor, ';') - descriptor - 1));
}

/* ---- Local variables ---- */

typedef struct LocalRequest {
  LocalAccess access;
  bool is_receiver;
} LocalRequest;

static jvmtiError check_local(const JavaFrame *frame, const LocalRequest *request) {
  const LocalAccess *access = &request->access;
  RETURN_UNLESS(!request->is_receiver || !method_is_static(frame->method), INVALID_SLOT);
  RETURN_UNLESS(request->is_receiver || !(frame->method->access & ACC_NATIVE), OPAQUE_FRAME);
  Bytecode code;
  if (!access->writes || access->type != TYPE_REFERENCE || !access->value.object ||
      !method_bytecode(method_newest(frame->method), &code))
    return JVMTI_ERROR_NONE;
  const Class *class = object_class(access->value.object);
  NamedLocal local = named_local_at(&code, frame->bci, access->slot);
  if (local.type != TYPE_REFERENCE) return JVMTI_ERROR_NONE;
  RETURN_UNLESS(local.descriptor ? fits_descriptor(class, local.descriptor)
                                 : class_is_subtype(class, frame->method->holder),
                TYPE_MISMATCH);
  return JVMTI_ERROR_NONE;
}

/* Before JDK 21 the thread did not have to be suspended. */
static jvmtiError access_stopped(const Target *target, void *context) {
  LocalRequest *request = context;
  if (jdk_is(SINCE_21)) RETURN_IF_ERROR(target_check_suspended_or_caller(target));
  DebugStack stack = target_debug_stack(target);
  JavaFrame frame;
  RETURN_UNLESS(debug_find_frame(&stack, request->access.depth, &frame), NO_MORE_FRAMES);
  RETURN_IF_ERROR(check_local(&frame, request));
  return error_of(debug_access_local(&stack, &request->access));
}

/* `result` points to a C value of that type, and is NULL for a write. */
static jvmtiError access_local(jvmtiEnv *env, jthread handle, jint depth, jint slot, Type type,
                               const jvalue *new_value, void *result) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_access_local_variables);
  RETURN_UNLESS(depth >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(new_value || result, NULL_POINTER);
  bool is_receiver = type == TYPE_VOID;
  LocalRequest request = {
      {(uint32_t)depth, (uint32_t)slot, is_receiver ? TYPE_REFERENCE : type, .writes = new_value},
      is_receiver};
  LocalAccess *access = &request.access;
  if (new_value) access->value = value_from_jni(type, *new_value);
  jvmtiError error = JVMTI_ERROR_NONE;
  do {
    error = target_inspect(thread, handle, access_stopped, &request);
  } while (error == error_of(DEBUG_NEEDS_OBJECTS) && debug_allocate_objects(thread, access));
  free(access->missing.items);
  if (error || new_value) return error;
  jvalue value = value_to_jni(thread, access->type, access->value);
  memcpy(result, &value,
         access->type == TYPE_REFERENCE ? sizeof(jobject) : 1U << type_size_shift(type));
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetLocalInstance(jvmtiEnv *env, jthread thread, jint depth,
                                           jobject *out) {
  return access_local(env, thread, depth, 0, TYPE_VOID, NULL, out);
}

/* ---- A frame's end ---- */

typedef struct PopRequest {
  uint32_t depth;
  jvmtiEnv *env;
} PopRequest;

static jvmtiError await_pop(const Target *target, void *context) {
  const PopRequest *request = context;
  RETURN_IF_ERROR(target_check_suspended_or_caller(target));
  DebugStack stack = target_debug_stack(target);
  DebugOutcome outcome = debug_await_pop(&stack, request->depth, request->env);
  /* Only later versions of JVMTI make it an error to ask twice. */
  return outcome == DEBUG_DUPLICATE && jdk_is(UNTIL_21) ? JVMTI_ERROR_NONE : error_of(outcome);
}

static jvmtiError JNICALL NotifyFramePop(jvmtiEnv *env, jthread handle, jint depth) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_generate_frame_pop_events);
  RETURN_UNLESS(depth >= 0, ILLEGAL_ARGUMENT);
  return target_inspect(thread, handle, await_pop, &(PopRequest){(uint32_t)depth, env});
}

static jvmtiError forget_pops(const Target *target, void *env) {
  RETURN_IF_ERROR(target_check_suspended_or_caller(target));
  DebugStack stack = target_debug_stack(target);
  debug_forget_pops(&stack, env);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL ClearAllFramePops(jvmtiEnv *env, jthread handle) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_generate_frame_pop_events);
  return target_inspect(thread, handle, forget_pops, env);
}

static jvmtiError pop(const Target *target, UNUSED void *context) {
  RETURN_IF_ERROR(target_check_suspended_or_caller(target));
  DebugStack stack = target_debug_stack(target);
  return error_of(debug_pop_frame(&stack));
}

static jvmtiError JNICALL PopFrame(jvmtiEnv *env, jthread handle) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_pop_frame);
  RETURN_UNLESS(handle, INVALID_THREAD);
  return target_inspect(thread, handle, pop, NULL);
}

typedef struct ForcedReturn {
  Type type;
  Value result;
} ForcedReturn;

static jvmtiError force_stopped(const Target *target, void *context) {
  const ForcedReturn *forced = context;
  RETURN_IF_ERROR(target_check_suspended_or_caller(target));
  DebugStack stack = target_debug_stack(target);
  JavaFrame frame;
  if (forced->type == TYPE_REFERENCE && forced->result.object &&
      debug_find_frame(&stack, 0, &frame) &&
      method_signature(frame.method)->result == TYPE_REFERENCE) {
    const char *descriptor = frame.method->descriptor->text + 1;
    while (*descriptor != ')') descriptor = descriptor_skip(descriptor);
    RETURN_UNLESS(fits_descriptor(object_class(forced->result.object), descriptor + 1),
                  TYPE_MISMATCH);
  }
  return error_of(debug_force_return(&stack, forced->type, forced->result));
}

static jvmtiError force_return(jvmtiEnv *env, jthread handle, Type type, jvalue result) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_force_early_return);
  return target_inspect(thread, handle, force_stopped,
                        &(ForcedReturn){type, value_from_jni(type, result)});
}

static jvmtiError JNICALL ForceEarlyReturnVoid(jvmtiEnv *env, jthread thread) {
  return force_return(env, thread, TYPE_VOID, (jvalue){.j = 0});
}

/* ---- The functions for each type ---- */

/*  name, C type, Type, member of jvalue */
#define SLOT_TYPES(X)                \
  X(Int, jint, TYPE_INT, i)          \
  X(Long, jlong, TYPE_LONG, j)       \
  X(Float, jfloat, TYPE_FLOAT, f)    \
  X(Double, jdouble, TYPE_DOUBLE, d) \
  X(Object, jobject, TYPE_REFERENCE, l)

/* NOLINTBEGIN(bugprone-macro-parentheses): C is a type */
#define X(Name, C, type, member)                                                                 \
  static jvmtiError JNICALL GetLocal##Name(jvmtiEnv *env, jthread thread, jint depth, jint slot, \
                                           C *out) {                                             \
    return access_local(env, thread, depth, slot, type, NULL, out);                              \
  }                                                                                              \
  static jvmtiError JNICALL SetLocal##Name(jvmtiEnv *env, jthread thread, jint depth, jint slot, \
                                           C value) {                                            \
    return access_local(env, thread, depth, slot, type, &(jvalue){.member = value}, NULL);       \
  }                                                                                              \
  static jvmtiError JNICALL ForceEarlyReturn##Name(jvmtiEnv *env, jthread thread, C value) {     \
    return force_return(env, thread, type, (jvalue){.member = value});                           \
  }
/* NOLINTEND(bugprone-macro-parentheses) */
SLOT_TYPES(X)
#undef X

/* Popping a frame needs its parameters. Code that has been optimized without them can't be made to
 * have them after all, so only an agent that is loaded at the start can ask for either. */
static void on_capabilities_changed(Thread *thread, UNUSED Environment *environment) {
  if (jvmti_acquired.named.can_access_local_variables || jvmti_acquired.named.can_pop_frame)
    debug_add_needs(thread, NEED_LOCALS);
}

JVMTI_PART(part) {
#define X(Name, ...)                            \
  part->table->GetLocal##Name = GetLocal##Name; \
  part->table->SetLocal##Name = SetLocal##Name; \
  part->table->ForceEarlyReturn##Name = ForceEarlyReturn##Name;
  SLOT_TYPES(X)
#undef X
  part->table->GetLocalInstance = GetLocalInstance;
  part->table->ForceEarlyReturnVoid = ForceEarlyReturnVoid;
  part->table->NotifyFramePop = NotifyFramePop;
  part->table->PopFrame = PopFrame;
  LATER_JVMTI_FUNCTION(part->table, 67) = ClearAllFramePops;
  part->on_load.named.can_access_local_variables = true;
  part->on_load.named.can_pop_frame = true;
  part->always.named.can_force_early_return = true;
  part->always.named.can_generate_frame_pop_events = true;
  part->capabilities_changed = on_capabilities_changed;
}
