/* The objects of the Vector API, which are boxes around lanes. The intrinsics unbox each operand
 * and box each result, and folding cancels most of that. A pass then removes the boxes that are
 * left. */
#pragma once

#include "jit/opt/lanes/lanes.h"
#include "jit/opt/vectors/species.h"

/* `state` is one from which to resume if the object has to be allocated here, or NULL. */
Node *put_vector_box(Cursor *at, Class *class, Node *lanes, FrameState *state);
/* The object is known to be an instance of the class. */
Node *put_vector_unbox(Cursor *at, Class *class, Node *object);

/* Makes the phis of boxes into phis of lanes, each with a box after it. */
void unbox_vector_phis(Graph *graph);
/* The pass. It leaves no VECTOR_BOX. */
void remove_vector_boxes(Graph *graph);
