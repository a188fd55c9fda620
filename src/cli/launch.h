/* Runs a Java program in this process: the JDK's own launcher, told to load Tally's VM. */
#pragma once

/* `arguments` is what would follow `java`, ended by null. `vm_option`, if not null, goes before
 * them. Returns the program's exit status, unless the program ends the process itself. */
int launch_java(char *vm_option, char **arguments);
