/* What the VM's stand-ins for bootstrap methods share. Each checks an invokedynamic's arguments,
 * and writes a class whose first method, the entry, is what the site will call. The class is not
 * verified, so a generator declines any site of which it is not sure. Here, false and NULL mean
 * that the site is declined, or else that an exception is pending. */
#pragma once

#include "classfile/writer.h"
#include "runtime/call_sites/generate.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/loader.h"
#include "runtime/exception.h"

#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"

/* A method descriptor with its classes loaded. */
typedef struct Prototype {
  Symbol *descriptor;
  int32_t count;
  Class **parameters;
  Class *result;
} Prototype;

typedef struct SiteGenerator {
  Thread *thread;
  Class *from;
  Class *pool;    /* in which the site's constants are: see method_pool */
  uint32_t index; /* of the InvokeDynamic entry */
  PoolKey site;
  Symbol *name;   /* the call site's */
  Prototype type; /* likewise */
  Bootstrap bootstrap;
  uint32_t next_argument;
  Arena arena;
  ClassWriter writer;
  Linkage linkage;
} SiteGenerator;

/* The pool index of the next bootstrap argument; 0 if there is none, or it has another tag. */
uint32_t generator_next(SiteGenerator *g, PoolTag tag);
bool generator_is_at_end(const SiteGenerator *g);
/* The text of the next argument, which must be a String. */
char *generator_next_string(SiteGenerator *g);
bool generator_load_prototype(SiteGenerator *g, Symbol *descriptor, Prototype *out);
const char *generator_descriptor(SiteGenerator *g, const Class *class);

/* Whether what an entry does is counted as the program's own. It is marked in the class file, as
 * a snapshot knows a class by its bytes alone. */
typedef enum EntryRole { ENTRY_UNCOUNTED, ENTRY_COUNTED } EntryRole;

/* Starts the static method that the site will call, which must be the class's first. */
void generator_begin_entry(SiteGenerator *g, const char *descriptor, EntryRole role);
/* Defines and initializes the class that has been written, and makes its entry the target. It has
 * the loader and the protection domain of `owner`. */
Class *generator_define(SiteGenerator *g, const Class *owner, HiddenOptions hidden);
/* The same, in the caller's nest. */
Class *generator_define_nestmate(SiteGenerator *g);

/* One for each bootstrap method. They leave `linkage` empty to decline. */
void generate_lambda(SiteGenerator *g);
void generate_flagged_lambda(SiteGenerator *g);
void generate_concatenation(SiteGenerator *g);
void generate_record_method(SiteGenerator *g);
