/* Access control (JVMS 5.4.4), and the resolution of a member that is named outside any constant
 * pool. */
#pragma once

#include "runtime/metadata/class.h"

/* An array class is as accessible as its element. */
bool access_allows_class(const Class *from, const Class *class);
/* Throws IllegalAccessError. */
bool access_check_class(Thread *thread, const Class *from, const Class *class);

/* Whether `from` may use a member that `holder` declares with the flags `access`, through a
 * reference that names the class `named`. With a NULL `thread` nothing is loaded, and the answer is
 * false where it depends on a nest host that is not yet known. A VirtualMachineError in loading a
 * nest host is left pending. */
bool access_allows_member(Thread *thread, Class *from, const Class *named, Class *holder,
                          uint16_t access);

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

/* Resolve as the instruction for `kind` would, with its errors; a field's being static or final is
 * not checked. For REF_invokeSpecial the result is the method selected. Signature-polymorphic
 * methods are found at any descriptor, as they are declared. Neither links nor initializes the
 * class. */
Field *resolve_field_query(Thread *thread, const MemberQuery *query);
Method *resolve_method_query(Thread *thread, const MemberQuery *query);
