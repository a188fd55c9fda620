/* Writes the lambda forms of reflection's handles. They convert values by calling the same methods
 * of the JDK as its own forms do, because errors show their messages and frames.
 */
#include "jdk/reflect/accessor_forms.h"

#include "base/stats.h"
#include "runtime/call_sites/adapt.h"
#include "runtime/class_loading.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/loader.h"
#include "runtime/objects/objects.h"

#include <ctype.h>

#define INVOKE "java/lang/invoke/"
#define UNSAFE "jdk/internal/misc/Unsafe"
#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define MEMBER "L" INVOKE "MemberName;"

STAT(forms_generated, "invokedynamic", "forms generated for reflection");

static Mutex forms_lock = MUTEX(HANDLE_PRIMITIVES);
static PERSISTENT Map forms; /* the classes, by their names */

/* ---- Names and descriptors ---- */

static bool is_field_access(const AccessorForm *form) { return form->kind <= REF_putStatic; }
static bool is_put(const AccessorForm *form) {
  return form->kind == REF_putField || form->kind == REF_putStatic;
}

static bool has_receiver(const AccessorForm *form) {
  return form->kind != REF_getStatic && form->kind != REF_putStatic &&
         form->kind != REF_invokeStatic && form->kind != REF_newInvokeSpecial;
}

/* The name says all that the form does, and so can be its key. */
static Symbol *form_name(const AccessorForm *form) {
  char text[COUNT_OF(form->values) + 64];
  char *end =
      text + sprintf(text, INVOKE "Reflective$%d%s%s%s$", form->kind, form->is_volatile ? "v" : "",
                     form->awaits_class ? "a" : "", form->is_spread ? "s" : "");
  for (uint32_t i = 0; i < form->count; i++)
    *end++ = form->values[i].is_cast ? 'K' : type_letter(form->values[i].type);
  *end++ = type_letter(form->result);
  return symbol_intern(text, (size_t)(end - text));
}

static const char *descriptor_of(ClassWriter *w, Type type) {
  return type == TYPE_REFERENCE ? OBJECT : arena_format(w->arena, "%c", type_letter(type));
}

static const char *append(ClassWriter *w, const char *text, const char *more) {
  return arena_format(w->arena, "%s%s", text, more);
}

/* ---- Pieces of code ---- */

static void add_field(ClassWriter *w, const char *name, const char *descriptor) {
  writer_add_field(w, ACC_PRIVATE | ACC_FINAL, name, descriptor);
}

static const char *class_field(ClassWriter *w, uint32_t index) {
  return arena_format(w->arena, "class%u", index);
}

static void write_own_field(ClassWriter *w, const char *name, const char *descriptor) {
  write_load(w, TYPE_REFERENCE, 0);
  write_class_op(w, OP_checkcast, w->name);
  write_member_op(w, OP_getfield, w->name, name, descriptor);
}

static void write_unsafe(ClassWriter *w) {
  write_member_op(w, OP_getstatic, INVOKE "MethodHandleStatics", "UNSAFE", "L" UNSAFE ";");
}

/* Casts the top of the stack to the class in one of the handle's fields. */
static void write_cast(ClassWriter *w, const char *field) {
  write_own_field(w, field, CLASS);
  write_op(w, OP_swap);
  write_member_op(w, OP_invokevirtual, "java/lang/Class", "cast", "(" OBJECT ")" OBJECT);
}

static void begin_form(ClassWriter *w, const AccessorForm *form, const char *descriptor) {
  writer_begin_marked_method(w, ACC_STATIC | ACC_SYNTHETIC, "invoke", descriptor,
                             LAMBDA_FORM_ANNOTATION);
  if (!form->awaits_class) return;
  write_unsafe(w);
  write_own_field(w, "holder", CLASS);
  write_member_op(w, OP_invokevirtual, UNSAFE, "ensureClassInitialized", "(" CLASS ")V");
}

/* ---- Methods and constructors ---- */

static void write_unboxing(ClassWriter *w, Type type) {
  const char *box = strrchr(known_name(box_class(type))->text, '/') + 1;
  write_op(w, OP_iconst_0); /* it may widen, but not narrow */
  write_member_op(w, OP_invokestatic, "sun/invoke/util/ValueConversions", append(w, "unbox", box),
                  append(w, "(" OBJECT "Z)", descriptor_of(w, type)));
}

static void write_argument(ClassWriter *w, const AccessorForm *form, uint32_t first_local,
                           uint32_t index) {
  write_load(w, TYPE_REFERENCE, first_local + (form->is_spread ? 0 : index));
  if (form->is_spread) {
    write_class_op(w, OP_checkcast, "[" OBJECT);
    write_short(w, (int16_t)index);
    write_op(w, OP_aaload);
  }
  Conversion value = form->values[index];
  if (value.is_cast) write_cast(w, class_field(w, index));
  if (value.type != TYPE_REFERENCE) write_unboxing(w, value.type);
}

static void write_link(ClassWriter *w, const AccessorForm *form) {
  static const char *const linkers[] = {[REF_invokeVirtual] = "linkToVirtual",
                                        [REF_invokeStatic] = "linkToStatic",
                                        [REF_invokeSpecial] = "linkToSpecial",
                                        [REF_newInvokeSpecial] = "linkToSpecial",
                                        [REF_invokeInterface] = "linkToInterface"};
  const char *descriptor = form->kind == REF_invokeStatic ? "(" : "(" OBJECT;
  for (uint32_t i = 0; i < form->count; i++)
    descriptor = append(w, descriptor, descriptor_of(w, type_on_stack(form->values[i].type)));
  descriptor = append(w, descriptor, MEMBER ")");
  write_own_field(w, "member", MEMBER);
  write_member_op(w, OP_invokestatic, INVOKE "MethodHandle", linkers[form->kind],
                  append(w, descriptor, descriptor_of(w, type_on_stack(form->result))));
}

