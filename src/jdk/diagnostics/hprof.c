/* The records of a heap dump. An object's id is its address, a class's that of its mirror, and a
 * name's that of its Symbol.
 *
 * The format has no place for the instance fields of a mirror, or for the fields that the VM adds
 * to objects. Readers would take what only those hold for garbage, and miss the leaks through them.
 * So they are written as further fields, with names in angle brackets. */
#include "jdk/diagnostics/hprof.h"

#include "base/memory/address_table.h"
#include "base/memory/arena.h"
#include "jdk/heap_graph.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/known/known.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/thread_list.h"

enum { TAG_NAME = 1, TAG_LOAD_CLASS, TAG_FRAME = 4, TAG_TRACE };

/* The tags of the records within a segment. */
enum {
  TAG_JNI_GLOBAL = 1,
  TAG_JNI_LOCAL,
  TAG_FRAME_ROOT,
  TAG_STICKY_CLASS = 5,
  TAG_MONITOR = 7,
  TAG_THREAD,
  TAG_CLASS = 0x20,
  TAG_INSTANCE,
  TAG_OBJECT_ARRAY,
  TAG_PRIMITIVE_ARRAY,
  TAG_OTHER_ROOT = 0xff,
};

enum { ID = HPROF_ID_BYTES, HPROF_REFERENCE = 2, HPROF_NATIVE_LINE = -3 };
/* Objects name the trace of their allocation, which is this empty one. A thread's is the one after
 * its own serial number. */
enum { EMPTY_TRACE = 1 };

/* A field as the dump has it. */
typedef struct Column {
  const void *name;
  uint32_t offset;
  Type type;
} Column;

typedef struct DumpedClass {
  const Class *class;
  uint32_t serial;
  Column *columns; /* of an instance: the class's own, and then those of each superclass */
  uint32_t own_count, count, value_bytes;
} DumpedClass;

typedef struct Dump {
  HprofWriter *writer;
  const Thread *exhausted;
  Arena arena;
  LIST(DumpedClass *) classes;
  AddressTable by_mirror; /* the DumpedClass */
  AddressTable names;     /* those that have been written */
  AddressTable threads;   /* their serial numbers */
  LIST(Column) statics;   /* of the class being written */
  uintptr_t frame_count;
} Dump;

static uint32_t value_bytes(Type type) {
  return type == TYPE_REFERENCE ? ID : 1U << type_size_shift(type);
}

/* The format numbers the primitive types as `newarray` does, and so does Type. */
static void put_type(HprofWriter *writer, Type type) {
  hprof_put_u8(writer, type == TYPE_REFERENCE ? HPROF_REFERENCE : type);
}

static void put_value(HprofWriter *writer, const Object *object, const Column *column) {
  if (column->type == TYPE_REFERENCE) {
    hprof_put_id(writer, object_get(object, column->offset));
  } else {
    hprof_put_numbers(writer, (const char *)object + column->offset, 1, value_bytes(column->type));
  }
}

/* ---- Names and classes ---- */

static const void *name_text(Dump *dump, const void *id, const char *text) {
  if ((*address_table_place(&dump->names, (uintptr_t)id))++) return id;
  hprof_begin_record(dump->writer, TAG_NAME, ID + (uint32_t)strlen(text));
  hprof_put_id(dump->writer, id);
  hprof_put_numbers(dump->writer, text, strlen(text), 1);
  return id;
}

static const void *name_symbol(Dump *dump, const Symbol *symbol) {
  return name_text(dump, symbol, symbol->text);
}

static const void *name_hidden(Dump *dump) {
  static const char text[] = "<vm>";
  return name_text(dump, text, text);
}

static DumpedClass *find_class(const Dump *dump, const Object *mirror) {
  return (DumpedClass *)(uintptr_t)address_table_get(&dump->by_mirror, (uintptr_t)mirror);
}

