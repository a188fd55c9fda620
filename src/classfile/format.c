/* The format check (JVMS 4.8) of the constant pool, the class's declaration and its members. */
#include "classfile/format.h"

#include "classfile/syntax.h"

enum { MAX_ARGUMENT_SLOTS = 255, VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED };

bool format_fail(Format *format, const char *message, ...) {
  char cause[sizeof format->error->message];
  va_list arguments;
  va_start(arguments, message);
  vsnprintf(cause, sizeof cause, message, arguments);
  va_end(arguments);
  return classfile_fail(format->error, CLASS_FORMAT_ERROR, "%s in class file %s", cause,
                        format->options.name);
}

const uint64_t *format_find_duplicate(KeyList *keys) {
  if (keys->count > 1) qsort(keys->items, keys->count, sizeof(uint64_t), compare_u64);
  for (uint32_t i = 1; i < keys->count; i++)
    if (keys->items[i] == keys->items[i - 1]) return &keys->items[i];
  return NULL;
}

/* ---- Names and descriptors ---- */

static Text text_of(const Format *format, uint32_t index) {
  uint32_t length;
  const char *at = pool_utf8_bytes(format->file, index, &length);
  return (Text){at, at + length};
}

static bool begins_with(const Format *format, uint32_t index, char letter) {
  Text text = text_of(format, index);
  return text.at < text.end && *text.at == letter;
}

/* The text of a Utf8 entry, for a message. */
static const char *quote(const Format *format, uint32_t index) {
  return pool_utf8(format->file, index)->text;
}

static bool check_syntax(Format *format, uint32_t index, Syntax syntax) {
  Text text = text_of(format, index);
  /* The JDK's own loaders may use any name, but for those that the VM itself gives meaning to. */
  if (format->options.lenient_names && syntax <= SYNTAX_METHOD_NAME && text.at < text.end &&
      *text.at != '[' && *text.at != '<')
    return true;
  switch (syntax) {
  case SYNTAX_CLASS_NAME: return syntax_is_class_name(text, format->version);
  case SYNTAX_FIELD_NAME: return syntax_is_field_name(text, format->version);
  case SYNTAX_METHOD_NAME: return syntax_is_method_name(text, format->version);
  case SYNTAX_FIELD_DESCRIPTOR: return syntax_is_field_descriptor(text, format->version);
  default: {
    int32_t slot_count = syntax_parameter_slots(text, format->version);
    format->facts[index].parameter_slots = (uint8_t)slot_count;
    return slot_count >= 0 && slot_count <= MAX_ARGUMENT_SLOTS;
  }
  }
}

static bool has_syntax(Format *format, uint32_t index, Syntax syntax) { /* remembers a success */
  if (format->facts[index].syntaxes >> syntax & 1) return true;
  if (!check_syntax(format, index, syntax)) return false;
  format->facts[index].syntaxes |= 1 << syntax;
  return true;
}

static bool illegal_name(Format *format, const char *kind, uint32_t name) {
  return classfile_fail(format->error, CLASS_FORMAT_ERROR, "Illegal %s name \"%s\" in class %s",
                        kind, quote(format, name), format->options.name);
}

static bool illegal_signature(Format *format, const char *kind, uint32_t name,
                              uint32_t descriptor) {
  if (syntax_has_illegal_class_name(text_of(format, descriptor), format->version))
    return format_fail(format, "Class name is empty or contains illegal character in descriptor");
  return classfile_fail(
      format->error, CLASS_FORMAT_ERROR, "%s \"%s\" in class %s has illegal signature \"%s\"", kind,
      name ? quote(format, name) : "", format->options.name, quote(format, descriptor));
}

bool format_check_variable(Format *format, uint32_t name, uint32_t descriptor) {
  if (!has_syntax(format, name, SYNTAX_FIELD_NAME)) return illegal_name(format, "field", name);
  return !descriptor || has_syntax(format, descriptor, SYNTAX_FIELD_DESCRIPTOR) ||
         illegal_signature(format, "Field", name, descriptor);
}

/* `name` is 0 for a MethodType. */
static bool check_method_type(Format *format, uint32_t name, uint32_t descriptor) {
  if (name && !has_syntax(format, name, SYNTAX_METHOD_NAME))
    return illegal_name(format, "method", name);
  Text text = text_of(format, descriptor);
  if (!has_syntax(format, descriptor, SYNTAX_METHOD_DESCRIPTOR))
    return syntax_parameter_slots(text, format->version) < 0
               ? illegal_signature(format, "Method", name, descriptor)
               : format_fail(format, "Too many arguments in method signature");
  if (!name || !begins_with(format, name, '<')) return true;
  bool takes_none = format->version >= 51 && pool_utf8_is(format->file, name, "<clinit>");
  return (text.end[-1] == 'V' && !(takes_none && format->facts[descriptor].parameter_slots)) ||
         illegal_signature(format, "Method", name, descriptor);
}

