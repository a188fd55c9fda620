/* `tally cache`: lists, removes and waits for the start-up caches in the user's cache folder. */
#pragma once

void cache_show(void);
void cache_clear(void);
/* Returns when no snapshot is being written, or waiting to be. */
void cache_wait(void);
/* `tally cache --writer`, the process that writes a snapshot. Returns its exit status. */
int cache_run_writer(void);

/* `tally cache train`. The arguments are a folder and then a command. */
int cache_train(char **arguments);
