/* Keeps the settings of the VM's events, and encodes those that the settings ask for. */
#include "jdk/recorder/vm_events.h"

#include "jdk/recorder/buffers.h"
#include "jdk/recorder/chunk.h"
#include "runtime/recording.h"

static EventSettings *settings; /* by the id of the type */
static const SchemaType *types[VM_EVENT_COUNT];

void vm_events_init(void) { settings = checked_calloc(FIRST_PROGRAM_TYPE_ID, sizeof *settings); }

void vm_events_find_types(void) {
#define X(name, ...) types[EVENT_##name] = schema_find("jdk." #name);
  OCCURRING_EVENTS(X) PERIODIC_EVENTS(X)
#undef X
}

EventSettings *vm_events_settings_of(int64_t type_id) {
  /* No event has the id 0, so that entry takes the settings of any other type. */
  return &settings[type_id > 0 && type_id < FIRST_PROGRAM_TYPE_ID ? type_id : 0];
}

VmEvent vm_event_of(int64_t type_id) {
  VmEvent event = 0;
  while (event < VM_EVENT_COUNT && !(types[event] && types[event]->id == type_id)) event++;
  return event;
}

const EventSettings *vm_event_settings(VmEvent event) {
  if (!recording_is_on || !types[event]) return NULL;
  const EventSettings *found = &settings[types[event]->id];
  return found->is_enabled ? found : NULL;
}

bool vm_event_begin(const Emission *emission) {
  const EventSettings *wanted = vm_event_settings(emission->event);
  if (!wanted || emission->end_ns - emission->start_ns < wanted->threshold_ns) return false;
  mutex_lock(&recorder_lock);
  const Object *java_thread = emission->thread ? emission->thread->mounted_thread : NULL;
  if (!java_thread || !buffers_is_excluded(java_thread)) return true;
  mutex_unlock(&recorder_lock);
  return false;
}

static int64_t stack_trace_of(const Thread *thread) {
  JavaStack stack = java_stack_of_mounted(thread);
  JavaFrame frame;
  return java_stack_first(&stack, &frame) ? constants_stack_trace(&frame) : 0;
}

void vm_event_end(const Emission *emission, FieldValues values) {
  const SchemaType *type = types[emission->event];
  const Thread *thread =
      emission->thread && emission->thread->java_thread ? emission->thread : NULL;
  bool is_sample =
      emission->event == EVENT_ExecutionSample || emission->event == EVENT_NativeMethodSample;
  bool has_stack = thread && (is_sample || settings[type->id].has_stack_trace);
  FieldValues common =
      FIELD_VALUES({"startTime", .number = chunk_ticks(emission->start_ns)},
                   {"duration", .number = emission->end_ns - emission->start_ns},
                   {is_sample ? "sampledThread" : "eventThread",
                    .number = thread ? constants_thread(thread->mounted_thread) : 0},
                   {"stackTrace", .number = has_stack ? stack_trace_of(thread) : 0});
  values.more = &common;
  size_t start = output_begin_event(&buffers_events, type->id);
  constants_write_fields(&buffers_events, type, values);
  output_end_event(&buffers_events, start);
  mutex_unlock(&recorder_lock);
}

void vm_event_emit(Emission emission, FieldValues values) {
  if (vm_event_begin(&emission)) vm_event_end(&emission, values);
}
