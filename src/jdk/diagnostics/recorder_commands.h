/* The options that set the flight recorder going. They are its diagnostic commands in another form.
 */
#pragma once

#include "runtime/thread.h"

/* Serves -XX:FlightRecorderOptions and -XX:StartFlightRecording. A failure ends the process. */
void recorder_commands_apply_options(Thread *thread);
