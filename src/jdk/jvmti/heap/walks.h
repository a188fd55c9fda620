/* Agents' walks of the heap. Each stops the world, and calls back with the caller still running. */
#pragma once

#include "jdk/jvmti/environment.h"

typedef struct WalkRequest {
  Environment *environment;
  jint filter;        /* JVMTI_HEAP_FILTER_ bits */
  const Class *class; /* only its instances are reported, unless it is NULL */
  bool includes_subclasses;
  const jvmtiHeapCallbacks *callbacks;
  void *user_data;
} WalkRequest;

/* Reports each object. */
void walk_objects(Thread *thread, const WalkRequest *request);
/* Reports each reference that can be reached from `start`, or from the roots if that is NULL. */
void walk_references(Thread *thread, const WalkRequest *request, Object *start);
