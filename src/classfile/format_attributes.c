/* The format check of attributes (JVMS 4.7), driven by one table. An attribute that is out of
 * place, or newer than its class file, is ignored like an unknown one: whoever reads one must test
 * the version too. */
#include "classfile/format.h"

enum { MAX_CODE_LENGTH = 65535, ANYWHERE = IN_CLASS | IN_FIELD | IN_METHOD | IN_COMPONENT };

/* ONCE: may not be repeated. OPAQUE: its length and content are its reader's concern.
 * ITEMS: it is a counted list, and the check is for one item. */
enum { ONCE = 1 << 0, OPAQUE = 1 << 1, ITEMS = 1 << 2 };

/*  name, places, first version, flags, check */
#define ATTRIBUTES(X)                                                                \
  X(Code, IN_METHOD, 45, ONCE, check_code)                                           \
  X(LineNumberTable, IN_CODE, 45, ITEMS, check_line)                                 \
  X(LocalVariableTable, IN_CODE, 45, ITEMS, check_variable)                          \
  X(LocalVariableTypeTable, IN_CODE, 49, ITEMS, check_typed_variable)                \
  X(StackMapTable, IN_CODE, 50, ONCE | OPAQUE, check_nothing)                        \
  X(ConstantValue, IN_FIELD, 45, ONCE, check_constant_value)                         \
  X(Exceptions, IN_METHOD, 45, ONCE | ITEMS, check_class)                            \
  X(MethodParameters, IN_METHOD, 45, ONCE, check_parameters)                         \
  X(Signature, ANYWHERE, 49, ONCE, check_utf8)                                       \
  X(Synthetic, IN_CLASS | IN_FIELD | IN_METHOD, 45, 0, check_nothing)                \
  X(Deprecated, IN_CLASS | IN_FIELD | IN_METHOD, 45, 0, check_nothing)               \
  X(SourceFile, IN_CLASS, 45, ONCE, check_utf8)                                      \
  X(SourceDebugExtension, IN_CLASS, 45, ONCE | OPAQUE, check_nothing)                \
  X(InnerClasses, IN_CLASS, 45, ONCE, check_inner_classes)                           \
  X(EnclosingMethod, IN_CLASS, 49, ONCE, check_enclosing_method)                     \
  X(BootstrapMethods, IN_CLASS, 51, ONCE | ITEMS, check_bootstrap)                   \
  X(NestHost, IN_CLASS, 55, ONCE, check_nest_host)                                   \
  X(NestMembers, IN_CLASS, 55, ONCE | ITEMS, check_nest_member)                      \
  X(Record, IN_CLASS, 60, ONCE | ITEMS, check_component)                             \
  X(PermittedSubclasses, IN_CLASS, 61, ONCE, check_permitted)                        \
  X(AnnotationDefault, IN_METHOD, 49, ONCE | OPAQUE, check_nothing)                  \
  X(RuntimeVisibleAnnotations, ANYWHERE, 49, ONCE | OPAQUE, check_nothing)           \
  X(RuntimeInvisibleAnnotations, ANYWHERE, 49, ONCE | OPAQUE, check_nothing)         \
  X(RuntimeVisibleTypeAnnotations, ANYWHERE, 49, ONCE | OPAQUE, check_nothing)       \
  X(RuntimeInvisibleTypeAnnotations, ANYWHERE, 49, ONCE | OPAQUE, check_nothing)     \
  X(RuntimeVisibleParameterAnnotations, IN_METHOD, 49, ONCE | OPAQUE, check_nothing) \
  X(RuntimeInvisibleParameterAnnotations, IN_METHOD, 49, ONCE | OPAQUE, check_nothing)

typedef enum AttributeKind {
#define X(name, owners, since, flags, check) ATTRIBUTE_##name,
  ATTRIBUTES(X)
#undef X
      ATTRIBUTE_UNKNOWN
} AttributeKind;

/* An attribute being checked. */
typedef struct Body {
  Reader in;
  const char *name;
  uint32_t length;
} Body;

static bool wrong_length(Format *format, const Body *body) {
  if (strcmp(body->name, "BootstrapMethods") == 0)
    return format_fail(format, "%s length on %s", body->in.overran ? "Short" : "Bad", body->name);
  if (body->in.overran && body->in.end == format->file->bytes + format->file->length)
    return classfile_fail(format->error, CLASS_FORMAT_ERROR, "Truncated class file");
  return format_fail(format, "Wrong %s attribute length %u", body->name, body->length);
}

