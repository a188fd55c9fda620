/* A placeholder says that a thread is in the middle of loading a class, which reveals circular
 * supertypes. Those of all threads are one list, as there are seldom more than a few. */
#include "runtime/classes/load/placeholders.h"

static Placeholder *newest;
static uint32_t count;

static Placeholder *find(LoadAction action, const Loader *loader, const Thread *thread,
                         const Symbol *name) {
  for (Placeholder *it = newest; it; it = it->next)
    if (it->action == action && it->loader == loader && (!thread || it->thread == thread) &&
        (!name || it->name == name))
      return it;
  return NULL;
}

Placeholder *placeholder_find(LoadAction action, const Loader *loader, const Thread *thread,
                              const Symbol *name) {
  mutex_lock(&loading_lock);
  Placeholder *found = find(action, loader, thread, name);
  mutex_unlock(&loading_lock);
  return found;
}

bool placeholder_add(Placeholder *placeholder) {
  mutex_lock(&loading_lock);
  bool is_new =
      !find(placeholder->action, placeholder->loader, placeholder->thread, placeholder->name);
  if (is_new) {
    placeholder->next = newest;
    newest = placeholder;
    count++;
  }
  mutex_unlock(&loading_lock);
  return is_new;
}

void placeholder_remove(const Placeholder *placeholder) {
  mutex_lock(&loading_lock);
  Placeholder **link = &newest;
  while (*link != placeholder) link = &(*link)->next;
  *link = placeholder->next;
  count--;
  mutex_unlock(&loading_lock);
}

/* The supertype that another thread is asking for in order to finish the class `name`, or NULL. */
static const Symbol *needed_by_other_thread(const Placeholder *own, const Symbol *name) {
  for (const Placeholder *it = newest; it; it = it->next)
    if (it->supertype && it->thread != own->thread && it->loader == own->loader && it->name == name)
      return it->supertype;
  return NULL;
}

bool placeholder_set_supertype(Placeholder *placeholder, const Symbol *supertype) {
  mutex_lock(&loading_lock);
  const Symbol *needed = placeholder->supertype = supertype;
  bool is_circular = false; /* do threads wait in a circle for one another's supertypes? */
  /* The other threads may be in a circle of their own, so the walk is bounded. */
  for (uint32_t steps = 0; needed && !is_circular && steps < count; steps++) {
    needed = needed_by_other_thread(placeholder, needed);
    is_circular =
        needed && find(LOADING_SUPERTYPES, placeholder->loader, placeholder->thread, needed);
  }
  mutex_unlock(&loading_lock);
  return !is_circular;
}
