/* The code cache: an allocator for the range of addresses that holds all generated code, and the
 * map from a pc to its code. It has its own lock, and never runs a GC. A piece of code is laid out
 * as
 *
 *     Code | instructions | Sites | a table that its kind defines */
#pragma once

#include "classfile/opcodes.h"
#include "jit/asm/buffer.h"
#include "runtime/metadata/class.h"

typedef enum CodeKind {
  CODE_STUB,          /* has no frame that a walk would show */
  CODE_DIRECT_NATIVE, /* or a downcall: its frame holds no reference */
  CODE_JNI_NATIVE,
  CODE_BASELINE,
  CODE_OPTIMIZED,
  CODE_FREE, /* a piece of the range that holds no code */
} CodeKind;

/* In place of a loop's bci, for code that is entered by a call and not by on-stack replacement. */
enum { NO_OSR = -1 };

struct Code {
  Method *method; /* NULL for the shared stubs */
  Code *next;     /* among the code that is unloaded with it, unless it never is */
  uint32_t size_bytes;
  uint32_t instruction_bytes;
  uint32_t frame_bytes;
  uint32_t site_count : 28;
  uint32_t kind : 4; /* a CodeKind */
  uint8_t instructions[];
};

typedef enum SiteKind {
  SITE_CALL,       /* of a Java method */
  SITE_RUNTIME,    /* a call of the runtime */
  SITE_OUTSIDE,    /* a runtime call outside the body: no handler applies, no lock is held */
  SITE_RESUME,     /* the start of an instruction: see baseline_resume_point */
  SITE_FAULT,      /* just past an access that is meant to fault if its object is null */
  SITE_FAULT_EXIT, /* where a vectorized loop goes on if it faults. No frame stops here */
} SiteKind;

/* A call or faulting access, at which a frame may be found stopped. Sites are sorted by offset. */
typedef struct Site {
  uint32_t offset : 29; /* of the return address */
  uint32_t kind : 3;    /* a SiteKind */
  uint16_t bci;
  union {
    uint16_t stack_depth; /* in baseline code: how many slots of the operand stack are stored */
    uint16_t
        access_bytes; /* of an optimized site for faults: the length of the code that may fault */
  };
} Site;

/* The instructions and sites of a piece of code that has yet to be installed. */
typedef struct Assembly {
  Masm masm;
  LIST(Site) sites[2]; /* hot, then cold, with offsets in their own sections */
  bool is_reserved;    /* code_space_reserve has set room aside for it */
} Assembly;

static inline void assembly_add_site(Assembly *assembly, SiteKind kind, Bci bci,
                                     uint32_t stack_depth) {
  Position position = masm_position(&assembly->masm);
  LIST_PUSH(assembly->masm.arena, &assembly->sites[position.is_cold],
            (Site){position.offset, kind, (uint16_t)bci.value, {(uint16_t)stack_depth}});
  masm_end_block(&assembly->masm);
}

/* Makes room for `top_bytes` of code in all. False if the range or the system has none. */
bool code_space_commit(size_t top_bytes);
/* How much of the range has been used at some time. */
size_t code_space_top_bytes(void);
size_t code_space_used_bytes(void);
/* Whether the optimizer may add code. The last quarter of the range is left to the baseline. */
bool code_space_is_roomy(void);
/* Reserves room for code that will be needed where no error can be thrown. False if full. */
bool code_space_reserve(size_t size_bytes);
void code_space_unreserve(size_t size_bytes);
/* Visits the memory that a snapshot has to hold. */
void code_space_visit(ExtentVisitor *visit, void *context);

/* Visits all code. The world is stopped, and `visit` takes no lock of code. */
void code_space_visit_code(void (*visit)(const Code *code, void *context), void *context);

/* Whether the calling thread may compile `method`, which may be NULL, into the emergency reserve.
 * That is for the JDK's threads that process references, which an error would end for good. */
bool code_may_use_reserve(const Method *method);

/* Places the code, with room for a table. NULL if the code range is full. */
Code *code_install(const Assembly *assembly, CodeKind kind, Method *method, uint32_t frame_bytes,
                   uint32_t table_bytes);
/* No frame may be running the code, and no entry or cell may point to it. */
void code_free(Code *code);
/* How often that has been called. */
uint32_t code_freed_count(void);

/* The code that a return address, or any address just past the start of an instruction, is in. NULL
 * if there is none. Safe in a signal handler. */
const Code *code_at(const void *pc);

static inline const uint8_t *code_address(const Code *code, CodeOffset offset) {
  return code->instructions + offset.value;
}

static inline const Site *code_sites(const Code *code) {
  return (const Site *)(code->instructions + align_up(code->instruction_bytes, sizeof(Site)));
}

static inline void *code_table(const Code *code) {
  return (void *)(code_sites(code) + code->site_count);
}

/* The first site at or after `pc`, or NULL. */
const Site *code_find_site(const Code *code, const void *pc);
/* The same, but it asserts that there is one. */
const Site *code_site_at(const Code *code, const void *pc);
