/* Explanations for IllegalAccessErrors. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Why the module system keeps `from` from the public class `class`. */
Name access_module_obstacle(Thread *thread, const Class *from, const Class *class);
/* ", (why)" if either class has been refused by the nest host that it names, and otherwise "". */
Name access_nest_obstacle(const Class *from, const Class *holder);
