/* Generates a lambda's class, in place of LambdaMetafactory. Libraries look into that class, so it
 * has the name, fields and methods that the JDK would give it. The site calls the "entry", a method
 * that reflection does not show. A function here gives false if it throws, or leaves the site to
 * the JDK. */
#include "runtime/call_sites/adapt.h"
#include "runtime/classes/link/signature_polymorphic.h"
#include "runtime/invoke/constants.h"
#include "runtime/objects/objects.h"

/* Of altMetafactory. */
enum { FLAG_SERIALIZABLE = 1, FLAG_MARKERS = 2, FLAG_BRIDGES = 4 };

/* Far more markers and bridges than compilers ask for; it bounds the search for duplicates. */
enum { MAX_EXTRAS = 64 };

typedef struct Lambda {
  SiteGenerator *generator;
  ClassWriter *writer;
  const Prototype *captured; /* its result is the interface */
  LIST(const Class *) interfaces;
  LIST(Prototype) forms; /* the interface method's type, then those of its bridges */
  Prototype enforced;    /* the more specific type that calls must meet */
  bool is_serializable;

  /* The method that the lambda calls. Its type has the receiver first, and a constructor's class as
   * its result. */
  MemberQuery query;
  ReferenceKind declared_kind; /* as the handle has it, where `query` has the call that we make */
  const Method *method;
  Prototype implementation;
} Lambda;

/* ---- Reading the bootstrap arguments ---- */

static bool next_prototype(SiteGenerator *g, Prototype *out) {
  const ClassFile *file = g->pool->file;
  uint32_t index = generator_next(g, CONSTANT_MethodType);
  return index && generator_load_prototype(g, pool_utf8(file, pool_first(file, index)), out);
}

/* UINT32_MAX if it is no Integer. */
static uint32_t next_number(SiteGenerator *g) {
  uint32_t index = generator_next(g, CONSTANT_Integer);
  return index ? pool_bits32(g->pool->file, index) : UINT32_MAX;
}

static bool read_form(Lambda *l) {
  Prototype form;
  if (!next_prototype(l->generator, &form)) return false;
  for (uint32_t i = 0; i < l->forms.count; i++)
    if (l->forms.items[i].descriptor == form.descriptor) return false;
  LIST_PUSH(&l->generator->arena, &l->forms, form);
  return true;
}

static bool add_interface(Lambda *l, const Class *class) {
  if (!class || !class_is_interface(class)) return false;
  for (uint32_t i = 0; i < l->interfaces.count; i++)
    if (l->interfaces.items[i] == class) return true;
  LIST_PUSH(&l->generator->arena, &l->interfaces, class);
  return true;
}

static bool read_marker(Lambda *l) {
  SiteGenerator *g = l->generator;
  uint32_t index = generator_next(g, CONSTANT_Class);
  return index && add_interface(l, resolve_class(g->thread, g->pool, index));
}

static bool read_counted(Lambda *l, bool (*read_one)(Lambda *l)) {
  uint32_t count = next_number(l->generator);
  for (uint32_t i = 0; i < count; i++)
    if (count > MAX_EXTRAS || !read_one(l)) return false;
  return true;
}

/* Whether a nestmate of the caller, with no relation to its superclass, can make the same call. */
static bool can_call(Lambda *l) {
  const Class *from = l->generator->from;
  const Method *method = l->method;
  if (l->query.kind == REF_invokeSpecial) {
    if (l->query.class != from || method->holder != from || !(method->access & ACC_PRIVATE))
      return false;
    l->query.kind = class_is_interface(from) ? REF_invokeInterface : REF_invokeVirtual;
  }
  return !(method->annotations & ANNOTATION_CALLER_SENSITIVE) &&
         (method->name->text[0] == '<') == (l->query.kind == REF_newInvokeSpecial) &&
         (!(method->access & ACC_PROTECTED) || class_same_package(from, method->holder));
}

static bool has_receiver(const Lambda *l) {
  return l->query.kind == REF_invokeVirtual || l->query.kind == REF_invokeInterface;
}

