/* The VM's records of a class, its fields and its methods. They live in the metadata range, where
 * they never move and a 32-bit MetaRef can point to them. Once a class is published any thread may
 * read it without a lock; the members that change later say how. The functions of this folder only
 * consult such records: none loads a class, allocates an object or throws. */
#pragma once

#include "base/memory/map.h"
#include "classfile/classfile.h"
#include "heap/object.h"

typedef struct Class Class;
typedef struct Code Code;
typedef struct Field Field;
typedef struct Loader Loader;
typedef struct Method Method;
typedef struct Module Module;
typedef struct Origin Origin;
typedef struct Package Package;
typedef struct Thread Thread;

struct Field {
  Class *holder;
  Symbol *name;
  Symbol *descriptor;
  uint32_t offset; /* in an instance or, if static, in the holder's mirror */
  uint16_t access;
  uint8_t type;          /* a Type */
  bool is_stable : 1;    /* @Stable */
  bool is_rewritten : 1; /* private to field_is_rewritten */
};

/* Whether a class file declares a method, or else which of the VM's own methods it is. */
typedef enum MethodKind {
  METHOD_DECLARED,
  /* The primitives of method handles, one Method for each erased descriptor. They have no frame. */
  METHOD_INVOKE_BASIC,
  METHOD_LINK_TO_STATIC,
  METHOD_LINK_TO_SPECIAL,
  METHOD_LINK_TO_VIRTUAL,
  METHOD_LINK_TO_INTERFACE,
  METHOD_LINK_TO_NATIVE,
  METHOD_DOWNCALL, /* what linkToNative jumps to: see jit/foreign/foreign_call.h */
} MethodKind;

enum { NO_VTABLE_INDEX = -1 };

struct Method {
  const void *entry; /* where calls go: execution_first_entry until it has code */
  Class *holder;
  Symbol *name;
  Symbol *descriptor;
  MetaRef state;        /* the compilers' MethodState, once it has run */
  int32_t vtable_index; /* only a class's method that can be overridden, or overrides, has one */
  uint16_t access;
  uint16_t annotations; /* ANNOTATION_ bits, where the class may use them */
  uint16_t index;       /* in the holder's methods and class file */
  uint8_t kind : 6;     /* a MethodKind */
  bool is_version : 1;  /* it is the start of a MethodVersion */
  bool is_obsolete : 1; /* redefinition has replaced its code: see versions.h */
  bool is_overridden;   /* by some loaded class; always, if virtual in an interface */
};

/* A method as a later class file has it, with which an agent has redefined its class. */
typedef struct MethodVersion {
  Method method;
  Class *pool;
  struct MethodHistory *history;
  struct MethodVersion *next; /* of the same method */
} MethodVersion;

typedef enum ClassState {
  CLASS_LOADED,
  CLASS_LINKED,
  CLASS_INITIALIZING,
  CLASS_ERRONEOUS,
  CLASS_INITIALIZED,
} ClassState;

enum {
  CLASS_HIDDEN = 1 << 0,
  CLASS_HAS_FINALIZER = 1 << 1,
  CLASS_CLONEABLE = 1 << 2,
  CLASS_PRIVILEGED = 1 << 3,     /* the VM heeds its annotations, such as @Stable */
  CLASS_MAGIC_ACCESSOR = 1 << 4, /* exempt from verification and access checks */
  CLASS_RECORD = 1 << 5,
  CLASS_FINALS_SEARCHED = 1 << 6, /* private to field_is_rewritten */
  CLASS_FROM_IMAGE = 1 << 7,      /* the VM found it in the JDK's lib/modules */
  CLASS_UNLOADED = 1 << 8,        /* only a snapshot's class outlives its unloading */
  CLASS_REDEFINED = 1 << 9,       /* these two are explained in versions.h */
  CLASS_IS_VERSION = 1 << 10,
};

/* A class's superclasses at depths below this are in its display. */
enum { DISPLAY_SIZE = 8 };
/* The longest chain of supertypes. Each class lists all of its own, so memory is quadratic. */
enum { MAX_HIERARCHY_DEPTH = 2000 };

/* Null checks rely on every field of the null object lying in the unmapped first megabyte. */
enum { MAX_INSTANCE_BYTES = 1 << 20 };

