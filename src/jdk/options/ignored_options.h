/* The options that ask for something that Tally does not do. They are accepted, so that scripts
 * written for HotSpot run, but nobody should learn only after an outage that a diagnostic was off.
 * Options that merely tune HotSpot are not among them. */
#pragma once

#include "jdk/options/arguments.h"

/* Prints a line to standard error for each such option among those given. */
void ignored_options_warn(const Words *given);
