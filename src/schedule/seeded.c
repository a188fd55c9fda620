/* The schedule that a seed picks. As in PCT (Burckhardt et al., ASPLOS 2010), threads get random
 * priorities, the first that can run does, and at a few points the priorities change.
 *
 * PCT spreads those changes evenly over the run, and so has to know its length. It would also spend
 * nearly all of them in the hottest loop. Here a point is less likely to be chosen the more often a
 * thread has passed it, so each line of the program gets its share. The seed also picks how many
 * changes there are. Most bugs need one or two, and then a long stretch with none. */
#include "base/options.h"
#include "schedule/member.h"
#include "schedule/steps.h"

enum { VISIT_BITS = 16, QUANTUM_STEPS = 4096, NEVER = 64 };
/* Each change may let a spinning thread waste a quantum, so there must be an end to them. */
enum { MANY_CHANGES = 300 };

typedef struct Strategy {
  /* A point is chosen with a probability of 2^-rarity at a thread's first visit. */
  uint32_t own_rarity, jdk_rarity;
  uint32_t decay;      /* that falls as the visits to the power of half of this */
  uint32_t changes;    /* how many more points may be chosen */
  uint32_t max_quanta; /* for how many a thread may keep the turn, though others are ready */
  uint32_t quantum_steps;
} Strategy;

static uint64_t random_state;
static Strategy strategy;
static uint32_t *visits; /* by a hash of the point and the thread */
/* Those of new threads lie between these two, which move outward. */
static int64_t first_priority, last_priority = UINT32_MAX;
static bool has_read, has_written; /* at the points of the present quantum */

/* SplitMix64, by Steele, Lea and Flood: neighbouring seeds give unrelated sequences. */
static uint64_t next_random(void) {
  uint64_t bits = random_state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

static uint32_t random_below(uint32_t bound) { return (uint32_t)(next_random() % bound); }

#define ONE_OF(choices) (choices)[random_below(COUNT_OF(choices))]

void seeded_begin(void) {
  static const uint32_t jdk_rarities[] = {NEVER, NEVER, 4, 2, 0}; /* beyond the program's own */
  static const uint32_t decays[] = {1, 2, 4, 4, 8, 8};
  static const uint32_t changes[] = {1, 1, 2, 2, 3, 5, MANY_CHANGES, MANY_CHANGES, MANY_CHANGES};
  static const uint32_t quanta[] = {1, 16, 256, 256, 256};
  random_state = options.seed;
  random_state = next_random();
  visits = checked_calloc(1 << VISIT_BITS, sizeof *visits);
  strategy.changes = ONE_OF(changes);
  strategy.own_rarity =
      1 + random_below(strategy.changes == MANY_CHANGES ? 4 : 6) + (strategy.changes < 3);
  strategy.jdk_rarity = strategy.own_rarity + ONE_OF(jdk_rarities);
  strategy.decay = ONE_OF(decays);
  strategy.quantum_steps = QUANTUM_STEPS + random_below(QUANTUM_STEPS);
  strategy.max_quanta = ONE_OF(quanta);
}

int64_t seeded_quantum_steps(void) { return strategy.quantum_steps; }

void seeded_admit(ScheduleMember *member) {
  member->priority = random_below(UINT32_MAX);
  member->salt = random_below(UINT32_MAX);
}

void seeded_note_yield(ScheduleMember *member) { member->priority = ++last_priority; }

/* Threads that keep the turn to themselves may be waiting for one that is behind them. Each time
 * that one is suspected of this, the next is suspected sooner. */
void seeded_note_block(ScheduleMember *member) {
  if (!schedule.ready.first || member_is_housekeeper(member) ||
      ++member->quanta < strategy.max_quanta)
    return;
  strategy.max_quanta -= strategy.max_quanta / 2;
  member->quanta = 0;
  seeded_note_yield(member);
}

/* A thread that reads and never writes is likely to be spinning. */
void seeded_note_quantum(ScheduleMember *member) {
  bool only_reads = has_read && !has_written;
  has_read = has_written = false;
  (only_reads && schedule.ready.first ? seeded_note_yield : seeded_note_block)(member);
}

bool seeded_preempts_at(const ScheduleMember *member, uint32_t point) {
  *(point & POINT_WRITES ? &has_written : &has_read) = true;
  uint32_t rarity = point & POINT_IS_OWN ? strategy.own_rarity : strategy.jdk_rarity;
  if (strategy.changes == 0 || rarity >= NEVER) return false;
  uint32_t *count = &visits[(point ^ member->salt) * 0x9e3779b9U >> (32 - VISIT_BITS)];
  *count += *count < UINT32_MAX;
  rarity += (31 - (uint32_t)__builtin_clz(*count)) * strategy.decay / 2;
  return rarity < NEVER && next_random() >> (64 - rarity) == 0;
}

/* Putting the holder last leaves it where it is for as long as any other can run. Putting another
 * first lets it go on as soon as that one blocks. */
void seeded_preempt(void) {
  strategy.changes--;
  if (random_below(4) > 0) {
    seeded_note_yield(schedule.holder);
    return;
  }
  ScheduleMember *chosen = schedule.ready.first;
  for (uint32_t skipped = random_below(schedule.ready.count); skipped > 0; skipped--)
    chosen = chosen->next;
  chosen->priority = --first_priority;
  turns_make_ready(chosen);
}
