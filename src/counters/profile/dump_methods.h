/* Writes each method of a profile, and with it its counts line by line. */
#pragma once

#include "counters/profile/written_methods.h"
#include "counters/table/context.h"

/* The contexts that have all counts between them, each with every slot. */
typedef struct CountSums {
  const CountContext *charged; /* the program's work that the user's calls are charged for */
  const CountContext *rest;    /* of the program's */
  const CountContext *vm;
} CountSums;

typedef struct MethodTotals {
  ProfileCounts banks[PROFILE_BANK_COUNT];
  uint32_t varying_count; /* the places that can make counts vary */
} MethodTotals;

/* Also writes how often each opcode ran. What it notes in `methods` lies in the scribes' arenas, of
 * which there are MAX_PARALLEL_WORKERS. */
MethodTotals dump_methods(WrittenMethods *methods, MethodScribe *scribes, CountSums sums,
                          ProfileWriter *writer);
