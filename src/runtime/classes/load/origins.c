/* An Origin is the jar, folder or module in which the VM itself found a class for a Java loader.
 * This makes its URL, ProtectionDomain and Packages, as the loader's own code would have. */
#include "runtime/classes/load/origins.h"

#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/listing.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

static Object *kept(const Ref *const *place) {
  const Ref *slot = LOAD_ACQUIRE(place);
  return slot ? ref_load(slot) : NULL;
}

/* Threads may race, and any of their objects will do. `object` is NULL if making it threw. */
static Object *keep(Thread *thread, const Ref **place, Object *object) {
  const Ref *slot = object ? lifetime_keep(thread, loader_boot()->lifetime, object) : NULL;
  if (slot) STORE_RELEASE(place, slot);
  return slot ? object : NULL;
}

static Object *new_file_url(Thread *thread, Object *path) {
  Object *encoded = known_call(thread, KNOWN_ParseUtil_encodePath, path).object;
  Object *protocol = encoded ? string_from_text(thread, "file") : NULL;
  Object *host = protocol ? string_from_text(thread, "") : NULL;
  return host ? known_construct(thread, KNOWN_URL_new_from_parts, protocol, host, encoded) : NULL;
}

static Object *url_of(Thread *thread, Origin *origin) {
  if (kept(&origin->url)) return kept(&origin->url);
  Object *base = origin->base && ensure_stack(thread) ? url_of(thread, origin->base) : NULL;
  Object *text = exception_pending(thread) ? NULL : string_from_text(thread, origin->location);
  if (!text) return NULL;
  bool is_url = base || origin->is_module; /* a base is the jar whose Class-Path names this one */
  return keep(thread, &origin->url,
              is_url ? known_construct(thread, KNOWN_URL_new, base, text)
                     : new_file_url(thread, text));
}

/* ---- Protection domains ---- */

Object *class_domain_now(const Class *class) {
  const Origin *origin = class->links->origin;
  return origin ? kept(&origin->domain) : known_get(class->mirror, KNOWN_Class_protection_domain);
}

bool class_domain_is_deferred(const Class *class) {
  return class->links->origin && !LOAD_ACQUIRE(&class->links->origin->domain);
}

/* The loader keeps one domain for each code source, so threads that race get the same. */
Object *origin_domain(Thread *thread, Origin *origin, const Loader *loader) {
  if (kept(&origin->domain)) return kept(&origin->domain);
  Object *url = url_of(thread, origin);
  Object *source = url ? known_construct(thread, KNOWN_CodeSource_new, url, NULL) : NULL;
  if (!source) return NULL;
  Value domain = known_call(thread, KNOWN_SecureClassLoader_getProtectionDomain,
                            loader_object(loader), source);
  return keep(thread, &origin->domain, domain.object);
}

Object *class_domain(Thread *thread, const Class *class) {
  Origin *origin = class->links->origin;
  return origin ? origin_domain(thread, origin, class->loader) : class_domain_now(class);
}

/* ---- Packages ---- */

/* Returns the Manifest; NULL with nothing pending if there is none, or it is malformed. */
static Object *manifest_of(Thread *thread, Origin *origin) {
  if (kept(&origin->parsed_manifest) || !origin->manifest.start)
    return kept(&origin->parsed_manifest);
  Object *bytes = array_from_bytes(thread, origin->manifest.start, origin->manifest.size_bytes);
  Object *stream = bytes ? known_construct(thread, KNOWN_ByteArrayInputStream_new, bytes) : NULL;
  Object *manifest = stream ? known_construct(thread, KNOWN_Manifest_new, stream) : NULL;
  if (!manifest && !known_is_instance(thread->exception, KNOWN_Error)) exception_take(thread);
  return keep(thread, &origin->parsed_manifest, manifest);
}

static void define_from_manifest(Thread *thread, Origin *origin, Object *loader, Object *name) {
  Object *url = url_of(thread, origin);
  Object *manifest = url ? manifest_of(thread, origin) : NULL;
  if (!exception_pending(thread))
    known_call(thread, KNOWN_BuiltinClassLoader_defineOrCheckPackage, loader, name, manifest, url);
}

/* The unnamed package, and those of modules, have no manifest to consult. */
static bool define_java_package(Thread *thread, Origin *origin, Package *package) {
  Object *loader = loader_object(package->module->loader);
  Object *name = string_from_text(thread, name_with_dots(package->name).text);
  if (!name) return false;
  if (origin->is_module || !package->name->length) {
    known_call(thread, KNOWN_ClassLoader_getNamedPackage, loader, name,
               module_object(package->module));
  } else {
    define_from_manifest(thread, origin, loader, name);
  }
  if (exception_pending(thread)) return false;
  STORE_RELEASE(&package->is_known_to_java, true);
  return true;
}

/* A package's seal and signers never change, so an origin that has passed once always will. */
bool origin_check_package(Thread *thread, Origin *origin, Package *package,
                          const Symbol *class_name) {
  if (LOAD_ACQUIRE(&package->checked_origin) == origin) return true;
  Object *name = define_java_package(thread, origin, package)
                     ? string_from_text(thread, name_with_dots(class_name).text)
                     : NULL;
  if (!name) return false;
  known_call(thread, KNOWN_ClassLoader_checkCerts, loader_object(package->module->loader), name,
             NULL);
  if (exception_pending(thread)) return false;
  STORE_RELEASE(&package->checked_origin, origin);
  return true;
}

bool class_ensure_package(Thread *thread, const Class *class) {
  listing_add(class); /* the program may now be told that it is loaded */
  Origin *origin = class->links->origin;
  return !origin || LOAD_ACQUIRE(&class->package->is_known_to_java) ||
         define_java_package(thread, origin, class->package);
}
