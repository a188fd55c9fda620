/* A parsed class file (JVMS 4). Parsing only indexes the bytes, which stay in place; names are
 * interned and attributes decoded when they are first asked for, and most never are.
 *
 * Nothing in this folder touches the Java heap or waits for a safepoint. Accessors are thread-safe
 * and trust their arguments: check an index from outside with pool_tag first. */
#pragma once

#include "base/bytes.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"

enum { CLASSFILE_MIN_VERSION = 45 };
/* The major versions that brought the attributes of nests, records and sealed classes. */
enum { NESTS_VERSION = 55, RECORDS_VERSION = 60, SEALED_VERSION = 61 };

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
  /* Any other bit in a class's flags is ignored (JVMS 4.1). */
  ACC_OF_CLASSES = ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT |
                   ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM,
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
  bool counts_symbols; /* its interned names are reference-counted, so that they can be freed */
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
  bool lenient_names;  /* as the stock JVM allows the boot and platform loaders */
  const char *name;    /* for messages; may be NULL */
  bool counts_symbols; /* names are freed by classfile_release_symbols */
} ParseOptions;

typedef struct ClassFileError {
  const char *exception; /* as in "java/lang/ClassFormatError" */
  char message[512];
} ClassFileError;

/* Fills `error` and returns false. */
bool classfile_fail(ClassFileError *error, const char *exception, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* `bytes` must outlive the result. On failure returns NULL and fills `error`. */
ClassFile *classfile_parse(MetaArena *arena, const uint8_t *bytes, size_t length,
                           ParseOptions parse_options, ClassFileError *error);
/* Releases the names that the pool has interned. This is the last use of a file. */
void classfile_release_symbols(const ClassFile *file);
/* The pool index of a direct superinterface. */
static inline uint16_t classfile_interface(const ClassFile *file, uint32_t index) {
  return read_u16(file->bytes + file->interfaces_offset + (size_t)2 * index);
}

Attribute classfile_attribute(const ClassFile *file, Attributes attributes, const char *name);

/* Iterates over a list of attributes, for those that may occur more than once. */
typedef struct AttributeCursor {
  const uint8_t *at;
  uint32_t left;
} AttributeCursor;

AttributeCursor classfile_attributes(const ClassFile *file, Attributes attributes);
Attribute classfile_next_attribute(const ClassFile *file, AttributeCursor *cursor,
                                   const char *name);

/* ---- The constant pool ---- */

/* An entry of `pool` is 0 if it is unusable, and otherwise twice the offset of its tag, plus one.
 * Interning a Utf8 replaces that by the symbol's address, which is even. */
static inline uint32_t pool_entry(const ClassFile *file, uint32_t index) {
  return LOAD_ACQUIRE(&file->pool[index]);
}

/* What follows the tag of anything but a Utf8. */
static inline const uint8_t *pool_body(const ClassFile *file, uint32_t index) {
  return file->bytes + file->pool[index] / 2 + 1;
}

/* CONSTANT_Invalid for an index that is out of range or unusable. */
static inline PoolTag pool_tag(const ClassFile *file, uint32_t index) {
  uint32_t entry = index < file->pool_count ? pool_entry(file, index) : 0;
  if (entry & 1) return (PoolTag)file->bytes[entry / 2];
  return entry ? CONSTANT_Utf8 : CONSTANT_Invalid;
}

/* Prefetches an entry and those it refers to, which javac puts after it. Any index is safe. */
static inline void pool_prefetch(const ClassFile *file, uint32_t index) {
  uintptr_t tag =
      (uintptr_t)file->bytes + pool_entry(file, index < file->pool_count ? index : 0) / 2;
  prefetch((const void *)tag);
  prefetch((const void *)(tag + 64));
}

Symbol *pool_intern(const ClassFile *file, uint32_t index);

static inline Symbol *pool_utf8(const ClassFile *file, uint32_t index) {
  uint32_t entry = pool_entry(file, index);
  return entry & 1 ? pool_intern(file, index) : meta_address(entry);
}

/* The text of a Utf8 entry without interning it, for what is not a name. It has no final NUL. */
const char *pool_utf8_bytes(const ClassFile *file, uint32_t index, uint32_t *length);
bool pool_utf8_is(const ClassFile *file, uint32_t index, const char *text);

/* The bits of an Integer or Float, and of a Long or Double. */
static inline uint32_t pool_bits32(const ClassFile *file, uint32_t index) {
  return read_u32(pool_body(file, index));
}

static inline uint64_t pool_bits64(const ClassFile *file, uint32_t index) {
  return read_u64(pool_body(file, index));
}

/* The first and second u2 of an entry. A MethodHandle has its kind first, then its reference. */
static inline uint16_t pool_first(const ClassFile *file, uint32_t index) {
  const uint8_t *body = pool_body(file, index);
  return body[-1] == CONSTANT_MethodHandle ? body[0] : read_u16(body);
}

static inline uint16_t pool_second(const ClassFile *file, uint32_t index) {
  const uint8_t *body = pool_body(file, index);
  return read_u16(body + (body[-1] == CONSTANT_MethodHandle ? 1 : 2));
}

static inline Symbol *pool_class_name(const ClassFile *file, uint32_t index) {
  return pool_utf8(file, read_u16(pool_body(file, index)));
}

/* The name and descriptor of any entry that has a NameAndType, such as a Methodref. */
static inline Symbol *pool_member_name(const ClassFile *file, uint32_t index) {
  return pool_utf8(file, read_u16(pool_body(file, read_u16(pool_body(file, index) + 2))));
}

static inline Symbol *pool_member_descriptor(const ClassFile *file, uint32_t index) {
  return pool_utf8(file, read_u16(pool_body(file, read_u16(pool_body(file, index) + 2)) + 2));
}

/* The Signature of a method or call site, which may be in `buffer`. Interns nothing. */
const Signature *pool_signature(const ClassFile *file, uint32_t index, SignatureBuffer *buffer);

/* Whether `ldc` or one of its wider forms can load such an entry (JVMS 4.4, table C). */
static inline bool pool_tag_is_loadable(PoolTag tag) {
  return (tag >= CONSTANT_Integer && tag <= CONSTANT_String) ||
         (tag >= CONSTANT_MethodHandle && tag <= CONSTANT_Dynamic);
}

/* Whether an instruction with a pool index may name this entry (JVMS 4.9.1). Any index is safe. */
bool pool_suits_opcode(const ClassFile *file, uint32_t index, Opcode opcode);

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

/* An attribute of the class, which means nothing in a file from before the version that brought it.
 */
static inline Attribute classfile_attribute_since(const ClassFile *file, uint32_t version,
                                                  const char *name) {
  return file->major_version >= version ? classfile_attribute(file, file->attributes, name)
                                        : (Attribute){0};
}

/* The offset of what follows the attributes. */
static inline uint32_t classfile_attributes_end(const ClassFile *file, Attributes attributes) {
  uint32_t at = attributes.offset, left = read_u16(file->bytes + at);
  for (at += 2; left > 0; left--) at += 6 + read_u32(file->bytes + at + 2);
  return at;
}

/* A method's flags as they count: those of <clinit> are ignored, and it is static (JVMS 4.6). */
uint16_t member_method_access(const ClassFile *file, Member method);

/* The JDK's annotations that tell the VM how to treat a field or a method. */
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

#define LAMBDA_FORM_ANNOTATION "Ljava/lang/invoke/LambdaForm$Compiled;"
#define FORCE_INLINE_ANNOTATION "Ljdk/internal/vm/annotation/ForceInline;"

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

/* Finds a method's Code attribute. Returns false for an abstract or native method. */
bool classfile_bytecode(const ClassFile *file, Member method, Bytecode *out);

static inline Handler bytecode_handler(const Bytecode *code, uint32_t index) {
  const uint8_t *at = code->handlers + (size_t)8 * index;
  return (Handler){read_u16(at), read_u16(at + 2), read_u16(at + 4), read_u16(at + 6)};
}

/* The slots that an instruction with OPCODE_VARIES pops, and the type that it pushes, which is
 * TYPE_VOID for none. Its pool entry must suit its opcode. */
typedef struct StackEffect {
  uint32_t pop_count;
  Type pushed;
} StackEffect;

StackEffect bytecode_stack_effect(const Bytecode *code, uint32_t bci);

/* The source line of an instruction, or -1. */
int32_t bytecode_line(const Bytecode *code, uint32_t bci);
/* Names the method as in java/util/List.get(I)Ljava/lang/Object; */
#define BYTECODE_NAME_FORMAT "%s.%s%s"
#define BYTECODE_NAME(code)                                      \
  pool_class_name((code)->file, (code)->file->this_class)->text, \
      member_name((code)->file, (code)->method)->text,           \
      member_descriptor((code)->file, (code)->method)->text
