/* Reads a graph in the form that ir_print writes, so that a test can start from a few lines of
 * text.
 *
 * The text has names where the graph has addresses, so all graphs are about one made-up class:
 *
 *     class T { int a, b; T next; static void m(); static long callee(long x); }
 *
 * Every frame state is of `m`, every call is of `callee`, and `metadata` stands for T. Every
 * box of a vector is an Int256Vector. A block's frequency may be left out, and is then 1. Constant
 * and virtual objects, switches, and nodes that hold addresses of counters or C functions cannot be
 * read. */
#pragma once

#include "jit/opt/ir/compilation.h"

typedef struct TestClass {
  Class *class, *vector;
  Method *method, *callee;
} TestClass;

extern TestClass test_class;

/* Reserves the VM's address ranges, and makes the class and a current thread. */
void ir_reader_init(void);
/* Returns a compilation with a verified graph whose blocks are in order. Bad text fails the test.
 */
Compilation *ir_read(const char *text);
void ir_free(Compilation *c);
/* What ir_print writes. The caller frees it. */
char *ir_text(const Graph *graph);
