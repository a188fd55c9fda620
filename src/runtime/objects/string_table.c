/* The interned strings. An open-addressed table of weak references. A small one lies in the
 * metadata range, so that snapshots hold it. A large one does not, as it would count against the
 * limits of classes.
 *
 * A dead string leaves a tombstone, so entries keep their places between rebuilds. That lets a list
 * of places name the young strings, which are all that a minor collection visits. An old string
 * that may still be moved counts as young. The lock is never held across a safepoint, so the
 * collector finds it free.
 *
 * After a marking the old strings are swept in steps beside the program, and meanwhile a search
 * sweeps each entry that it is about to read. */
#include "runtime/objects/string_table.h"

#include "base/options.h"

enum { MIN_CAPACITY = 1024, MAX_METADATA_CAPACITY = 64 * 1024, SWEEP_STEP_ENTRIES = 2048 };

/* All zero is empty. A tombstone has a hash but no string. */
typedef struct Entry {
  Ref string;
  uint32_t hash : 31;
  uint32_t is_young : 1;
} Entry;

typedef struct Table {
  Entry *entries;
  uint32_t *young; /* the places of the entries that are marked so */
  uint32_t capacity, young_count, live_count;
  uint32_t used_count; /* tombstones included */
  bool is_in_metadata;
} Table;

static PERSISTENT Table table;
/* They take turns, so that a rebuild can free the table that it has replaced. */
static PERSISTENT MetaArena arenas[2];
static PERSISTENT uint32_t current_arena;
static uint32_t unswept_count; /* of entries, from the first */
static Mutex lock = MUTEX(STRINGS);

/* Not String.hashCode, whose collisions are common knowledge. Never zero. */
static uint32_t hash_text(StringBytes text) {
  return symbol_hash((const char *)text.bytes, text.size_bytes) >> 2 | 1U << 30;
}

static bool has_text(const Object *string, StringBytes text) {
  StringBytes own = string_bytes(string);
  return own.size_bytes == text.size_bytes && own.is_wide == text.is_wide &&
         memcmp(own.bytes, text.bytes, text.size_bytes) == 0;
}

static void sweep_after_marking(Entry *entry) {
  const Object *string = ref_decode(entry->string);
  if (!string || entry->is_young || marking_settle(string)) return;
  entry->string = ref_encode(NULL);
  table.live_count--;
}

static void sweep_down_to(uint32_t count) {
  while (unswept_count > count) sweep_after_marking(&table.entries[--unswept_count]);
}

static Object *find(StringBytes text, uint32_t hash) {
  if (!table.capacity) return NULL;
  uint32_t mask = table.capacity - 1;
  for (uint32_t at = hash & mask; table.entries[at].hash; at = (at + 1) & mask) {
    if (table.entries[at].hash != hash) continue;
    if (at < unswept_count) sweep_after_marking(&table.entries[at]);
    Object *string = ref_decode(table.entries[at].string);
    if (string && has_text(string, text)) return string;
  }
  return NULL;
}

static void insert(Entry entry) {
  uint32_t mask = table.capacity - 1, at = entry.hash & mask;
  while (table.entries[at].string.bits) at = (at + 1) & mask;
  table.used_count += !table.entries[at].hash;
  table.live_count++;
  table.entries[at] = entry;
  if (entry.is_young) table.young[table.young_count++] = at;
}

static uint32_t load_limit(uint32_t capacity) { return capacity / 4 * 3; }

static Table new_table(uint32_t capacity, bool is_in_metadata) {
  size_t size_bytes = capacity * sizeof(Entry) + load_limit(capacity) * sizeof(uint32_t);
  Entry *entries = is_in_metadata ? meta_alloc(&arenas[current_arena], size_bytes)
                                  : checked_calloc(1, size_bytes);
  return (Table){entries, (uint32_t *)(entries + capacity), capacity,
                 .is_in_metadata = is_in_metadata};
}

/* Drops the tombstones, and grows or shrinks to fit what is left. */
static void rebuild(uint32_t max_metadata_capacity) {
  sweep_down_to(0);
  Table old = table;
  uint32_t capacity = MIN_CAPACITY;
  while (capacity < 2 * old.live_count) capacity *= 2;
  current_arena ^= 1;
  table = new_table(capacity, capacity <= max_metadata_capacity);
  for (uint32_t at = 0; at < old.capacity; at++)
    if (old.entries[at].string.bits) insert(old.entries[at]);
  meta_free_arena(&arenas[current_arena ^ 1]);
  if (!old.is_in_metadata) free(old.entries);
}

SNAPSHOT_HOOK(SNAPSHOT_SAVING) {
  if (!table.is_in_metadata) rebuild(UINT32_MAX);
}

Object *string_table_find(StringBytes text) {
  DOES_NOT_COLLECT;
  uint32_t hash = hash_text(text);
  mutex_lock(&lock);
  Object *string = find(text, hash);
  mutex_unlock(&lock);
  return string;
}

Object *string_table_add(StringBytes text, Object *string) {
  DOES_NOT_COLLECT;
  uint32_t hash = hash_text(text);
  mutex_lock(&lock);
  Object *older = find(text, hash);
  if (!older) {
    if (table.used_count >= load_limit(table.capacity)) rebuild(MAX_METADATA_CAPACITY);
    insert((Entry){ref_encode(string), hash, true});
  }
  mutex_unlock(&lock);
  return older ? older : string;
}

/* The sweep updates the entries. */
void string_table_trace_roots(Collection *collection) {
  if (!collection_keeps_interned(collection)) return;
  bool is_full = collection_is_full(collection);
  for (uint32_t i = 0; i < (is_full ? table.capacity : table.young_count); i++) {
    Object *string = ref_decode(table.entries[is_full ? i : table.young[i]].string);
    collection_trace(collection, &string);
  }
}

static void sweep_entry(Collection *collection, uint32_t at) {
  Entry *entry = &table.entries[at];
  Object *before = ref_decode(entry->string);
  Object *after = collection_survivor(collection, before); /* its new address, or NULL if dead */
  bool is_young = after && !collection_settle(collection, after);
  if (is_young) table.young[table.young_count++] = at;
  table.live_count -= !after;
  /* A needless store would unshare a page that is mapped from a file. */
  if (after != before || is_young != entry->is_young)
    *entry = (Entry){ref_encode(after), entry->hash, is_young};
}

void string_table_sweep(Collection *collection) {
  uint32_t young_count = table.young_count;
  table.young_count = 0;
  if (collection_is_full(collection) && !collection_marking(collection)) {
    for (uint32_t at = 0; at < table.capacity; at++)
      if (table.entries[at].string.bits) sweep_entry(collection, at);
  } else {
    for (uint32_t i = 0; i < young_count; i++) sweep_entry(collection, table.young[i]);
  }
  if (collection_marking(collection)) unswept_count = table.capacity;
}

bool string_table_sweep_step(void) {
  mutex_lock(&lock);
  bool has_work = unswept_count > 0;
  sweep_down_to(unswept_count - MIN(unswept_count, (uint32_t)SWEEP_STEP_ENTRIES));
  mutex_unlock(&lock);
  return has_work;
}
