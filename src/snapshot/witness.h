/* The files that a snapshot was made from, and what they were like then. A file that was looked for
 * in vain counts too. A file is known by its inode and the time of that inode's last change, which
 * no program can set: so one that is replaced by another of the same size and date is noticed. */
#pragma once

#include "base/arena.h"
#include "base/layout.h"

/* All zero for a file that is absent. */
typedef struct FileIdentity {
  uint64_t inode, size_bytes;
  int64_t changed_at_ns;
} FileIdentity;

FileIdentity file_identity(const char *path);

/* All zero is an empty list. */
typedef struct Witnesses {
  Arena arena;
  LIST(const char *) paths;
} Witnesses;

void witnesses_add(Witnesses *witnesses, const char *path);
/* Looks at the files now, and gives the record of that. False if one may have changed since
 * `since_ns`, by the wall clock. */
bool witnesses_record(Witnesses *witnesses, int64_t since_ns, Extent *record);
/* The first file that is no longer as recorded, or NULL. */
const char *witnesses_find_change(Extent record);
