/* Inflater and the checksums, for the entries of jars. stb decodes only whole streams, so the input
 * is gathered until it is one. */
#include "stand_in.h"

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#include <stdint.h>

/* stb reads ahead, and fails if there is nothing to read. */
enum { PADDING_BYTES = 8, WRITTEN_SHIFT = 31, FINISHED_SHIFT = 62 };

typedef struct Stream {
  bool has_header;
  jbyte *input, *output; /* there is no output until all of it is */
  jint input_bytes, output_bytes, delivered_bytes;
} Stream;

static Stream *stream_at(jlong address) { return (Stream *)(intptr_t)address; }

static void try_to_decode(Stream *stream) {
  stbi_uc *start = (stbi_uc *)stream->input;
  stbi__zbuf z = {.zbuffer = start, .zbuffer_end = start + stream->input_bytes + PADDING_BYTES};
  bool ended = stbi__do_zlib(&z, malloc(BUFSIZ), BUFSIZ, true, stream->has_header);
  if (ended && z.zbuffer - start - z.num_bits / CHAR_BIT <= stream->input_bytes) {
    stream->output = (jbyte *)z.zout_start;
    stream->output_bytes = (jint)(z.zout - z.zout_start);
  } else {
    free(z.zout_start);
  }
}

static void take_input(JNIEnv *env, Stream *stream, jbyteArray array, jint offset, jint length) {
  stream->input = realloc(stream->input, (size_t)stream->input_bytes + length + PADDING_BYTES);
  (*env)->GetByteArrayRegion(env, array, offset, length, stream->input + stream->input_bytes);
  stream->input_bytes += length;
  memset(stream->input + stream->input_bytes, 0, PADDING_BYTES);
  try_to_decode(stream);
}

EMPTY(java_util_zip_Inflater_initIDs)

NATIVE(jlong, java_util_zip_Inflater_init, jboolean is_raw) {
  Stream *stream = calloc(1, sizeof *stream);
  stream->has_header = !is_raw;
  return (intptr_t)stream;
}

NATIVE(void, java_util_zip_Inflater_reset, jlong address) {
  Stream *stream = stream_at(address);
  free(stream->input);
  free(stream->output);
  *stream = (Stream){.has_header = stream->has_header};
}

NATIVE(void, java_util_zip_Inflater_end, jlong address) {
  Java_java_util_zip_Inflater_reset(env, self, address);
  free(stream_at(address));
}

/* The last piece of input counts as read only at the end, or the caller would fetch more. */
NATIVE(jlong, java_util_zip_Inflater_inflateBytesBytes, jlong address, jbyteArray input,
       jint input_offset, jint input_length, jbyteArray output, jint output_offset, jint room) {
  Stream *stream = stream_at(address);
  if (!stream->output) take_input(env, stream, input, input_offset, input_length);
  if (!stream->output) return input_length;
  jint left = stream->output_bytes - stream->delivered_bytes;
  jint written = left < room ? left : room;
  (*env)->SetByteArrayRegion(env, output, output_offset, written,
                             stream->output + stream->delivered_bytes);
  stream->delivered_bytes += written;
  return (jlong)written << WRITTEN_SHIFT |
         (written == left ? (jlong)1 << FINISHED_SHIFT | input_length : 0);
}

typedef uint32_t Checksum(uint32_t sum, const uint8_t *bytes, jint length);

static uint32_t crc32(uint32_t sum, const uint8_t *bytes, jint length) {
  const uint32_t polynomial = 0xedb88320;
  uint32_t bits = ~sum;
  for (jint i = 0; i < length; i++) {
    bits ^= bytes[i];
    for (int bit = 0; bit < CHAR_BIT; bit++) bits = bits >> 1 ^ (bits & 1 ? polynomial : 0);
  }
  return ~bits;
}

static uint32_t adler32(uint32_t sum, const uint8_t *bytes, jint length) {
  const uint32_t modulus = 65521;
  uint32_t low = sum & 0xffff;
  uint32_t high = sum >> 16;
  for (jint i = 0; i < length; i++) {
    low = (low + bytes[i]) % modulus;
    high = (high + low) % modulus;
  }
  return high << 16 | low;
}

static jint sum_array(JNIEnv *env, Checksum *checksum, jint sum, jbyteArray array, jint offset,
                      jint length) {
  jbyte *bytes = (*env)->GetByteArrayElements(env, array, NULL);
  uint32_t result = checksum((uint32_t)sum, (uint8_t *)bytes + offset, length);
  (*env)->ReleaseByteArrayElements(env, array, bytes, JNI_ABORT);
  return (jint)result;
}

NATIVE(jint, java_util_zip_CRC32_updateBytes0, jint sum, jbyteArray array, jint offset,
       jint length) {
  return sum_array(env, crc32, sum, array, offset, length);
}

NATIVE(jint, java_util_zip_CRC32_updateByteBuffer0, jint sum, jlong address, jint offset,
       jint length) {
  return (jint)crc32((uint32_t)sum, (uint8_t *)address + offset, length);
}

NATIVE(jint, java_util_zip_Adler32_updateBytes, jint sum, jbyteArray array, jint offset,
       jint length) {
  return sum_array(env, adler32, sum, array, offset, length);
}

NATIVE(jint, java_util_zip_Adler32_updateByteBuffer, jint sum, jlong address, jint offset,
       jint length) {
  return (jint)adler32((uint32_t)sum, (uint8_t *)address + offset, length);
}
