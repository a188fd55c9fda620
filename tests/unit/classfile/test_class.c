#include "test_class.h"

#include <string.h>

enum {
  POOL_T = 2,
  POOL_OBJECT = 4,
  POOL_NAME,
  POOL_DESCRIPTOR,
  POOL_CODE,
  POOL_STACK_MAP,
  POOL_COUNT
};

void put_u8(TestMethod *method, Bytes *bytes, uint32_t value) {
  LIST_PUSH(&method->arena, bytes, (uint8_t)value);
}

void put_u16(TestMethod *method, Bytes *bytes, uint32_t value) {
  put_u8(method, bytes, value >> 8);
  put_u8(method, bytes, value);
}

void emit(TestMethod *method, Opcode opcode) { put_u8(method, &method->code, opcode); }

void emit_local(TestMethod *method, Opcode opcode, uint32_t local) {
  if (local > UINT8_MAX) emit(method, OP_wide);
  emit(method, opcode);
  (local > UINT8_MAX ? put_u16 : put_u8)(method, &method->code, local);
}

uint32_t emit_branch(TestMethod *method, Opcode opcode, uint32_t target) {
  uint32_t bci = method->code.count;
  emit(method, opcode);
  put_u16(method, &method->code, target - bci);
  return bci;
}

void set_target(TestMethod *method, uint32_t branch_bci, uint32_t target) {
  method->code.items[branch_bci + 1] = (uint8_t)((target - branch_bci) >> 8);
  method->code.items[branch_bci + 2] = (uint8_t)(target - branch_bci);
}

static void put_u16s(TestMethod *method, Bytes *bytes, const uint32_t *values, size_t count) {
  for (size_t i = 0; i < count; i++) put_u16(method, bytes, values[i]);
}

#define PUT_U16S(method, bytes, ...) \
  put_u16s(method, bytes, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

static void put_with_length(TestMethod *method, Bytes *bytes, Bytes body) {
  PUT_U16S(method, bytes, body.count >> 16, body.count);
  for (uint32_t i = 0; i < body.count; i++) put_u8(method, bytes, body.items[i]);
}

static void put_pool(TestMethod *method, Bytes *file) {
  /* NULL stands for the class that the entry before it names. */
  static const char *const texts[] = {"T",   NULL,   "java/lang/Object", NULL, "m",
                                      "()V", "Code", "StackMapTable"};
  put_u16(method, file, POOL_COUNT);
  for (uint32_t i = 0; i < COUNT_OF(texts); i++) {
    put_u8(method, file, texts[i] ? CONSTANT_Utf8 : CONSTANT_Class);
    put_u16(method, file, texts[i] ? (uint32_t)strlen(texts[i]) : i);
    for (const char *at = texts[i]; at && *at; at++) put_u8(method, file, (uint8_t)*at);
  }
}

static Bytes code_attribute(TestMethod *method) {
  Bytes body = {0};
  PUT_U16S(method, &body, method->max_stack, method->max_locals);
  put_with_length(method, &body, method->code);
  put_u16(method, &body, method->handlers.count);
  for (uint32_t i = 0; i < method->handlers.count; i++) {
    Handler handler = method->handlers.items[i];
    PUT_U16S(method, &body, handler.start, handler.end, handler.target, handler.catch_type);
  }
  put_u16(method, &body, method->stack_map.count > 0);
  if (method->stack_map.count > 0) {
    put_u16(method, &body, POOL_STACK_MAP);
    put_with_length(method, &body, method->stack_map);
  }
  return body;
}

Bytecode test_method_finish(TestMethod *method) {
  Bytes bytes = {0};
  PUT_U16S(method, &bytes, 0xCAFE, 0xBABE, 0, 50);
  put_pool(method, &bytes);
  PUT_U16S(method, &bytes, ACC_SUPER, POOL_T, POOL_OBJECT, 0, 0);
  PUT_U16S(method, &bytes, 1, ACC_STATIC, POOL_NAME, POOL_DESCRIPTOR, 1, POOL_CODE);
  put_with_length(method, &bytes, code_attribute(method));
  put_u16(method, &bytes, 0);

  ClassFileError error;
  const ClassFile *file =
      classfile_parse(&method->home, bytes.items, bytes.count, (ParseOptions){0}, &error);
  ASSERT(file, "%s", error.message);
  Bytecode code;
  classfile_bytecode(file, file->methods[0], &code);
  return code;
}

void test_method_free(TestMethod *method) {
  meta_free_arena(&method->home);
  arena_free(&method->arena);
}
