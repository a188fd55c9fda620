/* Generates a record's equals, hashCode or toString, in place of ObjectMethods.bootstrap. Record's
 * specification leaves the hash function and the order of comparisons open; these are the JDK's. */
#include "runtime/call_sites/generator.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

#define BUILDER "java/lang/StringBuilder"

enum { THIS_LOCAL, OTHER_LOCAL, LOCAL_COUNT };

/* No constructor can take more. */
enum { MAX_COMPONENTS = 254 };

typedef struct Record {
  SiteGenerator *generator;
  ClassWriter *writer;
  const char *class_name;
  char *names; /* of the components, between semicolons */
  LIST(const Field *) fields;
} Record;

static bool read_arguments(Record *r) {
  SiteGenerator *g = r->generator;
  const ClassFile *file = g->pool->file;
  if (generator_next(g, CONSTANT_Class) != file->this_class ||
      g->bootstrap.argument_count > 2 + MAX_COMPONENTS)
    return false;
  r->names = generator_next_string(g); /* the bootstrap method's next argument */
  while (r->names && !generator_is_at_end(g)) {
    uint32_t getter = generator_next(g, CONSTANT_MethodHandle);
    if (!getter || pool_first(file, getter) != REF_getField) return false;
    uint32_t reference = pool_second(file, getter);
    const Field *field = class_declared_field(g->from, pool_member_name(file, reference),
                                              pool_member_descriptor(file, reference));
    if (pool_first(file, reference) != file->this_class || !field || field_is_static(field))
      return false;
    LIST_PUSH(&g->arena, &r->fields, field);
  }
  return r->names != NULL;
}

static void push_field(const Record *r, uint32_t local, const Field *field) {
  write_load(r->writer, TYPE_REFERENCE, local);
  write_member_op(r->writer, OP_getfield, r->class_name, field->name->text,
                  field->descriptor->text);
}

/* ---- equals and hashCode ---- */

static void require_equal(const Record *r, Type type) {
  ClassWriter *w = r->writer;
  if (type == TYPE_REFERENCE) {
    write_member_op(w, OP_invokestatic, "java/util/Objects", "equals", "(" OBJECT OBJECT ")Z");
  } else if (type_is_floating(type)) {
    write_member_op(w, OP_invokestatic, known_name(box_class(type))->text, "compare",
                    type == TYPE_FLOAT ? "(FF)I" : "(DD)I");
  } else if (type == TYPE_LONG) {
    write_op(w, OP_lcmp);
  }
  Opcode on_result = type == TYPE_REFERENCE ? OP_ifne : OP_ifeq;
  write_return_unless(w, type_on_stack(type) == TYPE_INT ? OP_if_icmpeq : on_result, false);
}

static bool write_equals(const Record *r) {
  ClassWriter *w = r->writer;
  write_load(w, TYPE_REFERENCE, THIS_LOCAL);
  write_load(w, TYPE_REFERENCE, OTHER_LOCAL);
  write_return_unless(w, OP_if_acmpne, true);
  write_load(w, TYPE_REFERENCE, OTHER_LOCAL);
  write_class_op(w, OP_instanceof, r->class_name);
  write_return_unless(w, OP_ifne, false);
  for (uint32_t i = r->fields.count; i-- > 0;) {
    push_field(r, THIS_LOCAL, r->fields.items[i]);
    push_field(r, OTHER_LOCAL, r->fields.items[i]);
    require_equal(r, r->fields.items[i]->type);
  }
  write_op(w, OP_iconst_1);
  return true;
}

