/* Replaces the values in frame states. States are shared, so they are copied, never changed. */
#pragma once

#include "jit/opt/ir/ir.h"

/* Returns the replacement of a node, or the node itself. It is never asked about a VIRTUAL. */
typedef Node *Substitution(void *context, Node *node);

/* A state with the substitution made throughout, which shares all that did not change. */
FrameState *state_substitute(Graph *graph, FrameState *state, Substitution *substitute,
                             void *context);
