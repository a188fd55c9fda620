/* The versions of the JDK that Tally runs on, and which of them this process uses. One build serves
 * them all. What differs between them is mostly data, in runtime/known/. */
#pragma once

#include "base/base.h"

/* For messages. */
#define SUPPORTED_JDKS "17, 21 or 25"

/* A set of versions. Each has the bit of its feature number. */
typedef enum Jdks {
  JDK_17 = 1 << 17,
  JDK_21 = 1 << 21,
  JDK_25 = 1 << 25,
  UNTIL_21 = JDK_17 | JDK_21,
  SINCE_21 = JDK_21 | JDK_25,
  ALL_JDKS = JDK_17 | JDK_21 | JDK_25,
} Jdks;

/* The running JDK's feature number, such as 21. The VM sets it before it loads any class. */
extern int jdk_feature;

/* Whether the JDK is a home that `tally home` has made, or an image from the jlink of one. */
extern bool jdk_is_tallys;

static inline bool jdk_is(Jdks versions) { return (versions >> jdk_feature) & 1; }

/* The feature number in a full version, such as 21.0.2+13; 0 if that JDK is not supported. */
int jdk_supported_feature(const char *version);
