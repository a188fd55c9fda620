/* Where the optimizer meets its back end, which turns a finished graph into code and knows the
 * frames of that code. */
#pragma once

#include "jit/code/frames.h"
#include "jit/opt/ir/ir.h"

struct Optimized;

/* ---- The back end's part ---- */

/* Whether the target has one of the optional operations, for inputs of `type`. */
bool backend_supports(Operation op, Type type);

/* Returns code that nothing leads to yet, or NULL with a lasting text in `failure`. Touches no
 * object, so the thread may be safe. `owner` is what backend_owner will answer. */
Code *backend_compile(Graph *graph, struct Optimized *owner, const char **failure);
struct Optimized *backend_owner(const Code *code);

/* Makes the frame leave its optimized code as soon as control is back in it. Its thread is the
 * caller's, or is stopped. Doing so twice is harmless. */
void backend_deoptimize_later(const JavaFrame *frame);

/* For tiering_on_back_edge, whose baseline frame is at the loop for which `code` was compiled:
 * makes the frame go on in that code when the runtime call returns. */
void backend_enter_osr(Thread *thread, const Code *code);

/* ---- What it calls ---- */

/* A frame of `code` is being deoptimized. `cause` is the guard's, or else names the innermost
 * activation's instruction. Can't collect, and leaves `code` in place. */
void optimized_on_deoptimization(Thread *thread, const Code *code, Cause cause);
/* For each frame that a collection meets: keeps the code's constants and classes alive. */
void optimized_trace(const Code *code, Collection *collection);