/* ---- The constant pool (JVMS 4.4) ---- */

static bool expect_tag(Format *format, uint32_t index, PoolTag tag) {
  return pool_tag(format->file, index) == tag ||
         format_fail(format, "Invalid constant pool index %u", index);
}

static bool check_handle_link(Format *format, uint32_t index) {
  uint32_t kind = pool_first(format->file, index);
  uint32_t member = pool_second(format->file, index);
  if (kind < REF_getField || kind > REF_invokeInterface)
    return format_fail(format, "Bad method handle kind at constant pool index %u", index);
  if (kind <= REF_putStatic) return expect_tag(format, member, CONSTANT_Fieldref);
  bool takes_either =
      format->version >= 52 && (kind == REF_invokeStatic || kind == REF_invokeSpecial);
  bool is_interface = takes_either ? pool_tag(format->file, member) != CONSTANT_Methodref
                                   : kind == REF_invokeInterface;
  return expect_tag(format, member,
                    is_interface ? CONSTANT_InterfaceMethodref : CONSTANT_Methodref);
}

/* Checks that the entries to which this one points are of the right kinds. */
static bool check_links(Format *format, uint32_t index) {
  const ClassFile *file = format->file;
  switch (pool_tag(file, index)) {
  case CONSTANT_Utf8:
    return syntax_is_utf8(text_of(format, index), format->version) ||
           format_fail(format, "Illegal UTF8 string in constant pool");
  case CONSTANT_Class:
  case CONSTANT_String:
  case CONSTANT_MethodType: return expect_tag(format, pool_first(file, index), CONSTANT_Utf8);
  case CONSTANT_Fieldref:
  case CONSTANT_Methodref:
  case CONSTANT_InterfaceMethodref:
    return expect_tag(format, pool_first(file, index), CONSTANT_Class) &&
           expect_tag(format, pool_second(file, index), CONSTANT_NameAndType);
  case CONSTANT_NameAndType:
    return expect_tag(format, pool_first(file, index), CONSTANT_Utf8) &&
           expect_tag(format, pool_second(file, index), CONSTANT_Utf8);
  case CONSTANT_MethodHandle: return check_handle_link(format, index);
  case CONSTANT_Dynamic:
  case CONSTANT_InvokeDynamic:
    return expect_tag(format, pool_second(file, index), CONSTANT_NameAndType);
  default: return true;
  }
}

static bool check_name_and_type(Format *format, uint32_t index, bool is_method) {
  uint32_t name = pool_first(format->file, index);
  uint32_t descriptor = pool_second(format->file, index);
  return is_method ? check_method_type(format, name, descriptor)
                   : format_check_variable(format, name, descriptor);
}

static uint32_t member_name_index(const Format *format, uint32_t member) {
  return pool_first(format->file, pool_second(format->file, member));
}

static bool check_handle_name(Format *format, uint32_t index) {
  uint32_t kind = pool_first(format->file, index);
  if (kind <= REF_putStatic) return true;
  uint32_t name = member_name_index(format, pool_second(format->file, index));
  bool constructs = kind == REF_newInvokeSpecial;
  return pool_utf8_is(format->file, name, "<init>") == constructs ||
         format_fail(format, "Bad %s name at constant pool index %u",
                     constructs ? "constructor" : "method", name);
}

/* Checks that the names and descriptors to which this entry leads suit it. */
static bool check_meaning(Format *format, uint32_t index) {
  const ClassFile *file = format->file;
  switch (pool_tag(file, index)) {
  case CONSTANT_Class:
    return has_syntax(format, pool_first(file, index), SYNTAX_CLASS_NAME) ||
           format_fail(format, "Illegal class name \"%s\"", quote(format, pool_first(file, index)));
  case CONSTANT_NameAndType:
    return check_name_and_type(format, index, begins_with(format, pool_second(file, index), '('));
  case CONSTANT_Fieldref:
  case CONSTANT_Dynamic: return check_name_and_type(format, pool_second(file, index), false);
  case CONSTANT_Methodref:
    if (pool_utf8_is(file, member_name_index(format, index), "<clinit>"))
      return format_fail(format, "Bad method name at constant pool index %u",
                         member_name_index(format, index));
    return check_name_and_type(format, pool_second(file, index), true);
  case CONSTANT_InterfaceMethodref:
  case CONSTANT_InvokeDynamic: return check_name_and_type(format, pool_second(file, index), true);
  case CONSTANT_MethodHandle: return check_handle_name(format, index);
  case CONSTANT_MethodType: return check_method_type(format, 0, pool_first(file, index));
  default: return true;
  }
}

