/* java.nio: attributes of files, and channels that read them. The classes carry the constants of
 * x86-64, which differ from SPARC's in most flags of `open` and in the rarer errors. */
#include "stand_in.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { END_OF_FILE = -1 };

static char *pointer(jlong address) { return (char *)(intptr_t)address; }

static void throw_unix(JNIEnv *env, int error) {
  jclass class = (*env)->FindClass(env, "sun/nio/fs/UnixException");
  jmethodID constructor = (*env)->GetMethodID(env, class, "<init>", "(I)V");
  (*env)->Throw(env, (*env)->NewObject(env, class, constructor, error));
}

/* ---- UnixNativeDispatcher ---- */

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

NATIVE(jint, sun_nio_fs_UnixNativeDispatcher_open0, jlong path, jint flags) {
  int number = flags == O_RDONLY ? open(pointer(path), O_RDONLY) : -1;
  if (number < 0) throw_unix(env, flags == O_RDONLY ? errno : EROFS);
  return number;
}

/* ---- Channels ---- */

EMPTY(sun_nio_ch_IOUtil_initIDs)
EMPTY(sun_nio_ch_NativeThread_init)
EMPTY(sun_nio_ch_FileDispatcherImpl_init)
NATIVE(jint, sun_nio_ch_IOUtil_iovMax) { return IOV_MAX; }
NATIVE(jboolean, sun_nio_ch_NativeThread_supportPendingSignals0) { return true; }
NATIVE(jlong, sun_nio_ch_NativeThread_current) { return -1; /* it is never signalled */ }
NATIVE(jlong, sun_nio_ch_FileChannelImpl_initIDs) { return sysconf(_SC_PAGESIZE); }
NATIVE(jint, sun_nio_ch_FileChannelImpl_maxDirectTransferSize0) { return INT_MAX; }

NATIVE(jint, sun_nio_ch_FileDispatcherImpl_read0, jobject descriptor, jlong address, jint length) {
  jlong count =
      checked(env, read(descriptor_number(env, descriptor), pointer(address), (size_t)length));
  return count > 0 ? (jint)count : END_OF_FILE;
}

NATIVE(jlong, sun_nio_ch_FileDispatcherImpl_size0, jobject descriptor) {
  struct stat status = {0};
  checked(env, fstat(descriptor_number(env, descriptor), &status));
  return status.st_size;
}

/* A negative position only asks for the current one. */
NATIVE(jlong, sun_nio_ch_FileDispatcherImpl_seek0, jobject descriptor, jlong position) {
  int number = descriptor_number(env, descriptor);
  return checked(env,
                 position < 0 ? lseek(number, 0, SEEK_CUR) : lseek(number, position, SEEK_SET));
}
