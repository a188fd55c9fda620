/* Gives ids to threads, classes, methods, stack traces and names, and encodes each once an epoch.
 */
#include "jdk/recorder/constants.h"

#include "base/memory/address_table.h"
#include "jit/code/code.h"
#include "runtime/metadata/inner_classes.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/metadata/versions.h"
#include "runtime/objects/named_calls.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/stack_trace.h"

/* The constants of one type that have not been taken yet. */
typedef struct Pool {
  Output entries;
  uint32_t count;
} Pool;

typedef struct TracedFrame {
  const Method *method;
  uint32_t bci;
  const char *tier;
} TracedFrame;

Mutex recorder_lock = MUTEX(RECORDER);
uint64_t constants_epoch;
_Atomic uint32_t constants_stack_depth = 64;

static Pool *pools; /* by the id of their type */
static uint64_t last_id;
static AddressTable metadata_ids; /* by address; of stack traces, by a hash of their methods' */
static AddressTable text_ids;     /* by a hash of the type and the text */
static AddressTable thread_ids;
static Scratch frames;

/* Hashes of 64 bits stand for what they were made of, as no two will be equal by chance. */
static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * UINT64_C(0xff51afd7ed558ccd);
  return (hash ^ hash >> 32) ?: 1;
}

static uint64_t mix_text(uint64_t hash, const char *text) {
  while (*text) hash = mix(hash, (uint8_t)*text++);
  return mix(hash, 0);
}

/* Finds the key's id, and returns whether that is new, so that the caller has to encode it. */
static bool claim_id(AddressTable *table, uint64_t key, int64_t *id) {
  uint64_t *place = address_table_place(table, key);
  bool is_new = !*place;
  if (is_new) *place = ++last_id;
  *id = (int64_t)*place;
  return is_new;
}

static Output *begin_entry(uint32_t type_id, int64_t id) {
  if (!pools) pools = checked_calloc(FIRST_PROGRAM_TYPE_ID, sizeof(Pool));
  pools[type_id].count++;
  output_integer(&pools[type_id].entries, (uint64_t)id);
  return &pools[type_id].entries;
}

static void add_entry(const char *type_name, int64_t id, FieldValues values) {
  const SchemaType *type = schema_find(type_name);
  ASSERT(type, "the JDK has no type %s", type_name);
  constants_write_fields(begin_entry(type->id, id), type, values);
}

/* A constant of a type whose only field is a string. */
static int64_t text_constant(const SchemaType *type, const char *text) {
  int64_t id = 0;
  if (claim_id(&text_ids, mix_text(mix(0, type->id), text), &id))
    output_string(begin_entry(type->id, id), text);
  return id;
}

/* ---- Fields ---- */

static FieldValue find_value(const FieldValues *values, const char *prefix, const char *name) {
  size_t length = strlen(prefix);
  for (; values; values = values->more)
    for (const FieldValue *it = values->items; it < values->items + values->count; it++)
      if (strncmp(it->name, prefix, length) == 0 && strcmp(it->name + length, name) == 0)
        return *it;
  return (FieldValue){0};
}

static void write_basic(Output *out, BasicTypeId type, FieldValue value) {
  union {
    float single;
    double twice;
    uint32_t bits32;
    uint64_t bits64;
  } number = {.twice = value.fraction};
  if (type == BASIC_FLOAT) number.single = (float)value.fraction;
  switch (type) {
  case BASIC_BOOLEAN:
  case BASIC_BYTE: output_byte(out, (uint8_t)value.number); break;
  case BASIC_CHAR:
  case BASIC_SHORT: output_integer(out, (uint16_t)value.number); break;
  case BASIC_INT: output_integer(out, (uint32_t)value.number); break;
  case BASIC_FLOAT: output_big_endian(out, number.bits32, sizeof(float)); break;
  case BASIC_DOUBLE: output_big_endian(out, number.bits64, sizeof(double)); break;
  case BASIC_STRING: output_string(out, value.text); break;
  default: output_integer(out, (uint64_t)value.number); break;
  }
}

