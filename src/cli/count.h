#pragma once

/* `tally count`. `arguments` starts with the command's own name, and ends with a null. */
int count_command(char **arguments);
