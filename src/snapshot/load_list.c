/* A run writes a load list: the JDK's classes that it loaded, the methods that it ran and the
 * instructions that it linked. The writer of a start-up snapshot, another process of the same
 * build, reads it and does the same ahead of need. The list is a row of Records, each followed by
 * the class's name and by its Steps. */
#include "snapshot/load_list.h"

#include "base/options.h"
#include "jit/code/method_state.h"
#include "jit/policy/first_code.h"
#include "runtime/call_sites/call_sites.h"
#include "runtime/call_sites/generate.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/classes/load/dormant_writing.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/invoke/constants.h"

typedef struct Record {
  MetaRef address; /* in the run */
  uint16_t loader; /* a LoaderKind */
  bool is_linked, has_array;
  uint32_t name_length, step_count;
} Record;

/* A method to compile, or a call site or a string literal in it to prepare. */
typedef struct Step {
  uint16_t method, bci;
} Step;

enum { WHOLE_METHOD = UINT16_MAX };

typedef struct LoadEntry {
  Record record;
  const Step *steps;
  Class *class;
} LoadEntry;

typedef LIST(Step) Steps;

static size_t padded(size_t name_length) { return align_up(name_length, _Alignof(Record)); }

/* ---- Writing ---- */

static bool loads_string(const Bytecode *code, uint32_t bci) {
  return (code->bytes[bci] == OP_ldc || code->bytes[bci] == OP_ldc_w) &&
         pool_tag(code->file, instruction_pool_index(code->bytes, bci)) == CONSTANT_String;
}

/* Whether the instruction at `bci` has been linked, and is of a kind that is prepared ahead. The
 * heap must not show that it came from a snapshot, so the only call sites are those that the VM
 * generates without running Java code or interning a string. A record's toString interns its name.
 */
static bool is_linked(Method *method, const Bytecode *code, uint32_t bci) {
  if (loads_string(code, bci))
    return resolve_constant_now(method->holder, instruction_pool_index(code->bytes, bci));
  const DynamicLink *link =
      code->bytes[bci] == OP_invokedynamic ? resolve_call_site_now(method, (Bci){bci}) : NULL;
  return link && call_site_target_is_generated(link->target) &&
         pool_member_name(code->file, instruction_pool_index(code->bytes, bci)) !=
             SYMBOL("toString");
}

static void list_steps(Arena *arena, Class *class, Steps *steps) {
  for (Method *method = class->methods; method < class->methods + class->method_count; method++) {
    if (!method_has_code(method)) continue; /* it has not been compiled */
    const MethodState *state = method_state(method);
    for (uint32_t bci = 0; state && bci < state->bytecode.length;
         bci += instruction_length(state->bytecode.bytes, bci)) {
      if (is_linked(method, &state->bytecode, bci))
        LIST_PUSH(arena, steps, (Step){method->index, (uint16_t)bci});
    }
    LIST_PUSH(arena, steps, (Step){method->index, WHOLE_METHOD});
  }
}

static void write_class(FILE *out, Arena *arena, Class *class) {
  static const char padding[_Alignof(Record)];
  Steps steps = {0};
  list_steps(arena, class, &steps);
  Record record = {meta_ref(class),
                   class_definition_kind(class).loader,
                   class->state >= CLASS_LINKED,
                   class->array_class != NULL,
                   class->name->length,
                   steps.count};
  (void)fwrite(&record, sizeof record, 1, out);
  (void)fwrite(class->name->text, 1, record.name_length, out);
  (void)fwrite(padding, 1, padded(record.name_length) - record.name_length, out);
  if (steps.count) (void)fwrite(steps.items, sizeof(Step), steps.count, out);
}

bool load_list_takes(const Class *class, bool is_base_only) {
  return class->flags & CLASS_FROM_IMAGE && /* the JDK's lib/modules */
         !class->links->was_watched &&
         (!is_base_only || class_module(class) == packages_java_base());
}

/* Address order is mostly that of definition, which keeps together what is used together. */
void load_list_write(FILE *out, bool is_base_only) {
  Arena arena = {0};
  LIST(Class *) classes = {0};
  for (LoaderKind kind = LOADER_BOOT; kind <= LOADER_APPLICATION; kind++) {
    const Loader *loader = loader_built_in(kind);
    uint32_t cursor = 0;
    for (Class *class; (class = loader_next_class(loader, &cursor));) {
      if (class->loader == loader && load_list_takes(class, is_base_only))
        LIST_PUSH(&arena, &classes, class);
    }
  }
  if (classes.count) qsort(classes.items, classes.count, sizeof(Class *), compare_u64);
  for (uint32_t i = 0; i < classes.count; i++) write_class(out, &arena, classes.items[i]);
  arena_free(&arena);
}

/* ---- Loading ---- */

