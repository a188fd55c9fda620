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
bool receipt_is_at(const char *path, const Receipt *receipt);
void receipt_write(const char *path, const Receipt *receipt);
