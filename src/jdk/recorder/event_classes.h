/* The classes that the JDK's recorder makes types of: events, and their annotations and settings.
 *
 * The stock JVM has each event class register itself as it is initialized, which loads most of
 * jdk.jfr. Tally waits until something has used the recorder, so a library's events cost a program
 * that records nothing no more than their fields. */
#pragma once

#include "runtime/thread.h"

/* An id that the class keeps, and no other ever gets. */
int64_t event_classes_type_id(const Class *class);
/* How many of the classes that had one have been unloaded. */
int64_t event_classes_unloaded_count(void);
/* A java.util.List of the event classes that have been initialized. */
Object *event_classes_list(Thread *thread);

/* The slot for what the JDK knows of an event class, which is initialized and registered first.
 * NULL if the class has none, or if this throws. */
Ref *event_classes_configuration(Thread *thread, Class *class);
/* Has the JDK put its code into these classes, a Class[]. */
void event_classes_instrument(Thread *thread, Object *mirrors);
