/* The VM's events that describe a state, such as the load of the processors. The JDK asks for each
 * as often as its setting says. */
#pragma once

#include "jdk/recorder/vm_events.h"

/* Emits the event, if it is among the PERIODIC_EVENTS. `time_ns` is by os_monotonic_ns. The JDK
 * never asks for the same event in two threads at once. May stop the world. */
void periodic_emit(VmEvent event, int64_t time_ns);
