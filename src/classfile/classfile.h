/* A parsed class file (JVMS 4). Parsing only indexes the bytes, which stay in place; names are
 * interned and attributes decoded when they are first asked for, and most never are.
 *
 * Nothing in this folder touches the Java heap or waits for a safepoint. Accessors are thread-safe
 * and trust their arguments: check an index from outside with pool_tag first. */
#pragma once

#include "base/bytes.h"
#include "classfile/descriptor.h"

enum { CLASSFILE_MIN_VERSION = 45, CLASSFILE_MAX_VERSION = 61 };

enum {
  ACC_PUBLIC = 0x1,
  ACC_PRIVATE = 0x2,
  ACC_PROTECTED = 0x4,
  ACC_STATIC = 0x8,
  ACC_FINAL = 0x10,
  ACC_SYNCHRONIZED = 0x20,
  ACC_SUPER = 0x20,
  ACC_VOLATILE = 0x40,
  ACC_BRIDGE = 0x40,
  ACC_TRANSIENT = 0x80,
  ACC_VARARGS = 0x80,
  ACC_NATIVE = 0x100,
  ACC_INTERFACE = 0x200,
  ACC_ABSTRACT = 0x400,
  ACC_STRICT = 0x800,
  ACC_SYNTHETIC = 0x1000,
  ACC_ANNOTATION = 0x2000,
  ACC_ENUM = 0x4000,
  ACC_MODULE = 0x8000,
};

typedef enum PoolTag {
  CONSTANT_Invalid = 0,
  CONSTANT_Utf8 = 1,
  CONSTANT_Integer = 3,
  CONSTANT_Float,
  CONSTANT_Long,
  CONSTANT_Double,
  CONSTANT_Class,
  CONSTANT_String,
  CONSTANT_Fieldref,
  CONSTANT_Methodref,
  CONSTANT_InterfaceMethodref,
  CONSTANT_NameAndType,
  CONSTANT_MethodHandle = 15,
  CONSTANT_MethodType,
  CONSTANT_Dynamic,
  CONSTANT_InvokeDynamic,
  CONSTANT_Module,
  CONSTANT_Package,
} PoolTag;

typedef enum ReferenceKind {
  REF_getField = 1,
  REF_getStatic,
  REF_putField,
  REF_putStatic,
  REF_invokeVirtual,
  REF_invokeStatic,
  REF_invokeSpecial,
  REF_newInvokeSpecial,
  REF_invokeInterface,
} ReferenceKind;

/* Where a field_info or method_info starts in the file. */
typedef struct Member {
  uint32_t offset;
} Member;

/* Where an attributes_count, and the attributes after it, start in the file. */
typedef struct Attributes {
  uint32_t offset;
} Attributes;

/* An attribute's body. `bytes` is NULL if there is no such attribute. */
typedef struct Attribute {
  const uint8_t *bytes;
  uint32_t length;
} Attribute;

typedef struct ClassFile {
  const uint8_t *bytes;
  uint32_t length;
  uint16_t minor_version, major_version;
  uint16_t access, this_class, super_class;
  uint16_t pool_count, interface_count, field_count, method_count;
  uint32_t interfaces_offset;
  Attributes attributes;
  uint32_t *pool; /* private to the pool_ functions */
  Member *fields;
  Member *methods;
  uint32_t *bootstrap_offsets; /* private to classfile_bootstrap */
} ClassFile;

typedef struct ParseOptions {
  bool trusted; /* the JDK's own classes: only their structure is checked, not JVMS 4.8 in full */
  bool preview; /* --enable-preview */
  const char *name; /* for messages; may be NULL */
} ParseOptions;

typedef struct ClassFileError {
  const char *exception; /* as in "java/lang/ClassFormatError" */
  char message[512];
} ClassFileError;

/* `bytes` must outlive the result. On failure returns NULL and fills `error`. */
ClassFile *classfile_parse(MetaArena *arena, const uint8_t *bytes, size_t length,
                           ParseOptions parse_options, ClassFileError *error);
