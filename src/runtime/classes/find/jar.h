/* Jars, read without Java code. These block, so call thread_begin_safe first.
 *
 * The central directory is read once, as the JDK's ZipFile reads it. It gives the size and the CRC
 * of each entry, which is enough to know a cached class by. The JDK's libzip would map the file
 * instead, and so crash a program whose jar is overwritten while it runs. */
#pragma once

#include "runtime/classes/find/path_files.h"

typedef struct Jar Jar;

typedef struct JarEntry {
  bool exists, is_deflated;
  uint32_t crc, size_bytes, stored_bytes;
  uint32_t header_offset;
} JarEntry;

/* NULL for a file that is no jar, is ZIP64, or has trailing bytes. A jar is never closed. */
Jar *jar_open(const char *path);
/* Whether the file is a jar of any kind, for Java code to read. */
bool jar_is_readable(const char *path);
JarEntry jar_find(const Jar *jar, const char *name);
/* Finds META-INF/MANIFEST.MF, whose name may be in any case. */
JarEntry jar_find_manifest(const Jar *jar);
/* Returns an empty file if the entry does not exist or is damaged. */
PathFile jar_read(const Jar *jar, JarEntry entry);
/* The CRC that a jar would give for these bytes. False if zlib is not installed. */
bool jar_crc(const uint8_t *bytes, size_t length, uint32_t *crc);
