/* Finds the installed JDK whose class library and launcher Tally runs on. */
#pragma once

/* In a home made by `tally home`, the symbolic link to the JDK that it mirrors. */
#define JDK_STOCK_LINK "stock-jdk"

typedef struct {
  const char *home;
  const char *version; /* in full, such as 17.0.9+9-Debian-1deb12u1 */
} Jdk;

/* The JDK in JAVA_HOME, or else that of the first `java` on PATH that belongs to one. It is fatal
 * if there is none, or if its version is not supported. */
Jdk jdk_find(void);

/* The canonical path of the real JDK, seen through a home made by `tally home`. */
char *jdk_stock_home(const Jdk *jdk);
