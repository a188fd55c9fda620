/* When one of the JDK's loaders defines a class, its Java code also makes a protection domain and a
 * Package. The VM finds many classes for those loaders (built_in.h), and puts that off until the
 * program could tell the difference. So such a class is loaded without a trace in the heap, and it
 * does not matter to the program, or to its counts, whether that was done for a snapshot.
 *
 * loader.h has the functions that catch up. */
#pragma once

#include "runtime/classes/records.h"

/* A module of the image, or a folder or jar of the class path. */
struct Origin {
  /* A module's URL; or else a canonical path; or, with a base, a URL that is relative to that. */
  const Symbol *location;
  Origin *base; /* the jar whose manifest names this one */
  Extent manifest;
  bool is_module, may_seal;

  /* What has been made of it for Java code so far. */
  const Ref *url, *domain, *parsed_manifest;
};

/* Gives the loader its Package, as for a class from `origin`. */
bool origin_introduce(Thread *thread, Origin *origin, Package *package);
