/* Access control for fields and methods (JVMS 5.4.4), and the nests on which private access
 * depends. Finding a nest host may load it. With a NULL `thread` nothing is loaded, and an answer
 * that depends on a host that is not yet known is false or NULL. */
#pragma once

#include "runtime/metadata/names.h"

/* Whether `from` may use a member that `holder` declares with the flags `access`, through a
 * reference that names the class `named`. */
bool access_allows_member(Thread *thread, Class *from, const Class *named, Class *holder,
                          uint16_t access);
/* A class whose claim to a host fails is its own host. Only a VirtualMachineError is thrown. */
Class *class_nest_host(Thread *thread, Class *class);
/* For a message: ", (why)" if the nest host of either class has refused it, and otherwise "". */
Name access_nest_obstacle(const Class *from, const Class *holder);
