/* Recognizes the signature-polymorphic methods of MethodHandle and VarHandle (JVMS 2.9.3). The
 * kinds above METHOD_INVOKE_BASIC are the static linkTo* methods. */
#include "runtime/classes/link/signature_polymorphic.h"

#include "runtime/known/known.h"

static const char *const primitive_names[] = {
    [METHOD_INVOKE_BASIC] = "invokeBasic",          [METHOD_LINK_TO_STATIC] = "linkToStatic",
    [METHOD_LINK_TO_SPECIAL] = "linkToSpecial",     [METHOD_LINK_TO_VIRTUAL] = "linkToVirtual",
    [METHOD_LINK_TO_INTERFACE] = "linkToInterface", [METHOD_LINK_TO_NATIVE] = "linkToNative",
};

MethodKind polymorphic_kind(const Symbol *name) {
  for (size_t kind = METHOD_INVOKE_BASIC; kind < COUNT_OF(primitive_names); kind++)
    if (strcmp(name->text, primitive_names[kind]) == 0) return (MethodKind)kind;
  return METHOD_DECLARED; /* an ordinary method, and none of the above */
}

/* Compilers ask before VarHandle is loaded, so its methods are listed rather than looked up. */
static bool is_access_mode(const Symbol *name) {
  static const char modes[] =
      " get getVolatile getAcquire getOpaque set setVolatile setRelease setOpaque compareAndSet"
      " compareAndExchange compareAndExchangeAcquire compareAndExchangeRelease weakCompareAndSet"
      " weakCompareAndSetPlain weakCompareAndSetAcquire weakCompareAndSetRelease getAndSet"
      " getAndSetAcquire getAndSetRelease getAndAdd getAndAddAcquire getAndAddRelease"
      " getAndBitwiseOr getAndBitwiseOrAcquire getAndBitwiseOrRelease getAndBitwiseAnd"
      " getAndBitwiseAndAcquire getAndBitwiseAndRelease getAndBitwiseXor getAndBitwiseXorAcquire"
      " getAndBitwiseXorRelease ";
  if (!name->length || strchr(name->text, ' ')) return false;
  for (const char *at = modes + 1; (at = strstr(at, name->text)); at++)
    if (at[-1] == ' ' && at[name->length] == ' ') return true;
  return false;
}

bool polymorphic_is_named(const Symbol *class_name, const Symbol *name) {
  if (class_name == known_name(KNOWN_VarHandle)) return is_access_mode(name);
  return class_name == known_name(KNOWN_MethodHandle) &&
         (name == SYMBOL("invoke") || name == SYMBOL("invokeExact") ||
          polymorphic_kind(name) != METHOD_DECLARED);
}

Method *polymorphic_declaration(const Class *class, const Symbol *name) {
  if (!polymorphic_is_named(class->name, name)) return NULL;
  for (uint32_t i = 0; i < class->method_count; i++)
    if (class->methods[i].name == name) return &class->methods[i];
  return NULL;
}

bool resolve_is_polymorphic(const Class *from, uint32_t index, Opcode opcode) {
  const ClassFile *file = from->file;
  if ((opcode != OP_invokevirtual && opcode != OP_invokestatic) ||
      pool_tag(file, index) != CONSTANT_Methodref)
    return false;
  const Symbol *class_name = pool_class_name(file, pool_first(file, index));
  if (class_name != known_name(KNOWN_VarHandle) && class_name != known_name(KNOWN_MethodHandle))
    return false;
  const Symbol *name = pool_member_name(file, index);
  return polymorphic_is_named(class_name, name) &&
         (opcode == OP_invokestatic) == (polymorphic_kind(name) > METHOD_INVOKE_BASIC);
}
