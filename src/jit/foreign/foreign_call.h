/* The calls of java.lang.foreign: downcalls from Java to C, and upcalls from C to Java.
 *
 * The JDK's Java code knows the C calling convention. It takes structs apart, and tells the VM the
 * register or stack slot of each primitive that is left. So the stubs only move values, and are the
 * same code on every target. Calls that are alike share one stub, which is never freed. */
#pragma once

#include "jit/code/code.h"
#include "runtime/runtime.h"

typedef enum StorageKind {
  STORAGE_REGISTER,
  STORAGE_STACK,
  /* The rest are for the stub itself, and C never sees them. */
  STORAGE_FUNCTION,      /* the address that a downcall calls */
  STORAGE_RETURN_BUFFER, /* the address of memory for results that take several registers */
  STORAGE_ERRNO,         /* the address at which a downcall saves errno */
  STORAGE_OFFSET, /* an offset in the array, or from the null, that is the parameter before */
} StorageKind;

/* Where a parameter or a result is on C's side of the call. */
typedef struct Storage {
  StorageKind kind;
  uint32_t place; /* a Reg, or an offset in bytes from the caller's stack pointer */
} Storage;

enum { MAX_FOREIGN_PARAMETERS = 255, MAX_FOREIGN_RESULTS = 4 };

typedef struct ForeignCall {
  Symbol *descriptor; /* of Java's side. It is void if there is a return buffer */
  bool is_critical;   /* the downcall is short, and its thread holds off collections meanwhile */
  uint32_t result_count;
  Storage results[MAX_FOREIGN_RESULTS];
  Storage parameters[MAX_FOREIGN_PARAMETERS];
} ForeignCall;

/* ---- For the JDK's natives. These do not collect, and give NULL if the code range is full. ----
 */

/* A static method that makes the downcall. */
Method *downcall_method(const ForeignCall *call);

/* Gives the caller, which the VM has never seen, a Thread that is safe. */
typedef Thread *ThreadAttacher(void);

/* A new C function that calls `method_handle`. All upcalls have the same `attach`. */
const void *upcall_new(const ForeignCall *call, Object *method_handle, ThreadAttacher *attach);
/* Calls that have already reached Java code may finish. */
void upcall_free(const void *function);

/* ---- For the two kinds of stub ---- */

/* Returns the stub that `compile` has made for such a call before, or else has it make one. */
typedef Code *StubCompiler(const ForeignCall *call, const void *context);
const Code *foreign_stub_for(const ForeignCall *call, Map *stubs_made, StubCompiler *compile,
                             const void *context);

/* The JDK gives each general register a word of a return buffer, and each vector register two. */
enum {
  VECTOR_STORAGE_BYTES = 16,
  RETURN_BUFFER_BYTES = MAX_FOREIGN_RESULTS * VECTOR_STORAGE_BYTES
};

/* Loads the result registers from the return buffer, or stores them there. */
void emit_return_buffer(Masm *m, const ForeignCall *call, Address buffer, bool is_load);
