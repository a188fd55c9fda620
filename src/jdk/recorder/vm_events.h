/* The events that the VM emits itself, and their settings. The JDK defines many more, for parts of
 * HotSpot that Tally has no counterpart of. Those can be enabled, and never occur. */
#pragma once

#include "jdk/recorder/constants.h"

/* Their names, after "jdk.". These occur when something happens, */
#define OCCURRING_EVENTS(X)      \
  X(ThreadStart)                 \
  X(ThreadEnd)                   \
  X(ThreadSleep)                 \
  X(ThreadPark)                  \
  X(VirtualThreadPinned)         \
  X(JavaMonitorEnter)            \
  X(JavaMonitorWait)             \
  X(ExecutionSample)             \
  X(NativeMethodSample)          \
  X(ObjectAllocationSample)      \
  X(ObjectAllocationInNewTLAB)   \
  X(ObjectAllocationOutsideTLAB) \
  X(SystemGC)                    \
  X(GarbageCollection)           \
  X(YoungGarbageCollection)      \
  X(OldGarbageCollection)        \
  X(GCPhasePause)                \
  X(GCHeapSummary)               \
  X(MetaspaceSummary)

/* and these when the JDK asks for them, which a function of periodic.c then emits. */
#define PERIODIC_EVENTS(X)                              \
  X(JVMInformation, emit_vm_information)                \
  X(OSInformation, emit_os_information)                 \
  X(CPUInformation, emit_cpu_information)               \
  X(InitialSystemProperty, emit_properties)             \
  X(InitialEnvironmentVariable, emit_environment)       \
  X(BooleanFlag, emit_flags)                            \
  X(LongFlag, emit_flags)                               \
  X(StringFlag, emit_flags)                             \
  X(GCConfiguration, emit_collector_configuration)      \
  X(GCHeapConfiguration, emit_heap_configuration)       \
  X(GCHeapMemoryUsage, emit_heap_usage)                 \
  X(PhysicalMemory, emit_physical_memory)               \
  X(ResidentSetSize, emit_resident_memory)              \
  X(CPULoad, emit_cpu_load)                             \
  X(ThreadCPULoad, emit_thread_loads)                   \
  X(ThreadAllocationStatistics, emit_thread_allocation) \
  X(JavaThreadStatistics, emit_thread_counts)           \
  X(ClassLoadingStatistics, emit_class_counts)          \
  X(ThreadDump, emit_thread_dump)

typedef enum VmEvent {
#define X(name, ...) EVENT_##name,
  OCCURRING_EVENTS(X) PERIODIC_EVENTS(X)
#undef X
      VM_EVENT_COUNT
} VmEvent;

typedef struct EventSettings {
  _Atomic bool is_enabled, has_stack_trace;
  _Atomic int64_t threshold_ns; /* a shorter event is left out */
  _Atomic int64_t period_ns;    /* of samples; 0 for no limit or, of execution samples, none */
} EventSettings;

/* Comes before all else here, when the recorder is created. */
void vm_events_init(void);
/* Finds the events' types, once the schema has been loaded. */
void vm_events_find_types(void);
/* The settings of any type of the JDK's. */
EventSettings *vm_events_settings_of(int64_t type_id);
/* VM_EVENT_COUNT if the VM does not emit that type. */
VmEvent vm_event_of(int64_t type_id);
/* NULL unless the event is being recorded now. */
const EventSettings *vm_event_settings(VmEvent event);

/* An event that is being emitted. The times are by os_monotonic_ns. */
typedef struct Emission {
  VmEvent event;
  const Thread *thread; /* whose event it is: the caller, one that is stopped, or NULL */
  int64_t start_ns, end_ns;
} Emission;

/* Returns whether the event is wanted. If so it takes recorder_lock, so that the caller can ask for
 * constants, and vm_event_end must follow. That fills in the times, the thread and its stack. */
bool vm_event_begin(const Emission *emission);
void vm_event_end(const Emission *emission, FieldValues values);
/* Both at once, for an event whose values name no constant by id. */
void vm_event_emit(Emission emission, FieldValues values);
