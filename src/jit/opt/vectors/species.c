/* Recognizes a class of the Vector API by its name, such as Int256Vector$Int256Mask. */
#include "jit/opt/vectors/species.h"

#include "base/jdk_version.h"
#include "base/options.h"

#define PACKAGE "jdk/incubator/vector/"

const VectorUnit *vector_api_unit(void) { return options.count ? NULL : masm_vector_unit(); }

static bool skip(const char **text, const char *word) {
  bool matches = starts_with(*text, word);
  if (matches) *text += strlen(word);
  return matches;
}

static Type read_type(const char **name) {
  static const char *const words[] = {"Float", "Double", "Byte", "Short", "Int", "Long"};
  for (uint32_t i = 0; i < COUNT_OF(words); i++) {
    if (skip(name, words[i])) return (Type)(TYPE_FLOAT + i);
  }
  return TYPE_VOID;
}

/* 0 if there is none. */
static uint32_t read_size_bytes(const char **name) {
  if (skip(name, "Max")) return vector_api_unit()->size_bytes;
  char *end = NULL;
  uint32_t bits = (uint32_t)strtoul(*name, &end, 10);
  *name = end;
  return bits / 8;
}

static SpeciesKind read_kind(const char *name) {
  if (!skip(&name, "Vector")) return SPECIES_NONE;
  if (!*name) return SPECIES_VECTOR;
  if (!skip(&name, "$") || read_type(&name) == TYPE_VOID || !read_size_bytes(&name))
    return SPECIES_NONE;
  return strcmp(name, "Mask") == 0      ? SPECIES_MASK
         : strcmp(name, "Shuffle") == 0 ? SPECIES_SHUFFLE
                                        : SPECIES_NONE;
}

Species species_of(Class *class) {
  const char *name = class && (class->flags & CLASS_PRIVILEGED) ? class->name->text : "";
  if (!skip(&name, PACKAGE) || !vector_api_unit() || !class_is_initialized(class))
    return (Species){0};
  Type type = read_type(&name);
  uint32_t size_bytes = type == TYPE_VOID ? 0 : read_size_bytes(&name);
  if (size_bytes == 0 || size_bytes > vector_api_unit()->size_bytes) return (Species){0};
  Species species = {class, read_kind(name), type, type, size_bytes >> type_size_shift(type)};
  if (species.kind == SPECIES_MASK) {
    species.lane = integer_like(type);
    species.element = TYPE_BOOLEAN;
  } else if (species.kind == SPECIES_SHUFFLE) {
    species.lane = species.element = jdk_is(UNTIL_21) ? TYPE_BYTE : integer_like(type);
  }
  return species;
}

/* It is the one field of VectorPayload, which extends Object. */
const Field *species_payload(Species species) {
  const Class *holder = species.class;
  while (holder->super->super) holder = holder->super;
  ASSERT(holder->field_count == 1, "%s has changed", holder->name->text);
  return holder->fields;
}
