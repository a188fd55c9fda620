/* Breakpoints and field watches. Both become marks on instructions (runtime/debugging.h). A watch
 * marks every instruction that names a field of that name and type, as resolving them could load
 * classes; the hook finds out which field is meant.
 *
 * The list changes only while the world is stopped, so a running thread reads it with no lock. */
#include "jdk/jvalue.h"
#include "jdk/jvmti/events.h"
#include "jdk/jvmti/members.h"
#include "jdk/jvmti/threads/targets.h"
#include "runtime/class_loading.h"
#include "runtime/classes/load/lifetime.h"

typedef struct Point {
  AgentEvent event; /* that it produces */
  void *member;     /* a Method or a Field */
  uint32_t bci;
  Environment *owner;
  Handle mirror; /* keeps the member's class from being unloaded */
  struct Point *next;
} Point;

static Point *points;

/* A wanted `owner` of NULL stands for any. */
static Point **find_point(const Point *wanted) {
  Point **link = &points;
  while (*link &&
         ((*link)->member != wanted->member || (*link)->bci != wanted->bci ||
          (*link)->event != wanted->event || (wanted->owner && (*link)->owner != wanted->owner)))
    link = &(*link)->next;
  return link;
}

/* ---- Marking the accesses to watched fields ---- */

static bool may_be_watched(const Bytecode *code, uint32_t bci) {
  Opcode opcode = code->bytes[bci];
  bool writes = opcode == OP_putfield || opcode == OP_putstatic;
  uint32_t index = instruction_pool_index(code->bytes, bci);
  for (const Point *point = points; point; point = point->next) {
    const Field *field = point->member;
    if (point->event == (writes ? AGENT_EVENT_FIELD_MODIFICATION : AGENT_EVENT_FIELD_ACCESS) &&
        pool_member_name(code->file, index) == field->name &&
        pool_member_descriptor(code->file, index) == field->descriptor &&
        field_is_static(field) == (opcode <= OP_putstatic))
      return true;
  }
  return false;
}

/* Clears `*has_room` if the code range is full. */
static void mark_accesses(Class *class, void *has_room) {
  if (!class_is_in_use(class) || class->links->is_dormant) return;
  const ClassVersion *version = class_newest_version(class);
  for (uint32_t i = 0; i < version_method_count(class, version); i++) {
    Method *method = method_running(version_method(class, version, i));
    Bytecode code;
    if (!method_bytecode(method, &code)) continue;
    for (uint32_t bci = 0; bci < code.length; bci += instruction_length(code.bytes, bci)) {
      if (code.bytes[bci] >= OP_getstatic && code.bytes[bci] <= OP_putfield)
        *(bool *)has_room &=
            debug_set_mark(method, (Bci){bci}, MARK_WATCH, may_be_watched(&code, bci));
    }
  }
}

static void mark_one_class(void *class) {
  mark_accesses(class, &(bool){true});
  debug_apply_marks();
}

void agents_note_linked(Thread *thread, Class *class) {
  thread_stop_world(thread, mark_one_class, class);
}

/* ---- Changing the list ---- */

/* Makes the marks agree with the list, after a point like this has come or gone. */
static bool update_marks(Point point) {
  STORE_RELAXED(&agents_are_following_threads, true); /* for the frames that are in the heap */
  bool has_room = true;
  point.owner = NULL;
  if (point.event == AGENT_EVENT_BREAKPOINT) {
    has_room = debug_set_mark(point.member, (Bci){point.bci}, MARK_BREAKPOINT, *find_point(&point));
  } else {
    agents_watch_fields = false;
    for (const Point *it = points; it; it = it->next)
      agents_watch_fields |= it->event != AGENT_EVENT_BREAKPOINT;
    loader_visit_classes(mark_accesses, &has_room);
  }
  debug_apply_marks();
  return has_room;
}

static void remove_point(Point **link) {
  Point *point = *link;
  *link = point->next;
  update_marks(*point);
  handle_delete(point->mirror);
  free(point);
}

typedef struct Change {
  Point point;
  const Class *class;
  bool sets;
  jvmtiError error;
} Change;

static void change_stopped(void *context) {
  Change *change = context;
  Point **link = find_point(&change->point);
  if (change->sets == (*link != NULL)) {
    change->error = change->sets ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND;
  } else if (change->sets) {
    *link = checked_calloc(1, sizeof(Point));
    **link = change->point;
    (*link)->mirror = handle_new_global(change->class->mirror);
    if (update_marks(change->point)) return;
    change->error = JVMTI_ERROR_OUT_OF_MEMORY;
    remove_point(link);
  } else {
    remove_point(link);
  }
}

static void remove_owned(void *environment) {
  for (Point **link = &points; *link;) {
    if ((*link)->owner == environment) {
      remove_point(link);
    } else {
      link = &(*link)->next;
    }
  }
}

static void on_disposed(Thread *thread, Environment *environment) {
  if (thread && points) thread_stop_world(thread, remove_owned, environment);
}

/* JVMTI has redefinition clear the class's breakpoints; watches stay. */
static void before_redefinition(const Class *class) {
  for (Point **link = &points; *link;) {
    if ((*link)->event == AGENT_EVENT_BREAKPOINT && ((Method *)(*link)->member)->holder == class) {
      remove_point(link);
    } else {
      link = &(*link)->next;
    }
  }
}

static void after_redefinition(Class *class) {
  if (agents_watch_fields) mark_one_class(class);
}

/* ---- Functions ---- */