static bool bad_index(Format *format, const Body *body, uint32_t index) {
  if (body->in.overran) return wrong_length(format, body);
  return format_fail(format, "Invalid constant pool index %u in %s attribute", index, body->name);
}

/* Reads the index of an entry with this tag. */
static bool take(Format *format, Body *body, PoolTag tag, uint32_t *index) {
  *index = reader_u16(&body->in);
  return pool_tag(format->file, *index) == tag || bad_index(format, body, *index);
}

/* Like take, where an index of 0 stands for none. */
static bool take_optional(Format *format, Body *body, PoolTag tag, uint32_t *index) {
  *index = reader_u16(&body->in);
  return (!*index && !body->in.overran) || pool_tag(format->file, *index) == tag ||
         bad_index(format, body, *index);
}

static bool check_nothing(UNUSED Format *format, UNUSED Body *body) { return true; }

static bool check_utf8(Format *format, Body *body) {
  uint32_t index;
  return take(format, body, CONSTANT_Utf8, &index);
}

static bool check_class(Format *format, Body *body) {
  uint32_t index;
  return take(format, body, CONSTANT_Class, &index);
}

static bool check_list(Format *format, Body *body, bool (*check_item)(Format *, Body *)) {
  for (uint32_t left = reader_u16(&body->in); left && !body->in.overran; left--)
    if (!check_item(format, body)) return false;
  return true;
}

/* ---- Of fields and methods ---- */

static bool check_constant_value(Format *format, Body *body) {
  uint32_t index = reader_u16(&body->in);
  PoolTag tag = pool_tag(format->file, index);
  if (!pool_tag_is_loadable(tag)) return bad_index(format, body, index);
  Type type = type_from_letter(pool_utf8(format->file, format->descriptor)->text[0]);
  if (type == TYPE_REFERENCE)
    return (tag == CONSTANT_String &&
            pool_utf8_is(format->file, format->descriptor, "Ljava/lang/String;")) ||
           format_fail(format, "Bad string initial value");
  return (tag <= CONSTANT_Double && pool_value_type(format->file, index) == type_on_stack(type)) ||
         format_fail(format, "Inconsistent constant value type");
}

/* Reflection checks the entries, and throws an exception of its own. */
static bool check_parameters(UNUSED Format *format, Body *body) {
  reader_skip(&body->in, (size_t)4 * reader_u8(&body->in));
  return true;
}

static bool check_handler(Format *format, Body *body) {
  uint32_t start = reader_u16(&body->in);
  uint32_t end = reader_u16(&body->in);
  uint32_t target = reader_u16(&body->in);
  uint32_t catch_type = reader_u16(&body->in);
  if (start >= end || end > format->code_length)
    return format_fail(format, "Illegal exception table range");
  if (target >= format->code_length) return format_fail(format, "Illegal exception table handler");
  return catch_type == 0 || pool_tag(format->file, catch_type) == CONSTANT_Class ||
         format_fail(format, "Catch type in exception table has bad constant type");
}

static bool check_line(Format *format, Body *body) {
  return reader_u32(&body->in) >> 16 < format->code_length ||
         format_fail(format, "Invalid pc in LineNumberTable");
}

/* A variable's key is its start, length, name and slot. */
static bool take_variable(Format *format, Body *body, KeyList *keys) {
  uint32_t range = reader_u32(&body->in);
  uint32_t name, type;
  if (!take(format, body, CONSTANT_Utf8, &name) || !take(format, body, CONSTANT_Utf8, &type))
    return false;
  uint32_t slot = reader_u16(&body->in);
  uint32_t start = range >> 16;
  uint32_t length = range & 0xFFFF;
  if (start >= format->code_length)
    return format_fail(format, "Invalid start_pc %u in %s", start, body->name);
  if (start + length > format->code_length)
    return format_fail(format, "Invalid length %u in %s", length, body->name);
  bool has_descriptor = keys == &format->variables;
  if (!format_check_variable(format, name, has_descriptor ? type : 0)) return false;
  uint32_t slot_count = 1;
  if (has_descriptor)
    slot_count = type_slots(type_from_letter(*pool_utf8_bytes(format->file, type, &length)));
  if (slot + slot_count > format->max_locals)
    return format_fail(format, "Invalid index %u in %s", slot, body->name);
  LIST_PUSH(&format->arena, keys, (uint64_t)range << 32 | slot << 16 | name);
  return true;
}

static bool check_variable(Format *format, Body *body) {
  return take_variable(format, body, &format->variables);
}

static bool check_typed_variable(Format *format, Body *body) {
  return take_variable(format, body, &format->typed_variables);
}

