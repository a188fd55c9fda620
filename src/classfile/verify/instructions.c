/* The verifier's rule for each instruction (JVMS 4.10.1.9). Most follow from the opcode table. */
#include "classfile/verify/verifier.h"

enum { MAX_DIMENSIONS = 255 };

static VType type_of_letter(char letter) {
  switch (letter) {
  case 'I': return VTYPE_INT;
  case 'F': return VTYPE_FLOAT;
  case 'J': return VTYPE_LONG;
  case 'D': return VTYPE_DOUBLE;
  default: return VTYPE_ANY_REFERENCE;
  }
}

/* Pops the opcode table's operands, but for the deepest `kept` slots. A '_' is a second half. */
static bool pop_listed(Verifier *v, const OpcodeInfo *info, uint32_t kept) {
  for (uint32_t i = info->pop_count; i-- > kept;)
    if (info->pops[i] != '_' && !frame_pop(v, type_of_letter(info->pops[i]))) return false;
  return true;
}

static bool push_listed(Verifier *v, const OpcodeInfo *info) {
  return info->push_count == 0 || frame_push(v, type_of_letter(info->pushes[0]));
}

static const uint8_t *operands(const Verifier *v) {
  return v->method.code.bytes + v->method.bci + 1;
}

/* ---- Constants and locals ---- */

static VType constant_type(Verifier *v, uint32_t index) {
  switch (pool_tag(v->file, index)) {
  case CONSTANT_String: return vtype_named(SYMBOL("java/lang/String"));
  case CONSTANT_Class: return vtype_named(SYMBOL("java/lang/Class"));
  case CONSTANT_MethodHandle: return vtype_named(SYMBOL("java/lang/invoke/MethodHandle"));
  case CONSTANT_MethodType: return vtype_named(SYMBOL("java/lang/invoke/MethodType"));
  case CONSTANT_Dynamic: return vtypes_of_member(v, index)->result;
  default: return type_of_letter(type_letter(pool_value_type(v->file, index)));
  }
}

static bool verify_local_access(Verifier *v, Opcode opcode) {
  const OpcodeInfo *info = &opcode_table[opcode];
  uint32_t local = instruction_local(v->method.code.bytes, v->method.bci);
  VType type;
  if (opcode == OP_iinc) return frame_load(v, local, VTYPE_INT, &type);
  if (info->flags & OPCODE_READS)
    return frame_load(v, local, type_of_letter(info->pushes[0]), &type) && frame_push(v, type);
  return frame_take(v, type_of_letter(info->pops[0]), &type) && frame_store(v, local, type);
}

/* ---- Arrays and objects ---- */

/* `letters` are those with which the element's descriptor may start. */
static bool take_array(Verifier *v, Opcode opcode, const char *letters, VType *array) {
  if (!frame_take(v, VTYPE_ANY_REFERENCE, array)) return false;
  if (*array == VTYPE_NULL) return true;
  if (vtype_is_array(*array) && strchr(letters, vtype_name(*array)->text[1])) return true;
  v->reason = arena_format(&v->arena, "Invalid type: %s (current frame, stack[%u])",
                           vtype_text(v, *array), v->method.frame.depth);
  return verify_fail(v, "Bad type on operand stack in %s", opcode_name(opcode));
}

static bool verify_element_access(Verifier *v, Opcode opcode) {
  static const char letters[][3] = {"I", "J", "F", "D", "L[", "BZ", "C", "S"};
  const OpcodeInfo *info = &opcode_table[opcode];
  bool has_operands = opcode == OP_aastore ? frame_pop(v, v->object_type) && frame_pop(v, VTYPE_INT)
                                           : pop_listed(v, info, 1);
  uint32_t element = opcode - (opcode >= OP_iastore ? OP_iastore : OP_iaload);
  VType array;
  if (!has_operands || !take_array(v, opcode, letters[element], &array)) return false;
  if (opcode != OP_aaload) return push_listed(v, info);
  return frame_push(v, array == VTYPE_NULL ? array : vtype_of_text(vtype_name(array)->text + 1));
}

static uint32_t dimensions(VType type) { return (uint32_t)strspn(vtype_name(type)->text, "["); }

static bool verify_newarray(Verifier *v) {
  uint8_t element = operands(v)[0];
  if (element < TYPE_BOOLEAN || element > TYPE_LONG)
    return verify_fail(v, "Illegal newarray instruction");
  const char name[] = {'[', type_letter(element), '\0'};
  return frame_pop(v, VTYPE_INT) && frame_push(v, vtype_of_text(name));
}

static bool verify_anewarray(Verifier *v, VType component) {
  if (!frame_pop(v, VTYPE_INT)) return false;
  if (dimensions(component) >= MAX_DIMENSIONS)
    return verify_fail(v, "Illegal anewarray instruction, array has more than 255 dimensions");
  VType array = vtype_array_of(v, component);
  if (array == VTYPE_TOP) return verify_fail(v, "Illegal anewarray instruction, name is too long");
  return frame_push(v, array);
}

