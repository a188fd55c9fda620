/* The verifier's insides. It makes one pass over each method, keeping the types of the current
 * frame; wherever control flow joins, the class file supplies a frame, which must accept them. A
 * type "accepts" another if that is assignable to it.
 *
 *   verify.c        classes, methods, handlers and errors
 *   types.c         subtyping, and the queries about other classes
 *   stack_map.c     reading the supplied frames, and matching them
 *   frame.c         the current frame
 *   instructions.c  the rules of instructions
 *   members.c       those of field access and invocation
 *
 * Where the stock JVM departs from the specification, so does this, and the first line of each
 * message is the stock JVM's. Every check returns false once it has set the verdict. */
#pragma once

#include "classfile/verify/locals.h"
#include "classfile/verify/verify.h"

/* A method descriptor's types, a slot each. A field descriptor has only a result. */
typedef struct Descriptor {
  VType result; /* VTYPE_TOP for void */
  uint32_t slot_count;
  VType slots[];
} Descriptor;

typedef struct TypeFrame {
  Locals *locals;
  VType *stack;
  uint32_t depth;
  bool is_this_uninitialized;
} TypeFrame;

/* Work that can be superlinear in the method's size is charged to a budget of steps. */
enum { SLOTS_PER_STEP = 16 };

/* What is known of a bci. */
typedef struct BciInfo {
  const TypeFrame *frame; /* from the stack map */
  bool is_instruction;
  uint16_t first_handler; /* 1 more than a row of the exception table that starts here, or 0 */
} BciInfo;

typedef struct MethodCheck {
  Arena arena;
  Bytecode code;
  const Descriptor *descriptor;
  BciInfo *bci_info;
  LocalsSpace space;
  TypeFrame frame;
  uint32_t bci;

  uint16_t *next_handlers;        /* by row: continues `first_handler` */
  LIST(uint16_t) open_handlers;   /* rows whose range has started, and may have ended */
  uint32_t checked_handler_count; /* how many of them are known to accept `checked` */
  TypeFrame checked;              /* the frame that was last checked against the handlers */
} MethodCheck;

typedef struct AnsweredQuery {
  HierarchyQuery query;
  QueryAnswer answer;
} AnsweredQuery;

typedef struct Verifier {
  Arena arena;
  const ClassFile *file;
  Verification *request;
  Verdict verdict;
  VType this_type, object_type;
  const Descriptor **descriptors; /* by pool index */
  LIST(AnsweredQuery) queries;
  uint32_t *query_table; /* 1 more than their indices, hashed */
  uint32_t query_mask;
  const char *reason; /* the details of the error that is about to be reported */
  MethodCheck method;
} Verifier;

/* ---- verify.c ---- */

/* Rejects the class with a VerifyError at the current instruction, unless it has a verdict. */
bool verify_fail(Verifier *v, const char *format, ...) PRINTF_LIKE(2, 3);
/* Rejects the class with a ClassFormatError. */
bool verify_fail_format(Verifier *v, const char *fault);
/* Fails once the method has taken too many steps. */
bool verify_is_within_limit(Verifier *v);
/* Checks the locals against the handlers that cover the current instruction. */
bool verify_handlers(Verifier *v, bool is_this_uninitialized);

/* ---- types.c ---- */

void vtypes_init(Verifier *v);
/* The type that a Class entry of the pool names. */
VType vtype_of_class(const Verifier *v, uint32_t index);
/* The type that a field descriptor names. */
VType vtype_of_text(const char *descriptor);
/* The types in the descriptor of a Utf8 entry, and of an entry that has a NameAndType. */
const Descriptor *vtypes_of_descriptor(Verifier *v, uint32_t index);
const Descriptor *vtypes_of_member(Verifier *v, uint32_t index);
/* VTYPE_TOP if the name would be too long. */
VType vtype_array_of(Verifier *v, VType component);
const char *vtype_text(Verifier *v, VType type);

/* These ask the VM about classes. If one cannot be loaded, they set the verdict and are false. */
bool vtype_accepts_other(Verifier *v, VType to, VType from);
/* Whether the Fieldref or Methodref may only be used on instances of this class (JVMS 4.10.1.8). */
bool vtype_is_protected(Verifier *v, uint32_t index);

static inline bool vtype_accepts(Verifier *v, VType to, VType from) {
  return to == from || vtype_accepts_other(v, to, from);
}

/* Like vtype_accepts, but sets `reason` if not. `place` and `index` say where `from` is. */
bool vtype_expect(Verifier *v, VType to, VType from, const char *place, uint32_t index);

/* ---- stack_map.c ---- */

/* Sets up the method's first frame, and those in `bci_info`. */
bool stack_map_read(Verifier *v);
/* Whether `from` is assignable to `to`. If not, it sets `reason` for the caller to report. */
bool stack_map_accepts(Verifier *v, const TypeFrame *to, const TypeFrame *from);
/* Returns the frame at a branch target. If there is none, it rejects the class and returns NULL. */
const TypeFrame *stack_map_at_target(Verifier *v, uint32_t target);
bool stack_map_check_jump(Verifier *v, uint32_t target);

/* ---- frame.c: a long or double counts as one value ---- */

bool frame_push(Verifier *v, VType type);
bool frame_pop(Verifier *v, VType expected);
/* Like frame_pop, and also gives the type that was popped. */
bool frame_take(Verifier *v, VType expected, VType *actual);
bool frame_load(Verifier *v, uint32_t local, VType expected, VType *actual);
bool frame_store(Verifier *v, uint32_t local, VType type);
bool frame_shuffle(Verifier *v, Opcode opcode);
/* After a constructor, all copies of its receiver are of `type`. */
void frame_initialize(Verifier *v, VType uninitialized, VType type);

/* ---- instructions.c and members.c ---- */

bool verify_instruction(Verifier *v, Opcode opcode);
bool verify_field_access(Verifier *v, Opcode opcode, uint32_t index);
bool verify_invocation(Verifier *v, Opcode opcode, uint32_t index);
