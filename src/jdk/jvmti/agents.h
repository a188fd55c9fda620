/* Loading agents, and taking them through JVMTI's phases as the VM starts and ends. Boot and
 * shutdown call these in the order given. Each does next to nothing in a run without agents. */
#pragma once

#include "runtime/thread.h"

#include <jni.h>

/* Loads the agents of the command line, before the VM has any memory or thread. A failure ends the
 * process. */
void agents_load(JavaVM *vm);
/* Whether an agent has asked to watch the JDK boot, which then cannot come from a snapshot. */
bool agents_watch_boot(void);
/* JNI works, but the JDK has yet to boot. This is left out when it comes from a snapshot. */
void agents_start_early(Thread *thread);
/* The module system is up. */
void agents_start(Thread *thread);
/* The JDK is ready for the program. Java agents run their premain methods now. */
void agents_go_live(Thread *thread);
/* Whether any agent has been loaded. */
bool agents_are_present(void);
/* Posts VMDeath and unloads the agents, unless that has been done. */
void agents_end(Thread *thread);

/* Loads an agent into the running VM, and calls its Agent_OnAttach. `name` is a library's path, or
 * else its name as -agentlib takes it; `options` may be NULL. The caller has a java.lang.Thread.
 * Prints the answer of the attach protocol's `load` to `out`: "return code: N" if the function was
 * called, and then returns true, or else what is wrong. Leaves no exception pending. */
bool agents_attach(Thread *thread, const char *name, bool is_path, const char *options, FILE *out);
