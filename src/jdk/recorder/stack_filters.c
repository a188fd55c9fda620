/* Keeps the filters of stack traces, under recorder_lock, and applies them. */
#include "jdk/recorder/stack_filters.h"

#include "jdk/recorder/constants.h"
#include "runtime/objects/strings.h"

typedef struct FilteredMethod {
  int64_t filter_id;
  const Symbol *class, *method;
} FilteredMethod;

static Scratch filtered;
static int64_t filter_count;

int64_t stack_filters_add(const Object *classes, const Object *methods) {
  mutex_lock(&recorder_lock);
  int64_t id = filter_count++;
  for (int32_t i = 0; i < array_length(classes); i++) {
    const Object *method = array_get(methods, i);
    char *class = string_to_internal_name(array_get(classes, i));
    class[strnlen(class, SYMBOL_MAX_LENGTH)] = '\0';
    *(FilteredMethod *)scratch_push(&filtered, sizeof(FilteredMethod)) =
        (FilteredMethod){id, symbol_from_text(class), method ? string_to_symbol(method) : NULL};
    free(class);
  }
  mutex_unlock(&recorder_lock);
  return id;
}

void stack_filters_remove(int64_t id) {
  mutex_lock(&recorder_lock);
  FilteredMethod *all = filtered.items;
  for (uint32_t i = filtered.count; i-- > 0;)
    if (all[i].filter_id == id) all[i] = all[--filtered.count];
  mutex_unlock(&recorder_lock);
}

static bool is_filtered(int64_t filter_id, const Method *method) {
  for (uint32_t i = 0; filter_id != NO_STACK_FILTER && i < filtered.count; i++) {
    const FilteredMethod *it = (FilteredMethod *)filtered.items + i;
    if (it->filter_id == filter_id && it->class == method->holder->name &&
        (!it->method || it->method == method->name))
      return true;
  }
  return false;
}

int64_t stack_filters_trace(const Thread *thread, int32_t skip_count, int64_t filter_id) {
  JavaStack stack = java_stack_of_mounted(thread);
  JavaFrame frame;
  bool more = java_stack_first(&stack, &frame);
  for (; more && skip_count > 0; skip_count--) more = frames_next(&frame);
  mutex_lock(&recorder_lock);
  while (more && is_filtered(filter_id, frame.method)) more = frames_next(&frame);
  int64_t id = more ? constants_stack_trace(&frame) : 0;
  mutex_unlock(&recorder_lock);
  return id;
}
