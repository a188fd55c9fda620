/* Indexes a class file in one pass that interns nothing and looks inside no attribute but
 * BootstrapMethods. That is all a trusted class gets; format.c checks the others afterwards. */
#include "base/jdk_version.h"
#include "classfile/classfile.h"
#include "classfile/format.h"
#include "classfile/reader.h"

#define UNSUPPORTED_VERSION "java/lang/UnsupportedClassVersionError"

enum { PREVIEW_MINOR_VERSION = 0xFFFF, MIN_MEMBER_BYTES = 8, MIN_ENTRY_BYTES = 3 };

typedef struct Parser {
  ClassFile *file;
  MetaArena *arena;
  Reader in;
  const char *name;
  ClassFileError *error;
  uint32_t tags_seen; /* a bit for each PoolTag */
} Parser;

/* For each tag: the entry's size, without a Utf8's text, and the version that introduced it. */
static const struct {
  uint8_t size_bytes, since;
} entry_kinds[256] = {
    [CONSTANT_Utf8] = {3, 45},          [CONSTANT_Integer] = {5, 45},
    [CONSTANT_Float] = {5, 45},         [CONSTANT_Long] = {9, 45},
    [CONSTANT_Double] = {9, 45},        [CONSTANT_Class] = {3, 45},
    [CONSTANT_String] = {3, 45},        [CONSTANT_Fieldref] = {5, 45},
    [CONSTANT_Methodref] = {5, 45},     [CONSTANT_InterfaceMethodref] = {5, 45},
    [CONSTANT_NameAndType] = {5, 45},   [CONSTANT_MethodHandle] = {4, 51},
    [CONSTANT_MethodType] = {3, 51},    [CONSTANT_Dynamic] = {5, 55},
    [CONSTANT_InvokeDynamic] = {5, 51}, [CONSTANT_Module] = {3, 53},
    [CONSTANT_Package] = {3, 53},
};

bool classfile_fail(ClassFileError *error, const char *exception, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error->exception = exception;
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}

static bool truncated(Parser *parser) {
  return classfile_fail(parser->error, CLASS_FORMAT_ERROR, "Truncated class file");
}

static bool malformed(Parser *parser, const char *what, uint32_t value) {
  return classfile_fail(parser->error, CLASS_FORMAT_ERROR, "%s %u in class file %s", what, value,
                        parser->name);
}

static uint32_t offset(const Parser *parser) {
  return (uint32_t)(parser->in.at - parser->file->bytes);
}

/* JVMS 4.1. */
static bool check_version(Parser *parser, bool preview) {
  unsigned major = parser->file->major_version;
  unsigned minor = parser->file->minor_version;
  unsigned newest = CLASSFILE_MIN_VERSION - 1 + (unsigned)jdk_feature;
  if (major > newest)
    return classfile_fail(parser->error, UNSUPPORTED_VERSION,
                          "%s has been compiled by a more recent version of the Java Runtime "
                          "(class file version %u.%u), this version of the Java Runtime only "
                          "recognizes class file versions up to %u.0",
                          parser->name, major, minor, newest);
  const char *fault = "an invalid major version";
  if (major >= CLASSFILE_MIN_VERSION) {
    if (major < 56 || minor == 0) return true;
    fault = "an invalid non-zero minor version";
  }
  if (major < 56 || minor != PREVIEW_MINOR_VERSION)
    return classfile_fail(parser->error, UNSUPPORTED_VERSION,
                          "%s (class file version %u.%u) was compiled with %s", parser->name, major,
                          minor, fault);
  if (major != newest)
    return classfile_fail(parser->error, UNSUPPORTED_VERSION,
                          "%s (class file version %u.%u) was compiled with preview features that "
                          "are unsupported. This version of the Java Runtime only recognizes "
                          "preview features for class file version %u.%u",
                          parser->name, major, minor, newest, minor);
  return preview || classfile_fail(parser->error, UNSUPPORTED_VERSION,
                                   "Preview features are not enabled for %s (class file version "
                                   "%u.%u). Try running with '--enable-preview'",
                                   parser->name, major, minor);
}

static bool parse_header(Parser *parser, bool preview) {
  uint32_t magic = reader_u32(&parser->in);
  parser->file->minor_version = reader_u16(&parser->in);
  parser->file->major_version = reader_u16(&parser->in);
  if (parser->in.overran) return truncated(parser);
  if (magic != 0xCAFEBABE) return malformed(parser, "Incompatible magic value", magic);
  return check_version(parser, preview);
}

/* Two thirds of a class file's items are here, so this loop keeps its state in registers. */
static bool index_pool(Parser *parser) {
  ClassFile *file = parser->file;
  const uint8_t *bytes = file->bytes;
  uint32_t *pool = file->pool;
  size_t count = file->pool_count;
  size_t last_start = file->length - MIN_ENTRY_BYTES;
  size_t at = offset(parser);
  uint32_t tags_seen = 0;
  for (size_t index = 1; index < count; index++) {
    if (UNLIKELY(at > last_start)) return truncated(parser);
    pool[index] = (uint32_t)(2 * at + 1); /* odd, unlike the Symbol that may replace it */
    uint8_t tag = bytes[at];
    if (tag == CONSTANT_Utf8) {
      at += 3 + (size_t)read_u16(bytes + at + 1);
      continue;
    }
    size_t size_bytes = entry_kinds[tag].size_bytes;
    if (UNLIKELY(!size_bytes)) return malformed(parser, "Unknown constant tag", tag);
    if (UNLIKELY(size_bytes == 9) && ++index == count)
      return malformed(parser, "Invalid constant pool entry", (uint32_t)index - 1);
    tags_seen |= 1U << tag;
    at += size_bytes;
  }
  parser->tags_seen = tags_seen;
  return reader_skip(&parser->in, at - offset(parser)) || truncated(parser);
}