static void complete_implementation_type(Lambda *l) {
  Prototype *type = &l->implementation;
  if (l->query.kind == REF_newInvokeSpecial) type->result = l->query.class;
  if (!has_receiver(l)) return;
  Class **parameters = ARENA_NEW(&l->generator->arena, Class *, type->count + 1);
  parameters[0] = l->query.class;
  for (int32_t i = 0; i < type->count; i++) parameters[i + 1] = type->parameters[i];
  type->parameters = parameters;
  type->count++;
}

static bool read_implementation(Lambda *l) {
  SiteGenerator *g = l->generator;
  const ClassFile *file = g->pool->file;
  uint32_t handle = generator_next(g, CONSTANT_MethodHandle);
  if (!handle || pool_first(file, handle) < REF_invokeVirtual) return false;
  l->query = handle_constant_query(g->thread, g->pool, handle);
  l->declared_kind = l->query.kind;
  const Class *class = l->query.class;
  if (!class || class_is_array(class) || polymorphic_is_named(class->name, l->query.name))
    return false;
  l->method = resolve_method_query(g->thread, &l->query);
  if (!l->method || !generator_load_prototype(g, l->query.descriptor, &l->implementation) ||
      !can_call(l))
    return false;
  complete_implementation_type(l);
  return true;
}

static bool read_common_arguments(Lambda *l) {
  return add_interface(l, l->captured->result) && read_form(l) && read_implementation(l) &&
         next_prototype(l->generator, &l->enforced);
}

/* ---- Checking the types ---- */

static bool returns_as(const Lambda *l, const Class *from, const Class *to, bool is_strict) {
  if (to->type == TYPE_VOID) return from == to || !is_strict;
  return from->type != TYPE_VOID && adapt_is_possible(l->generator->thread, from, to, is_strict);
}

static bool is_assignable(const Class *from, const Class *to) {
  return from == to ||
         (!class_is_primitive(from) && !class_is_primitive(to) && class_is_subtype(from, to));
}

static bool fits_implementation(const Lambda *l) {
  const Prototype *wanted = &l->implementation;
  int32_t captured_count = l->captured->count;
  if (wanted->count != captured_count + l->enforced.count) return false;
  for (int32_t i = 0; i < wanted->count; i++) {
    const Class *to = wanted->parameters[i];
    const Class *from = i < captured_count ? l->captured->parameters[i]
                                           : l->enforced.parameters[i - captured_count];
    bool fits = i == 0 && has_receiver(l) ? is_assignable(from, to)
                : i < captured_count      ? from == to
                                          : adapt_is_possible(l->generator->thread, from, to, true);
    if (!fits) return false;
  }
  return returns_as(l, wanted->result, l->enforced.result, false);
}

static bool fits_form(const Lambda *l, const Prototype *form) {
  if (form->count != l->enforced.count) return false;
  for (int32_t i = 0; i < form->count; i++)
    if (!is_assignable(l->enforced.parameters[i], form->parameters[i])) return false;
  return returns_as(l, l->enforced.result, form->result, true) &&
         returns_as(l, l->implementation.result, form->result, false);
}

/* The JDK gives a lambda that is serializable by accident methods that refuse serialization. */
static bool settle_serializability(Lambda *l) {
  const Class *serializable = known_class(l->generator->thread, KNOWN_Serializable);
  if (!serializable) return false;
  bool inherits_it = false;
  for (uint32_t i = 0; i < l->interfaces.count; i++)
    inherits_it |= class_is_subtype(l->interfaces.items[i], serializable);
  if (!l->is_serializable) return !inherits_it;
  /* The serial form would name an inherited method by the rules of MethodHandleInfo. */
  return l->method->holder == l->query.class && (inherits_it || add_interface(l, serializable));
}

static bool is_sound(Lambda *l) {
  SiteGenerator *g = l->generator;
  if ((g->from->flags & CLASS_HIDDEN) || !generator_is_at_end(g) ||
      strpbrk(g->name->text, ".;[/<>") || !g->name->length || g->name == SYMBOL("writeReplace") ||
      signature_of(g->type.descriptor)->slot_count == UINT8_MAX)
    return false;
  for (uint32_t i = 0; i < l->forms.count; i++)
    if (!fits_form(l, &l->forms.items[i])) return false;
  return fits_implementation(l) && settle_serializability(l);
}

