/* Guesses the links of a dormant class, which a snapshot holds until a loader defines it (it
 * wakes). The application's loader has one class of each name. So if the dormant class of that name
 * has woken in it, or the name is the JDK's, resolution could find no other, and would run no Java
 * code. Access checks come out as here, as both classes are in that loader's unnamed module. Other
 * loaders may answer anything, and get no guesses. */
#include "runtime/classes/link/guesses.h"

#include "runtime/classes/link/resolve.h"
#include "runtime/classes/load/built_in.h"
#include "runtime/classes/load/dormant.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/modules/class_access.h"

static atomic_bool has_guessed_class_failed;

bool resolve_trusts_guesses(void) { return !has_guessed_class_failed && !has_security_manager(); }

/* A constant that has failed must fail again (JVMS 5.4.3), even if its class turns up later. */
void guesses_note_failure(const Class *from, PoolKey key) {
  const ClassFile *file = from->file;
  if (from->links->dormant && key.value < file->pool_count &&
      pool_tag(file, key.value) == CONSTANT_Class &&
      dormant_guess(pool_class_name(file, key.value)))
    has_guessed_class_failed = true;
}

Class *resolve_class_guess(Class *from, uint32_t index) {
  const Symbol *name = pool_class_name(from->file, index);
  if (name->text[0] == '[') return NULL;
  Class *class = loader_find_visible(loader_built_in(LOADER_APPLICATION), name);
  if (!class) class = dormant_guess(name);
  return class && access_check_class(NULL, from, class) ? class : NULL;
}

static MemberQuery guess_query(Class *from, uint32_t index) {
  return member_query(from, index, resolve_class_guess(from, pool_first(from->file, index)));
}

Field *resolve_field_guess(Class *from, uint32_t index, Opcode opcode) {
  MemberQuery query = guess_query(from, index);
  Field *field = query.class ? resolve_field_query(NULL, &query) : NULL; /* no thread: no throw */
  if (!field || field->holder != query.class) return NULL;
  bool is_store = opcode == OP_putfield || opcode == OP_putstatic;
  bool is_static = opcode == OP_getstatic || opcode == OP_putstatic;
  return field_is_static(field) == is_static && !(is_store && field->access & ACC_FINAL) ? field
                                                                                         : NULL;
}

Method *resolve_method_guess(Class *from, uint32_t index, Opcode opcode) {
  MemberQuery query = guess_query(from, index);
  query.kind = reference_kind_of_call(opcode);
  bool names_interface = pool_tag(from->file, index) == CONSTANT_InterfaceMethodref;
  if (!query.class || class_is_interface(query.class) != names_interface) return NULL;
  Method *method = resolve_method_query(NULL, &query);
  return method && method->holder == query.class ? method : NULL;
}
