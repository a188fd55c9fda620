/* The `method` and `line` records of a profile. Other records refer to a method by its number, so
 * all the methods are listed and numbered first. Several threads can then write them at once. */
#pragma once

#include "counters/plan/slot_owners.h"
#include "counters/profile/profile_writer.h"
#include "counters/profile/source_lines.h"
#include "counters/table/weights.h"

typedef struct WrittenMethod {
  ProfileMethodId id;
  bool is_in_program; /* only then does it get fingerprints, which are much of the cost */
  const Method *method;
  const CountPlan *plan; /* NULL if it never ran */
  /* These are set when it is written. */
  const SourceLines *lines; /* NULL unless its instructions are counted */
  /* With --stacks, a method of the program's has these too. */
  const struct CallLine *calls; /* a hash table */
  uint32_t call_mask;
  const SlotWeight *weights;
} WrittenMethod;

typedef struct WrittenMethods {
  LIST(WrittenMethod) list; /* in the order of their ids */
  uint32_t highest_number;  /* of a plan; those that are made meanwhile are left out */
  uint32_t *ids;            /* by a plan's number */
} WrittenMethods;

/* Lists the plans of the set, of which the first `program_count` have run for the program. For
 * coverage reports, it adds the methods that never ran in each of the program's classes that has
 * counts. Classes without counts are left out, as which of them were loaded depends on the
 * snapshot. */
WrittenMethods written_methods_list(const PlanSet *set, uint32_t program_count);

/* What one thread keeps from method to method. All zero is its start. */
typedef struct MethodScribe {
  Arena arena;
  const Class *holder; /* of the last method written */
  ProfileMethod of_holder;
} MethodScribe;

void written_method_write(WrittenMethod *method, MethodScribe *scribe, ProfileWriter *writer);

static inline const WrittenMethod *written_method(const WrittenMethods *methods,
                                                  const CountPlan *plan) {
  return &methods->list.items[methods->ids[plan->number] - 1];
}

/* The place of an instruction in a method that has been written. */
ProfilePlace written_place(const WrittenMethod *method, uint32_t bci);
/* The line of its first call of a method with this name, or 0. Needs --stacks. */
uint32_t written_call_line(const WrittenMethod *method, const Symbol *name);
/* A method as people write it: java.util.List.add. */
const char *written_name(Arena *arena, const char *class_name, const Symbol *name);
