/* The names of the members that adaptation.c adds to classes, for the code that uses them. */
#pragma once

#include "base/jdk_version.h"
#include "runtime/metadata/loader_data.h"

#define NEW_WRITER_NAME "newBufferedWriter"
#define NEW_WRITER_DESCRIPTOR \
  "(Ljava/nio/file/Path;[Ljava/nio/file/OpenOption;)Ljava/io/BufferedWriter;"

/* The static field in which the JDK keeps what it knows of an event class. */
static inline const char *event_configuration_name(void) {
  return jdk_is(JDK_17) ? "eventHandler" : "eventConfiguration";
}

/* The JDK's own events must load where there is no jdk.jfr, so they cannot name its types. */
static inline const char *event_configuration_descriptor(const Class *class) {
  if (class->loader->kind <= LOADER_PLATFORM) return "Ljava/lang/Object;";
  return jdk_is(JDK_17) ? "Ljdk/jfr/internal/handlers/EventHandler;"
                        : "Ljdk/jfr/internal/event/EventConfiguration;";
}
