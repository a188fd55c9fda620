/* Resolution of the constant pool's references (JVMS 5.4.3) and method selection (5.4.6). Results,
 * and the LinkageErrors of failures, are remembered. Nothing here initializes a class. */
#pragma once

#include "classfile/opcodes.h"
#include "runtime/metadata/class.h"

/* A call that Java code has linked: call `target`, which needs no further dispatch or
 * initialization, with the operands and then the appendix. Where `target` takes no appendix the
 * slot holds null, and passing it does no harm. */
typedef struct DynamicLink {
  Method *target;
  const Ref *appendix;
} DynamicLink;

Class *resolve_class(Thread *thread, Class *from, uint32_t index);
/* With every check that the instruction `opcode` in the method `from` makes when it links. */
Field *resolve_field(Thread *thread, Method *from, uint32_t index, Opcode opcode);
/* Likewise. For invokespecial, the result is the method selected. */
Method *resolve_method(Thread *thread, Class *from, uint32_t index, Opcode opcode);
/* The slot that holds a String, MethodType, MethodHandle or Dynamic constant. A primitive Dynamic
 * is boxed. */
const Ref *resolve_constant(Thread *thread, Class *from, uint32_t index);
/* The invokedynamic instruction at `bci`. */
const DynamicLink *resolve_call_site(Thread *thread, Method *from, uint32_t bci);
/* A Methodref to a signature-polymorphic method (JVMS 2.9.3), the primitives of method handles
 * among them. Decided by names alone; false if `opcode` cannot call that method. */
bool resolve_is_polymorphic(const Class *from, uint32_t index, Opcode opcode);
const DynamicLink *resolve_polymorphic(Thread *thread, Class *from, uint32_t index);

ReferenceKind reference_kind_of_call(Opcode opcode);

/* The same for compilers: the answer if it can be had without loading, running Java or failing, and
 * otherwise NULL. */
Class *resolve_class_now(Class *from, uint32_t index);
Field *resolve_field_now(Method *from, uint32_t index, Opcode opcode);
Method *resolve_method_now(Class *from, uint32_t index, Opcode opcode);
const Ref *resolve_constant_now(Class *from, uint32_t index);
const DynamicLink *resolve_call_site_now(Method *from, uint32_t bci);
const DynamicLink *resolve_polymorphic_now(Class *from, uint32_t index);

/* The code of a dormant class (dormant.h) has no link built in, but its cells may start with a
 * guess. A guess holds in a run where the class that it names has been linked, and guesses are
 * trusted. A member is guessed only if that class declares it. These give NULL where they have
 * none. */
bool resolve_may_guess(const Class *from);
/* Not under a security manager, which resolution would ask. */
bool resolve_trusts_guesses(void);
Class *resolve_class_guess(Class *from, uint32_t index);
Field *resolve_field_guess(Class *from, uint32_t index, Opcode opcode);
Method *resolve_method_guess(Class *from, uint32_t index, Opcode opcode);

/* The method that a call of `resolved` runs on an instance of `receiver`. Throws if that is
 * abstract, ambiguous or inaccessible, or if `receiver` is no subtype of the method's holder. */
Method *select_method(Thread *thread, Class *receiver, Method *resolved);
/* NULL where select_method would throw. */
Method *select_method_now(Class *receiver, Method *resolved);
/* Throws the error for calling the abstract `method`; `receiver` may be NULL. */
void throw_abstract_method(Thread *thread, const Class *receiver, const Method *method);

/* Whether an invokespecial of this constant must test that its receiver is an instance of `from`.
 * The verifier proves that for a class, but lets any object pass for an interface. The JDK's own
 * code is trusted. */
static inline bool resolve_checks_special_receiver(const Class *from, uint32_t index) {
  return class_is_interface(from) && !(from->flags & CLASS_PRIVILEGED) &&
         pool_member_name(from->file, index) != SYMBOL("<init>");
}
