/* Class.getProtectionDomain on JDK 25. The JDK's own method reads a field of the mirror, which
 * would not do for a domain that the VM makes only when it is first needed
 * (runtime/classes/load/origins.h). */
#include "jdk/natives/replacements.h"
#include "runtime/class_loading.h"
#include "runtime/classes/load/origins.h"
#include "runtime/exception.h"
#include "runtime/objects/known_calls.h"

Object *protection_domain(Thread *thread, Object *mirror) {
  Object *domain = class_domain(thread, mirror_class(mirror));
  if (domain || exception_pending(thread)) return domain;
  Class *holder = known_class(thread, KNOWN_Class$Holder);
  if (!holder || !class_initialize(thread, holder)) return NULL;
  return known_get(holder->mirror, KNOWN_Class$Holder_allPermDomain);
}
