/* Paints a picture, then encodes, decodes and resizes it in four formats, all with stb. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <stb/stb_perlin.h>

enum { SIDE = 256, SMALL_SIDE = 100, CHANNELS = 3 };

static unsigned char picture[SIDE * SIDE * CHANNELS], file[2 * sizeof picture];
static int file_bytes;

static void append(void *context, void *bytes, int count) {
  (void)context;
  memcpy(file + file_bytes, bytes, (size_t)count);
  file_bytes += count;
}

static unsigned checksum(const unsigned char *bytes, size_t count) {
  unsigned sum = 0;
  for (size_t i = 0; i < count; i++) sum = sum * 31 + bytes[i];
  return sum;
}

static void read_back(const char *format) {
  static unsigned char small[SMALL_SIDE * SMALL_SIDE * CHANNELS];
  int width, height, channels;
  unsigned char *read =
      stbi_load_from_memory(file, file_bytes, &width, &height, &channels, CHANNELS);
  if (!read) abort();
  stbir_resize_uint8(read, width, height, 0, small, SMALL_SIDE, SMALL_SIDE, 0, CHANNELS);
  printf("%s: %d bytes, %08x, %08x\n", format, file_bytes, checksum(read, sizeof picture),
         checksum(small, sizeof small));
  stbi_image_free(read);
  file_bytes = 0;
}

int main(void) {
  unsigned char *next = picture;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      for (int channel = 0; channel < CHANNELS; channel++) {
        float noise = stb_perlin_noise3((float)x / 40, (float)y / 40, (float)channel, 0, 0, 0);
        *next++ = (unsigned char)(128 + 100 * noise);
      }
  stbi_write_png_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 0);
  read_back("png");
  stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 90);
  read_back("jpeg");
  stbi_write_bmp_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture);
  read_back("bmp");
  stbi_write_tga_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture);
  read_back("tga");
  return 0;
}
