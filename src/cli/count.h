/* `tally count`: runs a program with the VM's counting switched on. */
#pragma once

/* `arguments` starts with the command's own name, and ends with a null. */
int count_command(char **arguments);

/* Says where `word` belongs if it is an option of `tally count`. */
void count_hint_if_option(const char *word);