static bool check_bootstrap_index(Format *format, uint32_t index) {
  PoolTag tag = pool_tag(format->file, index);
  return (tag != CONSTANT_Dynamic && tag != CONSTANT_InvokeDynamic) ||
         pool_first(format->file, index) < format->bootstrap_count ||
         format_fail(format, "Short length on BootstrapMethods");
}

static ALWAYS_INLINE bool check_entries(Format *format, bool (*check)(Format *, uint32_t index)) {
  for (uint32_t index = 1; index < format->file->pool_count; index++)
    if (!check(format, index)) return false;
  return true;
}

/* ---- The class (JVMS 4.1) ---- */

bool format_check_class_access(Format *format, uint32_t access) {
  if (access & ACC_MODULE && format->version >= 53)
    return classfile_fail(format->error, "java/lang/NoClassDefFoundError",
                          "%s is not a class because access_flag ACC_MODULE is set",
                          format->options.name);
  bool is_modern = format->version >= 49;
  if (access & ACC_INTERFACE && format->version < 50) access |= ACC_ABSTRACT;
  bool is_legal = !(access & ACC_ABSTRACT && access & ACC_FINAL);
  if (access & ACC_INTERFACE) {
    is_legal &= access & ACC_ABSTRACT && !(is_modern && access & (ACC_SUPER | ACC_ENUM));
  } else {
    is_legal &= !(is_modern && access & ACC_ANNOTATION);
  }
  return is_legal ||
         classfile_fail(format->error, CLASS_FORMAT_ERROR,
                        "Illegal class modifiers in class %s: 0x%X", format->options.name, access);
}

static bool is_array(const Format *format, uint32_t class_index) {
  return begins_with(format, pool_first(format->file, class_index), '[');
}

static bool is_object(const Format *format, uint32_t class_index) {
  return pool_utf8_is(format->file, pool_first(format->file, class_index), "java/lang/Object");
}

static bool check_identity(Format *format) {
  const ClassFile *file = format->file;
  if (!format_check_class_access(format, file->access)) return false;
  if (pool_tag(file, file->this_class) != CONSTANT_Class)
    return format_fail(format, "Invalid this class index %u in constant pool", file->this_class);
  if (is_array(format, file->this_class)) return format_fail(format, "Bad class name");
  format->options.name = pool_class_name(file, file->this_class)->text;
  if (is_object(format, file->this_class) && file->interface_count)
    return format_fail(format, "java.lang.Object cannot implement an interface");
  if (!file->super_class && is_object(format, file->this_class)) return true;
  if (pool_tag(file, file->super_class) != CONSTANT_Class)
    return format_fail(format, "Invalid superclass index %u", file->super_class);
  if (is_array(format, file->super_class)) return format_fail(format, "Bad superclass name");
  return !(file->access & ACC_INTERFACE) || is_object(format, file->super_class) ||
         format_fail(format, "Interfaces must have java.lang.Object as superclass");
}

static bool check_interfaces(Format *format) {
  const ClassFile *file = format->file;
  format->keys.count = 0;
  for (uint32_t i = 0; i < file->interface_count; i++) {
    uint32_t index = classfile_interface(file, i);
    if (pool_tag(file, index) != CONSTANT_Class)
      return format_fail(format, "Interface name has bad constant pool index %u", index);
    if (is_array(format, index)) return format_fail(format, "Bad interface name");
    LIST_PUSH(&format->arena, &format->keys, meta_ref(pool_class_name(file, index)));
  }
  const uint64_t *twice = format_find_duplicate(&format->keys);
  return !twice || format_fail(format, "Duplicate interface name \"%s\"",
                               ((Symbol *)meta_address((MetaRef)*twice))->text);
}

/* ---- Fields and methods (JVMS 4.5, 4.6) ---- */

static bool has_one_visibility(uint32_t access) {
  return !(access & VISIBILITY & ((access & VISIBILITY) - 1));
}

static bool is_legal_field_access(const Format *format, uint32_t access) {
  if (!has_one_visibility(access) || (access & ACC_FINAL && access & ACC_VOLATILE)) return false;
  if (!(format->file->access & ACC_INTERFACE)) return true;
  uint32_t required = ACC_PUBLIC | ACC_STATIC | ACC_FINAL;
  uint32_t forbidden = ACC_TRANSIENT | (format->version >= 49 ? ACC_ENUM : 0);
  return (access & (required | forbidden)) == required;
}

static bool check_field(Format *format, uint32_t name) {
  if (!is_legal_field_access(format, format->access))
    return classfile_fail(format->error, CLASS_FORMAT_ERROR,
                          "Illegal field modifiers in class %s: 0x%X", format->options.name,
                          format->access);
  return format_check_variable(format, name, format->descriptor);
}