static void write_new_instance(ClassWriter *w) {
  write_unsafe(w);
  write_own_field(w, "holder", CLASS);
  write_member_op(w, OP_invokevirtual, UNSAFE, "allocateInstance", "(" CLASS ")" OBJECT);
  write_op(w, OP_dup);
}

/* The handle comes first. Then a method, even a static one, gets a receiver. */
static void write_call_form(ClassWriter *w, const AccessorForm *form) {
  bool is_constructor = form->kind == REF_newInvokeSpecial;
  uint32_t first_local = is_constructor ? 1 : 2;
  uint32_t local_count = first_local + (form->is_spread ? 1 : form->count);
  const char *descriptor = "(";
  for (uint32_t i = 0; i < local_count; i++) descriptor = append(w, descriptor, OBJECT);
  begin_form(w, form, append(w, descriptor, ")" OBJECT));
  if (is_constructor) write_new_instance(w);
  if (has_receiver(form)) write_load(w, TYPE_REFERENCE, 1); /* the accessor has checked it */
  for (uint32_t i = 0; i < form->count; i++) write_argument(w, form, first_local, i);
  write_link(w, form);
  if (form->result == TYPE_VOID && !is_constructor) write_op(w, OP_aconst_null);
  if (form->result != TYPE_VOID && form->result != TYPE_REFERENCE)
    adapt_write_boxing(w, form->result);
  write_return(w, TYPE_REFERENCE);
  writer_end_method(w, 2 * form->count + 4, local_count);
}

/* ---- Fields ---- */

static void write_address(ClassWriter *w, const AccessorForm *form) {
  if (has_receiver(form)) {
    write_load(w, TYPE_REFERENCE, 1);
    write_cast(w, "holder");
    write_member_op(w, OP_invokestatic, INVOKE "DirectMethodHandle", "checkBase",
                    "(" OBJECT ")" OBJECT);
  } else {
    write_own_field(w, "holder", CLASS); /* a mirror holds its class's static fields */
  }
  write_own_field(w, "offset", "J");
}

static void write_unsafe_access(ClassWriter *w, const AccessorForm *form) {
  Type type = form->values[0].type;
  const char *word = type == TYPE_REFERENCE ? "reference" : type_name(type);
  const char *name = arena_format(w->arena, "%s%c%s%s", is_put(form) ? "put" : "get",
                                  toupper(word[0]), word + 1, form->is_volatile ? "Volatile" : "");
  write_member_op(w, OP_invokevirtual, UNSAFE, name,
                  arena_format(w->arena, is_put(form) ? "(" OBJECT "J%s)V" : "(" OBJECT "J)%s",
                               descriptor_of(w, type)));
}

static void write_field_form(ClassWriter *w, const AccessorForm *form) {
  Conversion value = form->values[0];
  uint32_t value_local = 1 + has_receiver(form);
  begin_form(w, form,
             arena_format(w->arena, is_put(form) ? "(" OBJECT "%s%s)V" : "(" OBJECT "%s)%s",
                          has_receiver(form) ? OBJECT : "",
                          descriptor_of(w, type_on_stack(value.type))));
  write_unsafe(w);
  write_address(w, form);
  if (is_put(form)) write_load(w, type_on_stack(value.type), value_local);
  if (is_put(form) && value.is_cast) write_cast(w, class_field(w, 0));
  write_unsafe_access(w, form);
  write_return(w, is_put(form) ? TYPE_VOID : type_on_stack(value.type));
  writer_end_method(w, 6, value_local + 2);
}

/* ---- Classes ---- */

static Bytes write_class(ClassWriter *w, const AccessorForm *form, const Symbol *name) {
  writer_begin_subclass(w, name->text, INVOKE "MethodHandle");
  add_field(w, "holder", CLASS);
  add_field(w, "member", MEMBER);
  add_field(w, "offset", "J");
  for (uint32_t i = 0; i < form->count; i++) add_field(w, class_field(w, i), CLASS);
  (is_field_access(form) ? write_field_form : write_call_form)(w, form);
  return writer_finish(w);
}

static Class *generate(Thread *thread, const AccessorForm *form, const Symbol *name) {
  Arena arena = {0};
  Bytes file = write_class(&(ClassWriter){.arena = &arena}, form, name);
  ClassSource source = {.name = name->text, .bytes = file.items, .length = file.count};
  HiddenOptions hidden = {.is_strong = true, .is_trusted = true, .suffix = 1};
  Class *class = loader_define_hidden(thread, loader_boot(), source, hidden);
  arena_free(&arena);
  stat_add(&forms_generated, 1);
  return class && class_initialize(thread, class) ? class : NULL;
}

/* Threads that race for a form each get a class of their own, which does no harm. */
Class *accessor_form_class(Thread *thread, const AccessorForm *form) {
  Symbol *name = form_name(form);
  Class *class = map_get(&forms, name);
  if (class) return class;
  class = generate(thread, form, name);
  mutex_lock(&forms_lock);
  if (class && !map_get(&forms, name)) map_put(&forms, &immortal_arena, name, class);
  mutex_unlock(&forms_lock);
  return class;
}
