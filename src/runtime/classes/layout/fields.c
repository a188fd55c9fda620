/* Placing fields. Primitives are placed by falling size, and small ones fill the padding that this
 * class or a superclass has left. A class's references are consecutive, and form one run for the
 * collector. They come first if that continues the superclass's last run, and otherwise last, where
 * a subclass can continue them. */
#include "runtime/classes/layout/fields.h"

#include "runtime/known/known.h"
#include "runtime/metadata/class_links.h"
#include "runtime/objects/model_word.h"

/* Two cache lines, as processors fetch them in pairs. */
enum { CONTENDED_PADDING = 128 };
/* An offset that marks a field as @Contended until it is placed. */
enum { AWAITS_PADDING = 1 };
/* A class adds a run of ordinary references, and one of contended references. */
enum { MAX_NEW_RUNS = 2 };

/* Selects the fields that are placed together: the statics, the contended or the other fields. */
typedef struct Group {
  Field *fields;
  uint32_t field_count;
  Field *injected; /* fields that the VM adds for its own use */
  uint32_t injected_count;
  uint16_t static_bit;
  uint32_t mark; /* the `offset` of a member that is not yet placed: 0 or AWAITS_PADDING */
} Group;

static Field *next_member(const Group *group, uint32_t *cursor) {
  while (*cursor < group->field_count + group->injected_count) {
    uint32_t i = (*cursor)++;
    Field *field =
        i < group->field_count ? &group->fields[i] : &group->injected[i - group->field_count];
    if ((field->access & ACC_STATIC) == group->static_bit && field->offset == group->mark)
      return field;
  }
  return NULL;
}

static void align_end(FieldSpace *space, uint32_t shift) {
  for (uint32_t small = 0; small < shift; small++) {
    if (!(space->end & 1U << small)) continue;
    space->holes[small] = space->end; /* holes[n] is a free place of 1 << n bytes, or 0 */
    space->end += 1U << small;
  }
}

/* Returns the offset for a field of 1 << `shift` bytes: in a hole if one fits, or at the end. */
static uint32_t take(FieldSpace *space, uint32_t shift) {
  for (uint32_t size = shift; size < COUNT_OF(space->holes); size++) {
    uint32_t offset = space->holes[size];
    if (!offset) continue;
    space->holes[size] = 0;
    for (uint32_t rest = shift; rest < size; rest++) space->holes[rest] = offset + (1U << rest);
    return offset;
  }
  align_end(space, shift);
  space->end += 1U << shift;
  return space->end - (1U << shift);
}

static void place_primitives(FieldSpace *space, const Group *group) {
  Field *field;
  for (uint32_t shift = 4; shift-- > 0;)
    for (uint32_t at = 0; (field = next_member(group, &at));)
      if (field->type != TYPE_REFERENCE && type_size_shift(field->type) == shift)
        field->offset = take(space, shift);
}

static RefRun place_references(FieldSpace *space, const Group *group) {
  RefRun run = {0};
  Field *field;
  for (uint32_t at = 0; (field = next_member(group, &at));) {
    if (field->type != TYPE_REFERENCE) continue;
    align_end(space, type_size_shift(TYPE_REFERENCE));
    if (!run.count++) run.offset = space->end;
    field->offset = space->end;
    space->end += sizeof(Ref);
  }
  return run;
}

static uint32_t run_end(RefRun run) { return run.offset + run.count * sizeof(Ref); }

static RefRun place_group(FieldSpace *space, const Group *group, bool references_first) {
  if (!references_first) place_primitives(space, group);
  RefRun run = place_references(space, group);
  if (references_first) place_primitives(space, group);
  return run;
}

static void pad(FieldSpace *space) { *space = (FieldSpace){.end = space->end + CONTENDED_PADDING}; }

static void add_runs(Class *class, const RefRun added[MAX_NEW_RUNS]) {
  if (!added[0].count && !added[1].count) return;
  Shape *shape = &class->shape;
  uint32_t count = shape->run_count;
  RefRun *runs = META_NEW(&class->lifetime->data, RefRun, count + 1 + (added[1].count != 0));
  if (count) memcpy(runs, shape->runs, count * sizeof(RefRun));
  for (uint32_t i = 0; i < MAX_NEW_RUNS; i++) {
    if (!added[i].count) continue;
    if (count && run_end(runs[count - 1]) == added[i].offset) {
      runs[count - 1].count += added[i].count;
    } else {
      runs[count++] = added[i];
    }
  }
  shape->runs = runs;
  shape->run_count = (uint16_t)count;
}