static void write_structure(Output *out, const SchemaType *type, const FieldValues *values,
                            const char *prefix) {
  for (const SchemaField *field = type->fields; field < type->fields + type->field_count; field++) {
    FieldValue value = find_value(values, prefix, field->name);
    if (field->is_array) {
      output_integer(out, 0);
    } else if (field->is_constant) {
      if (value.text) value.number = text_constant(schema_type(field->type_id), value.text);
      output_integer(out, (uint64_t)value.number);
    } else if (field->type_id > BEFORE_BASIC_TYPES) {
      write_basic(out, field->type_id, value);
    } else {
      write_structure(out, schema_type(field->type_id), values,
                      name_format("%s%s.", prefix, field->name).text);
    }
  }
}

void constants_write_fields(Output *out, const SchemaType *type, FieldValues values) {
  write_structure(out, type, &values, "");
}

/* ---- Threads ---- */

static char *copy_text(const Object *string) { return string ? string_to_text(string) : NULL; }

static int64_t named_group(const char *name, int64_t parent) {
  int64_t id = 0;
  if (claim_id(&text_ids, mix_text(mix(1, (uint64_t)parent), name), &id))
    add_entry("jdk.types.ThreadGroup", id,
              FIELD_VALUES({"parent", .number = parent}, {"name", .text = name}));
  return id;
}

/* A program may nest groups deeper than C's stack goes, so the outermost may be left out. */
static int64_t group_constant(const Object *group, int depth_left) {
  if (!group || !depth_left) return 0;
  int64_t parent = group_constant(known_get(group, KNOWN_ThreadGroup_parent), depth_left - 1);
  char *name = copy_text(known_get(group, KNOWN_ThreadGroup_name));
  int64_t id = named_group(name ?: "", parent);
  free(name);
  return id;
}

int64_t constants_thread(const Object *java_thread) {
  enum { MAX_GROUP_DEPTH = 16 };
  int64_t id = java_thread ? java_thread_id(java_thread) : 0;
  if (!id || (*address_table_place(&thread_ids, (uint64_t)id))++) return id;
  bool is_virtual = known_is_instance(java_thread, KNOWN_VirtualThread);
  const Object *fields = is_virtual ? NULL : java_thread_fields(java_thread);
  const Thread *owner = fields ? java_thread_owner(java_thread) : NULL;
  int64_t group = is_virtual ? named_group("VirtualThreads", 0)
                             : group_constant(fields ? known_get(fields, KNOWN_Thread_group) : NULL,
                                              MAX_GROUP_DEPTH);
  char *name = java_thread_copy_name(java_thread);
  add_entry("java.lang.Thread", id,
            FIELD_VALUES({"osName", .text = is_virtual ? NULL : name},
                         {"osThreadId", .number = owner ? LOAD_ACQUIRE(&owner->os_id) : 0},
                         {"javaName", .text = name}, {"javaThreadId", .number = id},
                         {"group", .number = group}, {"virtual", .number = is_virtual}));
  free(name);
  return id;
}

/* ---- Classes and methods ----
 *
 * The ids that an entry names are found before it is begun, as they may add to the same pool. */

static const char *text_of(const Symbol *symbol) { return symbol ? symbol->text : NULL; }

static int64_t loader_constant(const Loader *loader) {
  int64_t id = 0;
  if (!claim_id(&metadata_ids, (uintptr_t)loader, &id)) return id;
  const Object *object = loader_object(loader);
  char *name = object ? copy_text(known_get(object, KNOWN_ClassLoader_name)) : NULL;
  int64_t class = object ? constants_class(object_class(object)) : 0;
  add_entry("jdk.types.ClassLoader", id,
            FIELD_VALUES({"type", .number = class}, {"name", .text = object ? name : "bootstrap"}));
  free(name);
  return id;
}

static int64_t module_constant(const Module *module) {
  int64_t id = 0;
  if (claim_id(&metadata_ids, (uintptr_t)module, &id))
    add_entry("jdk.types.Module", id,
              FIELD_VALUES({"name", .text = text_of(module->name)},
                           {"version", .text = text_of(module->version)},
                           {"location", .text = text_of(module->location)},
                           {"classLoader", .number = loader_constant(module->loader)}));
  return id;
}

static int64_t package_constant(const Package *package) {
  int64_t id = 0;
  if (package->name->length && claim_id(&metadata_ids, (uintptr_t)package, &id))
    add_entry("jdk.types.Package", id,
              FIELD_VALUES(
                  {"name", .text = package->name->text},
                  {"module", .number = module_constant(package->module)},
                  {"exported", .number = package->is_exported_to_all || !package->module->name}));
  return id;
}

