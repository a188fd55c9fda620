/* Defining classes. A class is built in private, as a draft, with no lock held, and then published
 * in one step under loading_lock. So loading cannot deadlock in the VM, though a thread that loses
 * a race leaves a useless class in the loader's arena. A dormant class is one that a snapshot holds
 * ready-made; it "wakes" in place of the draft if the bytes and the supertypes are the same. */
#include "runtime/classes/load/define.h"

#include "base/log/log.h"
#include "base/stats.h"
#include "runtime/class_events.h"
#include "runtime/classes/find/user_code.h"
#include "runtime/classes/layout/fields.h"
#include "runtime/classes/layout/hierarchy.h"
#include "runtime/classes/layout/methods.h"
#include "runtime/classes/load/built_in.h"
#include "runtime/classes/load/dictionary.h"
#include "runtime/classes/load/dormant.h"
#include "runtime/classes/load/dormant_writing.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/load/mirror.h"
#include "runtime/classes/load/origins.h"
#include "runtime/classes/load/supertypes.h"
#include "runtime/classes/modules/describe.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/exception.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/metadata/versions.h"
#include "runtime/objects/known_calls.h"
#include "runtime/recording.h"
#include "runtime/threads/monitor.h"

#include <inttypes.h>

/* The metadata of a class, for each byte of its file; an estimate from above. */
enum { METADATA_PER_BYTE = 3 };
enum { MAX_REFUSED_BYTES = 512 * 1024 };

STAT(classes_defined, "classes", "defined");
STAT(class_bytes, "classes", "bytes of class files");

LoaderSettings loader_settings;

PERSISTENT static _Atomic uint64_t hidden_count;

typedef struct Definition {
  Loader *loader;
  Lifetime *lifetime; /* owns the class's metadata, and is unloaded as a whole */
  ClassSource source;
  Storage storage; /* BYTES_BORROWED unless they are the JDK's own; BYTES_IN_IMAGE need no copy */
  const HiddenOptions *hidden; /* NULL for an ordinary class */
  bool is_dry_run;             /* the class is going to be thrown away */
  bool is_transformed;         /* by an agent */
  Extent base_bytes;           /* as in ClassHistory */
} Definition;

/* Whether the class goes unverified. What the boot loader gets from Java code is what the JDK has
 * generated, or an agent has added. */
static bool is_trusted(const Definition *definition) {
  if (definition->hidden && definition->hidden->is_trusted) return true;
  if (loader_settings.verify == VERIFY_ALL) return false;
  return definition->storage != BYTES_BORROWED || definition->loader->kind == LOADER_BOOT ||
         loader_settings.verify == VERIFY_NONE;
}

static DefinitionKind kind_of(const Definition *definition) { /* a dormant class must match it */
  const HiddenOptions *hidden = definition->hidden;
  return (DefinitionKind){.loader = definition->loader->kind,
                          .is_hidden = hidden != NULL,
                          .is_privileged = hidden && hidden->is_privileged,
                          .is_trusted = hidden && hidden->is_trusted,
                          .is_from_image = definition->storage != BYTES_BORROWED};
}

void throw_classfile_error(Thread *thread, const ClassFileError *error) {
  Class *class = loader_load(thread, loader_boot(), symbol_from_text(error->exception));
  if (class) throw_with_cause(thread, class, error->message, NULL);
}

bool loader_allows_any_name(const Loader *loader) {
  return loader->kind < LOADER_APPLICATION && loader_settings.verify != VERIFY_ALL;
}

bool loader_check_name_length(Thread *thread, const char *name) {
  return strlen(name) <= SYMBOL_MAX_LENGTH ||
         fail_with(thread, KNOWN_NoClassDefFoundError,
                   "Class name exceeds maximum length of %d: %s", SYMBOL_MAX_LENGTH, name);
}

