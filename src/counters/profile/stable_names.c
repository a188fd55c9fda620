/* Gives hidden classes names, and instructions hashes, that are the same in every run, so that
 * `tally diff` can match the classes and lines of two profiles. */
#include "counters/profile/stable_names.h"

#include "base/jdk_version.h"

#define LAMBDA_MARK "$$Lambda$"

/* ---- Classes ---- */

static const char *member_class_name(const ClassFile *file, uint32_t index) {
  return pool_class_name(file, pool_first(file, index))->text;
}

static bool converts_result(const ClassFile *file, uint32_t index) {
  const char *name = pool_member_name(file, index)->text;
  size_t length = strlen(name);
  return starts_with(member_class_name(file, index), "java/lang/") &&
         (strcmp(name, "valueOf") == 0 || (length > 5 && strcmp(name + length - 5, "Value") == 0));
}

/* The pool index of what a lambda's class calls, or 0. Its interface method may unbox the arguments
 * first, and box the result after. */
static uint32_t lambda_target(const Class *class) {
  uint32_t target = 0;
  for (const Method *method = class->methods; method < class->methods + class->method_count;
       method++) {
    Bytecode code;
    if (!(method->access & ACC_PUBLIC) || !method_bytecode(method, &code)) continue;
    for (uint32_t bci = 0; bci < code.length; bci += instruction_length(code.bytes, bci)) {
      if (code.bytes[bci] < OP_invokevirtual || code.bytes[bci] > OP_invokeinterface) continue;
      uint32_t index = instruction_pool_index(code.bytes, bci);
      if (!target || !converts_result(class->file, index)) target = index;
    }
    break;
  }
  return target;
}

static const char *lambda_name(Arena *arena, const Class *class, const char *name,
                               int host_length) {
  uint32_t target = lambda_target(class);
  if (!target) return name;
  const char *method = pool_member_name(class->file, target)->text;
  if (starts_with(method, "lambda$"))
    return arena_format(arena, "%.*s" LAMBDA_MARK "%s", host_length, name, method);
  const char *holder = member_class_name(class->file, target);
  const char *slash = strrchr(holder, '/');
  return arena_format(arena, "%.*s" LAMBDA_MARK "%s::%s", host_length, name,
                      slash ? slash + 1 : holder, strcmp(method, "<init>") ? method : "new");
}

const char *stable_class_name(Arena *arena, const Class *class) {
  const Class *component = class->component;
  if (component && !class_is_primitive(component)) {
    const char *name = stable_class_name(arena, component);
    return class_is_array(component) ? arena_format(arena, "[%s", name)
                                     : arena_format(arena, "[L%s;", name);
  }
  if (!(class->flags & CLASS_HIDDEN)) return class->name->text;
  /* The name in its class file, without the suffix that makes it unique. */
  const char *name = class->name->text;
  const char *suffix = strrchr(name, '.');
  name = arena_format(arena, "%.*s", suffix ? (int)(suffix - name) : (int)strlen(name), name);
  const char *mark = strstr(name, jdk_is(JDK_17) ? LAMBDA_MARK : "$$Lambda");
  return mark ? lambda_name(arena, class, name, (int)(mark - name)) : name;
}

/* ---- Lines ---- */

/* FNV-1a. */
static uint32_t hash_bytes(uint32_t hash, const void *bytes, size_t length) {
  for (size_t i = 0; i < length; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 16777619U;
  return hash;
}

static uint32_t hash_utf8(uint32_t hash, const ClassFile *file, uint32_t index) {
  uint32_t length = 0;
  const char *text = pool_utf8_bytes(file, index, &length);
  return hash_bytes(hash, text, length);
}

static uint32_t hash_constant(uint32_t hash, const ClassFile *file, uint32_t index) {
  switch (pool_tag(file, index)) {
  case CONSTANT_Integer:
  case CONSTANT_Float: return hash_bytes(hash, pool_body(file, index), sizeof(uint32_t));
  case CONSTANT_Long:
  case CONSTANT_Double: return hash_bytes(hash, pool_body(file, index), sizeof(uint64_t));
  case CONSTANT_Class:
  case CONSTANT_String: return hash_utf8(hash, file, pool_first(file, index));
  case CONSTANT_Fieldref ... CONSTANT_InterfaceMethodref:
  case CONSTANT_Dynamic:
  case CONSTANT_InvokeDynamic:
    return hash_utf8(hash, file, pool_first(file, pool_second(file, index)));
  default: return hash;
  }
}

/* Maps the forms of an instruction that differ only in how they encode an operand to one opcode. */
static uint8_t general_opcode(Opcode opcode) {
  switch (opcode) {
  case OP_iload_0 ... OP_aload_3: return (uint8_t)(OP_iload + (opcode - OP_iload_0) / 4);
  case OP_istore_0 ... OP_astore_3: return (uint8_t)(OP_istore + (opcode - OP_istore_0) / 4);
  case OP_ldc_w: return OP_ldc;
  case OP_goto_w: return OP_goto;
  default: return opcode;
  }
}

uint32_t fingerprint_instruction(uint32_t hash, const Bytecode *code, uint32_t bci) {
  Opcode opcode = instruction_opcode(code->bytes, bci);
  uint8_t general = general_opcode(opcode);
  hash = hash_bytes(hash + 1, &general, 1);
  if (opcode_flags(opcode) & OPCODE_POOL)
    return hash_constant(hash, code->file, instruction_pool_index(code->bytes, bci));
  bool has_literal = opcode == OP_bipush || opcode == OP_sipush || opcode == OP_newarray;
  return has_literal ? hash_bytes(hash, code->bytes + bci + 1, opcode_table[opcode].length - 1U)
                     : hash;
}