static void list_columns(Dump *dump, DumpedClass *dumped, const DumpedClass *super) {
  const Class *class = dumped->class;
  uint32_t inherited = super ? super->count : 0;
  Column *next = dumped->columns =
      ARENA_NEW(&dump->arena, Column, class->field_count + MAX_INJECTED_FIELDS + inherited);
  for (uint32_t i = 0; i < class->field_count; i++) {
    const Field *field = &class->fields[i];
    const void *name = name_symbol(dump, field->name);
    if (!field_is_static(field)) *next++ = (Column){name, field->offset, field->type};
  }
  InjectedField injected[MAX_INJECTED_FIELDS];
  for (uint32_t i = class->file ? known_injected_fields(class, injected) : 0; i-- > 0;)
    if (injected[i].type == TYPE_REFERENCE)
      *next++ = (Column){name_hidden(dump), known_offset(injected[i].field), TYPE_REFERENCE};
  dumped->own_count = (uint32_t)(next - dumped->columns);
  dumped->count = dumped->own_count + inherited;
  if (super) memcpy(next, super->columns, inherited * sizeof(Column));
  for (uint32_t i = 0; i < dumped->count; i++)
    dumped->value_bytes += value_bytes(dumped->columns[i].type);
}

static const DumpedClass *add_class(Dump *dump, const Class *class) {
  DumpedClass *dumped = find_class(dump, class->mirror);
  if (dumped) return dumped;
  const DumpedClass *super = class->super ? add_class(dump, class->super) : NULL;
  dumped = ARENA_NEW(&dump->arena, DumpedClass, 1);
  LIST_PUSH(&dump->arena, &dump->classes, dumped);
  *dumped = (DumpedClass){class, .serial = dump->classes.count};
  *address_table_place(&dump->by_mirror, (uintptr_t) class->mirror) = (uintptr_t)dumped;
  list_columns(dump, dumped, super);
  const void *name = name_symbol(dump, class->name);
  hprof_begin_record(dump->writer, TAG_LOAD_CLASS, 2 * (4 + ID));
  hprof_put_u32(dump->writer, dumped->serial);
  hprof_put_id(dump->writer, class->mirror);
  hprof_put_u32(dump->writer, EMPTY_TRACE);
  hprof_put_id(dump->writer, name);
  return dumped;
}

static void add_class_and_arrays(Class *class, void *dump) {
  for (; class && class->mirror; class = class->array_class) add_class(dump, class);
}

static void add_class_of(Object *object, void *dump) { add_class(dump, object_class(object)); }

/* A column of java.lang.Class has a second name as a static field, with an id one higher. */
static void name_mirror_columns(Dump *dump) {
  const Class *class = known_class_now(KNOWN_Class);
  for (uint32_t i = 0; i < class->field_count; i++) {
    const Symbol *name = class->fields[i].name;
    name_text(dump, (const char *)name + 1, name_format("<%s>", name->text).text);
  }
}

static void add_classes(Dump *dump) {
  loader_visit_classes(add_class_and_arrays, dump);
  for (Type type = TYPE_BOOLEAN; type <= TYPE_LONG; type++)
    add_class_and_arrays(class_primitive_array(type), dump);
  heap_walk(add_class_of, dump); /* No loader lists a class that has not quite been defined. */
  name_mirror_columns(dump);
}

/* ---- Stacks ---- */

static void write_frame(Dump *dump, const Method *method, uint32_t bci) {
  const Symbol *file = stack_source_file(method);
  const void *names[] = {name_symbol(dump, method->name), name_symbol(dump, method->descriptor),
                         name_symbol(dump, file ?: SYMBOL("Unknown Source"))};
  uint32_t class_serial = add_class(dump, method->holder)->serial;
  int32_t line = method->access & ACC_NATIVE ? HPROF_NATIVE_LINE : stack_frame_line(method, bci);
  hprof_begin_record(dump->writer, TAG_FRAME, 4 * ID + 2 * 4);
  hprof_put_id(dump->writer, (void *)++dump->frame_count);
  for (size_t i = 0; i < COUNT_OF(names); i++) hprof_put_id(dump->writer, names[i]);
  hprof_put_u32(dump->writer, class_serial);
  hprof_put_u32(dump->writer, (uint32_t)line);
}

