/* Resolution of the constant pool's references to classes, fields and methods (JVMS 5.4.3). `index`
 * is an entry in the pool of `from`, which for an instruction is its method's method_pool. Results,
 * and the LinkageErrors of failures, are remembered (pool_cache.h). Resolution loads classes, but
 * never initializes one. */
#pragma once

#include "runtime/runtime.h"

Class *resolve_class(Thread *thread, Class *from, uint32_t index);
/* These also make every check that the instruction `opcode` makes when it links. For invokespecial,
 * the result is the method selected. */
Field *resolve_field(Thread *thread, Method *from, uint32_t index, Opcode opcode);
Method *resolve_method(Thread *thread, Class *from, uint32_t index, Opcode opcode);

/* The same for compilers: NULL if the answer would take loading, running Java code or failing. */
Class *resolve_class_now(Class *from, uint32_t index);
Field *resolve_field_now(Method *from, uint32_t index, Opcode opcode);
Method *resolve_method_now(Class *from, uint32_t index, Opcode opcode);

/* A reference to a member, which need not come from a constant pool. */
typedef struct MemberQuery {
  Class *class; /* where the search starts */
  Symbol *name;
  Symbol *descriptor;
  /* An interface takes REF_invokeInterface, REF_invokeStatic or REF_invokeSpecial. */
  ReferenceKind kind;
  Class *caller; /* NULL for neither of the checks below */
  bool checks_access;
  bool checks_loaders; /* imposes the loader constraints of JVMS 5.3.4 */
} MemberQuery;

/* The query, with all checks and no kind, for a member reference whose class has been resolved to
 * `named`. It is all zero if that is NULL. */
MemberQuery member_query(Class *from, uint32_t index, Class *named);
ReferenceKind reference_kind_of_call(Opcode opcode);

/* Resolve as the instruction for `kind` would, with its errors; a field's being static or final is
 * not checked. For REF_invokeSpecial the result is the method selected. Signature-polymorphic
 * methods are found at any descriptor, as they are declared. Neither links nor initializes the
 * class. */
Field *resolve_field_query(Thread *thread, const MemberQuery *query);
Method *resolve_method_query(Thread *thread, const MemberQuery *query);

/* Whether an invokespecial of this constant must test that its receiver is an instance of `from`.
 * The verifier proves that for a class, but lets any object pass for an interface. The JDK's own
 * code is trusted. */
static inline bool resolve_checks_special_receiver(const Class *from, uint32_t index) {
  return class_is_interface(from) && !(from->flags & CLASS_PRIVILEGED) &&
         pool_member_name(from->file, index) != SYMBOL("<init>");
}
