/* How C code calls the JDK's tools, such as the management agent and the flight recorder, by name.
 * Unlike the classes of known/known.h they may be left out of a JDK's image, and few runs use them.
 * So nothing is prepared, and what is missing gives a LinkageError. known_calls.c implements this.
 *
 * The arguments are as for known_call. While an exception is pending these do nothing and return
 * zero, so a run of calls needs only one check, at its end. */
#pragma once

#include "runtime/runtime.h"

/* An initialized class of the boot loader. */
Class *named_class(Thread *thread, const char *class_name);
Value named_call_static(Thread *thread, const char *class_name, const char *name,
                        const char *descriptor, ...);
Value named_call(Thread *thread, Object *receiver, const char *name, const char *descriptor, ...);
/* Makes an instance with the constructor that has no parameters. */
Object *named_construct(Thread *thread, const char *class_name);
/* Adds a module of the JDK's image to the running program, unless that has it already. */
bool named_load_module(Thread *thread, const char *module_name);
/* The offset of a field of the class or a superclass; 0 if there is none. Can't collect. */
uint32_t named_offset(const Class *class, const char *name, const char *descriptor);
/* A String for an argument. NULL gives null. */
Object *named_string(Thread *thread, const char *text);
