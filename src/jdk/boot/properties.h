/* Where the JDK is, and the system properties that the VM supplies. */
#pragma once

/* Finds the JDK and checks its version, fatally, and adds the VM's properties to those of the
 * command line. Returns java.home. */
const char *properties_init(void);
