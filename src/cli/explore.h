/* `tally explore`, which runs a program on one schedule after another until it fails. */
#pragma once

/* `arguments` start with the command's name, and end with null. */
int explore_command(char **arguments);
