/* Tells whether a file is the very one that was seen before. A file is known by its inode and the
 * time of that inode's last change, which no program can set. So a copy with the same size and date
 * differs. */
#pragma once

#include "base/base.h"

#include <sys/stat.h>

typedef struct FileIdentity {
  uint64_t device, inode, size_bytes;
  int64_t changed_at_ns;
} FileIdentity;

static inline FileIdentity file_identity(const struct stat *status) {
  return (FileIdentity){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                        status->st_ctim.tv_sec * NS_PER_SECOND + status->st_ctim.tv_nsec};
}
