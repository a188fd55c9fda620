/* Starting the JDK's management agent, which serves JMX to other processes. */
#pragma once

#include "runtime/thread.h"

/* Serves -Dcom.sun.management.jmxremote and its kin, at the end of boot. False if it throws. */
bool agent_commands_start_management(Thread *thread);
