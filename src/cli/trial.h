/* A trial is one run of the program on the schedule of one seed, in a process of its own. It has no
 * input, and its output is kept. */
#pragma once

#include "base/base.h"

#include <sys/types.h>

typedef enum Verdict { VERDICT_PASSED, VERDICT_FAILED, VERDICT_STOPPED } Verdict;

typedef struct Trial {
  uint64_t seed;
  pid_t process;
  FILE *output, *report;

  /* Once it has ended. */
  Verdict verdict;
  uint64_t steps;
  char *account; /* unless it passed: the cause, as the end of a sentence, and any further lines */
} Trial;

/* `arguments` are java's, and end with null. */
Trial trial_start(uint64_t seed, uint64_t limit_steps, char **arguments);
void trial_await(Trial *trial);
/* Prints the end of what the program wrote, if anything, under a heading. */
void trial_print_output(const Trial *trial, FILE *out);
/* Ends the process, if it has not been awaited. */
void trial_free(Trial *trial);
