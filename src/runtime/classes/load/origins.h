/* When one of the JDK's loaders defines a class, its Java code also makes a protection domain and a
 * Package. The VM finds many classes for those loaders (built_in.h), and puts off making the domain
 * until the program could tell the difference. For the JDK's own modules it puts off the Package
 * too. So such a class is loaded without a trace in the heap, and it does not matter to the
 * program, or to its counts, whether that was done for a snapshot.
 *
 * loader.h has the functions that catch up. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* A module of the image, or a folder or jar of the class path. */
struct Origin {
  /* A module's URL; or else a canonical path; or, with a base, a URL that is relative to that. */
  const char *location;
  Origin *base; /* the jar whose manifest names this one */
  Extent manifest;
  bool is_module;

  /* What has been made of it for Java code so far. */
  const Ref *url, *domain, *parsed_manifest;
};

/* Comes before a class of the class path is defined. Has the loader's own code define the Package,
 * or check its seal and its signers. */
bool origin_admit(Thread *thread, Origin *origin, Package *package, const Symbol *class_name);