static const char *variable_name(const Format *format, uint64_t key) {
  return pool_utf8(format->file, (uint16_t)key)->text;
}

/* No variable is listed twice, and each one with a generic type is in the plain table too. */
static bool match_variables(Format *format) {
  KeyList *plain = &format->variables;
  KeyList *typed = &format->typed_variables;
  if (!plain->count || format->version < 49) return true;
  const uint64_t *twice = format_find_duplicate(plain);
  const char *table = twice ? "LocalVariableTable" : "LocalVariableTypeTable";
  if (!twice) twice = format_find_duplicate(typed);
  if (twice)
    return format_fail(format, "Duplicated %s attribute entry for '%s'", table,
                       variable_name(format, *twice));
  for (uint32_t i = 0, j = 0; i < typed->count; i++) {
    while (j + 1 < plain->count && plain->items[j] < typed->items[i]) j++;
    if (plain->items[j] != typed->items[i])
      return classfile_fail(format->error, CLASS_FORMAT_ERROR,
                            "LVTT entry for '%s' in class file %s does not match any LVT entry",
                            variable_name(format, typed->items[i]), format->options.name);
  }
  return true;
}

static bool check_code(Format *format, Body *body) {
  if (format->access & (ACC_NATIVE | ACC_ABSTRACT))
    return format_fail(format, "Code attribute in native or abstract methods");
  reader_skip(&body->in, 2);
  format->max_locals = reader_u16(&body->in);
  format->code_length = reader_u32(&body->in);
  if (format->code_length == 0 || format->code_length > MAX_CODE_LENGTH)
    return format_fail(format, "Invalid method Code length %u", format->code_length);
  if (format->argument_slots > format->max_locals)
    return format_fail(format, "Arguments can't fit into locals");
  reader_skip(&body->in, format->code_length);
  format->variables.count = format->typed_variables.count = 0;
  return check_list(format, body, check_handler) &&
         format_check_attributes(format, &body->in, IN_CODE) && match_variables(format);
}

/* ---- Of classes ---- */

static bool check_inner_class(Format *format, Body *body) {
  uint32_t inner, outer, name;
  if (!take(format, body, CONSTANT_Class, &inner) ||
      !take_optional(format, body, CONSTANT_Class, &outer) ||
      !take_optional(format, body, CONSTANT_Utf8, &name))
    return false;
  uint32_t access = reader_u16(&body->in);
  uint32_t length;
  if (outer && *pool_utf8_bytes(format->file, pool_first(format->file, outer), &length) == '[')
    return format_fail(format, "Outer class is an array class");
  if (inner == outer) return format_fail(format, "Class is both outer and inner class");
  LIST_PUSH(&format->arena, &format->keys,
            (uint64_t)(inner << 16 | outer) << 32 | name << 16 | access);
  return format_check_class_access(format, access);
}

static bool check_inner_classes(Format *format, Body *body) {
  format->keys.count = 0;
  if (!check_list(format, body, check_inner_class)) return false;
  if (format->version >= 49)
    return !format_find_duplicate(&format->keys) ||
           format_fail(format, "Duplicate entry in InnerClasses attribute");
  reader_skip(&body->in, reader_left(&body->in)); /* old compilers got the length wrong */
  return true;
}

static bool check_enclosing_method(Format *format, Body *body) {
  uint32_t method;
  return check_class(format, body) && take_optional(format, body, CONSTANT_NameAndType, &method);
}

static bool check_argument(Format *format, Body *body) {
  uint32_t index = reader_u16(&body->in);
  return pool_tag_is_loadable(pool_tag(format->file, index)) || bad_index(format, body, index);
}

static bool check_bootstrap(Format *format, Body *body) {
  uint32_t handle;
  format->bootstrap_count++;
  return take(format, body, CONSTANT_MethodHandle, &handle) &&
         check_list(format, body, check_argument);
}

static bool take_component_text(Format *format, Body *body, const char *what, uint32_t *index) {
  *index = reader_u16(&body->in);
  if (body->in.overran) return wrong_length(format, body);
  return pool_tag(format->file, *index) == CONSTANT_Utf8 ||
         format_fail(format, "Invalid constant pool index %u for %s in Record attribute", *index,
                     what);
}

static bool check_component(Format *format, Body *body) {
  uint32_t name, descriptor;
  return take_component_text(format, body, "name", &name) &&
         take_component_text(format, body, "descriptor", &descriptor) &&
         format_check_variable(format, name, descriptor) &&
         format_check_attributes(format, &body->in, IN_COMPONENT);
}

