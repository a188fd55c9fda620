/* Makes a class around a method that a test assembles. */
#pragma once

#include "base/memory/arena.h"
#include "classfile/classfile.h"

typedef LIST(uint8_t) Bytes;

/* All zero is an empty method. */
typedef struct TestMethod {
  Arena arena;
  MetaArena home;
  Bytes code;
  LIST(Handler) handlers;
  Bytes stack_map; /* the whole StackMapTable, if there is one */
  uint32_t max_locals, max_stack;
} TestMethod;

void put_u8(TestMethod *method, Bytes *bytes, uint32_t value);
void put_u16(TestMethod *method, Bytes *bytes, uint32_t value);
void emit(TestMethod *method, Opcode opcode);
/* A load, store or ret, in its wide form if need be. */
void emit_local(TestMethod *method, Opcode opcode, uint32_t local);
/* A branch of three bytes. Returns its bci, for set_target. */
uint32_t emit_branch(TestMethod *method, Opcode opcode, uint32_t target);
void set_target(TestMethod *method, uint32_t branch_bci, uint32_t target);

/* Parses the class T, whose one method is static void m(). */
Bytecode test_method_finish(TestMethod *method);
void test_method_free(TestMethod *method);
