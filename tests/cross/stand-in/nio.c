/* java.nio: files and folders. The classes carry the constants of
 * x86-64, which differ from SPARC's in most flags of `open` and in the rarer errors. */
#include "stand_in.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void throw_unix(JNIEnv *env, int error) {
  jclass class = (*env)->FindClass(env, "sun/nio/fs/UnixException");
  jmethodID constructor = (*env)->GetMethodID(env, class, "<init>", "(I)V");
  (*env)->Throw(env, (*env)->NewObject(env, class, constructor, error));
}

NATIVE(jint, sun_nio_fs_UnixNativeDispatcher_init) { return 0; /* no optional capability */ }

NATIVE(jbyteArray, sun_nio_fs_UnixNativeDispatcher_strerror, jint error) {
  return bytes_of(env, strerror(error));
}

static jbyteArray real_path(JNIEnv *env, const char *path) {
  char real[PATH_MAX];
  if (realpath(path, real)) return bytes_of(env, real);
  throw_unix(env, errno);
  return NULL;
}

NATIVE(jbyteArray, sun_nio_fs_UnixNativeDispatcher_getcwd) { return real_path(env, "."); }
NATIVE(jbyteArray, sun_nio_fs_UnixNativeDispatcher_realpath0, jlong path) {
  return real_path(env, pointer(path));
}

NATIVE(jint, sun_nio_fs_UnixNativeDispatcher_stat1, jlong path) {
  struct stat status;
  return stat(pointer(path), &status) == 0 ? (jint)status.st_mode : 0;
}

NATIVE(void, sun_nio_fs_UnixNativeDispatcher_stat0, jlong path, jobject to) {
  struct stat status;
  if (stat(pointer(path), &status) != 0) {
    throw_unix(env, errno);
    return;
  }
  (*env)->SetIntField(env, to, field_of(env, to, "st_mode", "I"), (jint)status.st_mode);
  (*env)->SetLongField(env, to, field_of(env, to, "st_ino", "J"), (jlong)status.st_ino);
  (*env)->SetLongField(env, to, field_of(env, to, "st_dev", "J"), (jlong)status.st_dev);
  (*env)->SetLongField(env, to, field_of(env, to, "st_size", "J"), status.st_size);
  (*env)->SetLongField(env, to, field_of(env, to, "st_mtime_sec", "J"), status.st_mtime);
}

static jint checked_unix(JNIEnv *env, int result) {
  if (result < 0) throw_unix(env, errno);
  return result;
}

static int translate_flags(jint flags) {
  static const int pairs[][2] = {
      {0x40, O_CREAT}, {0x80, O_EXCL}, {0x200, O_TRUNC}, {0x400, O_APPEND}, {0x20000, O_NOFOLLOW}};
  int own = flags & O_ACCMODE;
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
    if (flags & pairs[i][0]) own |= pairs[i][1];
  return own;
}

NATIVE(jint, sun_nio_fs_UnixNativeDispatcher_open0, jlong path, jint flags, jint mode) {
  return checked_unix(env, open(pointer(path), translate_flags(flags), mode));
}

NATIVE(void, sun_nio_fs_UnixNativeDispatcher_close0, jint number) { close(number); }

NATIVE(void, sun_nio_fs_UnixNativeDispatcher_unlink0, jlong path) {
  checked_unix(env, unlink(pointer(path)));
}

NATIVE(void, sun_nio_fs_UnixNativeDispatcher_access0, jlong path, jint wanted) {
  checked_unix(env, access(pointer(path), wanted));
}

NATIVE(jboolean, sun_nio_fs_UnixNativeDispatcher_exists0, jlong path) {
  return access(pointer(path), F_OK) == 0;
}

NATIVE(jlong, sun_nio_fs_UnixNativeDispatcher_opendir0, jlong path) {
  DIR *folder = opendir(pointer(path));
  if (!folder) throw_unix(env, errno);
  return (intptr_t)folder;
}

NATIVE(jbyteArray, sun_nio_fs_UnixNativeDispatcher_readdir, jlong folder) {
  const struct dirent *entry = readdir(pointer(folder));
  return entry ? bytes_of(env, entry->d_name) : NULL;
}

NATIVE(void, sun_nio_fs_UnixNativeDispatcher_closedir, jlong folder) { closedir(pointer(folder)); }
