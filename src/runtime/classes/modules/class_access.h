/* Which classes a class may name (JVMS 5.4.4) or extend (5.3.5). The answers follow from access
 * flags, run-time packages and the module graph, so nothing here loads a class. */
#pragma once

#include "runtime/metadata/names.h"

/* An array class is as accessible as its element. */
bool access_allows_class(const Class *from, const Class *class);
/* The same, but throws IllegalAccessError unless `thread` is NULL. */
bool access_check_class(Thread *thread, const Class *from, const Class *class);
/* For a message: why the module system keeps `from` from the public class `class`. */
Name access_module_obstacle(Thread *thread, const Class *from, const Class *class);
/* Whether `class` is among those that the sealed class `sealed` permits. */
bool class_permits(const Class *sealed, const Class *class);
/* Whether an attribute of `owner` that is a list of classes has the name of `class`. */
bool class_attribute_lists(const Class *owner, const char *attribute, const Class *class);
