/* Any bytes as an unverified method: max_locals, max_stack, the number of handlers, three bytes for
 * each of those, and then the code. */
#include "../unit/classfile/test_class.h"
#include "classfile/reader.h"
#include "support.h"

enum { MAX_HANDLERS = 8, MAX_CODE_BYTES = UINT16_MAX };

/* Small numbers as they are, and the largest 16 spread up to the format's limit. */
static uint32_t read_size(Reader *in) {
  uint32_t size = reader_u8(in);
  return size < 240 ? size : UINT16_MAX >> (UINT8_MAX - size) / 2;
}

static void read_handler(TestMethod *method, Reader *in) {
  uint32_t length = method->code.count;
  uint32_t start = reader_u8(in) % length;
  uint32_t end = start + 1 + reader_u8(in) % (length - start);
  Handler handler = {(uint16_t)start, (uint16_t)end, (uint16_t)(reader_u8(in) % length), 0};
  LIST_PUSH(&method->arena, &method->handlers, handler);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Reader in = reader_over(data, size);
  TestMethod method = {.max_locals = read_size(&in)};
  method.max_stack = read_size(&in);
  Reader handlers = reader_take(&in, (size_t)3 * (reader_u8(&in) % MAX_HANDLERS));
  if (reader_left(&in) == 0 || reader_left(&in) > MAX_CODE_BYTES) return 0;
  while (reader_left(&in) > 0) emit(&method, reader_u8(&in));
  while (reader_left(&handlers) > 0) read_handler(&method, &handlers);

  Bytecode code = test_method_finish(&method);
  ClassFileError error;
  const RefMaps *maps = refmap_build(&method.home, &code, &error);
  if (maps) {
    resolve_all_maps(maps, &code);
    refmap_print(nowhere, maps);
  }
  test_method_free(&method);
  return 0;
}
