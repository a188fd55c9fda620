/* Gathers objects where nothing may be allocated, for an array that is made afterwards. */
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
