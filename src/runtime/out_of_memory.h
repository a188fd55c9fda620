/* What the options ask for at the first OutOfMemoryError of the heap or of metadata. */
#pragma once

#include "runtime/thread.h"

typedef struct OutOfMemoryActions {
  /* For the shell, separated by semicolons or newlines; %p stands for the process. May be NULL. */
  char *commands;
  bool crashes; /* this comes before `exits` */
  bool exits;
} OutOfMemoryActions;

extern OutOfMemoryActions out_of_memory_actions;

/* Each -XX:OnOutOfMemoryError adds to those before it. */
void out_of_memory_add_commands(const char *commands);
/* Runs the commands, and then crashes or exits if that was asked for. Only the first call acts. It
 * may block, and lets other threads collect meanwhile. */
void out_of_memory_act(Thread *thread, const char *message);
