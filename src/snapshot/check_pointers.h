/* For the checked build. A snapshot is mapped into other processes, so it must not point at C code,
 * C data, a stack or malloc's memory (base/os/address_space.h). */
#pragma once

#include "base/os/address_space.h"

/* An ExtentVisitor. If a word of the extent is the address of anything but the VM's ranges and the
 * JDK's image, sets the `const char *` at `finding` to a text that says where. */
void snapshot_check_pointers(Extent extent, void *finding);
