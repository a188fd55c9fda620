/* Prices the JDK's operations on whole arrays (counters/cost/known_costs.h) by what they are about
 * to do: a search by how far it will get, and a copy by its bytes and the lines that it touches. */
#pragma once

#include "counters/machine/machine.h"

/* `arguments` is the first one's slot in a baseline frame, and the others lie below it. They have
 * the types of the method's descriptor, but may be out of range. */
void bulk_visit(const Visit *visit, const uint64_t *arguments);
