/* Making, comparing and writing receipts. */
#include "snapshot/receipt.h"

#include "runtime/classes/find/image.h"
#include "runtime/classes/load/loader.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK };

Receipt receipt_for(int snapshot_file, uint64_t checksum) {
  struct stat status = {0};
  fstat(snapshot_file, &status);
  return (Receipt){file_identity(&status), image_identity(), checksum};
}

bool receipt_is_at(const char *path, const Receipt *receipt) {
  int file = open(path, O_RDONLY | OPEN_FLAGS);
  if (file < 0) return false;
  Receipt found;
  bool is_same =
      read(file, &found, sizeof found) == sizeof found && !memcmp(&found, receipt, sizeof found);
  close(file);
  return is_same;
}

/* One that is written in part matches nothing. */
void receipt_write(const char *path, const Receipt *receipt) {
  int file = open(path, O_WRONLY | O_CREAT | OPEN_FLAGS, S_IRUSR | S_IWUSR);
  if (file < 0) return;
  if (write(file, receipt, sizeof *receipt) != sizeof *receipt) unlink(path);
  close(file);
}
