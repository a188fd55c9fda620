/* The heap as a graph, for heap dumps and the heap walks of agents: its roots by kind, and the
 * references of each object. heap_walk (heap/heap.h) visits the objects themselves.
 *
 * The world is stopped for all of these, so an object's address is its identity. A visitor must not
 * allocate on the heap. It is never given null, and may be given an object several times. */
#pragma once

#include "runtime/execution.h"
#include "runtime/thread.h"

typedef enum RootKind {
  ROOT_THREAD,     /* a java.lang.Thread that is running, or mounted */
  ROOT_FRAME,      /* a value in a Java frame, or an argument of a native method */
  ROOT_JNI_LOCAL,  /* a local handle */
  ROOT_JNI_GLOBAL, /* a global handle, of native code or of the VM */
  ROOT_MONITOR,    /* an object whose lock the thread holds */
  ROOT_CLASS,      /* the mirror of a class that is never unloaded */
  ROOT_OTHER,      /* whatever else the VM holds, as in its C frames */
} RootKind;

typedef struct Root {
  RootKind kind;
  Object *object;
  Thread *thread; /* whose root it is, or NULL */
  /* For ROOT_FRAME. The values of inlined activations all count as the innermost one's. The depth
   * is the number of steps from frames_first, so it counts hidden frames too. */
  const JavaFrame *frame;
  uint32_t depth;
} Root;

typedef void RootVisitor(const Root *root, void *context);

/* Comes in the `work` of thread_stop_world. A thread's ROOT_THREAD precedes its other roots. */
void heap_graph_visit_roots(RootVisitor *visit, void *context);

typedef enum EdgeKind {
  EDGE_FIELD,   /* an instance field; a Reference's referent is one too */
  EDGE_STATIC,  /* from a mirror, a static field of its class */
  EDGE_ELEMENT, /* of an array */
  /* A field that the VM has added for itself. These lead from a ClassLoader to its classes and
   * their resolved constants, and from a continuation to what its frames hold. */
  EDGE_HIDDEN,
} EdgeKind;

typedef struct Edge {
  EdgeKind kind;
  Object *target;
  const Field *field; /* for EDGE_FIELD and EDGE_STATIC */
  int32_t index;      /* for EDGE_ELEMENT */
} Edge;

typedef void EdgeVisitor(const Edge *edge, void *context);

/* Visits all that the object keeps alive but its own class. A mirror must be reachable, as the
 * class of a dead one may be gone. */
void heap_graph_visit_edges(Object *object, EdgeVisitor *visit, void *context);

/* The Field at this offset in the instances of a class, or NULL if the VM has added that one. */
const Field *heap_graph_field_at(const Class *class, uint32_t offset);
