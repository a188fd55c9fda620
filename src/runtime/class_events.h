/* The events about classes and their code that the runtime posts to agents. agent_events.h says
 * how to call them, and jdk/jvmti/ implements them. */
#pragma once

#include "runtime/agent_events.h"

/* A class file on its way through the agents' ClassFileLoadHooks. */
typedef struct Transformation {
  Loader *loader;
  const char *name; /* may be NULL */
  Object *protection_domain;
  Class *redefined; /* NULL if the class is being loaded */
  bool is_retransformation;
  Extent bytes; /* the file, which the agents may replace */
  /* The file as the first agent that can retransform got it, if such an agent has changed it. */
  Extent base_bytes;
  void *owned[2]; /* those of the two that transformation_free has to free */
} Transformation;

void agents_transform(Thread *thread, Transformation *transformation);

static inline void transformation_free(Transformation *transformation) {
  free(transformation->owned[0]);
  free(transformation->owned[1]);
}

void agents_post_class_load(Thread *thread, Class *class);
/* Called whenever agents_watch_classes is set. Posts ClassPrepare if `mark_linked` returns true. */
void agents_prepare_class(Thread *thread, Class *class, bool (*mark_linked)(Class *class));
/* Waits until another thread's ClassPrepare has been handled, as a debugger sets its breakpoints
 * then, and no code of the class may run before. */
void agents_await_preparation(Thread *thread, const Class *class);

/* These two run no agent's code, and come with the world stopped. */
void agents_before_redefinition(const Class *class);
void agents_after_redefinition(Class *class);

/* Returns the function to bind, which an agent may have replaced. */
const void *agents_post_native_bind(Thread *thread, Method *method, const void *function);
/* Looks in the agents' libraries, which may hold the functions of any class's native methods. */
const void *agents_find_symbol(const char *name);
/* The name that a native method had before agents put their prefixes to it. */
const char *agents_strip_prefixes(const char *name);
/* The method itself if it is native, or else the native one that agents have wrapped in it, or
 * NULL. */
Method *agents_find_wrapped_native(const Method *wrapper);

/* These only queue events, and may be called with locks held. The first two need a running thread.
 * A class that has woken from a snapshot brings its code with it. */
void agents_note_class_code(const Class *class);
void agents_note_code_loaded(const Code *code);
void agents_note_code_unloaded(const Code *code);
