/* java.lang.invoke.MemberName: how Java code refers to a field or a method. Once resolved, it leads
 * to the Field directly, or to the Method through a ResolvedMethodName that keeps the method's
 * class alive. Neither link changes afterwards. */
#pragma once

#include "runtime/classes/link/member_access.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/known/known.h"

/* A ResolvedMethodName, and the method that one stands for. */
Object *resolved_method_new(Thread *thread, const Method *method);

static inline Method *resolved_method(const Object *resolved) {
  return meta_address(KNOWN_FIELD(MetaRef, resolved, KNOWN_ResolvedMethodName_vm_method));
}

/* Returns NULL if the MemberName names no method, or is unresolved. */
static inline Method *member_name_method(const Object *member) {
  const Object *resolved = known_get(member, KNOWN_MemberName_method);
  return resolved ? resolved_method(resolved) : NULL;
}

static inline Field *member_name_field(const Object *member) {
  return meta_address(KNOWN_FIELD(MetaRef, member, KNOWN_MemberName_vm_field));
}

/* The method that invokeBasic calls. Java code may give the handle another, equivalent form. */
static inline Method *handle_entry_method(const Object *handle) {
  const Object *entry =
      known_get(known_get(handle, KNOWN_MethodHandle_form), KNOWN_LambdaForm_vmentry);
  return entry ? member_name_method(entry) : NULL;
}

/* The method that linkToNative calls, which the JDK takes for the address of a stub. */
static inline Method *entry_point_method(const Object *entry_point) {
  return KNOWN_FIELD(Method *, entry_point, KNOWN_NativeEntryPoint_downcallStubAddress);
}

ReferenceKind member_name_kind(const Object *member);
/* MemberName.flags for a method, but for the reference kind. */
uint32_t member_name_method_flags(const Method *method);

/* These resolve a MemberName to a known member, leaving its name and type as they are. */
void member_name_set_field(Object *member, const Field *field);
bool member_name_set_method(Thread *thread, Object *member, const Method *method);

typedef struct MemberLookup {
  Class *caller; /* NULL for no checks */
  bool checks_loaders;
  bool is_speculative; /* a missing member may give false with nothing pending */
} MemberLookup;

/* Resolves a MemberName by its class, name, type and reference kind. */
bool member_name_resolve(Thread *thread, Object *member, MemberLookup lookup);
/* Makes the checks that member_name_resolve would make of such a member. */
bool member_name_check(Thread *thread, MemberQuery query);
/* Fills in the class, name and type of a resolved member, where they are null. */
bool member_name_expand(Thread *thread, Object *member);
