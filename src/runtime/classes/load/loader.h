/* Class loaders: finding and defining classes (JVMS 5.3). */
#pragma once

#include "base/files/file_identity.h"
#include "runtime/metadata/class.h"

typedef enum LoaderKind {
  LOADER_BOOT,
  LOADER_PLATFORM,
  LOADER_APPLICATION,
  LOADER_REFLECTION, /* holds one generated accessor, which sees what the parent sees */
  LOADER_CUSTOM,
} LoaderKind;

/* For a java.lang.ClassLoader, or null for the boot loader. Made on first use. */
Loader *loader_of(Thread *thread, Object *class_loader);
Loader *loader_boot(void);
/* The boot, platform or application loader, once the JDK has booted. */
Loader *loader_built_in(LoaderKind kind);
/* NULL for the boot loader. */
Object *loader_object(const Loader *loader);

/* Loads the classes that all else needs, and makes their mirrors. Runs no Java code. `append_path`
 * is that of -Xbootclasspath/a and may be NULL; `patches` are the values of --patch-module. */
void loader_bootstrap(Thread *thread, const char *java_home, const char *append_path,
                      const char *const *patches, uint32_t patch_count);

/* Takes the place of that when the classes come from a snapshot. */
void loader_resume(const char *java_home);

/* From now on the VM itself searches the class path, for the application's loader. */
void loader_take_class_path(const char *class_path);

/* Iterates over the classes that `loader` has defined or initiated; `cursor` starts at 0. */
Class *loader_next_class(const Loader *loader, uint32_t *cursor);
/* Visits every class. No other thread may be loading, and `visit` must not collect. */
void loader_visit_classes(void (*visit)(Class *class, void *context), void *context);
bool class_is_in_named_module(const Class *class);

/* The class or array class that `loader` has already been recorded as loading, or NULL. */
Class *loader_find_loaded(const Loader *loader, const Symbol *name);
/* The same for ClassLoader.findLoadedClass, where the JDK's own classes count as loaded, and so are
 * defined on the spot. So are those of the class path, if the loader `is_about_to_search` it
 * anyway. NULL with nothing pending if there is none. */
Class *loader_find_own(Thread *thread, Loader *loader, Symbol *name, bool is_about_to_search);
/* `name` has slashes, or is an array descriptor. A missing class is a NoClassDefFoundError. */
Class *loader_load(Thread *thread, Loader *loader, Symbol *name);
/* The same, but what ClassLoader.loadClass throws is passed on as it is, and a class that is
 * missing otherwise gives NULL with nothing pending. */
Class *loader_try_load(Thread *thread, Loader *loader, Symbol *name);
/* Under a security manager, asks `loader` whether `from`, if there is one, may use `class`. */
bool loader_check_package_access(Thread *thread, Loader *loader, Class *class, const Class *from);
/* The class that the field descriptor at `*cursor` names, void and primitives included. Moves the
 * cursor past it. */
Class *loader_load_descriptor(Thread *thread, Loader *loader, const char **cursor);

/* What the VM has put off for a class that it found by itself: see classes/origins.h. */

/* NULL unless the VM found the class, or its host, for a Java loader. */
Origin *class_origin(const Class *class);
/* Makes sure that its loader has a Package for it. */
bool class_introduce_package(Thread *thread, const Class *class);
/* Its ProtectionDomain; NULL with nothing pending if it has none. */
Object *class_domain(Thread *thread, const Class *class);
/* The same where no Java code may run, unless the domain is still due to be made. */
Object *class_domain_now(const Class *class);
bool class_domain_is_due(const Class *class);

typedef struct ClassSource {
  const char *name; /* what the bytes must define; may be NULL */
  const uint8_t *bytes;
  size_t length;
  Object *protection_domain;
  const char *place; /* for -verbose:class; may be NULL */
  Origin *origin;    /* takes the place of the domain if the VM found it for a Java loader */
} ClassSource;

/* Copies the bytes. */
Class *loader_define(Thread *thread, Loader *loader, ClassSource source);

typedef struct HiddenOptions {
  Class *nest_host;   /* NULL for a nest of its own */
  Object *class_data; /* may be NULL */
  bool is_strong;     /* it lives as long as its loader */
  bool is_privileged; /* its annotations speak to the VM */
  /* The VM wrote it for a call site. It is neither checked nor verified, and its first method
   * stands for a lambda form. */
  bool is_trusted;
  uint64_t suffix; /* of its name; 0 for the next number */
} HiddenOptions;

/* The caller must get hold of the mirror before anything can collect. */
Class *loader_define_hidden(Thread *thread, Loader *loader, ClassSource source,
                            HiddenOptions hidden);

typedef enum VerifyMode { VERIFY_APPLICATION, VERIFY_NONE, VERIFY_ALL } VerifyMode;

typedef struct LoaderSettings {
  VerifyMode verify;
  bool preview; /* --enable-preview */
  bool verbose; /* -verbose:class */
  /* If set, sees the source of every class but the hidden ones, and may replace its bytes with
   * others that last until the definition returns. */
  bool (*transform)(Thread *thread, Loader *loader, ClassSource *source);
} LoaderSettings;

extern LoaderSettings loader_settings;

/* The loaders' part in a collection: see heap/host.h. Sweeping unloads classes. */
struct Collection;
void loader_trace_roots(struct Collection *collection);
void loader_sweep(struct Collection *collection);

/* Throws NoClassDefFoundError, and returns false, if no class could have so long a name. */
bool loader_check_name_length(Thread *thread, const char *name);

/* Comes before anything but a class takes metadata that a program could ask for without end. If the
 * range is exhausted, it unloads classes, and then throws OutOfMemoryError and returns false. */
bool metadata_ensure_room(Thread *thread);

/* Of the classes defined so far. */
typedef struct ClassCounts {
  uint64_t all, unloaded;
  uint64_t built, built_for_boot; /* from class files, rather than woken or mapped */
} ClassCounts;

ClassCounts loader_class_counts(void);

/* Maps the JDK's image, before loader_bootstrap or loader_resume. Failure is fatal. */
void image_open(const char *java_home);
bool image_is_at_preferred_place(void);
FileIdentity image_identity(void);
/* Visits what the classes loaded so far depend on: its index, and their own bytes. */
void image_visit_used(ExtentVisitor *visit, void *context);
/* Where the JDK's image lies in memory, if that is the file at `path`. */
Extent image_mapping(const char *path);
