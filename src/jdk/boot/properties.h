/* Where the JDK is, and the system properties that the VM supplies. They join those of the command
 * line in vm_arguments, from where the JDK fetches them as it boots. */
#pragma once

#include "runtime/runtime.h"

/* Finds the JDK and checks its version, fatally, and adds the VM's properties to those of the
 * command line. Returns java.home. */
const char *properties_init(void);
/* In a home of Tally's, sets java.vendor, by which build tools tell JDKs of one version apart. */
bool properties_name_vendor(Thread *thread);
