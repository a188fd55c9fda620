/* A receipt is a small file which records that a start-up snapshot has been checked in full against
 * the JDK's image, so that later runs can skip that check. */
#include "snapshot/receipt.h"

#include "runtime/classes/find/image.h"

#include <fcntl.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK };

Receipt receipt_for(int snapshot_file, uint64_t checksum) {
  struct stat status = {0};
  fstat(snapshot_file, &status);
  return (Receipt){file_identity(&status), image_identity(), checksum};
}

/* Archives and containers' layers keep only whole seconds. */
static FileIdentity lasting_identity(const struct stat *status) {
  return (FileIdentity){.size_bytes = (uint64_t)status->st_size,
                        .changed_at_ns = status->st_mtime * NS_PER_SECOND};
}

Receipt receipt_for_shipped(int snapshot_file, const char *java_home, uint64_t checksum) {
  struct stat snapshot = {0}, image = {0};
  char *path = checked_format("%s/lib/modules", java_home);
  fstat(snapshot_file, &snapshot);
  stat(path, &image);
  free(path);
  return (Receipt){lasting_identity(&snapshot), lasting_identity(&image), checksum};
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

/* A receipt that is written in part matches nothing. */
void receipt_write(const char *path, const Receipt *receipt) {
  int file = open(path, O_WRONLY | O_CREAT | OPEN_FLAGS, S_IRUSR | S_IWUSR);
  if (file < 0) return;
  if (write(file, receipt, sizeof *receipt) != sizeof *receipt) unlink(path);
  close(file);
}
