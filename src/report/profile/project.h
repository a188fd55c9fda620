/* The source files of a Maven or Gradle project, in all of its modules.
 *
 * A build file is a program, and may keep sources anywhere. So it is not read: the project's whole
 * folder is listed, and a file is known by its name and the package that it declares. That also
 * finds generated sources, and Kotlin's, whose folders need not follow their packages. */
#pragma once

#include <stdbool.h>

/* Larger files are passed over. */
enum { SOURCE_LIMIT_BYTES = 4 << 20 };

typedef struct Project Project;

/* Whether `folder` holds a build file of Maven or Gradle. */
bool project_is_in(const char *folder);

/* The top folder of the build that the project in the absolute path `folder` is a module of, or
 * else `folder` itself. The caller frees it. */
char *project_root_of(const char *folder);

Project *project_open(const char *folder);
void project_close(void *pointer); /* takes a Project; typed so that an array can free its own */

/* Allocates the name of the file for a path such as shop/Till.java, or returns NULL. */
char *project_find(const Project *project, const char *path);

/* Whether the name is that of a source file in a language of the JVM. */
bool project_is_source_code(const char *name);
