/* Remembered profiles: what one run learnt about a method, carried into a snapshot so that later
 * runs start with it. They link calls ahead of need, and let the optimizer start sooner, with the
 * branches and receivers that the method is going to meet.
 *
 * A remembered profile is only a hint. It may name classes that this run never loads, and it counts
 * for no more than a few hundred calls, so a run that behaves otherwise soon outweighs it. */
#pragma once

#include "jit/code/method_state.h"

#include <stdio.h>

/* Writes the profile of a method that has a MethodState, in a multiple of 4 bytes. Other threads
 * may be running the method. */
void remembered_profile_write(FILE *out, const Method *method);

/* Gives the class of this process that stands for the one at `address` in the run, or NULL. */
typedef Class *ClassTranslator(MetaRef address, void *context);

/* Gives `method` the profile at `bytes`, unless it is NULL or has no code. No Java code may be
 * running. Returns the end of the profile. */
const char *remembered_profile_restore(const char *bytes, Method *method,
                                       ClassTranslator *translate, void *context);