static NOINLINE const ClassFile *parse(Thread *thread, const Definition *definition) {
  ClassSource source = definition->source;
  if (source.name && !loader_check_name_length(thread, source.name)) return NULL;
  MetaArena *arena = &definition->lifetime->data;
  if (definition->storage != BYTES_IN_IMAGE)
    source.bytes = meta_copy(arena, source.bytes, source.length);
  const HiddenOptions *hidden = definition->hidden;
  bool is_generated = hidden && (hidden->is_privileged || hidden->is_trusted);
  ParseOptions parse_options = {
      .trusted = is_trusted(definition) && (definition->storage != BYTES_BORROWED || is_generated),
      .preview = loader_settings.preview,
      .lenient_names = loader_allows_any_name(definition->loader),
      .name = source.name,
      .counts_symbols = !definition->lifetime->is_immortal,
  };
  ClassFileError error;
  const ClassFile *file =
      classfile_parse(arena, source.bytes, source.length, parse_options, &error);
  if (!file) throw_classfile_error(thread, &error);
  return file;
}

static Symbol *choose_name(Thread *thread, const Definition *definition, const ClassFile *file) {
  Symbol *own = pool_class_name(file, file->this_class);
  const char *asked = definition->source.name ? definition->source.name : own->text;
  if (definition->hidden) {
    uint64_t suffix = definition->hidden->suffix ?: ++hidden_count;
    char *text = checked_format("%.*s.0x%016" PRIx64, SYMBOL_MAX_LENGTH - 32, asked, suffix);
    Symbol *name = symbol_unique(&definition->lifetime->data, text, strlen(text));
    free(text);
    return name;
  }
  if (!strcmp(asked, own->text)) return own;
  throw_format(thread, KNOWN_NoClassDefFoundError, "%s (wrong name: %s)", asked, own->text);
  return NULL;
}

static uint16_t own_flags(const Definition *definition, const Class *draft) {
  const HiddenOptions *hidden = definition->hidden;
  bool is_privileged = draft->loader->kind <= LOADER_PLATFORM || (hidden && hidden->is_privileged);
  bool is_record = draft->super && known_is(draft->super, KNOWN_Record) &&
                   draft->access & ACC_FINAL &&
                   classfile_attribute_since(draft->file, RECORDS_VERSION, "Record").bytes;
  /* The VM's own lambda forms call what the JDK's reach through method handles. */
  bool is_form = hidden && hidden->is_trusted && known_is(draft->super, KNOWN_MethodHandle);
  return (definition->storage == BYTES_BORROWED ? 0 : CLASS_FROM_IMAGE) |
         (hidden ? CLASS_HIDDEN : 0) | (is_privileged ? CLASS_PRIVILEGED : 0) |
         (is_record ? CLASS_RECORD : 0) | (known_is(draft, KNOWN_Cloneable) ? CLASS_CLONEABLE : 0) |
         (is_form || known_is(draft, KNOWN_MagicAccessorImpl) ? CLASS_MAGIC_ACCESSOR : 0);
}

static COLD bool reject_reserved_name(Thread *thread, const Class *draft) {
  return fail_with(thread, KNOWN_SecurityException,
                   "Class loader (instance of): %s tried to load prohibited package name: %s",
                   loader_describe(draft->loader).text, name_with_dots(draft->package->name).text);
}

static const Dormant *find_dormant(const Definition *definition) {
  ClassSource source = definition->source;
  return dormant_find(kind_of(definition), source.name, source.bytes, source.length);
}

/* Parses the class, unless `dormant` lends its file, and fills in the name, loader and package. */
static bool start_draft(Thread *thread, const Definition *definition, const Dormant *dormant,
                        Class *draft) {
  if (dormant) dormant_lend(dormant, draft);
  const ClassFile *file = draft->file = draft->file ?: parse(thread, definition);
  draft->name = file ? choose_name(thread, definition, file) : NULL;
  if (!draft->name) return false;
  draft->type = TYPE_REFERENCE;
  draft->access = file->access;
  draft->loader = definition->loader;
  draft->package = package_for(draft->loader, draft->name);
  draft->lifetime = definition->lifetime;
  draft->links->kind = kind_of(definition);
  draft->links->kind.is_in_module = class_is_in_named_module(draft);
  draft->links->origin = definition->source.origin;
  draft->links->is_sealed =
      classfile_attribute_since(file, SEALED_VERSION, "PermittedSubclasses").bytes != NULL;
  if (draft->loader->kind <= LOADER_PLATFORM || !name_is_reserved(draft->name->text)) return true;
  return reject_reserved_name(thread, draft);
}