/* The trace has the frames that were written since there were `older_count`. */
static void write_trace(Dump *dump, uint32_t thread_serial, uintptr_t older_count) {
  uint32_t count = (uint32_t)(dump->frame_count - older_count);
  hprof_begin_record(dump->writer, TAG_TRACE, 3 * 4 + count * ID);
  hprof_put_u32(dump->writer, EMPTY_TRACE + thread_serial);
  hprof_put_u32(dump->writer, thread_serial);
  hprof_put_u32(dump->writer, count);
  while (older_count < dump->frame_count) hprof_put_id(dump->writer, (void *)++older_count);
}

static void write_stack(Dump *dump, const Thread *thread) {
  uintptr_t older_count = dump->frame_count;
  /* Analysers find the thread that failed by this frame on top of its stack. */
  if (thread == dump->exhausted)
    write_frame(dump,
                class_declared_method(known_class_now(KNOWN_OutOfMemoryError), SYMBOL("<init>"),
                                      SYMBOL("()V")),
                0);
  JavaFrame frame;
  for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame))
    write_frame(dump, frame.method, frame.bci);
  uint64_t *serial = address_table_place(&dump->threads, (uintptr_t)thread);
  *serial = dump->threads.count;
  write_trace(dump, (uint32_t)*serial, older_count);
}

/* ---- The heap ---- */

static void list_statics(Dump *dump, const Class *class) {
  dump->statics.count = 0;
  for (uint32_t i = 0; i < class->field_count; i++) {
    const Field *field = &class->fields[i];
    if (field_is_static(field))
      LIST_PUSH(&dump->arena, &dump->statics, (Column){field->name, field->offset, field->type});
  }
  const DumpedClass *of_mirrors = find_class(dump, object_class(class->mirror)->mirror);
  for (uint32_t i = 0; i < of_mirrors->count; i++) {
    Column column = of_mirrors->columns[i];
    if (column.type != TYPE_REFERENCE || !object_get(class->mirror, column.offset) ||
        column.offset == known_offset(KNOWN_Class_classLoader))
      continue;
    if (column.name != name_hidden(dump)) column.name = (const char *)column.name + 1;
    LIST_PUSH(&dump->arena, &dump->statics, column);
  }
}

static void write_class(Dump *dump, const DumpedClass *dumped) {
  enum { UNUSED_IDS = 4 }; /* the signers, the protection domain, and two that are reserved */
  HprofWriter *writer = dump->writer;
  const Class *class = dumped->class;
  list_statics(dump, class);
  uint32_t size_bytes = (3 + UNUSED_IDS) * ID + 2 * 4 + 3 * 2 + dumped->own_count * (ID + 1);
  for (uint32_t i = 0; i < dump->statics.count; i++)
    size_bytes += ID + 1 + value_bytes(dump->statics.items[i].type);
  hprof_begin_heap_record(writer, TAG_CLASS, size_bytes);
  hprof_put_id(writer, class->mirror);
  hprof_put_u32(writer, EMPTY_TRACE);
  hprof_put_id(writer, class->super ? class->super->mirror : NULL);
  hprof_put_id(writer, known_get(class->mirror, KNOWN_Class_classLoader));
  for (int i = 0; i < UNUSED_IDS; i++) hprof_put_id(writer, NULL);
  hprof_put_u32(writer, dumped->value_bytes);
  hprof_put_u16(writer, 0); /* constants */
  hprof_put_u16(writer, (uint16_t)dump->statics.count);
  for (uint32_t i = 0; i < dump->statics.count; i++) {
    hprof_put_id(writer, dump->statics.items[i].name);
    put_type(writer, dump->statics.items[i].type);
    put_value(writer, class->mirror, &dump->statics.items[i]);
  }
  hprof_put_u16(writer, (uint16_t)dumped->own_count);
  for (uint32_t i = 0; i < dumped->own_count; i++) {
    hprof_put_id(writer, dumped->columns[i].name);
    put_type(writer, dumped->columns[i].type);
  }
}

static void write_instance(const Dump *dump, const Object *object) {
  HprofWriter *writer = dump->writer;
  const DumpedClass *dumped = find_class(dump, object_class(object)->mirror);
  hprof_begin_heap_record(writer, TAG_INSTANCE, 2 * (ID + 4) + dumped->value_bytes);
  hprof_put_id(writer, object);
  hprof_put_u32(writer, EMPTY_TRACE);
  hprof_put_id(writer, dumped->class->mirror);
  hprof_put_u32(writer, dumped->value_bytes);
  for (uint32_t i = 0; i < dumped->count; i++) put_value(writer, object, &dumped->columns[i]);
}

