/* java.nio: channels of files and pipes. */
#include "stand_in.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { END_OF_FILE = -1, INTERRUPTED = -3 };
enum { MAP_READ_ONLY = 0, MAP_COPY = 2 };

/* ---- Descriptors ---- */

EMPTY(sun_nio_ch_IOUtil_initIDs)
EMPTY(sun_nio_ch_FileDispatcherImpl_init)
NATIVE(jint, sun_nio_ch_IOUtil_iovMax) { return IOV_MAX; }
NATIVE(jint, sun_nio_ch_IOUtil_fdVal, jobject descriptor) {
  return descriptor_number(env, descriptor);
}

NATIVE(void, sun_nio_ch_IOUtil_setfdVal, jobject descriptor, jint number) {
  (*env)->SetIntField(env, descriptor, field_of(env, descriptor, "fd", "I"), number);
}

NATIVE(jlong, sun_nio_ch_IOUtil_makePipe, jboolean blocks) {
  int ends[2] = {0};
  checked(env, pipe2(ends, blocks ? 0 : O_NONBLOCK));
  return (jlong)ends[0] << 32 | ends[1];
}

NATIVE(void, sun_nio_ch_FileDispatcherImpl_close0, jobject descriptor) {
  close(descriptor_number(env, descriptor));
}

/* ---- Ending a read that blocks ---- */

static void ignore(int number) {}

NATIVE(void, sun_nio_ch_NativeThread_init) {
  sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = ignore}, NULL);
}

NATIVE(jboolean, sun_nio_ch_NativeThread_supportPendingSignals0) { return false; }
NATIVE(jlong, sun_nio_ch_NativeThread_current) { return (jlong)pthread_self(); }
NATIVE(void, sun_nio_ch_NativeThread_signal, jlong thread) {
  pthread_kill((pthread_t)thread, SIGRTMIN);
}

/* A read that starts from now on finds the end. */
NATIVE(void, sun_nio_ch_FileDispatcherImpl_preClose0, jobject descriptor) {
  int empty = open("/dev/null", O_RDWR);
  checked(env, dup2(empty, descriptor_number(env, descriptor)));
  close(empty);
}

/* ---- Contents ---- */

NATIVE(jlong, sun_nio_ch_FileChannelImpl_initIDs) { return sysconf(_SC_PAGESIZE); }
NATIVE(jint, sun_nio_ch_FileChannelImpl_maxDirectTransferSize0) { return INT_MAX; }

NATIVE(jint, sun_nio_ch_FileDispatcherImpl_read0, jobject descriptor, jlong address, jint length) {
  ssize_t count = read(descriptor_number(env, descriptor), pointer(address), (size_t)length);
  if (count < 0 && errno == EINTR) return INTERRUPTED;
  return checked(env, count) > 0 ? (jint)count : END_OF_FILE;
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

NATIVE(jint, sun_nio_ch_FileDispatcherImpl_truncate0, jobject descriptor, jlong size_bytes) {
  return (jint)checked(env, ftruncate(descriptor_number(env, descriptor), size_bytes));
}

NATIVE(jlong, sun_nio_ch_FileChannelImpl_map0, jint mode, jlong position, jlong size_bytes) {
  jobject descriptor =
      (*env)->GetObjectField(env, self, field_of(env, self, "fd", "Ljava/io/FileDescriptor;"));
  void *start = mmap(NULL, (size_t)size_bytes, PROT_READ | (mode == MAP_READ_ONLY ? 0 : PROT_WRITE),
                     mode == MAP_COPY ? MAP_PRIVATE : MAP_SHARED,
                     descriptor_number(env, descriptor), position);
  return checked(env, (intptr_t)start);
}

NATIVE(jint, sun_nio_ch_FileChannelImpl_unmap0, jlong address, jlong size_bytes) {
  return munmap(pointer(address), (size_t)size_bytes);
}