static COLD bool reject_size(Thread *thread, const Class *class) {
  return fail_with(thread, KNOWN_LinkageError,
                   "instances of %s would exceed this VM's limit of %d bytes",
                   class_java_name(class).text, MAX_INSTANCE_BYTES);
}

/* Makes the class from a draft that has its supertypes. */
static Class *complete(Thread *thread, const Definition *definition, Class *draft) {
  MetaArena *arena = &draft->lifetime->cells; /* for what is written as the program runs */
  draft->links = meta_copy(arena, draft->links, sizeof *draft->links);
  draft->flags |= own_flags(definition, draft);
  draft->links->is_trusted = is_trusted(definition) || draft->flags & CLASS_MAGIC_ACCESSOR;
  if (!methods_plan(thread, draft)) return NULL;
  draft->links->awaits_defaults |= draft->links->declares_defaults;

  size_t fixed_bytes = offsetof(Class, vtable);
  Class *class = meta_alloc(arena, fixed_bytes + draft->vtable_length * sizeof(MetaRef));
  memcpy(class, draft, fixed_bytes);
  methods_install(class);
  fields_build(class);
  subtypes_build_tables(class);
  if (class->shape.instance_bytes <= MAX_INSTANCE_BYTES) return class;
  reject_size(thread, class);
  return NULL;
}

static Class *build(Thread *thread, const Definition *definition);

/* Begins again, from the file that the flight recorder needs. That is known only by the superclass.
 */
static COLD Class *build_adapted(Thread *thread, Definition definition, Extent bytes) {
  definition.source.bytes = bytes.start;
  definition.source.length = bytes.size_bytes;
  if (definition.storage == BYTES_IN_IMAGE) definition.storage = BYTES_OF_JDK;
  Class *class = build(thread, &definition);
  free(bytes.start);
  return class;
}

/* Returns the class, not yet published. Unless it was dormant, it has no mirror yet. */
static Class *build(Thread *thread, const Definition *definition) {
  ClassLinks links = {0};
  Class draft = {.links = &links};
  const Dormant *dormant = find_dormant(definition);
  size_t size_bytes = METADATA_PER_BYTE * definition->source.length;
  if (!lifetime_make_room(thread, definition->lifetime->is_immortal, size_bytes) ||
      !start_draft(thread, definition, dormant, &draft) || !supertypes_load(thread, &draft))
    return NULL;
  links.kind.is_users = user_code_includes(&draft, definition->source.place);
  Extent adapted = {0};
  if (recording_may_adapt(&draft))
    adapted =
        recording_adapt_class(&draft, (Extent){(void *)draft.file->bytes, draft.file->length});
  if (adapted.start) return build_adapted(thread, *definition, adapted);
  Class *class = dormant && !definition->is_dry_run ? dormant_wake(dormant, &draft) : NULL;
  if (!class) class = complete(thread, definition, &draft);
  if (!class) return NULL;
  class->links->last_unchecked_step = has_security_manager() ? STEP_NONE : STEP_SUPERTYPES;
  class->links->was_watched = LOAD_RELAXED(&agents_watch_classes);
  return class;
}

static COLD void log_definition(const Class *class, const char *place) {
  log_info(LOG_CLASS_LOAD, "%s source: %s", class_java_name(class).text,
           place ? place : "__JVM_DefineClass__");
}

static void notify_and_log(Thread *thread, Class *class, const Definition *definition) {
  hierarchy_notify_compilers(thread, class);
  stat_add(&classes_defined, 1);
  stat_add(&class_bytes, class->file->length);
  if (log_is_on(LOG_CLASS_LOAD)) log_definition(class, definition->source.place);
}

