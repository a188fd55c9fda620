/* A list of objects, as an array of local handles. */
#include "runtime/objects/object_list.h"

#include "runtime/objects/objects.h"

void object_list_add(Thread *thread, ObjectList *list, Object *object) {
  DOES_NOT_COLLECT; /* asserts that no collection starts in this function */
  *(Handle *)scratch_push(&list->handles, sizeof(Handle)) = handle_new_local(thread, object);
}

bool object_list_contains(const ObjectList *list, const Object *object) {
  const Handle *handles = list->handles.items;
  for (uint32_t i = list->handles.count; i-- > 0;)
    if (handle_get(handles[i]) == object) return true;
  return false;
}

void object_list_free(Thread *thread, ObjectList *list) {
  Handle *handles = list->handles.items;
  for (uint32_t i = 0; i < list->handles.count; i++) handle_delete_local(thread, handles[i]);
  free(handles);
  *list = (ObjectList){0};
}

Object *object_list_to_array(Thread *thread, ObjectList *list, Class *component) {
  const Handle *handles = list->handles.items;
  Object *array = array_new_of(thread, component, (int32_t)list->handles.count);
  for (uint32_t i = 0; array && i < list->handles.count; i++)
    array_set(array, (int32_t)i, handle_get(handles[i]));
  object_list_free(thread, list);
  return array;
}
