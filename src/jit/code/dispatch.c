/* Fills a class's selector table: a hash from each interface method to its implementation. */
#include "jit/code/dispatch.h"

#include "runtime/select.h"

enum { FIRST_TABLE_SIZE = 4 };

static Mutex tables_lock = MUTEX(CODE_TABLES);

static void publish(SelectorEntry *place, SelectorEntry entry) {
  place->method = entry.method;
  STORE_RELEASE(&place->selector, entry.selector);
}

static void insert(SelectorTable *table, SelectorEntry entry) {
  uint32_t index = (entry.selector >> SELECTOR_HASH_SHIFT) & table->mask;
  for (; table->entries[index].selector; index = (index + 1) & table->mask) {
    if (table->entries[index].selector == entry.selector) return;
  }
  publish(&table->entries[index], entry);
  SelectorEntry *front = &table->front[selector_front_index(entry.selector)];
  if (!front->selector) publish(front, entry); /* optimized code probes only this fixed-size part */
  table->count++;
}

/* The old table stays, as other threads may be reading it. */
static SelectorTable *grow(Class *class, const SelectorTable *old) {
  uint32_t size = old ? 2 * (old->mask + 1) : FIRST_TABLE_SIZE;
  SelectorTable *table =
      meta_alloc(&class->lifetime->cells, sizeof(SelectorTable) + size * sizeof(SelectorEntry));
  table->mask = size - 1;
  for (uint32_t i = 0; old && i <= old->mask; i++) {
    if (old->entries[i].selector) insert(table, old->entries[i]);
  }
  STORE_RELEASE(&class->selectors, meta_ref(table));
  return table;
}

Method *dispatch_select(Thread *thread, Method *resolved, const SavedArguments *arguments) {
  Class *class = object_class((Object *)arguments->general[0]);
  Method *selected = select_method(thread, class, resolved);
  if (!selected) return NULL;
  mutex_lock(&tables_lock);
  SelectorTable *table = meta_address(class->selectors);
  if (!table || 2 * table->count > table->mask) table = grow(class, table);
  insert(table, (SelectorEntry){meta_ref(resolved), meta_ref(selected)});
  mutex_unlock(&tables_lock);
  return selected;
}