static bool parse_pool(Parser *parser) {
  ClassFile *file = parser->file;
  file->pool_count = reader_u16(&parser->in);
  if (parser->in.overran || file->pool_count > reader_left(&parser->in)) return truncated(parser);
  if (file->pool_count == 0) return malformed(parser, "Illegal constant pool size", 0);
  file->pool = META_NEW(parser->arena, uint32_t, file->pool_count);
  return index_pool(parser);
}

static bool check_tags(Parser *parser) {
  for (uint32_t tag = CONSTANT_MethodHandle; parser->tags_seen >> tag; tag++) {
    if (!(parser->tags_seen >> tag & 1)) continue;
    if (tag >= CONSTANT_Module) return malformed(parser, "Unknown constant tag", tag);
    if (parser->file->major_version < entry_kinds[tag].since)
      return malformed(parser, "Class file version does not support constant tag", tag);
  }
  return true;
}

static bool parse_identity(Parser *parser) {
  ClassFile *file = parser->file;
  file->access = reader_u16(&parser->in);
  file->this_class = reader_u16(&parser->in);
  file->super_class = reader_u16(&parser->in);
  file->interface_count = reader_u16(&parser->in);
  file->interfaces_offset = offset(parser);
  reader_skip(&parser->in, (size_t)2 * file->interface_count);
  if (parser->in.overran) return truncated(parser);
  if (file->access & ACC_MODULE && file->major_version >= entry_kinds[CONSTANT_Module].since)
    return classfile_fail(parser->error, "java/lang/NoClassDefFoundError",
                          "%s is not a class because access_flag ACC_MODULE is set", parser->name);
  file->access &= ACC_OF_CLASSES;
  /* Old compilers did not mark interfaces as abstract. */
  if (file->access & ACC_INTERFACE && file->major_version < 50) file->access |= ACC_ABSTRACT;
  return check_tags(parser);
}

static ALWAYS_INLINE void skip_attributes(Reader *in) {
  for (uint32_t left = reader_u16(in); left && !in->overran; left--)
    if (reader_skip(in, 6)) reader_skip(in, read_u32(in->at - 4));
}

static bool parse_members(Parser *parser, uint16_t *count, Member **members) {
  Reader in = parser->in;
  *count = reader_u16(&in);
  if ((size_t)*count * MIN_MEMBER_BYTES > reader_left(&in)) return truncated(parser);
  if (*count) *members = META_NEW(parser->arena, Member, *count);
  for (uint32_t i = 0; i < *count; i++) {
    (*members)[i].offset = (uint32_t)(in.at - parser->file->bytes);
    reader_skip(&in, 6);
    skip_attributes(&in);
  }
  parser->in = in;
  return !in.overran || truncated(parser);
}

static bool parse_attributes(Parser *parser) {
  parser->file->attributes.offset = offset(parser);
  skip_attributes(&parser->in);
  if (parser->in.overran) return truncated(parser);
  return reader_is_done(&parser->in) ||
         classfile_fail(parser->error, CLASS_FORMAT_ERROR,
                        "Extra bytes at the end of class file %s", parser->name);
}

static bool index_bootstraps(Parser *parser) {
  ClassFile *file = parser->file;
  if (!(parser->tags_seen & (1U << CONSTANT_Dynamic | 1U << CONSTANT_InvokeDynamic))) return true;
  Attribute attribute = classfile_attribute(file, file->attributes, "BootstrapMethods");
  if (!attribute.bytes)
    return classfile_fail(parser->error, CLASS_FORMAT_ERROR,
                          "Missing BootstrapMethods attribute in class file %s", parser->name);
  Reader in = reader_over(attribute.bytes, attribute.length);
  uint32_t count = reader_u16(&in);
  file->bootstrap_offsets = META_NEW(parser->arena, uint32_t, count + 1);
  for (uint32_t i = 0; i < count; i++) {
    file->bootstrap_offsets[i] = (uint32_t)(in.at - file->bytes);
    reader_skip(&in, 2);
    reader_skip(&in, (size_t)2 * reader_u16(&in));
  }
  return !in.overran ||
         malformed(parser, "Invalid BootstrapMethods attribute length", attribute.length);
}

ClassFile *classfile_parse(MetaArena *arena, const uint8_t *bytes, size_t length,
                           ParseOptions parse_options, ClassFileError *error) {
  if (!parse_options.name) parse_options.name = "<Unknown>";
  if (length > INT32_MAX) {
    classfile_fail(error, CLASS_FORMAT_ERROR, "Class file %s exceeds 2 GB", parse_options.name);
    return NULL;
  }
  ClassFile *file = META_NEW(arena, ClassFile, 1);
  file->bytes = bytes;
  file->counts_symbols = parse_options.counts_symbols;
  file->length = (uint32_t)length;
  Parser parser = {file, arena, reader_over(bytes, length), parse_options.name, error, 0};
  bool is_sound = parse_header(&parser, parse_options.preview) && parse_pool(&parser) &&
                  parse_identity(&parser) &&
                  parse_members(&parser, &file->field_count, &file->fields) &&
                  parse_members(&parser, &file->method_count, &file->methods) &&
                  parse_attributes(&parser) && index_bootstraps(&parser) &&
                  (parse_options.trusted || format_check(file, parse_options, error));
  return is_sound ? file : NULL;
}
