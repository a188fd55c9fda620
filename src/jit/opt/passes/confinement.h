/* Finds the objects that no other thread can reach, though they may have to be allocated: those
 * that are made in this code, and are only ever stored in others of their kind.
 *
 * It is Steensgaard's analysis. References that may be to the same object are put in one set, and
 * each set has another for what each of its fields may hold. One set stands for all that is shared.
 * The order of the code is ignored, so an object that is ever shared is so from its start. */
#pragma once

#include "jit/opt/ir/ir.h"

typedef struct Confinement Confinement;

Confinement *confinement_analyze(Graph *graph);
bool is_confined(Confinement *confinement, const Node *object);
