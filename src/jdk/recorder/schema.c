/* Reads the JDK's description of types. That is a table of strings and then a tree of elements,
 * each with a name, attributes and children:
 *
 *     root > metadata > class (name, id) > field (name, class, constantPool, dimension) */
#include "jdk/recorder/schema.h"

#include "base/memory/arena.h"

typedef struct Reading {
  const uint8_t *at;
  const char **strings;
} Reading;

/* The attributes that matter. Each is empty if the element lacks it. */
typedef struct Element {
  const char *kind, *name, *id, *class, *is_constant, *dimension;
} Element;

static Arena arena;
static SchemaType *types;

/* The names that the VM looks for are ASCII, so other characters need not come out right. */
static const char *read_string(Reading *in) {
  bool is_null = *in->at++ == 0;
  uint64_t length = is_null ? 0 : input_integer(&in->at);
  char *text = arena_alloc(&arena, length + 1);
  for (uint64_t i = 0; i < length; i++) text[i] = (char)input_integer(&in->at);
  return text;
}

static const char *read_reference(Reading *in) { return in->strings[input_integer(&in->at)]; }

static Element read_attributes(Reading *in) {
  Element element = {read_reference(in), "", "", "", "", ""};
  for (uint64_t left = input_integer(&in->at); left > 0; left--) {
    const char *key = read_reference(in), *value = read_reference(in);
    if (strcmp(key, "name") == 0) element.name = value;
    if (strcmp(key, "id") == 0) element.id = value;
    if (strcmp(key, "class") == 0) element.class = value;
    if (strcmp(key, "constantPool") == 0) element.is_constant = value;
    if (strcmp(key, "dimension") == 0) element.dimension = value;
  }
  return element;
}

/* `owner` is the type of which this element is a direct child, or NULL. */
static void read_element(Reading *in, SchemaType *owner) {
  Element element = read_attributes(in);
  uint64_t child_count = input_integer(&in->at), id = strtoull(element.id, NULL, 10);
  SchemaType *type = NULL;
  if (strcmp(element.kind, "class") == 0 && id < FIRST_PROGRAM_TYPE_ID) {
    type = &types[id];
    *type =
        (SchemaType){element.name, (uint32_t)id, ARENA_NEW(&arena, SchemaField, child_count), 0};
  } else if (strcmp(element.kind, "field") == 0 && owner) {
    owner->fields[owner->field_count++] =
        (SchemaField){element.name, (uint32_t)strtoul(element.class, NULL, 10),
                      strcmp(element.is_constant, "true") == 0, *element.dimension != '\0'};
  }
  while (child_count-- > 0) read_element(in, type);
}

void schema_load(const uint8_t *description) {
  types = ARENA_NEW(&arena, SchemaType, FIRST_PROGRAM_TYPE_ID);
  Reading in = {.at = description};
  uint64_t string_count = input_integer(&in.at);
  in.strings = ARENA_NEW(&arena, const char *, string_count);
  for (uint64_t i = 0; i < string_count; i++) in.strings[i] = read_string(&in);
  read_element(&in, NULL);
}

const SchemaType *schema_type(uint32_t id) {
  ASSERT(id < FIRST_PROGRAM_TYPE_ID && types[id].name, "the JDK has no type %u", id);
  return &types[id];
}

const SchemaType *schema_find(const char *name) {
  for (const SchemaType *type = types; type < types + FIRST_PROGRAM_TYPE_ID; type++)
    if (type->name && strcmp(type->name, name) == 0) return type;
  return NULL;
}

int64_t schema_basic_id(const char *name) {
#define X(id, spelling) \
  if (strcmp(name, spelling) == 0) return BASIC_##id;
  BASIC_TYPES(X)
#undef X
  return -1;
}
