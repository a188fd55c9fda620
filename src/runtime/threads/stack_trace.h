/* Stack traces: recording a thread's Java frames, in a Throwable or for another thread, and turning
 * that record into StackTraceElements. Recording is cheap, and runs no Java code. Another thread's
 * frames are read only while it is stopped. */
#pragma once

#include "runtime/threads/java_stack.h"

/* The most frames that a Throwable records; 0 for none. */
extern uint32_t stack_trace_limit;
/* -XX:+ShowHiddenFrames, and +ShowCarrierFrames, by which the trace of an exception in a virtual
 * thread goes on into its carrier's frames. */
extern bool stack_trace_shows_hidden, stack_trace_shows_carrier;

/* Whether stack traces leave the method out: it is @Hidden, or in a hidden class. */
bool method_is_hidden(const Method *method);
/* Whether the method only passes on a call, for reflection or a method handle. The search for a
 * caller passes over those. */
bool method_is_call_adapter(const Method *method);

/* Throwable.fillInStackTrace. Never throws, and runs no Java code. */
void stack_fill_in_trace(Thread *thread, Object *throwable);
/* The same in two steps, for an error that is thrown when nothing can be allocated. */
bool stack_reserve_trace(Thread *thread, Object *throwable, uint32_t frame_count);
void stack_fill_in_reserved_trace(Thread *thread, Object *throwable);
/* Reads one frame of a Throwable's trace; false past its end. */
bool stack_trace_frame(const Object *throwable, uint32_t index, Method **method, uint32_t *bci);
/* The same from its `backtrace` alone, which may have room for more frames than its depth. */
bool backtrace_frame(const Object *backtrace, uint32_t index, Method **method, uint32_t *bci);
/* Reads where a Throwable was made; false if that frame is hidden, or none was recorded. */
bool stack_trace_origin(const Object *throwable, Method **method, uint32_t *bci);
/* Fills in a StackTraceElement. */
bool stack_describe_frame(Thread *thread, Object *element, Method *method, uint32_t bci);
/* The StackTraceElement[] of any thread, or NULL as java_stack_inspect says. A negative depth has
 * no limit. */
Object *stack_trace_of(Thread *thread, const Object *java_thread, int32_t max_depth);
/* The same in two steps. The first adds to an empty `sample` while the stack is at rest, and makes
 * local handles; the second frees it. */
void stack_take_sample(Thread *thread, const JavaStack *stack, int32_t max_depth, Scratch *sample);
Object *stack_describe_sample(Thread *thread, Scratch *sample);
/* The line for a StackTraceElement: -1 if it is unknown, -2 in a native method. */
int32_t stack_frame_line(const Method *method, uint32_t bci);
/* The name of the file that the method was compiled from, or NULL. */
Symbol *stack_source_file(const Method *method);
/* "java.util.HashMap.put(HashMap.java:610)" */
Name stack_frame_name(const Method *method, uint32_t bci);
