/* Links javac's invokedynamic sites (lambdas, concatenation, records) to a small generated class,
 * in place of running their bootstrap methods. The site calls its first method, the "entry". */
#include "base/options.h"
#include "base/stats.h"
#include "runtime/call_sites/generator.h"
#include "runtime/classes/link/member_access.h"
#include "runtime/classes/load/origins.h"
#include "runtime/invoke/method_type.h"
#include "runtime/metadata/versions.h"

#define ENTRY_NAME "<site>"
/* A class is named after its site, and not by a counter, so that the name is the same whenever it
 * is made. This sets such suffixes apart from those of other hidden classes. */
#define SUFFIX_BASE (UINT64_C(1) << 32)

STAT(sites_generated, "invokedynamic", "sites linked by the VM");

/* ---- Reading the site ---- */

bool generator_is_at_end(const SiteGenerator *g) {
  return g->next_argument == g->bootstrap.argument_count;
}

uint32_t generator_next(SiteGenerator *g, PoolTag tag) {
  if (generator_is_at_end(g)) return 0;
  uint32_t index = read_u16(g->bootstrap.arguments + (size_t)2 * g->next_argument++);
  return pool_tag(g->pool->file, index) == tag ? index : 0;
}

char *generator_next_string(SiteGenerator *g) {
  const ClassFile *file = g->pool->file;
  uint32_t index = generator_next(g, CONSTANT_String);
  if (!index) return NULL;
  uint32_t length = 0;
  const char *bytes = pool_utf8_bytes(file, pool_first(file, index), &length);
  return memcpy(arena_alloc(&g->arena, length + 1), bytes, length);
}

bool generator_load_prototype(SiteGenerator *g, Symbol *descriptor, Prototype *out) {
  int32_t count = signature_of(descriptor)->parameter_count;
  Class **classes = ARENA_NEW(&g->arena, Class *, count + 1);
  const char *cursor = descriptor->text + 1;
  for (int32_t i = 0; i <= count; i++) {
    if (i == count) cursor++;
    classes[i] = method_type_next_class(g->thread, g->from, &cursor);
    if (!classes[i]) return false;
  }
  *out = (Prototype){descriptor, count, classes, classes[count]};
  return true;
}

const char *generator_descriptor(SiteGenerator *g, const Class *class) {
  if (class_is_primitive(class)) return arena_format(&g->arena, "%c", type_letter(class->type));
  return class_is_array(class) ? class->name->text
                               : arena_format(&g->arena, "L%s;", class->name->text);
}

/* ---- Defining the class ---- */

/* Profiles leave out an ENTRY_UNCOUNTED, as they do the JDK's lambda forms. */
void generator_begin_entry(SiteGenerator *g, const char *descriptor, EntryRole role) {
  writer_begin_marked_method(
      &g->writer, ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, ENTRY_NAME, descriptor,
      role == ENTRY_UNCOUNTED ? LAMBDA_FORM_ANNOTATION : FORCE_INLINE_ANNOTATION);
}

Class *generator_define(SiteGenerator *g, const Class *owner, HiddenOptions hidden) {
  Bytes file = writer_finish(&g->writer);
  if (!file.count) return NULL;
  Name place = class_java_name(g->from);
  ClassSource source = {.name = g->writer.name,
                        .bytes = file.items,
                        .length = file.count,
                        .protection_domain = class_domain_now(owner),
                        .place = place.text,
                        .origin = owner->links->origin};
  hidden.is_trusted = true; /* so it is not verified */
  hidden.suffix = SUFFIX_BASE + g->site.value;
  Class *class = loader_define_hidden(g->thread, owner->loader, source, hidden);
  if (!class) return NULL;
  g->linkage.target_mirror = class->mirror;
  if (!class_initialize(g->thread, class)) return NULL;
  g->linkage.target = &class->methods[0];
  stat_add(&sites_generated, 1);
  return class;
}

Class *generator_define_nestmate(SiteGenerator *g) {
  HiddenOptions hidden = {.nest_host = class_nest_host(g->thread, g->from), .is_strong = true};
  if (!hidden.nest_host) return NULL;
  return generator_define(g, g->from, hidden);
}

/* ---- Recognizing bootstrap methods ---- */

typedef struct Bootstrapper {
  const char *class, *name, *descriptor;
  void (*generate)(SiteGenerator *g);
} Bootstrapper;

#define INVOKE "java/lang/invoke/"
#define FIRST_PARAMETERS "(L" INVOKE "MethodHandles$Lookup;Ljava/lang/String;"
#define SITE_DESCRIPTOR(more) FIRST_PARAMETERS "L" INVOKE "MethodType;" more ")L" INVOKE "CallSite;"

/* Only the JDK can define classes in java.lang, so their names are proof enough. */
static const Bootstrapper bootstrappers[] = {
    {INVOKE "LambdaMetafactory", "metafactory",
     SITE_DESCRIPTOR("L" INVOKE "MethodType;L" INVOKE "MethodHandle;L" INVOKE "MethodType;"),
     generate_lambda},
    {INVOKE "LambdaMetafactory", "altMetafactory", SITE_DESCRIPTOR("[Ljava/lang/Object;"),
     generate_flagged_lambda},
    {INVOKE "StringConcatFactory", "makeConcatWithConstants",
     SITE_DESCRIPTOR("Ljava/lang/String;[Ljava/lang/Object;"), generate_concatenation},
    {"java/lang/runtime/ObjectMethods", "bootstrap",
     FIRST_PARAMETERS "L" INVOKE "TypeDescriptor;Ljava/lang/Class;Ljava/lang/String;[L" INVOKE
                      "MethodHandle;)Ljava/lang/Object;",
     generate_record_method},
};

static const Bootstrapper *recognize(const ClassFile *file, uint32_t handle) {
  uint32_t method = pool_second(file, handle);
  if (pool_first(file, handle) != REF_invokeStatic || pool_tag(file, method) != CONSTANT_Methodref)
    return NULL;
  for (const Bootstrapper *b = bootstrappers; b < bootstrappers + COUNT_OF(bootstrappers); b++) {
    if (strcmp(pool_member_name(file, method)->text, b->name) == 0 &&
        strcmp(pool_class_name(file, pool_first(file, method))->text, b->class) == 0 &&
        strcmp(pool_member_descriptor(file, method)->text, b->descriptor) == 0)
      return b;
  }
  return NULL;
}

Linkage generate_call_site(Thread *thread, Class *from, uint32_t index, PoolKey site) {
  const ClassFile *file = from->file;
  Bootstrap bootstrap = classfile_bootstrap(file, pool_first(file, index));
  const Bootstrapper *known = options.spin ? recognize(file, bootstrap.method_handle) : NULL;
  if (!known) return (Linkage){0}; /* as always with -Xtally:spin=off; the bootstrap method runs */
  SiteGenerator g = {.thread = thread,
                     .from = class_of_pool(from),
                     .pool = from,
                     .index = index,
                     .site = site,
                     .name = pool_member_name(file, index),
                     .bootstrap = bootstrap};
  g.writer.arena = &g.arena;
  if (generator_load_prototype(&g, pool_member_descriptor(file, index), &g.type))
    known->generate(&g);
  arena_free(&g.arena);
  return g.linkage;
}

bool call_site_target_is_generated(const Method *target) {
  return target->name == SYMBOL(ENTRY_NAME);
}