/* The pool index of a direct superinterface. */
uint16_t classfile_interface(const ClassFile *file, uint32_t index);
Attribute classfile_attribute(const ClassFile *file, Attributes attributes, const char *name);

/* ---- The constant pool ---- */

/* CONSTANT_Invalid for an index that is out of range or unusable. */
PoolTag pool_tag(const ClassFile *file, uint32_t index);
Symbol *pool_utf8(const ClassFile *file, uint32_t index);
/* The text of a Utf8 entry without interning it, for what is not a name. It has no final NUL. */
const char *pool_utf8_bytes(const ClassFile *file, uint32_t index, uint32_t *length);
/* The bits of an Integer or Float, and of a Long or Double. */
uint32_t pool_bits32(const ClassFile *file, uint32_t index);
uint64_t pool_bits64(const ClassFile *file, uint32_t index);
/* The first and second u2 of an entry. A MethodHandle has its kind first, then its reference. */
uint16_t pool_first(const ClassFile *file, uint32_t index);
uint16_t pool_second(const ClassFile *file, uint32_t index);
Symbol *pool_class_name(const ClassFile *file, uint32_t index);
/* Of a Fieldref, Methodref, InterfaceMethodref, Dynamic or InvokeDynamic. */
Symbol *pool_member_name(const ClassFile *file, uint32_t index);
Symbol *pool_member_descriptor(const ClassFile *file, uint32_t index);
/* The type of a Fieldref, or of any constant that `ldc` can load. Interns nothing. */
Type pool_value_type(const ClassFile *file, uint32_t index);

typedef struct Bootstrap {
  uint16_t method_handle;
  uint16_t argument_count;
  const uint8_t *arguments; /* pool indices, for read_u16 */
} Bootstrap;

Bootstrap classfile_bootstrap(const ClassFile *file, uint32_t index);

/* ---- Fields and methods ---- */

static inline uint16_t member_access(const ClassFile *file, Member member) {
  return read_u16(file->bytes + member.offset);
}

static inline Symbol *member_name(const ClassFile *file, Member member) {
  return pool_utf8(file, read_u16(file->bytes + member.offset + 2));
}

static inline Symbol *member_descriptor(const ClassFile *file, Member member) {
  return pool_utf8(file, read_u16(file->bytes + member.offset + 4));
}

static inline Attributes member_attributes(Member member) {
  return (Attributes){member.offset + 6};
}

/* The JDK's annotations that speak to the VM. */
enum {
  ANNOTATION_CALLER_SENSITIVE = 1 << 0,
  ANNOTATION_HIDDEN = 1 << 1,
  ANNOTATION_LAMBDA_FORM = 1 << 2, /* LambdaForm.Compiled */
  ANNOTATION_SCOPED = 1 << 3,
  ANNOTATION_STABLE = 1 << 4,
  ANNOTATION_FORCE_INLINE = 1 << 5,
  ANNOTATION_DONT_INLINE = 1 << 6,
  ANNOTATION_INTRINSIC_CANDIDATE = 1 << 7,
  ANNOTATION_CONTENDED = 1 << 8,
  ANNOTATION_RESERVED_STACK = 1 << 9,
};

uint32_t classfile_vm_annotations(const ClassFile *file, Attributes attributes);

/* A method's Code attribute, with what is needed to make sense of it. */
typedef struct Bytecode {
  const ClassFile *file;
  Member method;
  uint32_t length;
  const uint8_t *bytes;
  const uint8_t *handlers;
  uint16_t handler_count, max_stack, max_locals;
  Attributes attributes;
} Bytecode;

typedef struct Handler {
  uint16_t start, end, target, catch_type;
} Handler;

/* False for an abstract or native method. */
bool classfile_bytecode(const ClassFile *file, Member method, Bytecode *out);

static inline Handler bytecode_handler(const Bytecode *code, uint32_t index) {
  const uint8_t *at = code->handlers + (size_t)8 * index;
  return (Handler){read_u16(at), read_u16(at + 2), read_u16(at + 4), read_u16(at + 6)};
}

/* The source line of an instruction, or -1. */
int32_t bytecode_line(const Bytecode *code, uint32_t bci);
