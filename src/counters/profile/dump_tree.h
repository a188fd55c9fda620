/* Writes a table's tree: a charge for each account and, with --stacks, the calling contexts. */
#pragma once

#include "counters/profile/written_methods.h"
#include "counters/table/counter_table.h"

/* The table's flat contexts must not hold the tree's counts yet. */
void dump_tree(WrittenMethods *methods, CounterTable *table);
