#pragma once

#include "jit/opt/build/builder.h"

void build_graph(Compilation *c);
/* Builds the scope's outline from the cursor, with the frame as the scope has it. */
void build_regions(Builder *b);
/* Ends an instruction that has several ways to its result. */
void finish_with(Builder *b, Paths *results, Type type);
/* Builds the callee at the cursor, and adds its returns to `results`. */
void build_inlined(Builder *b, Survey *survey, const Invocation *call, Paths *results);
/* Gives the scope an outline that starts there. */
void start_outline_at(Builder *b, uint32_t bci);

void build_constant(Builder *b, Opcode opcode);
void build_ldc(Builder *b);
void build_local(Builder *b, Opcode opcode);
void build_shuffle(Builder *b, Opcode opcode);
void build_arithmetic(Builder *b, Opcode opcode);
void build_conversion(Builder *b, Opcode opcode);
void build_field(Builder *b, Opcode opcode);
void build_element(Builder *b, Opcode opcode);
void build_new(Builder *b);
void build_new_array(Builder *b, Opcode opcode);
void build_new_multi(Builder *b);
void build_type_test(Builder *b, Opcode opcode);
void build_monitor(Builder *b, Opcode opcode);
void build_if(Builder *b, Opcode opcode);
void build_switch(Builder *b);
void build_return(Builder *b);
void build_jsr(Builder *b);
void build_ret(Builder *b);
void build_invoke(Builder *b, Opcode opcode);

/* NULL if the call is to stay one. */
Survey *choose_to_inline(Builder *b, const Invocation *call);
bool asks_to_be_inlined(const Method *method);
