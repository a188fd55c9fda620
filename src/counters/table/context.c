/* Lays out contexts, their links and their counters. A space starts with the four flat banks, and
 * the rest is handed out in order. A rare event has its slot outside its method's bank, so in a
 * method's context it gets a word of its own, behind a link. */
#include "counters/table/context.h"

#include "base/options.h"
#include "base/os/os.h"

#define FLAT_BYTES (BANK_KIND_COUNT * BANK_BYTES)
/* Added to an event's slot, this makes the key of its link. */
#define EVENT_KEY (1U << 31)
/* A space that has grown this far takes huge pages. */
#define SMALL_SPACE_BYTES (4 * MB)
#define RELEASED_BYTES (2 * MB) /* a huge page, which a smaller step would split */

/* What follows the flat banks. Contexts without links share the empty table. */
typedef struct SpaceHeader {
  char stagger[STAGGER_BYTES];
  CountContext flat[BANK_KIND_COUNT];
  ContextLink no_links[2];
} SpaceHeader;

static size_t space_bytes(void) { return options.count_stacks ? GB : 256 * MB; }

static int32_t distance_to(const CountContext *from, const void *to) {
  return (int32_t)((intptr_t)to - (intptr_t)from);
}

static SpaceHeader *header_of(const ContextSpace *space) {
  return (SpaceHeader *)((char *)space->flat - offsetof(SpaceHeader, flat));
}

static ContextLink *no_links(const ContextSpace *space) { return header_of(space)->no_links; }

void context_space_init(ContextSpace *space) {
  char *banks = os_reserve(FLAT_BYTES + space_bytes());
  if (!banks) fatal_no_memory("a thread's counters");
  SpaceHeader *header = (SpaceHeader *)(banks + FLAT_BYTES);
  *space = (ContextSpace){.flat = header->flat,
                          .next = (char *)(header + 1),
                          .small_end = (char *)header + SMALL_SPACE_BYTES,
                          .transient = (char *)header + space_bytes()};
  for (BankKind bank_kind = 0; bank_kind < BANK_KIND_COUNT; bank_kind++) {
    CountContext *flat = &header->flat[bank_kind];
    uint64_t *bank = (uint64_t *)(banks + bank_kind * BANK_BYTES);
    *flat = (CountContext){.bank = bank,
                           .links_distance = distance_to(flat, header->no_links),
                           .flat_bank_distance = distance_to(flat, bank),
                           .bank_kind = bank_kind};
  }
}

void context_space_free(ContextSpace *space) {
  os_release((char *)header_of(space) - FLAT_BYTES, FLAT_BYTES + space_bytes());
}

static size_t free_bytes(const ContextSpace *space) {
  return (size_t)(space->transient - space->next);
}

static void check_room(const ContextSpace *space, size_t size_bytes) {
  if (UNLIKELY(size_bytes > free_bytes(space)))
    fatal("a thread's calling contexts need more than %zu MB", (size_t)(space_bytes() / MB));
}

static COLD void take_huge_pages(ContextSpace *space) {
  char *end = (char *)header_of(space) + space_bytes();
  os_prefer_huge_pages(space->small_end, (size_t)(end - space->small_end));
  space->small_end = end;
}

void *context_space_alloc(ContextSpace *space, size_t size_bytes) {
  check_room(space, size_bytes);
  space->next += size_bytes;
  if (UNLIKELY(space->next > space->small_end)) take_huge_pages(space);
  return space->next - size_bytes;
}

void *context_space_alloc_transient(ContextSpace *space, size_t size_bytes) {
  check_room(space, size_bytes);
  return space->transient -= size_bytes;
}

void context_space_release_transient(ContextSpace *space, void *end) {
  char *start = (char *)align_up((uintptr_t)space->transient, RELEASED_BYTES);
  char *whole_end = (char *)align_down((uintptr_t)end, RELEASED_BYTES);
  if (whole_end <= start) return;
  os_decommit(start, (size_t)(whole_end - start));
  space->transient = whole_end;
}

bool context_space_is_crowded(const ContextSpace *space) {
  return free_bytes(space) < space_bytes() / 2;
}

static CountContext *new_context(ContextSpace *space, CountContext *parent, const void *subject,
                                 size_t size_bytes) {
  CountContext *context = context_space_alloc(space, size_bytes);
  *context =
      (CountContext){.links_distance = distance_to(context, no_links(space)),
                     .flat_bank_distance = distance_to(context, space->flat[BANK_PROGRAM].bank),
                     .parent_distance = distance_to(context, parent),
                     .subject = meta_ref(subject),
                     .bank_kind = BANK_PROGRAM};
  return context;
}

CountContext *context_new_method(ContextSpace *space, CountContext *parent, const CountPlan *plan) {
  CountContext *method =
      new_context(space, parent, plan, sizeof *method + plan->slot_count * sizeof(uint64_t));
  method->kind = CONTEXT_METHOD;
  method->bank = (uint64_t *)(method + 1) - plan->first_slot;
  method->is_charged = parent->is_charged && !plan->rule.is_users;
  return method;
}

CountContext *context_new_account(ContextSpace *space, CountContext *parent,
                                  const CountedCall *call) {
  CountContext *account = new_context(space, parent, call, sizeof(Account));
  account->kind = CONTEXT_ACCOUNT;
  account->is_charged = true;
  return account;
}