/* ClassLoader.classes is there for HotSpot's collector, but leak detectors read it too. The JDK's
 * own classes are left out, as they may have been loaded for a snapshot. */
static bool add_to_java_list(Thread *thread, const Class *class) {
  Object *loader = loader_object(class->loader);
  if (loader && !(class->flags & CLASS_FROM_IMAGE))
    known_call(thread, KNOWN_ClassLoader_addClass, loader, class->mirror);
  return !exception_pending(thread);
}

/* With `may_race`, a class that the loader has gained meanwhile is the result, and no error. */
static Class *define(Thread *thread, Definition definition, bool may_race) {
  Loader *loader = definition.loader;
  Class *class = build(thread, &definition);
  if (!class) return NULL;
  bool can_have_mirror = loader->lifetime->root; /* which is NULL early in boot */
  if (can_have_mirror && !mirror_create(thread, class, definition.source.protection_domain))
    return NULL;
  if (definition.base_bytes.start) class_keep_base_bytes(class, definition.base_bytes);
  Class *winner = dictionary_add(thread, loader, class, may_race);
  if (winner != class) return winner;
  if (definition.is_transformed) built_in_note_instrumented(class);
  notify_and_log(thread, class, &definition);
  if (!add_to_java_list(thread, class)) return NULL;
  if (agents_want(AGENT_EVENT_CLASS_LOAD)) agents_post_class_load(thread, class);
  return class;
}

/* Lets the agents see the file, and perhaps replace it, before `proceed` defines the class. */
static Class *transform_and(Thread *thread, Definition definition,
                            Class *(*proceed)(Thread *thread, Definition definition)) {
  if (!agents_want(AGENT_EVENT_CLASS_FILE_LOAD_HOOK)) return proceed(thread, definition);
  ClassSource *source = &definition.source;
  Transformation t = {.loader = definition.loader,
                      .name = source->name,
                      .protection_domain =
                          source->origin ? origin_domain(thread, source->origin, definition.loader)
                                         : source->protection_domain,
                      .bytes = {(void *)source->bytes, source->length}};
  if (exception_pending(thread)) return NULL;
  agents_transform(thread, &t);
  definition.is_transformed =
      t.bytes.size_bytes != source->length ||
      (t.owned[0] && memcmp(t.bytes.start, source->bytes, source->length) != 0);
  if (definition.is_transformed) {
    source->bytes = t.bytes.start;
    source->length = t.bytes.size_bytes;
    definition.storage = BYTES_BORROWED;
  }
  definition.base_bytes = t.base_bytes;
  Class *class = proceed(thread, definition);
  transformation_free(&t);
  return class;
}

static Class *define_racing(Thread *thread, Definition definition) {
  return define(thread, definition, true);
}

Class *define_found_class(Thread *thread, Loader *loader, ClassSource source, Storage storage) {
  Definition definition = {
      .loader = loader, .lifetime = loader->lifetime, .source = source, .storage = storage};
  return transform_and(thread, definition, define_racing);
}

void define_late_mirror(Thread *thread, Class *class) {
  if (mirror_create(thread, class, NULL)) lifetime_keep(thread, class->lifetime, class->mirror);
}

/* A definition that fails leaves its metadata in the loader's arena, and a program may try it again
 * without end. So once a loader has lost MAX_REFUSED_BYTES that way, each of its classes is first
 * built in a spare arena. */
static bool dry_run(Thread *thread, Definition definition) {
  Loader *loader = definition.loader;
  if (loader->refused_bytes < MAX_REFUSED_BYTES) return true;
  definition.lifetime = lifetime_new(true);
  definition.is_dry_run = true;
  Class *class = build(thread, &definition);
  /* For a duplicate, this only throws. */
  if (class && loader_find_loaded(loader, class->name))
    dictionary_add(thread, loader, class, false);
  lifetime_discard(definition.lifetime);
  return !exception_pending(thread);
}

