/* Prints the heap's sizes, and counts its objects by class and the classes by loader. */
#include "jdk/diagnostics/heap_summary.h"

#include "base/memory/address_table.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/known/known.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/metadata/names.h"
#include "runtime/threads/safepoint.h"

#include <inttypes.h>

void heap_summary_print(FILE *out) {
  HeapUsage heap = heap_usage();
  fprintf(out,
          " tally heap      total %zuK, used %zuK, max %zuK\n"
          "  eden used %zuK, survivors used %zuK, old used %zuK\n"
          " Metaspace       used %zuK, committed %zuK, reserved %zuK\n",
          heap.committed_bytes / KB, heap.used_bytes / KB, heap.max_bytes / KB,
          (heap.used_bytes - heap.held_bytes) / KB, heap.survivor_bytes / KB,
          (heap.held_bytes - heap.survivor_bytes) / KB, metaspace_used_bytes() / KB,
          metaspace_committed_bytes() / KB, address_space.metadata.size_bytes / KB);
}

/* The objects of a class, or the classes of a loader. */
typedef struct Row {
  union {
    const void *key;
    const Class *class;
    const Loader *loader;
  };
  uint64_t count, size_bytes;
} Row;

typedef struct Histogram {
  Scratch rows;
  AddressTable numbers; /* of each key's row, counted from 1 */
} Histogram;

static void add(Histogram *histogram, const void *key, size_t size_bytes) {
  uint64_t *number = address_table_place(&histogram->numbers, (uintptr_t)key);
  if (!*number) {
    *(Row *)scratch_push(&histogram->rows, sizeof(Row)) = (Row){.key = key};
    *number = histogram->rows.count;
  }
  Row *row = (Row *)histogram->rows.items + *number - 1;
  row->count++;
  row->size_bytes += size_bytes;
}

/* ---- Objects by class ---- */

static void count_object(Object *object, void *histogram) {
  add(histogram, object_class(object), object_size_bytes(object));
}

static int largest_first(const void *left, const void *right) {
  const Row *a = left, *b = right;
  return compare_u64(&b->size_bytes, &a->size_bytes)
             ?: strcmp(a->class->name->text, b->class->name->text);
}

static void print_row(FILE *out, uint32_t number, const Row *row) {
  char *name = class_copy_java_name(row->class);
  fprintf(out, "%4u: %13" PRIu64 " %14" PRIu64 "  %s", number, row->count, row->size_bytes, name);
  free(name);
  const Module *module = class_module(row->class);
  if (module->name)
    fprintf(out, " (%s%s%s)", module->name->text, module->version ? "@" : "",
            module->version ? module->version->text : "");
  fputc('\n', out);
}

/* The rows are printed before the world goes on, as a collection could unload their classes. */
static void count_and_print(void *out) {
  Histogram histogram = {0};
  heap_walk(count_object, &histogram);
  Row *rows = histogram.rows.items, total = {0};
  qsort(rows, histogram.rows.count, sizeof(Row), largest_first);
  fputs(" num     #instances         #bytes  class name (module)\n"
        "-------------------------------------------------------\n",
        out);
  for (uint32_t i = 0; i < histogram.rows.count; i++) {
    print_row(out, i + 1, &rows[i]);
    total.count += rows[i].count;
    total.size_bytes += rows[i].size_bytes;
  }
  fprintf(out, "Total %13" PRIu64 " %14" PRIu64 "\n", total.count, total.size_bytes);
  free(rows);
  address_table_free(&histogram.numbers);
}

void heap_summary_print_histogram(Thread *thread, bool collects_first, FILE *out) {
  if (collects_first) heap_collect_because("Heap Inspection Initiated GC");
  thread_stop_world(thread, count_and_print, out);
}

/* ---- Classes by loader ---- */

static void count_class(Class *class, void *histogram) {
  add(histogram, class->loader, class->file ? class->file->length : 0);
}

static void print_loader_rows(void *out) {
  Histogram all = {0};
  loader_visit_classes(count_class, &all);
  fprintf(out, "%-18s  %-18s  %7s  %10s  Type\n", "ClassLoader", "Parent", "Classes", "FileBytes");
  for (uint32_t i = 0; i < all.rows.count; i++) {
    const Row *row = (Row *)all.rows.items + i;
    const Object *object = loader_object(row->loader);
    const Object *parent = object ? known_get(object, KNOWN_ClassLoader_parent) : NULL;
    fprintf(out, "0x%016" PRIxPTR "  0x%016" PRIxPTR "  %7" PRIu64 "  %10" PRIu64 "  %s\n",
            (uintptr_t)object, (uintptr_t)parent, row->count, row->size_bytes,
            object ? class_java_name(object_class(object)).text : "<boot class loader>");
  }
  fprintf(out, "Total = %u\n", all.rows.count);
  free(all.rows.items);
  address_table_free(&all.numbers);
}

void heap_summary_print_loaders(Thread *thread, FILE *out) {
  thread_stop_world(thread, print_loader_rows, out);
}
