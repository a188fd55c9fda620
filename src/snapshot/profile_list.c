/* Passes a run's JIT profiles to the process that writes a start-up snapshot, so that later runs
 * start with them. The list is a row of Records, each followed by its method's profile. */
#include "snapshot/profile_list.h"

#include "jit/profile/remembered.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/metadata/loader_data.h"

typedef struct Record {
  MetaRef class; /* its address in the run */
  uint32_t method_index;
} Record;

static void write_class(Class *class, void *out) {
  for (uint32_t i = 0; i < class->method_count; i++) {
    if (!method_state(&class->methods[i])) continue; /* it has never been compiled */
    (void)fwrite(&(Record){meta_ref(class), i}, sizeof(Record), 1, out);
    remembered_profile_write(out, &class->methods[i]);
  }
}

void profile_list_write(FILE *out) {
  mutex_lock(&loading_lock);
  loader_visit_classes(write_class, out);
  mutex_unlock(&loading_lock);
}

static Class *translate(MetaRef address, void *classes) {
  return dormant_list_find(classes, address); /* this process's copy of the run's class, or NULL */
}

void profile_list_restore(Extent bytes, const DormantList *classes) {
  for (const char *at = bytes.start; at < (char *)bytes.start + bytes.size_bytes;) {
    const Record *record = (const Record *)at;
    Class *class = dormant_list_find(classes, record->class);
    at = remembered_profile_restore(at + sizeof *record,
                                    class ? &class->methods[record->method_index] : NULL, translate,
                                    (void *)classes);
  }
}