static Class *load(Thread *thread, const Record *record, const char *name) {
  Class *class = loader_find_own(thread, loader_built_in(record->loader),
                                 symbol_intern(name, record->name_length), true);
  if (class && record->is_linked && options.cache_preload) class_link(thread, class);
  if (class && record->has_array) class_array_of(thread, class);
  exception_take(thread);
  return class;
}

LoadList load_list_load(Thread *thread, Extent bytes, bool is_boot_only) {
  LoadList list = {0};
  for (const char *at = bytes.start; at < (char *)bytes.start + bytes.size_bytes;) {
    const Record *record = (const Record *)at;
    const char *name = at + sizeof *record;
    const Step *steps = (const Step *)(name + padded(record->name_length));
    at = (const char *)(steps + record->step_count);
    if (!is_boot_only || record->loader == LOADER_BOOT)
      LIST_PUSH(&list.arena, &list.entries,
                (LoadEntry){*record, steps, load(thread, record, name)});
  }
  return list;
}

static int compare_to_entry(const void *address, const void *entry) {
  MetaRef a = *(const MetaRef *)address, b = ((const LoadEntry *)entry)->record.address;
  return (a > b) - (a < b);
}

Class *load_list_find(const LoadList *list, MetaRef address) {
  const LoadEntry *entry =
      bsearch(&address, list->entries.items, list->entries.count, sizeof *entry, compare_to_entry);
  return entry ? entry->class : NULL;
}

/* ---- Linking calls ---- */

/* Whether initializing a class that implements `interface` could initialize a field (JVMS 5.5). */
static bool may_have_effect(const Class *interface) {
  if (!class_is_initialized(interface) &&
      (interface->field_count ||
       class_declared_method(interface, SYMBOL("<clinit>"), SYMBOL("()V"))))
    return true;
  for (uint32_t i = 0; i < interface->interface_count; i++)
    if (may_have_effect(interface->interfaces[i])) return true;
  return false;
}

/* Linking a lambda initializes its proxy class, which must have no effect. A Class among the
 * bootstrap method's arguments would be another interface of the proxy. */
static bool links_without_effect(Thread *thread, Class *from, uint32_t index) {
  const ClassFile *file = from->file;
  Bootstrap bootstrap = classfile_bootstrap(file, pool_first(file, index));
  const Symbol *owner =
      pool_class_name(file, pool_first(file, pool_second(file, bootstrap.method_handle)));
  if (owner != SYMBOL("java/lang/invoke/LambdaMetafactory")) return true;
  for (uint32_t i = 0; i < bootstrap.argument_count; i++)
    if (pool_tag(file, read_u16(bootstrap.arguments + 2 * (size_t)i)) == CONSTANT_Class)
      return false;
  const char *result = strchr(pool_member_descriptor(file, index)->text, ')') + 1;
  const Class *interface = loader_load_descriptor(thread, from->loader, &result);
  return interface && !may_have_effect(interface);
}

/* Interning a literal could be seen. Its text only becomes a Symbol, which a run finds without
 * reading the JDK's image. */
static void link_instruction(Thread *thread, Method *method, const Bytecode *code, uint32_t bci) {
  uint32_t index = instruction_pool_index(code->bytes, bci);
  if (loads_string(code, bci)) {
    pool_utf8(code->file, pool_first(code->file, index));
  } else if (options.cache_preload && module_is_defined(packages_java_base()) &&
             links_without_effect(thread, method->holder, index)) {
    resolve_call_site(thread, method, (Bci){bci});
  }
  exception_take(thread);
}

/* ---- Compiling ---- */

/* Takes either the steps that compile, or those that link. */
static void take_steps(Thread *thread, const LoadEntry *entry, bool compiles) {
  if (!entry->class || entry->class->state < CLASS_LINKED) return;
  for (const Step *step = entry->steps; step < entry->steps + entry->record.step_count; step++) {
    ASSERT(step->method < entry->class->method_count, "%s has changed", entry->class->name->text);
    Method *method = &entry->class->methods[step->method];
    Bytecode code;
    if (step->bci == WHOLE_METHOD) {
      if (compiles) method_prepare(thread, method);
      exception_take(thread);
    } else if (!compiles && method_bytecode(method, &code)) {
      link_instruction(thread, method, &code, step->bci);
    }
  }
}

/* A hidden class was made in order to be run. */
static void compile_if_hidden(Class *class, void *thread) {
  if (!(class->flags & CLASS_HIDDEN) || class->state < CLASS_LINKED) return;
  for (uint32_t i = 0; i < class->method_count; i++) method_prepare(thread, &class->methods[i]);
}

/* Linking comes first, so that the code has the links built in. */
void load_list_prepare(Thread *thread, const LoadList *list) {
  for (uint32_t i = 0; i < list->entries.count; i++)
    take_steps(thread, &list->entries.items[i], false);
  for (uint32_t i = 0; i < list->entries.count; i++)
    take_steps(thread, &list->entries.items[i], true);
  loader_visit_classes(compile_if_hidden, thread);
  exception_take(thread);
}