/* Returns whether any field is contended. */
static bool declare_fields(Class *class) {
  const ClassFile *file = class->file;
  bool any_contended = false;
  class->field_count = file->field_count;
  class->fields = META_NEW(&class->lifetime->data, Field, file->field_count);
  for (uint32_t i = 0; i < file->field_count; i++) {
    Member member = file->fields[i];
    Field *field = &class->fields[i];
    field->holder = class;
    field->name = member_name(file, member);
    field->descriptor = member_descriptor(file, member);
    field->access = member_access(file, member);
    field->type = type_from_letter(field->descriptor->text[0]);
    if (!(class->flags & CLASS_PRIVILEGED)) continue; /* only the JDK's annotations count */
    uint32_t annotations = classfile_vm_annotations(file, member_attributes(member));
    field->is_stable = annotations & ANNOTATION_STABLE;
    if (annotations & ANNOTATION_CONTENDED && !field_is_static(field)) {
      field->offset = AWAITS_PADDING;
      any_contended = true;
    }
  }
  return any_contended;
}

static ShapeKind shape_kind(const Class *class) {
  if (known_is(class, KNOWN_Class)) return SHAPE_EXTENDED; /* its tail has the statics */
  if (known_is(class, KNOWN_SoftReference)) return SHAPE_SOFT_REFERENCE;
  if (known_is(class, KNOWN_WeakReference)) return SHAPE_WEAK_REFERENCE;
  if (known_is(class, KNOWN_FinalReference)) return SHAPE_FINAL_REFERENCE;
  if (known_is(class, KNOWN_PhantomReference)) return SHAPE_PHANTOM_REFERENCE;
  return class->super ? class->super->shape.kind : SHAPE_INSTANCE;
}

/* The referent is placed outside every run, so that the collector does not trace it. */
static void place_referent(Class *class, FieldSpace *space) {
  for (uint32_t i = 0; i < class->field_count; i++)
    if (class->fields[i].name == SYMBOL("referent"))
      class->fields[i].offset = take(space, type_size_shift(TYPE_REFERENCE));
}

static void place_instance_fields(Class *class, Group group, bool any_contended) {
  Shape *shape = &class->shape;
  FieldSpace *space = &class->links->space;
  bool is_contended =
      class->flags & CLASS_PRIVILEGED &&
      classfile_vm_annotations(class->file, class->file->attributes) & ANNOTATION_CONTENDED;
  RefRun added[MAX_NEW_RUNS] = {0};
  if (is_contended) pad(space);
  bool continues = shape->run_count && run_end(shape->runs[shape->run_count - 1]) == space->end;
  added[0] = place_group(space, &group, continues);
  if (any_contended) {
    pad(space);
    group.mark = AWAITS_PADDING;
    added[1] = place_group(space, &group, false);
  }
  if (is_contended || any_contended) pad(space);
  add_runs(class, added);
  shape->instance_bytes = align_up(space->end, OBJECT_ALIGNMENT) + model_word_added_bytes();
  shape_summarize(shape);
}

void fields_build(Class *class) {
  bool any_contended = declare_fields(class);
  FieldSpace *space = &class->links->space;
  *space = class->super ? class->super->links->space : (FieldSpace){.end = sizeof(Object)};
  if (class->super) class->shape = class->super->shape;
  class->shape.kind = shape_kind(class);
  if (class->shape.kind == SHAPE_EXTENDED) space->end = sizeof(ExtendedObject);
  if (known_is(class, KNOWN_Reference)) place_referent(class, space);

  InjectedField wanted[MAX_INJECTED_FIELDS];
  Field injected[MAX_INJECTED_FIELDS];
  uint32_t count = class->loader->kind == LOADER_BOOT ? known_injected_fields(class, wanted) : 0;
  for (uint32_t i = 0; i < count; i++) injected[i] = (Field){.type = wanted[i].type};
  Group group = {class->fields, class->field_count, injected, count, 0, 0};
  place_instance_fields(class, group, any_contended);
  for (uint32_t i = 0; i < count; i++)
    STORE_RELAXED(&known_offsets[wanted[i].field], injected[i].offset);
}

StaticLayout fields_place_statics(Class *class, uint32_t start) {
  FieldSpace space = {.end = start};
  Group group = {class->fields, class->field_count, NULL, 0, ACC_STATIC, 0};
  RefRun run = place_group(&space, &group, true);
  return (StaticLayout){run.count, align_up(space.end, OBJECT_ALIGNMENT)};
}
