/* What optimized code records about each site, a place where its frame may be stopped. The code's
 * table is a RecordTable, whose bytes are numbers of 7 bits a byte, the lowest first:
 *
 *     site        action, state, handler?, counts?, references, detail, two locations, virtuals,
 *                 locks
 *     references  a set of registers, a count, and that many slots
 *     state       a StateHead, a location for each value
 *     virtual     class, length, lock count, whether it is a box, field count; each field's
 *                 offset, type and location. A vector in a slot fills a whole array, and has the
 *                 size of its lanes for an offset.
 *     locks       a count, and the location of each allocated object whose lock was elided
 *
 * A state is named by its offset, and 0 is none. Sites share the states that come out the same,
 * which those of the callers mostly do. A slot is its offset from fp, in words. */
#pragma once

#include "counters/table/pending.h"
#include "jit/code/frames.h"
#include "jit/profile/speculation.h"

/* What happens at a site. All but the calls are traps: they call a stub that saves every register
 * and then performs the action. So a slow path is one instruction, and needs no spare register. */
typedef enum SiteAction {
  ACTION_CALL,          /* detail: the Type of the result */
  ACTION_CATCHING_CALL, /* the same, with a handler */
  ACTION_FAULT_EXIT,    /* nothing stops here: a fault jumps to the handler */
  ACTION_DEOPTIMIZE,    /* detail: a DeoptCause */
  ACTION_CHECK_STACK,
  ACTION_POLL,
  ACTION_TICK,      /* detail: a RuntimeCall */
  ACTION_NEW,       /* a Class; detail: the register for the result */
  ACTION_NEW_ARRAY, /* the same, and a length */
  ACTION_LOCK,      /* an object */
  ACTION_UNLOCK,
} SiteAction;

static inline bool action_is_trap(SiteAction action) { return action >= ACTION_DEOPTIMIZE; }

/* The low bits of a location. The rest is its number. */
typedef enum LocationKind {
  LOCATION_DEAD,     /* the number says how many values in a row */
  LOCATION_REGISTER, /* all 64 bits */
  LOCATION_INT_REGISTER,
  LOCATION_SLOT,
  LOCATION_CONSTANT, /* a Value follows */
  LOCATION_HANDLE,
  LOCATION_VIRTUAL, /* an object that was never allocated; an index among the site's */
  LOCATION_SUM, /* the number is a Type; a location follows, and a constant to add to its value */
} LocationKind;

enum { LOCATION_KIND_BITS = 3, SITE_OPERAND_COUNT = 2 };

typedef struct RecordTable {
  struct Optimized *owner;
  /* In a counting run: the counters whose bank a frame keeps just above its saved pc, or NULL. */
  const struct FlushPlan *kept_flushes;
  /* A frame that is to be deoptimized returns to the trap at this offset, which ends the code. The
   * address that it had is kept at `saved_pc_offset` from its fp. */
  CodeOffset exit_offset;
  int32_t saved_pc_offset;
  bool has_scoped_access;  /* it has inlined a @Scoped method: see jdk/natives/scoped_memory.c */
  uint32_t site_records[]; /* the offset of each Site's, among the bytes that follow */
} RecordTable;

static inline const RecordTable *record_table(const Code *code) { return code_table(code); }

static inline const uint8_t *record_exit(const Code *code) {
  return code_address(code, record_table(code)->exit_offset);
}
static inline const uint8_t *record_bytes(const Code *code) {
  return (const uint8_t *)(record_table(code)->site_records + code->site_count);
}

/* Signed numbers are stored with their sign in the lowest bit. */
static inline uint64_t zigzag(int64_t number) {
  return (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
}

static inline int64_t unzigzag(uint64_t bits) { return (int64_t)(bits >> 1 ^ -(bits & 1)); }

static inline uint64_t cause_pack(DeoptCause cause) {
  return (uint64_t)cause.method << 24 | (uint64_t)cause.bci << 8 | cause.reason;
}

static inline DeoptCause cause_unpack(uint64_t bits) {
  return (DeoptCause){(MetaRef)(bits >> 24), (uint16_t)(bits >> 8), (uint8_t)bits};
}

static inline uint64_t record_number(const uint8_t **next) {
  uint64_t number = 0;
  for (uint32_t shift = 0;; shift += 7) {
    uint8_t byte = *(*next)++;
    number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return number;
  }
}

/* What the trap stub keeps just below its fp. */
typedef struct TrapRegisters {
  Value regs[2 * FIRST_FLOAT_REG];
} TrapRegisters;

static inline TrapRegisters *frame_registers(const JavaFrame *frame) {
  return (TrapRegisters *)frame->callee_fp - 1;
}

typedef struct SiteRecord {
  SiteAction action;
  uint32_t state;
  CodeOffset handler_offset;
  SiteCounts *site_counts; /* in a counting run: the counts that are not yet added here */
  const uint8_t *references;
} SiteRecord;

/* The start of a state. Stack traces read little else, so it is stored as it is, unaligned. */
typedef struct StateHead {
  uint32_t caller;
  MetaRef method;
  uint16_t bci;
  uint16_t slot_count : 14;
  uint16_t resume : 2; /* a ResumeMode */
} StateHead;

/* The decoded state of one activation, inlined or not. */
typedef struct StateRecord {
  uint32_t caller;
  Method *method;
  uint32_t bci;
  ResumeMode resume;
  uint32_t slot_count;
  const uint8_t *locations;
} StateRecord;

/* Reads values from a stopped frame. */
typedef struct ValueReader {
  const JavaFrame *frame;
  const uint8_t *next;
  Object **virtuals; /* without them, a virtual object reads as null */
  uint32_t dead_count;
} ValueReader;

/* Whether deoptimize_later has marked the frame. */
bool frame_is_marked(const JavaFrame *frame);
SiteRecord record_of_site(const JavaFrame *frame);
SiteRecord record_of_site_at(const Code *code, uint32_t index);

static inline StateRecord record_of_state(const Code *code, uint32_t state) {
  const uint8_t *start = record_bytes(code) + state;
  StateHead head;
  memcpy(&head, start, sizeof head);
  return (StateRecord){head.caller, meta_address(head.method), head.bci,
                       head.resume, head.slot_count,           start + sizeof head};
}

/* Returns the site's detail, and leaves the reader at its operands. */
uint64_t record_detail(const JavaFrame *frame, SiteRecord site, ValueReader *reader);
/* Reads the next value, which is zero if it is dead. */
Value record_value(ValueReader *reader);
/* Reads the next value, which is a vector, and returns its bytes. */
const uint8_t *record_vector(ValueReader *reader);
/* The next value's index among the site's virtual objects, or -1 if it is none of them. */
int32_t record_virtual_index(const ValueReader *reader);
