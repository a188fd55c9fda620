/* The slow paths of probes have counted their items as they went. The fees' are derived. */
#include "counters/profile/cost_items.h"

#include "counters/cost/prices.h"
#include "counters/table/derive.h"

void cost_items_write(ProfileWriter *writer, const CounterTable *table) {
  uint64_t items[ITEM_COUNT];
  memcpy(items, table->flat[BANK_PROGRAM].bank + FIRST_ITEM_SLOT, sizeof items);
  derive_cost_items(&table->flat[BANK_PROGRAM], items);
  CounterTable tree;
  counter_table_init(&tree);
  counter_table_flatten(table, &tree.flat[BANK_PROGRAM], &tree.flat[BANK_PROGRAM]);
  derive_cost_items(&tree.flat[BANK_PROGRAM], items);
  counter_table_free(&tree);
  for (CostItem item = 0; item < ITEM_COUNT; item++) {
    if (items[item])
      profile_write_counter(writer, PROFILE_BANK_PROGRAM, PROFILE_COST_GROUP, price_of(item)->name,
                            0, items[item]);
  }
}