static void write_array(HprofWriter *writer, const Object *array) {
  Type type = object_class(array)->component->type;
  bool has_references = type == TYPE_REFERENCE;
  uint32_t head_bytes = ID + 2 * 4 + (has_references ? ID : 1);
  /* A record's length has 32 bits, so an array of more than 4 GB loses its end. */
  uint32_t length =
      MIN((uint32_t)array_length(array), (UINT32_MAX - 1 - head_bytes) / value_bytes(type));
  hprof_begin_heap_record(writer, has_references ? TAG_OBJECT_ARRAY : TAG_PRIMITIVE_ARRAY,
                          head_bytes + length * value_bytes(type));
  hprof_put_id(writer, array);
  hprof_put_u32(writer, EMPTY_TRACE);
  hprof_put_u32(writer, length);
  if (has_references) {
    hprof_put_id(writer, object_class(array)->mirror);
    for (int32_t i = 0; i < (int32_t)length; i++) hprof_put_id(writer, array_get(array, i));
  } else {
    put_type(writer, type);
    hprof_put_numbers(writer, ELEMENTS(char, array), length, value_bytes(type));
  }
}

/* A mirror that stands for no class of the dump, such as int.class, is an ordinary instance. */
static void write_object(Object *object, void *context) {
  const Dump *dump = context;
  if (dump->writer->error) return;
  if (class_is_array(object_class(object))) {
    write_array(dump->writer, object);
  } else if (object_shape(object)->kind != SHAPE_EXTENDED || !find_class(dump, object)) {
    write_instance(dump, object);
  }
}

/* A root's record is its object, and then up to two numbers. */
static void put_root(HprofWriter *writer, uint8_t tag, const Root *root, uint32_t count,
                     uint32_t first, uint32_t second) {
  hprof_begin_heap_record(writer, tag, ID + count * 4);
  hprof_put_id(writer, root->object);
  hprof_put_numbers(writer, (uint32_t[]){first, second}, count, 4);
}

static void write_root(const Root *root, void *context) {
  const Dump *dump = context;
  HprofWriter *writer = dump->writer;
  /* Only a thread that Java code can see has a serial number. */
  uint32_t serial = (uint32_t)address_table_get(&dump->threads, (uintptr_t)root->thread);
  if (root->kind == ROOT_THREAD && serial && root->object == root->thread->java_thread) {
    put_root(writer, TAG_THREAD, root, 2, serial, EMPTY_TRACE + serial);
  } else if (root->kind == ROOT_FRAME && serial) {
    put_root(writer, TAG_FRAME_ROOT, root, 2, serial,
             root->depth + (root->thread == dump->exhausted));
  } else if (root->kind == ROOT_JNI_LOCAL && serial) {
    put_root(writer, TAG_JNI_LOCAL, root, 2, serial, UINT32_MAX); /* in no frame */
  } else if (root->kind == ROOT_JNI_GLOBAL) {
    put_root(writer, TAG_JNI_GLOBAL, root, 2, 0, 0); /* the handle's id, which is not known */
  } else {
    uint8_t tag = root->kind == ROOT_CLASS     ? TAG_STICKY_CLASS
                  : root->kind == ROOT_MONITOR ? TAG_MONITOR
                                               : TAG_OTHER_ROOT;
    put_root(writer, tag, root, 0, 0, 0);
  }
}

void hprof_write_heap(HprofWriter *writer, const Thread *exhausted) {
  Dump dump = {writer, .exhausted = exhausted};
  add_classes(&dump);
  write_trace(&dump, 0, 0);
  for (const Thread *thread = NULL; (thread = thread_next(thread));)
    if (thread->java_thread) write_stack(&dump, thread);
  for (uint32_t i = 0; i < dump.classes.count; i++) write_class(&dump, dump.classes.items[i]);
  heap_walk(write_object, &dump);
  heap_graph_visit_roots(write_root, &dump);
  address_table_free(&dump.by_mirror);
  address_table_free(&dump.names);
  address_table_free(&dump.threads);
  arena_free(&dump.arena);
}
