#include "runtime/invoke/polymorphic.h"

#include "runtime/exception.h"
#include "runtime/execution.h"

#include <string.h>

/* ---- Names ---- */

static const char *const primitive_names[] = {
    [METHOD_INVOKE_BASIC] = "invokeBasic",          [METHOD_LINK_TO_STATIC] = "linkToStatic",
    [METHOD_LINK_TO_SPECIAL] = "linkToSpecial",     [METHOD_LINK_TO_VIRTUAL] = "linkToVirtual",
    [METHOD_LINK_TO_INTERFACE] = "linkToInterface",
};

MethodKind polymorphic_kind(const Symbol *name) {
  for (size_t kind = METHOD_INVOKE_BASIC; kind < COUNT_OF(primitive_names); kind++)
    if (strcmp(name->text, primitive_names[kind]) == 0) return (MethodKind)kind;
  return METHOD_DECLARED;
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

/* ---- The primitives ---- */

typedef struct Primitive {
  Method method;
  DynamicLink link;
  Ref no_appendix;
} Primitive;

static Mutex primitives_lock = MUTEX(HANDLE_PRIMITIVES);
/* By kind, then by erased descriptor. */
static PERSISTENT Map primitives[COUNT_OF(primitive_names)];

#define ERASED_REFERENCE "Ljava/lang/Object;"

static char *write_erased(char *out, Type type) {
  if (type == TYPE_REFERENCE) return stpcpy(out, ERASED_REFERENCE);
  *out = type_letter(type_on_stack(type));
  return out + 1;
}

static NOINLINE Symbol *erase(Symbol *descriptor) {
  const Signature *signature = signature_of(descriptor);
  char text[(signature->parameter_count + 2U) * sizeof ERASED_REFERENCE];
  char *end = stpcpy(text, "(");
  for (uint32_t i = 0; i < signature->parameter_count; i++)
    end = write_erased(end, signature->parameters[i]);
  end = write_erased(stpcpy(end, ")"), signature->result);
  return symbol_intern(text, (size_t)(end - text));
}

static Primitive *new_primitive(const Method *declared, MethodKind kind, Symbol *descriptor) {
  Primitive *primitive = META_NEW(&immortal_arena, Primitive, 1);
  primitive->method = (Method){
      .entry = execution_first_entry,
      .holder = declared->holder,
      .name = declared->name,
      .descriptor = descriptor,
      .vtable_index = NO_VTABLE_INDEX,
      .access = (declared->access & ACC_STATIC) | ACC_FINAL | ACC_NATIVE | ACC_SYNTHETIC,
      .index = declared->index,
      .kind = (uint8_t)kind,
  };
  primitive->link = (DynamicLink){&primitive->method, &primitive->no_appendix};
  return primitive;
}

const DynamicLink *polymorphic_primitive(Thread *thread, const MemberQuery *query) {
  const Method *declared = resolve_method_query(thread, query);
  if (!declared) return NULL;

  MethodKind kind = polymorphic_kind(query->name);
  Symbol *descriptor = erase(query->descriptor);
  mutex_lock(&primitives_lock);
  Primitive *primitive = map_get(&primitives[kind], descriptor);
  if (!primitive) {
    primitive = new_primitive(declared, kind, descriptor);
    map_put(&primitives[kind], &immortal_arena, descriptor, primitive);
  }
  mutex_unlock(&primitives_lock);
  return &primitive->link;
}
