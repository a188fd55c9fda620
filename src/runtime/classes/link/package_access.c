/* A security manager's check of package access. The stock JVM checks a class once for each
 * protection domain, so a domain keeps what it used before there was a manager. Recording every use
 * would slow every run. So each use is checked, and only a refusal looks for an earlier one. */
#include "runtime/classes/link/package_access.h"

#include "runtime/classes/link/pool_cache.h"
#include "runtime/classes/link/verification.h"
#include "runtime/classes/load/built_in.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/origins.h"
#include "runtime/exception.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/objects/known_calls.h"

/* Whether `user` has been allowed to extend or resolve `class`, or be verified against it.
 * `unchecked` is the last step of its loading that was done while there was no security manager. */
static bool has_used(const Class *user, const Class *class) {
  LoadingStep unchecked = LOAD_RELAXED(&user->links->last_unchecked_step);
  if (unchecked >= STEP_SUPERTYPES && class_direct_supertype(user, class->name) == class)
    return true;
  for (uint32_t index = 1; index < user->file->pool_count; index++) {
    if (pool_tag(user->file, index) == CONSTANT_Class &&
        pool_cache_get(user, pool_key(index)) == class)
      return true;
  }
  return unchecked == STEP_VERIFICATION && verification_has_loaded(user, class);
}

static bool domain_has_used(const Loader *loader, const Object *domain, const Class *class) {
  mutex_lock(&loading_lock);
  const Class *user = loader->lifetime->classes;
  while (user && !(user->file && class_domain_now(user) == domain && has_used(user, class)))
    user = lifetime_next_class(user);
  mutex_unlock(&loading_lock);
  return user != NULL;
}

bool loader_check_package_access(Thread *thread, Loader *loader, const Class *class,
                                 const Class *from) {
  if (loader == loader_boot() || !from || !has_security_manager()) return true;
  class = class_element(class);
  Object *domain = class_is_primitive(class) ? NULL : class_domain(thread, from);
  /* A domain may always use its own classes. */
  if (!domain || class_domain(thread, class) == domain) return !exception_pending(thread);
  if (exception_pending(thread)) return false;
  known_call(thread, KNOWN_ClassLoader_checkPackageAccess, loader_object(loader), class->mirror,
             domain);
  if (exception_pending(thread) && domain_has_used(loader, domain, class)) exception_take(thread);
  return !exception_pending(thread);
}
