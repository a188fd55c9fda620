/* The verifier's rules for field access and method invocation (JVMS 4.10.1.8 and 4.10.1.9). */
#include "classfile/verify/verifier.h"

static VType owner_of(const Verifier *v, uint32_t index) {
  return vtype_of_class(v, pool_first(v->file, index));
}

static bool is_direct_superclass(const Verifier *v, VType type) {
  return v->file->super_class && type == vtype_of_class(v, v->file->super_class);
}

/* A protected member from another package may be used only on this class and its subclasses
 * (JVMS 4.10.1.8). An interface accepts any class for that too, except Object itself. */
static bool may_use_on(Verifier *v, uint32_t index, VType receiver) {
  if (receiver == v->this_type || !vtype_is_protected(v, index))
    return v->verdict == VERDICT_ACCEPTED;
  return receiver != v->object_type &&
         vtype_expect(v, v->this_type, receiver, "stack", v->method.frame.depth);
}

/* ---- Fields ---- */

static bool declares_field(Verifier *v, uint32_t index) {
  const ClassFile *file = v->file;
  const Symbol *name = pool_member_name(file, index);
  const Symbol *descriptor = pool_member_descriptor(file, index);
  v->method.space.steps += file->field_count / SLOTS_PER_STEP; /* the method's work is limited */
  for (uint32_t i = 0; i < file->field_count; i++) {
    if (member_name(file, file->fields[i]) != name) continue;
    if (member_descriptor(file, file->fields[i]) == descriptor) return true;
  }
  return false;
}

/* A constructor may set its own class's fields before it calls another. */
static bool take_object_of_put(Verifier *v, uint32_t index, VType *object) {
  VType owner = owner_of(v, index);
  if (!frame_take(v, VTYPE_TOP, object)) return false;
  if (*object == VTYPE_UNINITIALIZED_THIS && owner == v->this_type && declares_field(v, index))
    *object = owner;
  return vtype_expect(v, owner, *object, "stack", v->method.frame.depth) ||
         verify_fail(v, "Bad type on operand stack in putfield");
}

bool verify_field_access(Verifier *v, Opcode opcode, uint32_t index) {
  if (vtype_is_array(owner_of(v, index)))
    return verify_fail(v, "Expecting reference to class in class %s at constant pool index %u",
                       pool_class_name(v->file, v->file->this_class)->text, index);
  VType type = vtypes_of_member(v, index)->result; /* the field's type */
  if (opcode == OP_getstatic) return frame_push(v, type);
  if (opcode == OP_putstatic) return frame_pop(v, type);
  VType object;
  bool has_object = opcode == OP_getfield
                        ? frame_take(v, owner_of(v, index), &object)
                        : frame_pop(v, type) && take_object_of_put(v, index, &object);
  if (!has_object) return false;
  if (!may_use_on(v, index, object))
    return verify_fail(v, "Bad access to protected data in %s", opcode_name(opcode));
  return opcode == OP_putfield || frame_push(v, type);
}

/* ---- Methods ---- */

static bool check_extra_operands(Verifier *v, Opcode opcode, const Descriptor *descriptor) {
  const uint8_t *extra = v->method.code.bytes + v->method.bci + 3;
  if (opcode == OP_invokedynamic)
    return read_u16(extra) == 0 ||
           verify_fail(v, "Third and fourth operand bytes of invokedynamic must be zero");
  if (opcode != OP_invokeinterface) return true;
  if (extra[0] != descriptor->slot_count + 1)
    return verify_fail(v, "Inconsistent args count operand in invokeinterface");
  return extra[1] == 0 || verify_fail(v, "Fourth operand byte of invokeinterface must be zero");
}

