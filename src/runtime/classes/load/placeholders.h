/* The classes that threads are in the middle of loading, as HotSpot's table of placeholders has
 * them. They reveal a class that is its own supertype (JVMS 5.3.5), and a loader that is already
 * being asked for a name. Each placeholder is a local variable of its thread. These functions take
 * loading_lock, and never run a GC. */
#pragma once

#include "runtime/metadata/loader_data.h"

typedef enum LoadAction { CALLING_LOAD_CLASS, LOADING_SUPERTYPES } LoadAction;

typedef struct Placeholder {
  LoadAction action;
  const Loader *loader;
  const Thread *thread;
  const Symbol *name;
  const Symbol *supertype; /* the one that the thread is asking a Java loader for, or NULL */
  bool is_awaited;         /* by another thread; guarded by the monitor of a serial loader */
  struct Placeholder *next;
} Placeholder;

/* Fails if the thread has such a placeholder already, which means that it has gone in a circle. */
bool placeholder_add(Placeholder *placeholder);
void placeholder_remove(const Placeholder *placeholder);
/* The newest placeholder that matches. A NULL `thread` or `name` matches any. */
Placeholder *placeholder_find(LoadAction action, const Loader *loader, const Thread *thread,
                              const Symbol *name);
/* Sets `supertype`. Fails if other threads are loading that class, and in turn need one of this
 * thread's. A thread usually finds a circle by going all the way round it. But a Java loader holds
 * a lock for each class that it is loading, so two threads that enter a circle at different classes
 * would each wait for the other's. */
bool placeholder_set_supertype(Placeholder *placeholder, const Symbol *supertype);
