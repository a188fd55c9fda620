/* A receipt is a small file that says: this very snapshot has been read whole, and found to match
 * this very image of the JDK. A snapshot that was copied, restored or changed has another identity,
 * and so is checked again. Losing a receipt costs only that. */
#pragma once

#include "base/files/file_identity.h"

typedef struct Receipt {
  FileIdentity snapshot, image;
  uint64_t checksum; /* of the snapshot's header and its unmapped parts */
} Receipt;

Receipt receipt_for(int snapshot_file, uint64_t checksum);
/* For a snapshot that is shipped with its JDK, and so is part of the installation, as libjvm.so and
 * the image are. It goes by the sizes and dates of the two files, which outlast being copied. */
Receipt receipt_for_shipped(int snapshot_file, const char *java_home, uint64_t checksum);
bool receipt_is_at(const char *path, const Receipt *receipt);
void receipt_write(const char *path, const Receipt *receipt);
