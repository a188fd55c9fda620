/* Rewriting frame states, which are shared and so are never changed in place. */
#pragma once

#include "jit/opt/ir/ir.h"

/* Gives what is to stand for a node, which may be the node itself. It is not asked about VIRTUALs.
 */
typedef Node *Substitution(void *context, Node *node);

/* A state with the substitution made throughout, which shares all that did not change. */
FrameState *state_substitute(Graph *graph, FrameState *state, Substitution *substitute,
                             void *context);
