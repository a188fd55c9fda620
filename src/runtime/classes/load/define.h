/* Deriving a class from a class file (JVMS 5.3.5). */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Where the bytes of a class are. */
typedef enum Storage {
  BYTES_BORROWED, /* they have to be copied */
  BYTES_OF_JDK,   /* likewise, but they are the JDK's own, and need no checks */
  BYTES_IN_IMAGE, /* and they stay where they are */
} Storage;

/* For a class that the VM has found by itself. Threads may race for it, and all get the winner. */
Class *define_found_class(Thread *thread, Loader *loader, ClassSource source, Storage storage);
/* Gives a mirror to a class of the boot loader that was made before there could be any. */
void define_late_mirror(Thread *thread, Class *class);
