/* A list in which C code gathers objects where it may not allocate on the heap: during a walk of
 * the stack, or while the world is stopped. It makes a Java array of them afterwards. A list
 * belongs to one thread. */
#pragma once

#include "runtime/objects/handles.h"

/* All zero is an empty list. It holds its objects by local handles. */
typedef struct ObjectList {
  Scratch handles;
} ObjectList;

/* None of these can collect. */
void object_list_add(Thread *thread, ObjectList *list, Object *object);
bool object_list_contains(const ObjectList *list, const Object *object);
void object_list_free(Thread *thread, ObjectList *list);

/* Frees the list, even if it throws. */
Object *object_list_to_array(Thread *thread, ObjectList *list, Class *component);
