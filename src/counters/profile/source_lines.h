/* Where a method's instructions are in its source, as a profile records it. Finding that out would
 * be half the work of writing a profile, so a snapshot holds it for the methods that it has code
 * of.
 */
#pragma once

#include "counters/plan/plan.h"

/* The instructions from `start` up to the next run are on one line. */
typedef struct LineRun {
  uint16_t start, line;
} LineRun;

/* The hash is of the line's instructions, and `tally diff` matches lines by it. */
typedef struct LineFingerprint {
  uint32_t line, hash;
} LineFingerprint;

typedef struct SourceLines {
  uint32_t run_count, line_count;
  LineRun *runs;          /* by `start`; the first starts at 0, with line 0 if that is unknown */
  LineFingerprint *lines; /* each line that holds code, once */
} SourceLines;

/* Without `has_hashes`, they are all 0. */
const SourceLines *source_lines_read(Arena *arena, const Bytecode *code, bool has_hashes);
/* The index of the run that holds `bci`. */
uint32_t source_lines_run_at(const SourceLines *lines, uint32_t bci);

/* The same, and quicker if that is the run at index `last` or one soon after. */
static inline uint32_t source_lines_run_near(const SourceLines *lines, uint32_t bci,
                                             uint32_t last) {
  uint32_t index = lines->runs[last].start <= bci ? last : source_lines_run_at(lines, bci);
  while (index + 1 < lines->run_count && lines->runs[index + 1].start <= bci) index++;
  return index;
}

/* The class's SourceFile attribute, or NULL. */
const char *source_file_of(const ClassFile *file);