int64_t constants_class(const Class *class) {
  int64_t id = 0;
  if (!class || !claim_id(&metadata_ids, (uintptr_t) class, &id)) return id;
  bool has_package = !class_is_primitive(class_element(class));
  add_entry("java.lang.Class", id,
            FIELD_VALUES({"classLoader", .number = loader_constant(class->loader)},
                         {"name", .text = class->name->text},
                         {"package", .number = has_package ? package_constant(class->package) : 0},
                         {"modifiers", .number = class_modifiers((Class *)class)},
                         {"hidden", .number = (class->flags & CLASS_HIDDEN) != 0}));
  return id;
}

static int64_t method_constant(const Method *method) {
  int64_t id = 0;
  method = method_declared(method); /* a version's address may be used again at any time */
  if (claim_id(&metadata_ids, (uintptr_t)method, &id))
    add_entry("jdk.types.Method", id,
              FIELD_VALUES({"type", .number = constants_class(method->holder)},
                           {"name", .text = method->name->text},
                           {"descriptor", .text = method->descriptor->text},
                           {"modifiers", .number = method_modifiers(method)},
                           {"hidden", .number = method_is_hidden(method)}));
  return id;
}

/* ---- Stack traces ---- */

/* Tools take "Interpreted" to mean code that has not been optimized, so baseline code has that. */
static const char *tier_of(const JavaFrame *frame) {
  if (frame->method->access & ACC_NATIVE) return "Native";
  if (frame->code->kind != CODE_OPTIMIZED) return "Interpreted";
  return frame->method == frame->code->method ? "JIT compiled" : "Inlined";
}

/* The one type that is not written by the names of its fields, as it holds an array. */
static void add_stack_trace(int64_t id, bool is_truncated) {
  const SchemaType *frame_type = schema_find("jdk.types.StackFrame");
  Output *out = begin_entry(BASIC_STACK_TRACE, id);
  output_byte(out, is_truncated);
  output_integer(out, frames.count);
  for (uint32_t i = 0; i < frames.count; i++) {
    const TracedFrame *it = (TracedFrame *)frames.items + i;
    constants_write_fields(
        out, frame_type,
        FIELD_VALUES({"method", .number = method_constant(it->method)},
                     {"lineNumber", .number = MAX(stack_frame_line(it->method, it->bci), -1)},
                     {"bytecodeIndex", .number = it->bci}, {"type", .text = it->tier}));
  }
}

int64_t constants_stack_trace(JavaFrame *frame) {
  uint64_t hash = 0;
  bool more = true;
  for (frames.count = 0; more && frames.count < constants_stack_depth; more = frames_next(frame)) {
    TracedFrame *traced = scratch_push(&frames, sizeof *traced);
    *traced = (TracedFrame){frame->method, frame->bci, tier_of(frame)};
    hash = mix(mix(hash, (uint64_t)meta_ref(frame->method) << 32 | frame->bci),
               (uintptr_t)traced->tier);
  }
  int64_t id = 0;
  if (claim_id(&metadata_ids, mix(hash, more), &id)) add_stack_trace(id, more);
  return id;
}

void constants_add_string(int64_t id, const Object *string) {
  char *text = string_to_text(string);
  output_string(begin_entry(BASIC_STRING, id), text);
  free(text);
}

/* ---- Epochs ---- */

void constants_take(Output *out) {
  uint32_t pool_count = 0;
  for (uint32_t type = 0; pools && type < FIRST_PROGRAM_TYPE_ID; type++)
    pool_count += pools[type].count > 0;
  if (!pool_count) return;
  output_integer(out, pool_count);
  for (uint32_t type = 0; type < FIRST_PROGRAM_TYPE_ID; type++) {
    Pool *pool = &pools[type];
    if (!pool->count) continue;
    output_integer(out, type);
    output_integer(out, pool->count);
    output_bytes(out, pool->entries.bytes, pool->entries.size_bytes);
    output_free(&pool->entries);
    pool->count = 0;
  }
}

size_t constants_waiting_bytes(void) {
  size_t size_bytes = 0;
  for (uint32_t type = 0; pools && type < FIRST_PROGRAM_TYPE_ID; type++)
    size_bytes += pools[type].entries.size_bytes;
  return size_bytes;
}

void constants_forget_metadata(void) { address_table_free(&metadata_ids); }

void constants_end_epoch(void) {
  constants_epoch++;
  address_table_free(&metadata_ids);
  address_table_free(&text_ids);
  address_table_free(&thread_ids);
}