static Class *define_alone(Thread *thread, Definition definition) {
  return dry_run(thread, definition) ? define(thread, definition, false) : NULL;
}

Class *loader_define(Thread *thread, Loader *loader, ClassSource source) {
  Definition definition = {.loader = loader, .lifetime = loader->lifetime, .source = source};
  Object *class_loader = loader_object(loader);
  if (loader->is_serial) monitor_enter(thread, class_loader);
  Class *class = transform_and(thread, definition, define_alone);
  if (!class) loader->refused_bytes += source.length;
  if (loader->is_serial) monitor_exit(thread, class_loader);
  keep_alive(class_loader);
  return class;
}

/* A strong hidden class lives as long as its loader. Any other is a lifetime of its own. */
static bool add_hidden(Thread *thread, Class *class, HiddenOptions hidden) {
  Object *mirror = class->mirror;
  Class *host = hidden.nest_host;
  class->links->nest_host = meta_ref(host ? host : class);
  known_set(mirror, KNOWN_Class_classData, hidden.class_data);
  if (hidden.is_strong && !lifetime_keep(thread, class->lifetime, mirror)) return false;
  mutex_lock(&loading_lock);
  if (!hidden.is_strong)
    lifetime_start(class->lifetime, mirror, &KNOWN_FIELD(Ref, mirror, KNOWN_Class_constants));
  dictionary_register(class);
  mutex_unlock(&loading_lock);
  /* No loader keeps a host that is hidden too. */
  return !host || !(host->flags & CLASS_HIDDEN) || class_add_constant(thread, class, host->mirror);
}

Class *loader_define_hidden(Thread *thread, Loader *loader, ClassSource source,
                            HiddenOptions hidden) {
  Lifetime *lifetime = hidden.is_strong ? loader->lifetime : lifetime_new(false);
  Definition definition = {
      .loader = loader, .lifetime = lifetime, .source = source, .hidden = &hidden};
  Class *class = build(thread, &definition);
  if (!class || !mirror_create(thread, class, source.protection_domain)) {
    if (!hidden.is_strong) lifetime_discard(lifetime);
    return NULL;
  }
  Object *mirror = class->mirror;
  if (!add_hidden(thread, class, hidden)) return NULL;
  notify_and_log(thread, class, &definition);
  if (agents_want(AGENT_EVENT_CLASS_LOAD)) agents_post_class_load(thread, class);
  keep_alive(mirror);
  return class;
}

Class *dormant_define(Thread *thread, const DormantSource *source) {
  DefinitionKind kind = source->kind;
  Loader *loader = dormant_loader(kind.loader, source->name);
  /* A hidden class gets its real name when it wakes. */
  HiddenOptions hidden = {
      .is_privileged = kind.is_privileged, .is_trusted = kind.is_trusted, .suffix = 1};
  Definition definition = {
      .loader = loader,
      .lifetime = loader->lifetime,
      .source = {.name = source->name, .bytes = source->bytes, .length = source->length},
      .storage = kind.is_from_image ? BYTES_OF_JDK : BYTES_BORROWED,
      .hidden = kind.is_hidden ? &hidden : NULL};
  ClassLinks links = {0};
  Class draft = {.links = &links, .super = source->super};
  if (!start_draft(thread, &definition, find_dormant(&definition), &draft)) return NULL;
  links.kind = kind;
  draft.interface_count = draft.file->interface_count;
  if (draft.interface_count) {
    draft.interfaces = meta_copy(&draft.lifetime->data, source->interfaces,
                                 draft.interface_count * sizeof(Class *));
  }
  /* Waking reads these names, and would otherwise write to the pool's page as it interned them. */
  pool_class_name(draft.file, draft.file->super_class);
  for (uint32_t i = 0; i < draft.interface_count; i++)
    pool_class_name(draft.file, classfile_interface(draft.file, i));
  supertypes_inherit(&draft);
  Class *class = complete(thread, &definition, &draft);
  if (!class || !mirror_create(thread, class, NULL)) return NULL;
  return dormant_add(thread, class, source->idle_count) ? class : NULL;
}
