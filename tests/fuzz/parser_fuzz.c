/* Any bytes as a class file. Whatever passes the format check must be safe to read in full. */
#include "classfile/disassemble.h"
#include "support.h"

static void read_member(const ClassFile *file, Member member) {
  fputs(member_name(file, member)->text, nowhere);
  fputs(member_descriptor(file, member)->text, nowhere);
  classfile_vm_annotations(file, member_attributes(member));
}

static void read_constant(const ClassFile *file, uint32_t index) {
  PoolTag tag = pool_tag(file, index);
  if (tag == CONSTANT_Class) fputs(pool_class_name(file, index)->text, nowhere);
  if (tag == CONSTANT_Fieldref || pool_tag_is_loadable(tag)) pool_value_type(file, index);
  if (tag == CONSTANT_Methodref || tag == CONSTANT_InterfaceMethodref ||
      tag == CONSTANT_InvokeDynamic) {
    signature_of(pool_member_descriptor(file, index));
  }
  if (tag != CONSTANT_Dynamic && tag != CONSTANT_InvokeDynamic) return;
  Bootstrap bootstrap = classfile_bootstrap(file, pool_first(file, index));
  ASSERT(pool_tag(file, bootstrap.method_handle) == CONSTANT_MethodHandle, "bootstrap of %u",
         index);
  for (size_t i = 0; i < bootstrap.argument_count; i++) {
    ASSERT(pool_tag_is_loadable(pool_tag(file, read_u16(bootstrap.arguments + 2 * i))),
           "argument %zu of %u", i, index);
  }
}

static void read_class(const ClassFile *file) {
  classfile_vm_annotations(file, file->attributes);
  for (uint32_t index = 0; index < file->pool_count; index++) read_constant(file, index);
  for (uint32_t i = 0; i < file->field_count; i++) read_member(file, file->fields[i]);
  for (uint32_t i = 0; i < file->method_count; i++) {
    read_member(file, file->methods[i]);
    Bytecode code;
    if (!classfile_bytecode(file, file->methods[i], &code)) continue;
    bytecode_print(nowhere, &code);
    bytecode_line(&code, code.length / 2);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  MetaArena home = {0};
  ClassFileError error;
  const ClassFile *file =
      classfile_parse(&home, data, size, (ParseOptions){.preview = true}, &error);
  if (file) read_class(file);
  meta_free_arena(&home);
  return 0;
}