/* ---- Writing the class ---- */

static const char *field_name(const Lambda *l, int32_t index) {
  return arena_format(l->writer->arena, "arg$%d", index + 1);
}

static void write_field_op(const Lambda *l, Opcode opcode, int32_t index) {
  write_member_op(l->writer, opcode, l->writer->name, field_name(l, index),
                  generator_descriptor(l->generator, l->captured->parameters[index]));
}

static void push_captured(const Lambda *l, int32_t index) {
  write_load(l->writer, TYPE_REFERENCE, 0);
  write_field_op(l, OP_getfield, index);
}

static const char *constructor_descriptor(const Lambda *l) {
  const char *site = l->captured->descriptor->text;
  const char *end = site + 1;
  while (*end != ')') end = descriptor_skip(end);
  return arena_format(l->writer->arena, "%.*s)V", (int)(end - site), site);
}

/* A lambda that captures nothing has one instance, which is the appendix. */
static void write_entry(const Lambda *l) {
  ClassWriter *w = l->writer;
  if (l->captured->count == 0) {
    generator_begin_entry(l->generator, "(" OBJECT ")" OBJECT, ENTRY_UNCOUNTED);
    write_load(w, TYPE_REFERENCE, 0);
    write_return(w, TYPE_REFERENCE);
    writer_end_method(w, 1, 1);
    return;
  }
  /* The allocation is the program's own. */
  generator_begin_entry(l->generator, l->captured->descriptor->text, ENTRY_COUNTED);
  write_class_op(w, OP_new, w->name);
  write_op(w, OP_dup);
  uint32_t local = 0;
  for (int32_t i = 0; i < l->captured->count; i++) {
    write_load(w, l->captured->parameters[i]->type, local);
    local += type_slots(l->captured->parameters[i]->type);
  }
  write_member_op(w, OP_invokespecial, w->name, "<init>", constructor_descriptor(l));
  write_return(w, TYPE_REFERENCE);
  writer_end_method(w, 2 + local, local);
}

static void write_constructor(const Lambda *l) {
  ClassWriter *w = l->writer;
  writer_begin_method(w, ACC_PRIVATE, "<init>", constructor_descriptor(l));
  write_load(w, TYPE_REFERENCE, 0);
  write_member_op(w, OP_invokespecial, "java/lang/Object", "<init>", "()V");
  uint32_t local = 1;
  for (int32_t i = 0; i < l->captured->count; i++) {
    const Class *class = l->captured->parameters[i];
    writer_add_field(w, ACC_PRIVATE | ACC_FINAL, field_name(l, i),
                     generator_descriptor(l->generator, class));
    write_load(w, TYPE_REFERENCE, 0);
    write_load(w, class->type, local);
    write_field_op(l, OP_putfield, i);
    local += type_slots(class->type);
  }
  write_return(w, TYPE_VOID);
  writer_end_method(w, 3, local);
}

static void write_forwarder(const Lambda *l, const Prototype *form) {
  static const Opcode calls[] = {[REF_invokeVirtual] = OP_invokevirtual,
                                 [REF_invokeStatic] = OP_invokestatic,
                                 [REF_newInvokeSpecial] = OP_invokespecial,
                                 [REF_invokeInterface] = OP_invokeinterface};
  ClassWriter *w = l->writer;
  const MemberQuery *query = &l->query;
  bool is_bridge = form != l->forms.items && jdk_is(JDK_25);
  writer_begin_method(w, ACC_PUBLIC | (is_bridge ? ACC_BRIDGE : 0), l->generator->name->text,
                      form->descriptor->text);
  if (query->kind == REF_newInvokeSpecial) {
    write_class_op(w, OP_new, query->class->name->text);
    write_op(w, OP_dup);
  }
  for (int32_t i = 0; i < l->captured->count; i++) push_captured(l, i);
  uint32_t local = 1;
  for (int32_t i = 0; i < form->count; i++) {
    write_load(w, form->parameters[i]->type, local);
    local += type_slots(form->parameters[i]->type);
    adapt_write(w, form->parameters[i], l->enforced.parameters[i]);
    adapt_write(w, l->enforced.parameters[i], l->implementation.parameters[l->captured->count + i]);
  }
  write_call(w, calls[query->kind], query->class->name->text, class_is_interface(query->class),
             query->name->text, query->descriptor->text);
  if (form->result->type != TYPE_VOID) adapt_write(w, l->implementation.result, form->result);
  write_return(w, form->result->type);
  /* Beside the arguments: a new object twice, and a long that is about to be boxed. */
  writer_end_method(w, signature_of(query->descriptor)->slot_count + 3U, local);
}

