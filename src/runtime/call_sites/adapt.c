/* Checks the casts, widening and boxing that a lambda's class needs, and writes their bytecode. */
#include "runtime/call_sites/adapt.h"

#include "runtime/objects/objects.h"

/* TYPE_REFERENCE for a class that is no box. */
static Type unboxed_type(const Class *class) {
  for (Type type = TYPE_BOOLEAN; type <= TYPE_LONG; type++)
    if (known_is(class, box_class(type))) return type;
  return TYPE_REFERENCE;
}

static bool is_number(Type type) { return type != TYPE_BOOLEAN && type != TYPE_CHAR; }

bool adapt_is_possible(Thread *thread, const Class *from, const Class *to, bool is_strict) {
  if (class_is_primitive(from) && !class_is_primitive(to)) {
    const Class *box = known_class(thread, box_class(from->type));
    return box && class_is_subtype(box, to);
  }
  if (!class_is_primitive(to)) return !is_strict || class_is_subtype(from, to); /* or by a cast */
  Type type = class_is_primitive(from) ? from->type : unboxed_type(from);
  return type == TYPE_REFERENCE ? !is_strict : type == to->type || type_widens(type, to->type);
}

void adapt_write_boxing(ClassWriter *w, Type type) {
  const char *box = known_name(box_class(type))->text;
  write_member_op(w, OP_invokestatic, box, "valueOf",
                  arena_format(w->arena, "(%c)L%s;", type_letter(type), box));
}

/* Any Number will do for a numeric type, if the box is not known. */
static void write_unboxing(ClassWriter *w, const Class *from, Type to) {
  Type type = unboxed_type(from);
  const char *box = from->name->text;
  if (type == TYPE_REFERENCE) {
    type = to;
    box = is_number(to) ? "java/lang/Number" : known_name(box_class(to))->text;
    write_class_op(w, OP_checkcast, box);
  }
  write_member_op(w, OP_invokevirtual, box, arena_format(w->arena, "%sValue", type_name(type)),
                  arena_format(w->arena, "()%c", type_letter(type)));
  write_widening(w, type, to);
}

void adapt_write(ClassWriter *w, const Class *from, const Class *to) {
  if (class_is_primitive(from) && class_is_primitive(to)) {
    write_widening(w, from->type, to->type);
  } else if (class_is_primitive(from)) {
    adapt_write_boxing(w, from->type);
  } else if (class_is_primitive(to)) {
    write_unboxing(w, from, to->type);
  } else if (from != to && (class_is_interface(to) || !class_is_subtype(from, to))) {
    /* Always to an interface, as the verifier lets any object pass for one. */
    write_class_op(w, OP_checkcast, to->name->text);
  }
}
