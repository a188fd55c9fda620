#include "runtime/classes/load/placeholders.h"

#include "runtime/classes/load/lifetime.h"
#include "runtime/metadata/names.h"

/* A thread is loading a supertype of a class that it has not finished. */
typedef struct Need {
  const Thread *thread;
  const Class *draft;
  const Symbol *supertype;
  struct Need *next;
} Need;

/* Guarded by loading_lock. */
static Need *needs;
static uint32_t need_count;

static const Need *need_of_other_thread(const Thread *thread, const Loader *loader,
                                        const Symbol *name) {
  const Need *need = needs;
  while (need &&
         (need->thread == thread || need->draft->loader != loader || need->draft->name != name))
    need = need->next;
  return need;
}

static bool is_own_draft(const Thread *thread, const Loader *loader, const Symbol *name) {
  for (const Need *need = needs; need; need = need->next)
    if (need->thread == thread && need->draft->loader == loader && need->draft->name == name)
      return true;
  return false;
}

/* The other threads' needs may form a circle of their own, so the walk is bounded. */
static bool leads_back(const Need *own) {
  const Loader *loader = own->draft->loader;
  const Need *need = own;
  for (uint32_t steps = 0; steps < need_count; steps++) {
    need = need_of_other_thread(own->thread, loader, need->supertype);
    if (!need) return false;
    if (is_own_draft(own->thread, loader, need->supertype)) return true;
  }
  return false;
}

/* Returns whether the need closes a circle. */
static bool add_need(Need *need) {
  mutex_lock(&loading_lock);
  need->next = needs;
  needs = need;
  need_count++;
  bool is_circular = leads_back(need);
  mutex_unlock(&loading_lock);
  return is_circular;
}

static void remove_need(const Need *need) {
  mutex_lock(&loading_lock);
  Need **link = &needs;
  while (*link != need) link = &(*link)->next;
  *link = need->next;
  need_count--;
  mutex_unlock(&loading_lock);
}

Class *circles_load_supertype(Thread *thread, const Class *draft, Symbol *name) {
  Loader *loader = draft->loader;
  if (loader->kind == LOADER_BOOT || loader_find_loaded(loader, name))
    return loader_load(thread, loader, name);
  Need need = {thread, draft, name, NULL};
  bool is_circular = add_need(&need);
  Class *class = is_circular ? NULL : loader_load(thread, loader, name);
  remove_need(&need);
  if (is_circular) refuse(thread, KNOWN_ClassCircularityError, "%s", draft->name->text);
  return class;
}
