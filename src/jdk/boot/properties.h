/* Where the JDK is, and the system properties that the VM supplies. They join those of the command
 * line in vm_arguments, from where the JDK fetches them as it boots. */
#pragma once

/* Finds the JDK and checks its version, fatally, and adds the VM's properties to those of the
 * command line. Returns java.home. */
const char *properties_init(void);
