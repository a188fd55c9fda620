/* Loading a class by name (JVMS 5.3.1 to 5.3.3). A loader is asked once for each name, and its
 * answer is then kept in its dictionary. The VM answers for the JDK's own loaders where it can
 * (built_in.h), and otherwise calls ClassLoader.loadClass. The VM holds no lock meanwhile. */
#pragma once

#include "runtime/class_loading.h"
#include "runtime/metadata/loader_data.h"

typedef enum VerifyMode { VERIFY_APPLICATION, VERIFY_NONE, VERIFY_ALL } VerifyMode;

typedef struct LoaderSettings {
  VerifyMode verify;
  bool preview; /* --enable-preview */
} LoaderSettings;

extern LoaderSettings loader_settings;

/* Loads the classes that all else needs, and makes their mirrors. Runs no Java code. */
void loader_bootstrap(Thread *thread);

/* The Loader of a java.lang.ClassLoader, or of null for the boot loader. Made on first use. */
Loader *loader_of(Thread *thread, Object *class_loader);
/* Iterates over the classes that `loader` has defined or initiated; `cursor` starts at 0. */
Class *loader_next_class(const Loader *loader, uint32_t *cursor);

/* The class or array class that `loader` has already been recorded as loading, or NULL. */
Class *loader_find_loaded(const Loader *loader, const Symbol *name);
/* What loading would find, if that is certain without running any code; otherwise NULL. */
Class *loader_find_visible(Loader *loader, const Symbol *name);
/* For ClassLoader.findLoadedClass, where the JDK's own classes count as loaded, and so are defined
 * on the spot. So are those of the class path, if the loader `is_about_to_search` it anyway. NULL
 * with nothing pending if there is none. */
Class *loader_find_own(Thread *thread, Loader *loader, Symbol *name, bool is_about_to_search);
/* As loader_try_load, but a missing class is a NoClassDefFoundError. */
Class *loader_load(Thread *thread, Loader *loader, Symbol *name);
/* Loads the class that the field descriptor at `*cursor` names, void and primitives included, and
 * moves the cursor past it. */
Class *loader_load_descriptor(Thread *thread, Loader *loader, const char **cursor);