static bool write_hash_code(const Record *r) {
  ClassWriter *w = r->writer;
  write_op(w, OP_iconst_0);
  for (uint32_t i = 0; i < r->fields.count; i++) {
    const Field *field = r->fields.items[i];
    write_short(w, 31);
    write_op(w, OP_imul);
    push_field(r, THIS_LOCAL, field);
    if (field->type == TYPE_REFERENCE) {
      write_member_op(w, OP_invokestatic, "java/util/Objects", "hashCode", "(" OBJECT ")I");
    } else if (field->type == TYPE_BOOLEAN || type_on_stack(field->type) != TYPE_INT) {
      char descriptor[] = {'(', type_letter(field->type), ')', 'I', '\0'};
      write_member_op(w, OP_invokestatic, known_name(box_class(field->type))->text, "hashCode",
                      descriptor);
    }
    write_op(w, OP_iadd);
  }
  return true;
}

/* ---- toString ---- */

static void append(const Record *r, const char *type) {
  write_member_op(r->writer, OP_invokevirtual, BUILDER, "append",
                  arena_format(&r->generator->arena, "(%s)L" BUILDER ";", type));
}

static const char *appended_type(const Field *field) {
  if (field->type == TYPE_BYTE || field->type == TYPE_SHORT) return "I";
  return field->type == TYPE_REFERENCE ? OBJECT : field->descriptor->text;
}

static const char *opening_text(SiteGenerator *g) {
  const Object *name = known_call(g->thread, KNOWN_Class_getSimpleName, g->from->mirror).object;
  if (!name) return NULL;
  char *text = string_to_text(name);
  const char *opening = arena_format(&g->arena, "%s[", text);
  free(text);
  return opening;
}

static bool write_to_string(const Record *r) {
  ClassWriter *w = r->writer;
  const char *text = opening_text(r->generator);
  /* The JDK makes these part of a format string. */
  if (!text || strchr(text, '%') || strchr(r->names, '%')) return false;
  write_class_op(w, OP_new, BUILDER);
  write_op(w, OP_dup);
  write_member_op(w, OP_invokespecial, BUILDER, "<init>", "()V");
  char *names = *r->names ? r->names : NULL;
  for (uint32_t i = 0; i < r->fields.count; i++) {
    const char *name = strsep(&names, ";");
    if (!name || !*name) return false;
    write_string(w, arena_format(w->arena, "%s%s=", i == 0 ? text : ", ", name));
    append(r, STRING);
    push_field(r, THIS_LOCAL, r->fields.items[i]);
    append(r, appended_type(r->fields.items[i]));
  }
  write_string(w, arena_format(w->arena, "%s]", r->fields.count == 0 ? text : ""));
  append(r, STRING);
  write_member_op(w, OP_invokevirtual, BUILDER, "toString", "()" STRING);
  return names == NULL;
}

/* ---- The class ---- */

static const struct {
  const char *name, *descriptor_end;
  bool (*write_body)(const Record *r);
} methods[] = {
    {"equals", OBJECT ")Z", write_equals},
    {"hashCode", ")I", write_hash_code},
    {"toString", ")" STRING, write_to_string},
};

void generate_record_method(SiteGenerator *g) {
  enum { MAX_STACK = 4 };
  Record r = {.generator = g, .writer = &g->writer, .class_name = g->from->name->text};
  if ((g->from->flags & CLASS_HIDDEN) || !read_arguments(&r)) return;
  for (size_t i = 0; i < COUNT_OF(methods); i++) {
    const char *descriptor =
        arena_format(&g->arena, "(L%s;%s", r.class_name, methods[i].descriptor_end);
    if (strcmp(g->name->text, methods[i].name) != 0 ||
        strcmp(g->type.descriptor->text, descriptor) != 0)
      continue;
    writer_begin_class(r.writer, arena_format(&g->arena, "%s$$%s", r.class_name, methods[i].name),
                       NULL, 0);
    generator_begin_entry(g, descriptor, ENTRY_UNCOUNTED); /* what the site will call */
    if (!methods[i].write_body(&r)) return;                /* the site is left to the JDK */
    write_return(r.writer, g->type.result->type);
    writer_end_method(r.writer, MAX_STACK, LOCAL_COUNT);
    generator_define_nestmate(g);
  }
}
