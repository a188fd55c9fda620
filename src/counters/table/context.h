/* Contexts: the sets of counters that code adds to, and the links between them. A bank is an array
 * of counters that slots index. A context for one method holds only that method's slots, behind a
 * bank pointer that is offset to match, so the code that counts is the same in every context.
 *
 * With --stacks a compiler has a million contexts, and their size decides its speed. So all of a
 * thread's lie in one ContextSpace, and refer to each other by 32-bit distances. Nothing here
 * collects, throws or locks. */
#pragma once

#include "counters/plan/plan.h"

/* Whose work is being counted. */
typedef enum BankKind {
  BANK_PROGRAM,
  BANK_VM,
  BANK_OUTSIDE, /* outside the region of --only; reported with the VM's */
  BANK_MUTED,   /* within an intrinsic; never read */
  BANK_KIND_COUNT,
} BankKind;

#define BANK_BYTES (BANK_SLOTS * sizeof(uint64_t))

/* A thread's reservations lie large powers of two apart, and a processor that tells addresses by
 * their low bits takes the busy first words of one for those of another. On AMD's they evict each
 * other from L1 at every access. So their contents start at different multiples of this. */
enum { STAGGER_BYTES = 1216 };

typedef enum ContextKind {
  CONTEXT_FLAT,    /* has every slot; there is one for each BankKind */
  CONTEXT_METHOD,  /* has the slots of one method */
  CONTEXT_ACCOUNT, /* stands for a call in the user's code; has every slot, or none */
} ContextKind;

/* A cached edge from a context. Its key is the `number` of a CountPlan, a CountedCall or a
 * FlushPlan (pending.h), and it leads to the context or the counters for that. */
typedef struct ContextLink {
  uint32_t key;     /* 0 in an empty entry */
  int32_t distance; /* in bytes, from the context */
} ContextLink;

/* Added to a plan's number, this makes the key from an account to the method's counters. */
enum { COUNTERS_KEY = 1 << 30 };

typedef struct CountContext {
  uint64_t *bank; /* NULL in most accounts */
  /* The links are a hash table, probed linearly from the key's entry up to an empty one. The mask
   * applies to the key times the size of an entry. */
  int32_t links_distance;
  uint32_t link_mask;
  int32_t flat_bank_distance; /* of the same kind: for named counters and machine instructions */
  int32_t parent_distance;
  MetaRef subject;        /* a method's CountPlan, or an account's CountedCall */
  uint32_t index : 24;    /* in its table's tree */
  uint32_t bank_kind : 2; /* a BankKind */
  uint32_t kind : 2;      /* a ContextKind */
  bool is_charged : 1;    /* it is an account, or a library's method that works for one */
  bool has_events : 1;    /* it has counted in a slot outside its bank */
} CountContext;

typedef struct Account {
  CountContext context;
  uint64_t searches; /* how often compiled code has looked for counters among its links */
} Account;

/* One reservation, which costs memory only where it is touched. */
typedef struct ContextSpace {
  CountContext *flat; /* by BankKind */
  char *next, *small_end;
  char *transient;              /* what is handed out from the end downward begins here */
  ContextLink *spare_links[32]; /* outgrown tables, by the logarithm of their size */
} ContextSpace;

/* Makes the flat contexts too. */
void context_space_init(ContextSpace *space);
void context_space_free(ContextSpace *space);
/* Returns zeroed memory. A full space is fatal. */
void *context_space_alloc(ContextSpace *space, size_t size_bytes);
/* The same, for what a table's last reading has no need of afterwards. Each lies below the last. */
void *context_space_alloc_transient(ContextSpace *space, size_t size_bytes);
/* Gives back the transient memory below `end`, once there is enough of it. */
void context_space_release_transient(ContextSpace *space, void *end);
/* Whether the rest is needed for the links and counters of the contexts that exist. */
bool context_space_is_crowded(const ContextSpace *space);

CountContext *context_new_method(ContextSpace *space, CountContext *parent, const CountPlan *plan);
CountContext *context_new_account(ContextSpace *space, CountContext *parent,
                                  const CountedCall *call);

static inline void *context_at(const CountContext *context, int32_t distance) {
  return (char *)context + distance;
}

/* A flat context is its own parent. */
static inline CountContext *context_parent(const CountContext *context) {
  return context_at(context, context->parent_distance);
}

static inline const CountPlan *context_plan(const CountContext *method) {
  return meta_address(method->subject);
}

static inline const CountedCall *context_call(const CountContext *account) {
  return meta_address(account->subject);
}

/* Returns what the link with this key leads to, or NULL. */
void *context_follow(const CountContext *context, uint32_t key);
/* Adds a link to something in the same space, and returns `to`. */
void *context_link(ContextSpace *space, CountContext *context, uint32_t key, void *to);
uint32_t context_link_count(const CountContext *context);

/* These take any slot of a method that counts in the context, be it that of a rare event. */
uint64_t context_read(const CountContext *context, CounterSlot slot);
void context_add_to_slot(ContextSpace *space, CountContext *context, CounterSlot slot,
                         uint64_t amount);
/* Adds all of a context's counts to `sum`, which lies in `space`. */
void context_add_all(ContextSpace *space, CountContext *sum, const CountContext *context);
/* Zeroes the counts of a method's context. */
void context_clear(CountContext *method);
