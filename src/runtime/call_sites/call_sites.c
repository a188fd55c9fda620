/* Linking dynamic calls. Unless the VM generates a call's target, MethodHandleNatives finds it: a
 * static method, usually a lambda form's, and an appendix to pass to that. */
#include "runtime/call_sites/call_sites.h"

#include "runtime/call_sites/generate.h"
#include "runtime/class_loading.h"
#include "runtime/classes/link/signature_polymorphic.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/exception.h"
#include "runtime/invoke/constants.h"
#include "runtime/invoke/member_name.h"
#include "runtime/invoke/method_type.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

static Object *new_appendix_box(Thread *thread) {
  return array_new_of(thread, known_class_now(KNOWN_Object), 1);
}

static const DynamicLink *new_link(Thread *thread, Class *from, Linkage linkage) {
  /* The JDK holds its lambda forms only softly. */
  const Lifetime *lifetime = linkage.target->holder->lifetime; /* the classes unloaded with it */
  bool may_die_first = !lifetime->is_immortal && lifetime != from->lifetime;
  if (may_die_first && !class_add_constant(thread, from, linkage.target_mirror)) return NULL;
  const Ref *appendix = class_add_constant(thread, from, linkage.appendix);
  if (!appendix) return NULL;
  DynamicLink *link = META_NEW(&from->lifetime->data, DynamicLink, 1);
  *link = (DynamicLink){linkage.target, appendix};
  return link;
}

/* `member` is what the upcall returned, and NULL if that threw. */
static const DynamicLink *link_to_member(Thread *thread, Class *from, const Object *member,
                                         const Object *appendix_box) {
  if (!member) return NULL;
  Method *target = member_name_method(member);
  Linkage linkage = {target, target->holder->mirror, array_get(appendix_box, 0)};
  return class_initialize(thread, target->holder) ? new_link(thread, from, linkage) : NULL;
}

/* ---- invokedynamic ---- */

static const DynamicLink *run_bootstrap(Thread *thread, Class *from, uint32_t index) {
  Specifier specifier = {0};
  Object *box =
      specifier_resolve(thread, from, index, &specifier) ? new_appendix_box(thread) : NULL;
  if (!box) return NULL;
  Value member =
      jdk_is(SINCE_21)
          ? known_call(thread, KNOWN_MethodHandleNatives_linkCallSite_21, from->mirror,
                       specifier.method, specifier.name, specifier.type, specifier.arguments, box)
          : known_call(thread, KNOWN_MethodHandleNatives_linkCallSite, from->mirror, index,
                       specifier.method, specifier.name, specifier.type, specifier.arguments, box);
  return link_to_member(thread, from, member.object, box);
}

static const DynamicLink *link_call_site(Thread *thread, const Method *method, Bci bci) {
  Class *from = method_pool(method);
  Bytecode code;
  classfile_bytecode(from->file, method_member(method), &code);
  uint32_t index = instruction_pool_index(code.bytes, bci.value);
  Linkage generated = generate_call_site(thread, from, index, pool_site_key(method, bci));
  if (exception_pending(thread)) {
    specifier_wrap_exception(thread);
    return NULL;
  }
  return generated.target ? new_link(thread, from, generated) : run_bootstrap(thread, from, index);
}

const DynamicLink *resolve_call_site(Thread *thread, Method *from, Bci bci) {
  PoolKey key = pool_site_key(from, bci);
  const DynamicLink *link = pool_cache_get(method_pool(from), key);
  if (link || pool_cache_rethrow(thread, method_pool(from), key)) return link;
  return pool_cache_record(thread, method_pool(from), key, link_call_site(thread, from, bci));
}

const DynamicLink *resolve_call_site_now(Method *from, Bci bci) {
  return pool_cache_get(method_pool(from), pool_site_key(from, bci));
}

/* ---- Signature-polymorphic methods. The primitives are invokeBasic and, above it, linkTo* ---- */

/* The name and type decide the link. The Methodref's own key is left to resolve_method, which gets
 * any instruction that misuses the entry. */
static PoolKey polymorphic_key(const Class *from, uint32_t index) {
  return pool_key(pool_second(from->file, index));
}

/* Reflection's accessors get handles of just the type with which they call them, so invokeExact
 * has nothing to test. That spares a program all of the JDK's code for linking it. */
static bool is_reflection_accessor(const Class *class) {
  return class->loader == loader_boot() && starts_with(class->name->text, "jdk/internal/reflect/");
}

static const DynamicLink *link_polymorphic(Thread *thread, Class *from, uint32_t index) {
  Class *named = resolve_class(thread, from, pool_first(from->file, index));
  if (!named) return NULL;
  MemberQuery query = member_query(from, index, named);
  query.checks_loaders = false;
  if (query.name == SYMBOL("invokeExact") && is_reflection_accessor(from)) {
    query.name = SYMBOL("invokeBasic");
    query.checks_access = false;
  }
  MethodKind kind = polymorphic_kind(query.name); /* METHOD_DECLARED unless a primitive */
  query.kind = kind > METHOD_INVOKE_BASIC ? REF_invokeStatic : REF_invokeVirtual;
  if (kind != METHOD_DECLARED) return polymorphic_primitive(thread, &query);

  Object *type = method_type_resolve(thread, from, query.descriptor);
  Object *name = type ? string_from_symbol(thread, query.name) : NULL;
  Object *box = name ? new_appendix_box(thread) : NULL;
  if (!box) return NULL;
  Value member = known_call(thread, KNOWN_MethodHandleNatives_linkMethod, from->mirror,
                            (int32_t)query.kind, query.class->mirror, name, type, box);
  return link_to_member(thread, from, member.object, box);
}

const DynamicLink *resolve_polymorphic(Thread *thread, Class *from, uint32_t index) {
  PoolKey key = polymorphic_key(from, index);
  const DynamicLink *link = pool_cache_get(from, key);
  if (link || pool_cache_rethrow(thread, from, key)) return link;
  return pool_cache_record(thread, from, key, link_polymorphic(thread, from, index));
}

const DynamicLink *resolve_polymorphic_now(Class *from, uint32_t index) {
  return pool_cache_get(from, polymorphic_key(from, index));
}
