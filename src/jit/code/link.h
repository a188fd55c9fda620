/* Lazy linking for baseline code. A stub calls these when a cell (cells.h) is still empty. They
 * resolve the instruction at which the newest Java frame is stopped, and fill the cell. Resolving
 * may load and initialize classes, so it may collect and throw. */
#pragma once

#include "heap/host.h"
#include "jit/code/stubs.h"

/* Returns the value for this execution, whether or not it could be published. */
uintptr_t link_cell(Thread *thread, LinkCell *cell);
/* Gives the new cell of an instruction a guess, if there is one. */
void link_guess(LinkCell *cell, const Method *method, Opcode opcode, uint32_t pool_index);
/* The same as link_cell without a cell, for a link that needs no class initialized. */
uintptr_t link_once(Thread *thread);
/* Resolves a string literal, and stores its slot in `cell` unless that is NULL. `indices` has the
 * pool index of the String above that of its text. Literals are most of what a run from a snapshot
 * links, and this reads neither the frame nor the class file. */
const Ref *link_string(Thread *thread, Class *from, uint32_t indices, const Ref **cell);

/* These return the Method that the interrupted call goes on to. */
Method *link_direct_call(Thread *thread, DirectCell *cell, SavedArguments *arguments);
Method *link_virtual_call(Thread *thread, CallCell *cell, SavedArguments *arguments);
/* Makes the call at `bci` expect these receivers; `second` may be NULL. No Java code may run. */
void link_expect_receivers(CallCell *cell, const Method *caller, uint32_t bci, Class *first,
                           Class *second);

/* Keeps the arguments of an interrupted call alive and in place. `pins` is an array in the caller's
 * frame, with room for every parameter. */
void link_pin_arguments(const Thread *thread, const Signature *signature, bool has_receiver,
                        SavedArguments *saved, Object **pins);

/* Empties the inline caches that hold a class which is being unloaded. */
void link_sweep(const Collection *collection);
