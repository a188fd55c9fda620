/* The stock JVM's wording for a class's loader and module, in the messages of linkage errors and of
 * ClassCastException. It reads Java strings, so the caller must be free to touch the heap. */
#pragma once

#include "runtime/metadata/names.h"

Name loader_describe(const Loader *loader); /* 'app'; 'bootstrap'; my.Loader @1b6d3586 */
/* "java.lang.String is in module java.base of loader 'bootstrap'" */
Name class_describe_place(const Class *class);
/* "A and B are in unnamed module of loader 'app'", or the place of each with "; " between. */
Name class_describe_places(const Class *a, const Class *b);
/* As class_describe_place, and then the parent of a loader that is not the JDK's. */
Name name_place_and_parent(const Class *class);
