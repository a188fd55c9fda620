/* The collector's processing of soft, weak, final and phantom references, as java.lang.ref
 * specifies it. The world is stopped. */
#pragma once

#include "heap/trace/collection.h"

/* References that were cleared, linked through `discovered`. */
typedef struct PendingList {
  Object *first, *last;
} PendingList;

/* Whether the trace should pass over this Reference's referent. Any collecting thread may ask. */
bool reference_may_clear(const CollectionPlan *plan, Object *reference, const Shape *shape);
/* What happens to a Reference whose referent is not reachable. For a FinalReference it is the
 * second, and the caller keeps the referent alive. */
void reference_clear(PendingList *pending, Object *reference);
void reference_hand_to_finalizer(PendingList *pending, Object *reference);
/* Updates or clears the References that the trace has discovered, once it has found all that is
 * strongly reachable. It also traces what finalizers will need. */
PendingList references_process(const Collection *collection);