/* Checks the class named by an invokespecial of anything but a constructor. */
static bool check_special_owner(Verifier *v, uint32_t index) {
  VType owner = owner_of(v, index);
  if (owner == v->this_type || is_direct_superclass(v, owner)) return true;
  v->method.space.steps += v->file->interface_count / SLOTS_PER_STEP;
  for (uint32_t i = 0; i < v->file->interface_count; i++)
    if (owner == vtype_of_class(v, classfile_interface(v->file, i))) return true;
  if (!vtype_accepts(v, owner, v->this_type))
    return verify_fail(v, "Bad invokespecial instruction: current class isn't assignable to "
                          "reference class.");
  return pool_tag(v->file, index) == CONSTANT_Methodref ||
         verify_fail(v, "Bad invokespecial instruction: interface method reference is in an "
                        "indirect superinterface.");
}

static bool construct(Verifier *v, uint32_t index) {
  MethodCheck *m = &v->method;
  VType owner = owner_of(v, index);
  VType receiver;
  if (!frame_take(v, VTYPE_ANY_REFERENCE, &receiver)) return false;
  if (!vtype_is_uninitialized(receiver))
    return verify_fail(v, "Bad operand type when invoking <init>");
  bool is_this = receiver == VTYPE_UNINITIALIZED_THIS;
  if (is_this) {
    if (owner != v->this_type && !is_direct_superclass(v, owner))
      return verify_fail(v, "Bad <init> method call");
  } else {
    /* A stack map can name a `new` that has not been checked yet. */
    uint32_t class_index = instruction_pool_index(m->code.bytes, vtype_new_bci(receiver));
    if (pool_tag(v->file, class_index) != CONSTANT_Class || owner != vtype_of_class(v, class_index))
      return verify_fail(v, "Call to wrong <init> method");
    if (!may_use_on(v, index, owner))
      return verify_fail(v, "Bad access to protected <init> method");
  }
  /* A constructor that throws leaves its object half made, so handlers must accept it either way,
   * which makes it unusable to them. */
  bool is_this_uninitialized = is_this || m->frame.is_this_uninitialized;
  if (!verify_handlers(v, is_this_uninitialized)) return false;
  frame_initialize(v, receiver, is_this ? v->this_type : owner);
  return verify_handlers(v, is_this_uninitialized);
}

static bool pop_virtual_receiver(Verifier *v, uint32_t index) {
  VType owner = owner_of(v, index);
  VType receiver;
  if (!frame_take(v, owner, &receiver)) return false;
  /* Arrays make Object's clone public. */
  if (owner == v->object_type && vtype_is_array(receiver) &&
      pool_member_name(v->file, index) == SYMBOL("clone"))
    return true;
  return may_use_on(v, index, receiver) ||
         verify_fail(v, "Bad access to protected data in invokevirtual");
}

static bool pop_receiver(Verifier *v, Opcode opcode, uint32_t index) {
  if (opcode == OP_invokevirtual) return pop_virtual_receiver(v, index);
  if (opcode == OP_invokeinterface) return frame_pop(v, owner_of(v, index));
  return opcode != OP_invokespecial || frame_pop(v, v->this_type);
}

bool verify_invocation(Verifier *v, Opcode opcode, uint32_t index) {
  const Descriptor *descriptor = vtypes_of_member(v, index);
  if (!check_extra_operands(v, opcode, descriptor)) return false;
  const Symbol *name = pool_member_name(v->file, index);
  bool is_constructor = opcode == OP_invokespecial && name == SYMBOL("<init>");
  if (!is_constructor) {
    if (name->text[0] == '<') return verify_fail(v, "Illegal call to internal method");
    if (opcode == OP_invokespecial && !check_special_owner(v, index)) return false;
  }
  for (uint32_t i = descriptor->slot_count; i-- > 0;)
    if (descriptor->slots[i] != VTYPE_HALF && !frame_pop(v, descriptor->slots[i])) return false;
  if (!(is_constructor ? construct(v, index) : pop_receiver(v, opcode, index))) return false;
  if (descriptor->result == VTYPE_TOP) return true; /* void */
  return is_constructor ? verify_fail(v, "Return type must be void in <init> method")
                        : frame_push(v, descriptor->result);
}