/* Checks the index of a Class entry. `part` is the class's role, for the stock JVM's message. */
static bool check_class_as(Format *format, Body *body, const char *part) {
  uint32_t index = reader_u16(&body->in);
  return body->in.overran || pool_tag(format->file, index) == CONSTANT_Class ||
         format_fail(format, "%s class_info_index %u has bad constant type", part, index);
}

static bool check_nest_host(Format *format, Body *body) {
  return body->length == 2 ? check_class_as(format, body, "Nest-host") : wrong_length(format, body);
}

static bool check_nest_member(Format *format, Body *body) {
  return check_class_as(format, body, "Nest member");
}

static bool check_permitted_class(Format *format, Body *body) {
  return check_class_as(format, body, "Permitted subclass");
}

static bool check_permitted(Format *format, Body *body) {
  if (format->file->access & ACC_FINAL)
    return classfile_fail(format->error, CLASS_FORMAT_ERROR,
                          "PermittedSubclasses attribute in final class file %s",
                          format->options.name);
  return check_list(format, body, check_permitted_class);
}

/* ---- Lists of attributes ---- */

static const struct Rule {
  char name[sizeof "RuntimeInvisibleParameterAnnotations"];
  uint8_t owners, since, flags;
  bool (*check)(Format *format, Body *body);
} rules[ATTRIBUTE_UNKNOWN + 1] = {
#define X(name, owners, since, flags, check) {#name, owners, since, flags, check},
    ATTRIBUTES(X)
#undef X
};

static AttributeKind attribute_kind(Format *format, uint32_t name) {
  Utf8Facts *facts = &format->facts[name]; /* caches the kind plus one */
  if (!facts->attribute) {
    uint8_t kind = 0;
    while (kind < ATTRIBUTE_UNKNOWN && !pool_utf8_is(format->file, name, rules[kind].name)) kind++;
    facts->attribute = kind + 1;
  }
  return (AttributeKind)(facts->attribute - 1);
}

static const char *name_of_owner(AttributeOwner owner) {
  switch (owner) {
  case IN_FIELD: return " for field";
  case IN_METHOD: return " for method";
  case IN_COMPONENT: return " for Record component";
  default: return "";
  }
}

/* A class is the host of a nest or a member of one, but not both. */
static bool conflicts_with_nest(AttributeKind kind, uint32_t seen) {
  uint32_t nest = 1U << ATTRIBUTE_NestHost | 1U << ATTRIBUTE_NestMembers;
  return ((seen | 1U << kind) & nest) == nest;
}

/* `seen` has a bit for each AttributeKind met in this list. */
static bool check_attribute(Format *format, AttributeKind kind, Reader in, AttributeOwner owner,
                            uint32_t *seen) {
  const struct Rule *rule = &rules[kind];
  if (kind == ATTRIBUTE_ConstantValue && !(format->access & ACC_STATIC)) return true;
  if (rule->flags & ONCE && *seen >> kind & 1)
    return format_fail(format, "Multiple %s attributes%s", rule->name, name_of_owner(owner));
  if (conflicts_with_nest(kind, *seen)) {
    AttributeKind other = kind == ATTRIBUTE_NestHost ? ATTRIBUTE_NestMembers : ATTRIBUTE_NestHost;
    return format_fail(format, "Conflicting %s and %s attributes", rules[other].name, rule->name);
  }
  *seen |= 1U << kind;
  Body body = {in, rule->name, (uint32_t)reader_left(&in)};
  return (rule->flags & ITEMS ? check_list(format, &body, rule->check)
                              : rule->check(format, &body)) &&
         (rule->flags & OPAQUE || reader_is_done(&body.in) || wrong_length(format, &body));
}

bool format_check_attributes(Format *format, Reader *in, AttributeOwner owner) {
  uint32_t seen = 0;
  for (uint32_t left = reader_u16(in); left; left--) {
    uint32_t name = reader_u16(in);
    Reader body = reader_take(in, reader_u32(in));
    if (in->overran) return format_fail(format, "Attribute extends past the one that holds it");
    if (pool_tag(format->file, name) != CONSTANT_Utf8)
      return format_fail(format, "Attribute name has bad constant pool index %u", name);
    AttributeKind kind = attribute_kind(format, name);
    bool applies = rules[kind].owners & owner && rules[kind].since <= format->version;
    if (applies && !check_attribute(format, kind, body, owner, &seen)) return false;
  }
  bool needs_code = owner == IN_METHOD && !(format->access & (ACC_NATIVE | ACC_ABSTRACT));
  return !needs_code || seen >> ATTRIBUTE_Code & 1 ||
         format_fail(format, "Absent Code attribute in method that is not native or abstract");
}
