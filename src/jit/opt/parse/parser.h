/* The optimizer's bytecode parser. It interprets a method abstractly, in one pass over its regions
 * (bytecode blocks, or copies of them), and adds nodes at the cursor, the graph's insertion point.
 * It inlines by calling itself with a new scope, which is one activation's locals and stack. It
 * resolves nothing: an instruction that was never linked deoptimizes. */
#pragma once

#include "jit/opt/build/builder.h"

void build_graph(Compilation *c);
/* Parses the scope's regions, starting at the cursor with the frame as the scope has it. */
void parse_regions(Builder *b);
/* Ends an instruction that has several ways to its result. */
void finish_with(Builder *b, Paths *results, Type type);
/* Builds the callee at the cursor, and adds its returns to `results`. */
void parse_inlined(Builder *b, ProfiledFlow *profile, const Invocation *call, Paths *results);
/* Gives the scope a ParseOrder that starts at `bci`, for a subroutine or for OSR. */
void start_order_at(Builder *b, uint32_t bci);

void parse_constant(Builder *b, Opcode opcode);
void parse_ldc(Builder *b);
void parse_local(Builder *b, Opcode opcode);
void parse_shuffle(Builder *b, Opcode opcode);
void parse_arithmetic(Builder *b, Opcode opcode);
void parse_conversion(Builder *b, Opcode opcode);
void parse_field(Builder *b, Opcode opcode);
void parse_element(Builder *b, Opcode opcode);
void parse_new(Builder *b);
void parse_new_array(Builder *b, Opcode opcode);
void parse_new_multi(Builder *b);
void parse_type_test(Builder *b, Opcode opcode);
void parse_monitor(Builder *b, Opcode opcode);
void parse_if(Builder *b, Opcode opcode);
void parse_switch(Builder *b);
void parse_return(Builder *b);
void parse_jsr(Builder *b);
void parse_ret(Builder *b);
void parse_invoke(Builder *b, Opcode opcode);

/* Takes the receiver of a constructor that is about to be called, and returns the one to use. If a
 * safepoint may have come since its `new`, that is a second object, so that the constructor's
 * stores need no barriers. The first is then only in frame states, and scalar replacement removes
 * it. */
Node *allocate_late(Builder *b, Node *object);

/* Whether to parse the block from `bci` on for each path. The first is so that a test is decided or
 * a boolean never made, and the second is for a new object on which a chain of calls goes on. */
bool splits_for_test(const Scope *s, uint32_t bci, const Paths *paths);
bool splits_for_object(const Builder *b, uint32_t bci, const Paths *results);

/* Returns the callee's flow graph if the call is to be inlined, and else NULL. */
ProfiledFlow *choose_to_inline(Builder *b, const Invocation *call);
bool asks_to_be_inlined(const Method *method);