/* What an abstract method cannot also be. */
static uint32_t concrete_flags(uint32_t version) {
  return ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC |
         (version >= 49 ? ACC_SYNCHRONIZED : 0) | (version >= 49 && version < 61 ? ACC_STRICT : 0);
}

static bool is_legal_method_access(const Format *format, uint32_t access, bool is_constructor) {
  uint32_t version = format->version;
  if (access & ACC_ABSTRACT && access & concrete_flags(version)) return false;
  if (format->file->access & ACC_INTERFACE) {
    if (version >= 49 && !has_one_visibility(access)) return false;
    if (version < 52) return access & ACC_PUBLIC && access & ACC_ABSTRACT;
    return access & (ACC_PUBLIC | ACC_PRIVATE) &&
           !(access & (ACC_NATIVE | ACC_FINAL | ACC_SYNCHRONIZED));
  }
  uint32_t not_for_constructors = ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE |
                                  ACC_ABSTRACT | (version >= 49 ? ACC_BRIDGE : 0);
  return has_one_visibility(access) && !(is_constructor && access & not_for_constructors);
}

static bool check_method(Format *format, uint32_t name) {
  bool is_constructor = pool_utf8_is(format->file, name, "<init>");
  if (is_constructor && format->file->access & ACC_INTERFACE)
    return classfile_fail(format->error, CLASS_FORMAT_ERROR,
                          "Interface cannot have a method named <init>, class file %s",
                          format->options.name);
  if (!check_method_type(format, name, format->descriptor)) return false;
  if (pool_utf8_is(format->file, name, "<clinit>")) {
    if (format->version >= 51 && !(format->access & ACC_STATIC))
      return format_fail(format, "Method <clinit> is not static");
    format->access = ACC_STATIC;
  } else if (!is_legal_method_access(format, format->access, is_constructor)) {
    return classfile_fail(format->error, CLASS_FORMAT_ERROR,
                          "Method %s in class %s has illegal modifiers: 0x%X", quote(format, name),
                          format->options.name, format->access);
  }
  format->argument_slots =
      format->facts[format->descriptor].parameter_slots + !(format->access & ACC_STATIC);
  return format->argument_slots <= MAX_ARGUMENT_SLOTS ||
         format_fail(format, "Too many arguments in method signature");
}

static Reader reader_at(const ClassFile *file, uint32_t offset) {
  return reader_over(file->bytes + offset, file->length - offset);
}

static bool check_member(Format *format, Member member, AttributeOwner owner, const char *kind) {
  Reader in = reader_at(format->file, member.offset);
  format->access = reader_u16(&in);
  uint32_t name = reader_u16(&in);
  format->descriptor = reader_u16(&in);
  if (pool_tag(format->file, name) != CONSTANT_Utf8)
    return format_fail(format, "Invalid constant pool index %u for %s name", name, kind);
  if (pool_tag(format->file, format->descriptor) != CONSTANT_Utf8)
    return format_fail(format, "Invalid constant pool index %u for %s signature",
                       format->descriptor, kind);
  return (owner == IN_FIELD ? check_field(format, name) : check_method(format, name)) &&
         format_check_attributes(format, &in, owner);
}

static bool check_members(Format *format, const Member *members, uint32_t count,
                          AttributeOwner owner) {
  const char *kind = owner == IN_FIELD ? "field" : "method";
  format->keys.count = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (!check_member(format, members[i], owner, kind)) return false;
    uint64_t name = meta_ref(member_name(format->file, members[i]));
    LIST_PUSH(&format->arena, &format->keys,
              name << 32 | meta_ref(member_descriptor(format->file, members[i])));
  }
  const uint64_t *twice = format_find_duplicate(&format->keys);
  return !twice || format_fail(format, "Duplicate %s name \"%s\" with signature \"%s\"", kind,
                               ((Symbol *)meta_address((MetaRef)(*twice >> 32)))->text,
                               ((Symbol *)meta_address((MetaRef)*twice))->text);
}

bool format_check(const ClassFile *file, ParseOptions parse_options, ClassFileError *error) {
  Format format = {
      .file = file, .version = file->major_version, .options = parse_options, .error = error};
  format.facts = ARENA_NEW(&format.arena, Utf8Facts, file->pool_count);
  Reader attributes = reader_at(file, file->attributes.offset);
  bool is_sound = check_entries(&format, check_links) && check_entries(&format, check_meaning) &&
                  check_identity(&format) && check_interfaces(&format) &&
                  check_members(&format, file->fields, file->field_count, IN_FIELD) &&
                  check_members(&format, file->methods, file->method_count, IN_METHOD) &&
                  format_check_attributes(&format, &attributes, IN_CLASS) &&
                  (!file->bootstrap_offsets || check_entries(&format, check_bootstrap_index));
  arena_free(&format.arena);
  return is_sound;
}
