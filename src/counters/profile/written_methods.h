/* The `method` and `line` records of a profile. Other records refer to a method by its number, so
 * each is written when it is first needed. */
#pragma once

#include "counters/profile/profile_writer.h"
#include "counters/profile/source_lines.h"

typedef struct WrittenMethod {
  ProfileMethodId id;
  const SourceLines *lines;     /* NULL unless its instructions are counted */
  const struct CallLine *calls; /* NULL until they are needed */
} WrittenMethod;

typedef struct WrittenMethods {
  ProfileWriter *writer;
  Arena *arena;
  uint32_t highest_number; /* of a plan; those that are made meanwhile are left out */
  WrittenMethod *by_number;
  LIST(const CountPlan *) plans; /* those that are written */
  const Class *holder;           /* of the last method written */
  ProfileMethod of_holder;
} WrittenMethods;

WrittenMethods written_methods_begin(ProfileWriter *writer, Arena *arena);
/* Writes the method with its lines, if that is still to do. Fingerprints are much of the cost, so a
 * method gets them only if it is first asked for with `is_in_program`. */
WrittenMethod *written_method(WrittenMethods *methods, const CountPlan *plan, bool is_in_program);
/* The same, for one of the program's instructions. */
ProfilePlace written_place(WrittenMethods *methods, const CountPlan *plan, uint32_t bci);
/* A method as people write it: java.util.List.add. */
const char *written_name(WrittenMethods *methods, const char *class_name, const Symbol *name);
/* For coverage reports, writes the methods that never ran in each of the program's classes that has
 * counts. Classes without counts are left out, as which of them were loaded depends on the
 * snapshot. */
void written_methods_add_unexecuted(WrittenMethods *methods);