/* ---- Links ---- */

static ContextLink *links_of(const CountContext *context) {
  return context_at(context, context->links_distance);
}

static uint32_t capacity_of(const CountContext *context) {
  return context->link_mask / sizeof(ContextLink) + 1;
}

/* One more entry follows a table. It stays empty, to end every search, and holds the count. */
static ContextLink *end_of_links(const CountContext *context) {
  return links_of(context) + capacity_of(context);
}

uint32_t context_link_count(const CountContext *context) {
  return (uint32_t)end_of_links(context)->distance;
}

/* Returns the link with this key, or the empty entry where it belongs. */
static ContextLink *find_link(const CountContext *context, uint32_t key) {
  ContextLink *link = links_of(context) + (key & (capacity_of(context) - 1));
  while (link->key && link->key != key) link++;
  return link;
}

void *context_follow(const CountContext *context, uint32_t key) {
  const ContextLink *link = find_link(context, key);
  return link->key ? context_at(context, link->distance) : NULL;
}

static void give_links(ContextSpace *space, CountContext *context, uint32_t capacity) {
  size_t size_bytes = (capacity + 1) * sizeof(ContextLink);
  ContextLink **spare = &space->spare_links[__builtin_ctz(capacity)];
  ContextLink *links = *spare ?: context_space_alloc(space, size_bytes);
  if (*spare) {
    *spare = *(ContextLink **)links;
    memset(links, 0, size_bytes);
  }
  context->links_distance = distance_to(context, links);
  context->link_mask = (capacity - 1) * sizeof(ContextLink);
}

static void put_link(ContextSpace *space, CountContext *context, ContextLink link);

static void grow_links(ContextSpace *space, CountContext *context) {
  ContextLink *old = links_of(context);
  uint32_t capacity = capacity_of(context);
  give_links(space, context, 2 * capacity);
  for (uint32_t i = 0; i < capacity; i++)
    if (old[i].key) put_link(space, context, old[i]);
  if (old == no_links(space)) return;
  ContextLink **spare = &space->spare_links[__builtin_ctz(capacity)];
  *(ContextLink **)old = *spare;
  *spare = old;
}

/* A table of a few links may fill up, as they share a cache line. A larger one stays half empty. */
static void put_link(ContextSpace *space, CountContext *context, ContextLink link) {
  enum { FEW_LINKS = 4 };
  uint32_t count = context_link_count(context) + 1;
  while (links_of(context) == no_links(space) ||
         (count > FEW_LINKS && 2 * count > capacity_of(context)) ||
         find_link(context, link.key) == end_of_links(context))
    grow_links(space, context);
  *find_link(context, link.key) = link;
  end_of_links(context)->distance = (int32_t)count;
}

void *context_link(ContextSpace *space, CountContext *context, uint32_t key, void *to) {
  put_link(space, context, (ContextLink){key, distance_to(context, to)});
  return to;
}

/* ---- Counters ---- */

static bool is_in_bank(const CountContext *context, CounterSlot slot) {
  if (context->kind != CONTEXT_METHOD) return true;
  return slot - context_plan(context)->first_slot < context_plan(context)->slot_count;
}

uint64_t context_read(const CountContext *context, CounterSlot slot) {
  if (is_in_bank(context, slot)) return context->bank[slot];
  const uint64_t *counter = context->has_events ? context_follow(context, EVENT_KEY + slot) : NULL;
  return counter ? *counter : 0;
}

void context_add_to_slot(ContextSpace *space, CountContext *context, CounterSlot slot,
                         uint64_t amount) {
  if (is_in_bank(context, slot)) {
    context->bank[slot] += amount;
    return;
  }
  uint64_t *counter = context_follow(context, EVENT_KEY + slot)
                          ?: context_link(space, context, EVENT_KEY + slot,
                                          context_space_alloc(space, sizeof *counter));
  *counter += amount;
  context->has_events = true;
}

/* Writes only where there is something to add, so that the other pages stay untouched. */
void context_add_all(ContextSpace *space, CountContext *sum, const CountContext *context) {
  if (!context->bank) return;
  const CountPlan *plan = context->kind == CONTEXT_METHOD ? context_plan(context) : NULL;
  CounterSlot first = plan ? plan->first_slot : 0;
  CounterSlot end = plan ? first + plan->slot_count : registry_end();
  for (CounterSlot slot = first; (slot = bank_next_count(context->bank, slot, end)) < end; slot++)
    sum->bank[slot] += context->bank[slot];
  if (!context->has_events) return;
  for (const ContextLink *link = links_of(context); link < end_of_links(context); link++) {
    if (link->key < EVENT_KEY) continue;
    const uint64_t *counter = context_at(context, link->distance);
    context_add_to_slot(space, sum, link->key - EVENT_KEY, *counter);
  }
}

void context_clear(CountContext *method) {
  memset(method + 1, 0, context_plan(method)->slot_count * sizeof(uint64_t));
  for (const ContextLink *link = links_of(method); link < end_of_links(method); link++)
    if (link->key >= EVENT_KEY) *(uint64_t *)context_at(method, link->distance) = 0;
}