static bool verify_multianewarray(Verifier *v, uint32_t index) {
  VType array = vtype_of_class(v, index);
  uint32_t count = operands(v)[2];
  if (!vtype_is_array(array))
    return verify_fail(v, "Illegal constant pool index in multianewarray instruction");
  if (count == 0 || count > dimensions(array))
    return verify_fail(v, "Illegal dimension in multianewarray instruction: %u", count);
  for (; count > 0; count--)
    if (!frame_pop(v, VTYPE_INT)) return false;
  return frame_push(v, array);
}

static bool check_pool_index(Verifier *v, Opcode opcode, uint32_t index) {
  const ClassFile *file = v->file;
  bool is_too_new = pool_tag(file, index) == CONSTANT_InterfaceMethodref &&
                    opcode != OP_invokeinterface && file->major_version < 52;
  if (pool_suits_opcode(file, index, opcode) && !is_too_new) return true;
  const char *name = pool_class_name(file, file->this_class)->text;
  if (index == 0 || index >= file->pool_count)
    return verify_fail(v, "Illegal constant pool index %u in class %s", index, name);
  return verify_fail(v, "Illegal type at constant pool entry %u in class %s", index, name);
}

static bool verify_pool_instruction(Verifier *v, Opcode opcode) {
  uint32_t index = instruction_pool_index(v->method.code.bytes, v->method.bci);
  if (!check_pool_index(v, opcode, index)) return false;
  switch (opcode) {
  case OP_ldc ... OP_ldc2_w: return frame_push(v, constant_type(v, index));
  case OP_getstatic ... OP_putfield: return verify_field_access(v, opcode, index);
  case OP_invokevirtual ... OP_invokedynamic: return verify_invocation(v, opcode, index);
  case OP_new:
    if (vtype_is_array(vtype_of_class(v, index))) return verify_fail(v, "Illegal new instruction");
    return frame_push(v, vtype_uninitialized(v->method.bci));
  case OP_anewarray: return verify_anewarray(v, vtype_of_class(v, index));
  case OP_multianewarray: return verify_multianewarray(v, index);
  case OP_checkcast: return frame_pop(v, v->object_type) && frame_push(v, vtype_of_class(v, index));
  default: return frame_pop(v, v->object_type) && frame_push(v, VTYPE_INT);
  }
}

/* ---- Control ---- */

static bool verify_switch(Verifier *v) {
  const uint8_t *bytes = v->method.code.bytes;
  for (uint32_t at = v->method.bci + 1; at % 4 && v->file->major_version < 51; at++)
    if (bytes[at]) return verify_fail(v, "Nonzero padding byte in lookupswitch or tableswitch");
  if (!frame_pop(v, VTYPE_INT)) return false;
  Switch cases = switch_decode(bytes, v->method.bci);
  for (uint32_t i = 1; i < cases.count; i++) {
    if (switch_key(&cases, i - 1) >= switch_key(&cases, i))
      return verify_fail(v, "Bad lookupswitch instruction");
  }
  if (!stack_map_check_jump(v, cases.default_target)) return false;
  for (uint32_t i = 0; i < cases.count; i++)
    if (!stack_map_check_jump(v, switch_target(&cases, i))) return false;
  return true;
}

static bool verify_return(Verifier *v, Opcode opcode) {
  const MethodCheck *m = &v->method;
  VType result = m->descriptor->result; /* VTYPE_TOP for void */
  if (opcode == OP_return) {
    if (result != VTYPE_TOP) return verify_fail(v, "Method expects a return value");
    return !m->frame.is_this_uninitialized ||
           member_name(v->file, m->code.method) != SYMBOL("<init>") ||
           verify_fail(v, "Constructor must call super() or this() before return");
  }
  VType value;
  if (!frame_take(v, type_of_letter(opcode_table[opcode].pops[0]), &value)) return false;
  if (result == VTYPE_TOP) return verify_fail(v, "Method does not expect a return value");
  return vtype_expect(v, result, value, "stack", m->frame.depth) ||
         verify_fail(v, "Bad return type");
}

bool verify_instruction(Verifier *v, Opcode opcode) {
  const OpcodeInfo *info = &opcode_table[opcode];
  if (info->flags & OPCODE_POOL) return verify_pool_instruction(v, opcode);
  VType array;
  switch (opcode) {
  case OP_aconst_null: return frame_push(v, VTYPE_NULL);
  case OP_iload ... OP_aload_3:
  case OP_istore ... OP_astore_3:
  case OP_iinc: return verify_local_access(v, opcode);
  case OP_iaload ... OP_saload:
  case OP_iastore ... OP_sastore: return verify_element_access(v, opcode);
  case OP_pop ... OP_swap: return frame_shuffle(v, opcode);
  case OP_jsr:
  case OP_jsr_w:
  case OP_ret: return verify_fail(v, "Bad instruction: %x", opcode);
  case OP_tableswitch ... OP_lookupswitch: return verify_switch(v);
  case OP_ireturn ... OP_return: return verify_return(v, opcode);
  case OP_newarray: return verify_newarray(v);
  case OP_arraylength: return take_array(v, opcode, "ZCFDBSIJL[", &array) && push_listed(v, info);
  case OP_athrow: return frame_pop(v, vtype_named(SYMBOL("java/lang/Throwable")));
  default:
    return pop_listed(v, info, 0) && push_listed(v, info) &&
           (!(info->flags & OPCODE_BRANCHES) ||
            stack_map_check_jump(v, branch_target(v->method.code.bytes, v->method.bci)));
  }
}