static void push_captured_array(const Lambda *l) {
  ClassWriter *w = l->writer;
  write_short(w, (int16_t)l->captured->count);
  write_class_op(w, OP_anewarray, "java/lang/Object");
  for (int32_t i = 0; i < l->captured->count; i++) {
    const Class *class = l->captured->parameters[i];
    write_op(w, OP_dup);
    write_short(w, (int16_t)i);
    push_captured(l, i);
    if (class_is_primitive(class)) adapt_write_boxing(w, class->type);
    write_op(w, OP_aastore);
  }
}

static void write_serializer(const Lambda *l) {
  enum { MAX_STACK = 16 };
  static const char serial_form[] = "java/lang/invoke/SerializedLambda";
  ClassWriter *w = l->writer;
  writer_begin_method(w, ACC_PRIVATE | ACC_FINAL, "writeReplace", "()" OBJECT);
  write_class_op(w, OP_new, serial_form);
  write_op(w, OP_dup);
  write_class_op(w, OP_ldc_w, l->generator->from->name->text);
  write_string(w, l->captured->result->name->text);
  write_string(w, l->generator->name->text);
  write_string(w, l->forms.items[0].descriptor->text);
  write_short(w, (int16_t)l->declared_kind);
  write_string(w, l->query.class->name->text);
  write_string(w, l->query.name->text);
  write_string(w, l->query.descriptor->text);
  write_string(w, l->enforced.descriptor->text);
  push_captured_array(l);
  write_member_op(w, OP_invokespecial, serial_form, "<init>",
                  "(Ljava/lang/Class;" STRING STRING STRING "I" STRING STRING STRING STRING
                  "[" OBJECT ")V");
  write_return(w, TYPE_REFERENCE);
  writer_end_method(w, MAX_STACK, 1);
}

static void write_class(const Lambda *l) {
  SiteGenerator *g = l->generator;
  const char **names = ARENA_NEW(&g->arena, const char *, l->interfaces.count);
  for (uint32_t i = 0; i < l->interfaces.count; i++) names[i] = l->interfaces.items[i]->name->text;
  const char *name = arena_format(&g->arena, "%s$$Lambda", g->from->name->text);
  if (jdk_is(JDK_17)) name = arena_format(&g->arena, "%s$%u", name, g->index);
  writer_begin_class(l->writer, name, names, l->interfaces.count);
  write_entry(l);
  write_constructor(l);
  for (uint32_t i = 0; i < l->forms.count; i++) write_forwarder(l, &l->forms.items[i]);
  if (l->is_serializable) write_serializer(l);
}

static void finish(Lambda *l) {
  SiteGenerator *g = l->generator;
  if (!is_sound(l)) return;
  write_class(l);
  Class *class = generator_define_nestmate(g);
  if (class && l->captured->count == 0) g->linkage.appendix = object_allocate(g->thread, class);
}

void generate_lambda(SiteGenerator *g) {
  Lambda l = {.generator = g, .writer = &g->writer, .captured = &g->type};
  if (read_common_arguments(&l)) finish(&l);
}

void generate_flagged_lambda(SiteGenerator *g) {
  Lambda l = {.generator = g, .writer = &g->writer, .captured = &g->type};
  uint32_t flags = read_common_arguments(&l) ? next_number(g) : UINT32_MAX;
  l.is_serializable = flags & FLAG_SERIALIZABLE;
  if (flags > (FLAG_SERIALIZABLE | FLAG_MARKERS | FLAG_BRIDGES) ||
      ((flags & FLAG_MARKERS) && !read_counted(&l, read_marker)) ||
      ((flags & FLAG_BRIDGES) && !read_counted(&l, read_form)))
    return;
  finish(&l);
}