struct Class {
  Shape shape;         /* first, so that an object's header leads to both */
  Class *component;    /* of an array */
  Object *mirror;      /* its java.lang.Class, which never moves, and holds the statics */
  Thread *initializer; /* while CLASS_INITIALIZING, else NULL */
  uint8_t state;       /* a ClassState; written with release */
  uint8_t type;        /* TYPE_REFERENCE, unless this is a primitive class */
  uint16_t flags;      /* CLASS_ bits */

  /* Subtype tests. S is a subtype of T if the MetaRef at S + T.check_offset is T. That is the whole
   * answer when T is in the display. Otherwise (an interface, an array of interfaces, or a deep
   * class) check_offset is that of `never`, and the answer is whether S is T or its set holds T.
   * The set is immutable, always has an empty entry, and is probed linearly from T.hash. */
  uint32_t check_offset;
  MetaRef display[DISPLAY_SIZE];
  MetaRef never;
  uint32_t hash;
  uint32_t supertype_mask;
  MetaRef supertype_set; /* supertype_mask + 1 MetaRefs */

  MetaRef selectors;      /* the compilers' table of interface methods called on this class */
  uint32_t first_binding; /* of its native methods: see jdk/binding.c */

  /* With slashes; a descriptor for an array; "int" for a primitive. A hidden class's name ends in a
   * dot and a number, so swapping dots and slashes always gives the name that Java uses. */
  Symbol *name;
  Class *super;       /* Object, for an interface or an array */
  Class **interfaces; /* the direct ones */
  Field *fields;      /* in the class file's order */
  Method *methods;    /* likewise */
  uint16_t interface_count, field_count, method_count;
  uint16_t access;
  const ClassFile *file; /* NULL for arrays and primitives */
  Loader *loader;        /* never NULL: the boot loader has one too */
  Package *package;
  Class *array_class; /* of this, once made */

  /* The hierarchy, for the optimizer. Changed under class_hierarchy_lock. */
  Class *first_subclass, *next_sibling; /* neither interfaces nor arrays are listed */
  /* Of an interface: the class that every implementor is or extends. NULL if there is no
   * implementor, and the interface itself if there is no such class. */
  Class *sole_implementor;

  struct Lifetime *lifetime;
  struct ClassLinks *links; /* private to loading and resolution */

  /* The complement of what Class.getModifiers gives, or 0 until that has been asked. */
  uint32_t modifiers;
  uint32_t vtable_length;
  MetaRef vtable[]; /* Methods; filled when the class is loaded. An interface's have no slot. */
};

/* The metadata that is unloaded together: a loader's classes, one weak hidden class, or one version
 * of a redefined class. */
typedef struct Lifetime {
  MetaArena data;  /* hardly written once it is made */
  MetaArena cells; /* written as the program runs */
  Code *code;      /* the compilers' list of all its code */
  bool is_immortal;
  bool is_pinned; /* see method_pin */

  /* The rest is private to classes/load/lifetime.c. */
  bool is_dying;
  uint32_t constant_count; /* in `constants` */
  Object *constants;       /* the newest of a chain of fixed arrays */
  Ref *constants_head;     /* the slot in `root` that holds it */
  Object *root;            /* a fixed object; the lifetime ends when it dies */
  Loader *loader;          /* NULL for a weak hidden class */
  Class *classes;
  struct ClassVersion *version;
  struct Lifetime *next;
} Lifetime;

/* Guards the classes' lists of subclasses and implementors. Never held across a safepoint. */
extern Mutex class_hierarchy_lock;

static inline Class *object_class(const Object *object) { return meta_address(object->shape); }
static inline bool class_is_array(const Class *class) { return class->component != NULL; }
static inline bool class_is_interface(const Class *class) { return class->access & ACC_INTERFACE; }
static inline bool class_is_primitive(const Class *class) { return class->type != TYPE_REFERENCE; }

static inline bool class_is_initialized(const Class *class) {
  return LOAD_ACQUIRE(&class->state) == CLASS_INITIALIZED;
}

/* Whether `thread` may use the class without initializing it (JVMS 5.5, steps 3 and 4). */
static inline bool class_is_initialized_for(const Class *class, const Thread *thread) {
  return LIKELY(class_is_initialized(class)) || LOAD_RELAXED(&class->initializer) == thread;
}

/* Whether it is linked and has not been unloaded. A snapshot's profiles may name others. */
static inline bool class_is_in_use(const Class *class) {
  return LOAD_ACQUIRE(&class->state) >= CLASS_LINKED && !(class->flags & CLASS_UNLOADED);
}

