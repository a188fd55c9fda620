/* The VM's records of class loaders, modules and run-time packages (JVMS 5.3). They live in the
 * metadata arena of their loader's Lifetime, and are freed with it. Their maps are read without a
 * lock and written under `loading_lock`. Only runtime/classes/ changes them. */
#pragma once

#include "runtime/metadata/class.h"

/* Never held across a safepoint. */
extern Mutex loading_lock;

/* A code source in which the VM itself finds classes for a Java loader: a module of the JDK's
 * image, or a folder or jar of the class path. classes/load/origins.h says what it is for. */
struct Origin {
  /* A module's URL; or else a canonical path; or, with a base, a URL that is relative to that. */
  const char *location;
  Origin *base; /* the jar whose manifest names this one */
  Extent manifest;
  bool is_module;
  const Ref *url, *domain, *parsed_manifest; /* the Java objects; each is NULL until it is made */
};

struct Module {
  Symbol *name;               /* NULL for a loader's unnamed module */
  Symbol *version, *location; /* either may be NULL */
  Loader *loader;
  const Ref *object; /* its java.lang.Module, if it is named or the boot loader's */
  Origin *origin;    /* set once the VM has found one of its classes for a Java loader */
  Map reads;         /* a set of Modules */
  bool is_open, reads_all_unnamed;
  bool reads_agents; /* an agent has changed one of its classes */
};

/* A run-time package: there is one for each name and loader. The name has slashes. */
struct Package {
  Symbol *name;
  Module *module;
  Symbol *location;       /* in the boot loader: where its first class was found */
  Origin *checked_origin; /* on the class path: the last origin that passed its seal and signers */
  Map exported_to;        /* a set of Modules */
  bool is_exported_to_all, is_exported_to_unnamed;
  bool is_known_to_java; /* the Java loader has been told of it */
  bool is_in_listing;    /* a program may be told of it: see classes/load/listing.h */
};

typedef enum LoaderKind {
  LOADER_BOOT,
  LOADER_PLATFORM,
  LOADER_APPLICATION,
  LOADER_REFLECTION, /* holds one generated accessor, which sees what the parent sees */
  LOADER_CUSTOM,
} LoaderKind;

struct Loader {
  Lifetime *lifetime;
  Loader *parent;
  Map classes; /* its dictionary: by name, the classes that it has defined or initiated */
  Map packages, modules, constraints; /* by name too; see classes/load/constraints.c */
  Module unnamed;
  _Atomic uint64_t refused_bytes; /* of the class files that it has failed to define */
  LoaderKind kind;
  bool is_serial;      /* not parallel capable: its monitor is held while it loads or defines */
  bool has_weak_links; /* its tables name something that may be unloaded before it is */
};

/* The elements of the Object[] that is the root of a loader's lifetime. */
enum { ROOT_CONSTANTS, ROOT_CLASS_LOADER, ROOT_LENGTH };

/* The JDK's own three loaders, by kind. They delegate in a known way and are never unloaded. The
 * last two exist once the JDK has booted. */
extern Loader *built_in_loaders[LOADER_APPLICATION + 1];

static inline Loader *loader_built_in(LoaderKind kind) { return built_in_loaders[kind]; }
static inline Loader *loader_boot(void) { return built_in_loaders[LOADER_BOOT]; }

static inline bool loader_is_built_in(const Loader *loader) {
  return loader->kind <= LOADER_APPLICATION;
}

/* The java.lang.ClassLoader, which is null for the boot loader. */
static inline Object *loader_object(const Loader *loader) {
  return loader == loader_boot() ? NULL : array_get(loader->lifetime->root, ROOT_CLASS_LOADER);
}

/* An array is in its element's module, and a primitive in java.base. */
static inline Module *class_module(const Class *class) { return class->package->module; }
static inline bool class_is_in_named_module(const Class *class) {
  return class_module(class)->name;
}

static inline bool class_is_in_jdk_module(const Class *class) {
  const Symbol *name = class_module(class)->name;
  return name && (starts_with(name->text, "java.") || starts_with(name->text, "jdk."));
}
