/* Writes a table's tree: a charge for each account and, with --stacks, the calling contexts. */
#pragma once

#include "counters/profile/written_methods.h"
#include "counters/table/counter_table.h"

/* What a node hands down to its children. An account is no context of the profile's. */
typedef struct Inheritance {
  ProfileContextId id;
  uint32_t charge; /* an index, if the node is charged */
} Inheritance;

typedef struct Charge {
  const CountContext *account;
  ProfileCounts counts;
} Charge;

typedef struct TreeDump {
  CounterTable *table;
  const WrittenMethods *methods;
  Inheritance *nodes;
  uint32_t context_count;
  LIST(Charge) charges;
} TreeDump;

/* Numbers the contexts and charges, and adds to `set` the methods that they will name. */
TreeDump dump_tree_begin(CounterTable *table, PlanSet *set);
/* The methods must have been written. */
void dump_tree(TreeDump *dump, const WrittenMethods *methods, ProfileWriter *writer);