static inline bool class_is_in_display(const Class *class) {
  return class->check_offset != offsetof(Class, never);
}

/* The class itself or, for an array, what its last dimension holds. */
static inline const Class *class_element(const Class *class) {
  while (class_is_array(class)) class = class->component;
  return class;
}

/* Whether the class can have no subtype but itself. */
static inline bool class_is_leaf(const Class *class) {
  return class_is_primitive(class_element(class)) || (class_element(class)->access & ACC_FINAL);
}

bool class_is_subtype(const Class *class, const Class *super);
bool object_is_instance(const Object *object, const Class *class); /* false for null */

/* These search only the members that the class itself declares, and give NULL if there is none. */
Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor);
Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor);
/* These search as JVMS 5.4.3.2 to 5.4.3.4 do, with no checks, and give NULL if there is none. */
Field *class_find_field(const Class *class, const Symbol *name, const Symbol *descriptor);
Method *class_find_method(const Class *class, const Symbol *name, const Symbol *descriptor);

extern Class *primitive_classes[TYPE_VOID + 1];
static inline Class *class_primitive(Type type) { return primitive_classes[type]; }
static inline Class *class_primitive_array(Type type) { return class_primitive(type)->array_class; }

static inline bool class_same_package(const Class *a, const Class *b) {
  return a->package == b->package;
}

static inline bool method_is_static(const Method *method) { return method->access & ACC_STATIC; }
static inline bool field_is_static(const Field *field) { return field->access & ACC_STATIC; }

/* Whether only the initializers of a class may store to its final fields (JVMS 6.5, putfield). */
static inline bool class_has_strict_finals(const Class *class) {
  return class->file->major_version >= 53;
}

static inline bool method_initializes(const Method *method, const Field *field) {
  return method->name == (field_is_static(field) ? SYMBOL("<clinit>") : SYMBOL("<init>"));
}

/* Whether a method that is no initializer stores to this final field. Can't run a GC. */
bool field_is_rewritten(const Field *field);
/* Notes such stores in a method that redefinition brings. Returns whether any is news. */
bool method_note_final_stores(const Method *method);

/* Whether the field is final in a way that not even setAccessible gets round. */
static inline bool field_is_trusted_final(const Field *field) {
  return field->access & ACC_FINAL &&
         (field_is_static(field) || field->holder->flags & (CLASS_HIDDEN | CLASS_RECORD));
}

/* The body of one of the class's own attributes. Its bytes are NULL if there is none. */
static inline Attribute class_attribute(const Class *class, const char *name) {
  const ClassFile *file = class->file;
  return file ? classfile_attribute(file, file->attributes, name) : (Attribute){0};
}

/* The modifiers that Java code sees. */
static inline uint16_t field_modifiers(const Field *field) {
  return field->access & (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL |
                          ACC_VOLATILE | ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM);
}

static inline uint16_t method_modifiers(const Method *method) {
  return method->access &
         (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED |
          ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC);
}

static inline const Signature *method_signature(const Method *method) {
  return signature_of(method->descriptor);
}

/* The class whose file has the method's bytecode, and in which its constants are resolved. That is
 * its holder, unless redefinition has brought the method. */
static inline Class *method_pool(const Method *method) {
  return UNLIKELY(method->is_version) ? ((const MethodVersion *)method)->pool : method->holder;
}

/* An object that keeps the class from being unloaded. For a method, ask this of its pool. */
static inline Object *class_keeper(const Class *class) {
  return UNLIKELY(class->flags & CLASS_IS_VERSION) ? class->lifetime->root : class->mirror;
}

/* For whoever holds a Method where no keeper can be put: if it is a version, it stays for good. */
static inline void method_pin(const Method *method) {
  if (UNLIKELY(method->is_version) && method_pool(method) != method->holder)
    STORE_RELAXED(&method_pool(method)->lifetime->is_pinned, true);
}

static inline Member method_member(const Method *method) {
  return method_pool(method)->file->methods[method->index];
}

/* Returns false for a method that has no bytecode. */
static inline bool method_bytecode(const Method *method, Bytecode *out) {
  return method->kind == METHOD_DECLARED &&
         classfile_bytecode(method_pool(method)->file, method_member(method), out);
}

static inline void *field_static_address(const Field *field) {
  return (char *)field->holder->mirror + field->offset;
}