static bool starts_instruction(const Method *method, jlocation location) {
  Bytecode code;
  if (!method_bytecode(method, &code) || location >= code.length) return false;
  uint32_t bci = 0;
  while (bci < location) bci += instruction_length(code.bytes, bci);
  return bci == location;
}

/* Only verified code can be compiled, so this links the class if that is still to be done. */
static jvmtiError change_breakpoint(jvmtiEnv *env, jmethodID id, jlocation location, bool sets) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_generate_breakpoint_events);
  Method *method = NULL;
  RETURN_IF_ERROR(jvmti_method(id, &method));
  RETURN_UNLESS(class_link(thread, method->holder), INVALID_METHODID);
  RETURN_UNLESS(starts_instruction(method, location), INVALID_LOCATION);
  Change change = {
      {AGENT_EVENT_BREAKPOINT, method, (uint32_t)location, .owner = environment_of(env)},
      method->holder,
      sets,
      JVMTI_ERROR_NONE};
  thread_stop_world(thread, change_stopped, &change);
  return change.error;
}

static jvmtiError JNICALL SetBreakpoint(jvmtiEnv *env, jmethodID method, jlocation location) {
  return change_breakpoint(env, method, location, true);
}

static jvmtiError JNICALL ClearBreakpoint(jvmtiEnv *env, jmethodID method, jlocation location) {
  return change_breakpoint(env, method, location, false);
}

static jvmtiError change_watch(jvmtiEnv *env, jclass handle, jfieldID id, AgentEvent event,
                               bool sets) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  const jvmtiCapabilities *has = &environment_of(env)->capabilities.named;
  RETURN_UNLESS(event == AGENT_EVENT_FIELD_ACCESS ? has->can_generate_field_access_events
                                                  : has->can_generate_field_modification_events,
                MUST_POSSESS_CAPABILITY);
  Field *field = NULL;
  RETURN_IF_ERROR(jvmti_field(handle, id, &field));
  Change change = {
      {event, field, .owner = environment_of(env)}, field->holder, sets, JVMTI_ERROR_NONE};
  thread_stop_world(thread, change_stopped, &change);
  return change.error;
}

static jvmtiError JNICALL SetFieldAccessWatch(jvmtiEnv *env, jclass class, jfieldID field) {
  return change_watch(env, class, field, AGENT_EVENT_FIELD_ACCESS, true);
}

static jvmtiError JNICALL ClearFieldAccessWatch(jvmtiEnv *env, jclass class, jfieldID field) {
  return change_watch(env, class, field, AGENT_EVENT_FIELD_ACCESS, false);
}

static jvmtiError JNICALL SetFieldModificationWatch(jvmtiEnv *env, jclass class, jfieldID field) {
  return change_watch(env, class, field, AGENT_EVENT_FIELD_MODIFICATION, true);
}

static jvmtiError JNICALL ClearFieldModificationWatch(jvmtiEnv *env, jclass class, jfieldID field) {
  return change_watch(env, class, field, AGENT_EVENT_FIELD_MODIFICATION, false);
}

/* ---- Events ---- */

static bool has_point(const Delivery *it, void *member, uint32_t bci) {
  return *find_point(&(Point){it->event, member, bci, .owner = it->environment}) != NULL;
}

void agents_post_breakpoint(Thread *thread, Method *method, Bci bci) {
  if (!thread_is_visible(thread)) return;
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_BREAKPOINT); delivery_next(&it);)
    if (has_point(&it, method, bci.value))
      DELIVER(&it, jvmtiEventBreakpoint, it.jni, it.java_thread, jvmti_method_id(method),
              bci.value);
}

void agents_post_field(Thread *thread, Field *field, Object *object, const Value *new_value) {
  AgentEvent event = new_value ? AGENT_EVENT_FIELD_MODIFICATION : AGENT_EVENT_FIELD_ACCESS;
  JavaFrame frame;
  if (!thread_is_visible(thread) || !frames_first(thread, &frame)) return;
  jmethodID method = jvmti_method_id(frame.method);
  for (Delivery it = delivery_begin(thread, event); delivery_next(&it);) {
    if (!has_point(&it, field, 0)) continue;
    jclass class = class_to_jni(thread, field->holder);
    jobject handle = to_jni(thread, object);
    if (new_value) {
      jvalue value = value_to_jni(thread, field->type, *new_value);
      DELIVER(&it, jvmtiEventFieldModification, it.jni, it.java_thread, method, frame.bci, class,
              handle, (jfieldID)field, type_letter(field->type), value);
    } else {
      DELIVER(&it, jvmtiEventFieldAccess, it.jni, it.java_thread, method, frame.bci, class, handle,
              (jfieldID)field);
    }
  }
}

JVMTI_PART(part) {
  part->table->SetBreakpoint = SetBreakpoint;
  part->table->ClearBreakpoint = ClearBreakpoint;
  part->table->SetFieldAccessWatch = SetFieldAccessWatch;
  part->table->ClearFieldAccessWatch = ClearFieldAccessWatch;
  part->table->SetFieldModificationWatch = SetFieldModificationWatch;
  part->table->ClearFieldModificationWatch = ClearFieldModificationWatch;
  part->always.named.can_generate_breakpoint_events = true;
  part->always.named.can_generate_field_access_events = true;
  part->always.named.can_generate_field_modification_events = true;
  part->before_redefinition = before_redefinition;
  part->after_redefinition = after_redefinition;
  part->disposed = on_disposed;
}
