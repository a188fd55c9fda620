/* Makes the Methods of invokeBasic and linkTo* (the primitives): one for each erased descriptor. */
#include "runtime/invoke/polymorphic.h"

#include "runtime/classes/link/signature_polymorphic.h"
#include "runtime/execution.h"
#include "runtime/known/known.h"

typedef struct Primitive {
  Method method;
  DynamicLink link; /* what a call site links to: the method, and an appendix that stays null */
  Ref no_appendix;
} Primitive;

static Mutex primitives_lock = MUTEX(HANDLE_PRIMITIVES);
/* By kind, then by erased descriptor. */
static PERSISTENT Map primitives[METHOD_LINK_TO_NATIVE + 1];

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
      .entry = execution_first_entry, /* until the method has code */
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

Method *polymorphic_new_downcall(Symbol *descriptor) {
  const Method *declared =
      polymorphic_declaration(known_class_now(KNOWN_MethodHandle), SYMBOL("linkToNative"));
  return &new_primitive(declared, METHOD_DOWNCALL, descriptor)->method;
}
