/* java.io: reading files, and writing to the standard streams. */
#include "stand_in.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

jlong checked(JNIEnv *env, jlong result) {
  if (result == -1) throw_new(env, "java/io/IOException", strerror(errno));
  return result;
}

int descriptor_number(JNIEnv *env, jobject descriptor) {
  return (*env)->GetIntField(env, descriptor, field_of(env, descriptor, "fd", "I"));
}

static void set_number(JNIEnv *env, jobject descriptor, int number) {
  (*env)->SetIntField(env, descriptor, field_of(env, descriptor, "fd", "I"), number);
}

static jobject descriptor_of(JNIEnv *env, jobject stream) {
  return (*env)->GetObjectField(env, stream,
                                field_of(env, stream, "fd", "Ljava/io/FileDescriptor;"));
}

static int number_of(JNIEnv *env, jobject stream) {
  return descriptor_number(env, descriptor_of(env, stream));
}

/* ---- FileDescriptor ---- */

EMPTY(java_io_FileDescriptor_initIDs)
NATIVE(jlong, java_io_FileDescriptor_getHandle, jint number) { return -1; }
NATIVE(jboolean, java_io_FileDescriptor_getAppend, jint number) { return false; }
NATIVE(void, java_io_FileCleanable_cleanupClose0, jint number) { close(number); }

NATIVE(void, java_io_FileDescriptor_close0) {
  close(descriptor_number(env, self));
  set_number(env, self, -1);
}

/* ---- Reading ---- */

static void open_to_read(JNIEnv *env, jobject stream, jstring path) {
  Text text = text_of(env, path);
  int number = open(text.bytes, O_RDONLY);
  set_number(env, descriptor_of(env, stream), number);
  if (number < 0) throw_new(env, "java/io/FileNotFoundException", text.bytes);
}

static jint read_byte(JNIEnv *env, jobject stream) {
  unsigned char byte = 0;
  return checked(env, read(number_of(env, stream), &byte, 1)) == 1 ? byte : -1;
}

static jint read_bytes(JNIEnv *env, jobject stream, jbyteArray array, jint offset, jint length) {
  if (length == 0) return 0;
  jbyte *bytes = malloc((size_t)length);
  jint count = (jint)checked(env, read(number_of(env, stream), bytes, (size_t)length));
  if (count > 0) (*env)->SetByteArrayRegion(env, array, offset, count, bytes);
  free(bytes);
  return count > 0 ? count : -1;
}

static jlong length_of(JNIEnv *env, jobject stream) {
  struct stat status = {0};
  checked(env, fstat(number_of(env, stream), &status));
  return status.st_size;
}

static jlong position_of(JNIEnv *env, jobject stream) {
  return checked(env, lseek(number_of(env, stream), 0, SEEK_CUR));
}

#define READER(Class, length, position)                                                  \
  EMPTY(java_io_##Class##_initIDs)                                                       \
  NATIVE(void, java_io_##Class##_open0, jstring path) { open_to_read(env, self, path); } \
  NATIVE(jint, java_io_##Class##_read0) { return read_byte(env, self); }                 \
  NATIVE(jint, java_io_##Class##_readBytes, jbyteArray array, jint offset, jint count) { \
    return read_bytes(env, self, array, offset, count);                                  \
  }                                                                                      \
  NATIVE(jlong, java_io_##Class##_##length) { return length_of(env, self); }             \
  NATIVE(jlong, java_io_##Class##_##position) { return position_of(env, self); }

READER(FileInputStream, length0, position0)
READER(RandomAccessFile, length, getFilePointer)

NATIVE(jint, java_io_FileInputStream_available0) {
  int count = 0;
  return ioctl(number_of(env, self), FIONREAD, &count) == 0 ? count : 0;
}

NATIVE(void, java_io_RandomAccessFile_seek0, jlong position) {
  checked(env, lseek(number_of(env, self), position, SEEK_SET));
}

/* ---- Writing ---- */

EMPTY(java_io_FileOutputStream_initIDs)

NATIVE(void, java_io_FileOutputStream_writeBytes, jbyteArray array, jint offset, jint length) {
  int number = number_of(env, self);
  jbyte *bytes = (*env)->GetByteArrayElements(env, array, NULL);
  for (jlong done = 0, count = 0; done < length && count >= 0; done += count) {
    count = checked(env, write(number, bytes + offset + done, (size_t)(length - done)));
  }
  (*env)->ReleaseByteArrayElements(env, array, bytes, JNI_ABORT);
}

/* ---- UnixFileSystem ---- */

enum { EXISTS = 1, IS_REGULAR = 2, IS_DIRECTORY = 4 };

static Text path_of(JNIEnv *env, jobject file) {
  jfieldID path = field_of(env, file, "path", "Ljava/lang/String;");
  return text_of(env, (*env)->GetObjectField(env, file, path));
}

/* All zero if there is no such file. */
static struct stat status_of(JNIEnv *env, jobject file) {
  struct stat status;
  return stat(path_of(env, file).bytes, &status) == 0 ? status : (struct stat){0};
}

EMPTY(java_io_UnixFileSystem_initIDs)
NATIVE(jlong, java_io_UnixFileSystem_getLength, jobject file) {
  return status_of(env, file).st_size;
}

NATIVE(jlong, java_io_UnixFileSystem_getLastModifiedTime, jobject file) {
  return status_of(env, file).st_mtime * 1000;
}

NATIVE(jint, java_io_UnixFileSystem_getBooleanAttributes0, jobject file) {
  mode_t mode = status_of(env, file).st_mode;
  return (mode ? EXISTS : 0) | (S_ISREG(mode) ? IS_REGULAR : 0) |
         (S_ISDIR(mode) ? IS_DIRECTORY : 0);
}

/* Java's bits for reading, writing and executing are POSIX's. */
NATIVE(jboolean, java_io_UnixFileSystem_checkAccess, jobject file, jint wanted) {
  return access(path_of(env, file).bytes, wanted) == 0;
}

NATIVE(jstring, java_io_UnixFileSystem_canonicalize0, jstring path) {
  char real[PATH_MAX];
  return realpath(text_of(env, path).bytes, real) ? (*env)->NewStringUTF(env, real) : path;
}
