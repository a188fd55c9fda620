/* The VM's side of JDK Flight Recorder. The JDK's module jdk.jfr keeps the recordings and their
 * settings, and generates the code of the program's own events. The VM writes the file: a series of
 * chunks, each with events, the constants that those name, and a schema of their types.
 *
 *   encoding.h       numbers and strings as the format has them
 *   schema.h         the types, which the JDK describes
 *   constants.h      threads, classes, methods and stack traces
 *   buffers.h        where events wait, the program's among them
 *   chunk.h          the file
 *   vm_events.h      the VM's own events, which runtime_events.c, sampler.h and periodic.h emit
 *   event_classes.h  the program's subclasses of jdk.jfr.Event, which adaptation.c prepares
 *   natives.c        what jdk.jfr calls
 *
 * None of it runs, or has any memory, before a program or a tool first uses the recorder. */
#pragma once

/* Tells jdk.jfr, if it has been loaded, which of its logs are on now. The caller is running. */
void recorder_update_log_levels(void);
