/* Deriving a class from a class file (JVMS 5.3.5): parsing it, loading its supertypes, laying it
 * out, and publishing it in its loader. Until then the class is a draft, which no other thread can
 * see. All of these can run Java code, collect and throw. */
#pragma once

#include "runtime/runtime.h"

typedef struct ClassSource {
  const char *name; /* what the bytes must define; may be NULL */
  const uint8_t *bytes;
  size_t length;
  Object *protection_domain;
  const char *place; /* a URL, for -verbose:class and user_code.h; may be NULL */
  Origin *origin;    /* takes the place of the domain if the VM found it for a Java loader */
} ClassSource;

/* As ClassLoader.defineClass. The bytes are copied. */
Class *loader_define(Thread *thread, Loader *loader, ClassSource source);

typedef struct HiddenOptions {
  Class *nest_host;   /* NULL for a nest of its own */
  Object *class_data; /* may be NULL */
  bool is_strong;     /* it lives as long as its loader */
  bool is_privileged; /* the VM heeds its annotations */
  /* The VM generated it, for a call site or a method handle. It is neither checked nor verified,
   * and its first method stands for a lambda form. */
  bool is_trusted;
  uint64_t suffix; /* of its name; 0 for the next number */
} HiddenOptions;

/* As Lookup.defineHiddenClass. The caller must get hold of the mirror before anything collects. */
Class *loader_define_hidden(Thread *thread, Loader *loader, ClassSource source,
                            HiddenOptions hidden);

/* Where the bytes of a class are. */
typedef enum Storage {
  BYTES_BORROWED, /* they have to be copied */
  BYTES_OF_JDK,   /* likewise, but they are the JDK's own, and need no checks */
  BYTES_IN_IMAGE, /* the JDK's own, and they stay where they are */
} Storage;

/* For a class that the VM has found by itself. Threads may race for it, and all get the winner. */
Class *define_found_class(Thread *thread, Loader *loader, ClassSource source, Storage storage);
/* Gives a mirror to a class of the boot loader that was made before there could be any. */
void define_late_mirror(Thread *thread, Class *class);

/* Whether the loader's classes may have names that the specification forbids. */
bool loader_allows_any_name(const Loader *loader);
/* Throws NoClassDefFoundError, and returns false, if no class could have so long a name. */
bool loader_check_name_length(Thread *thread, const char *name);
/* Throws what the parser or the verifier has reported. */
void throw_classfile_error(Thread *thread, const ClassFileError *error);
