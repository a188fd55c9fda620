/* What the files of this folder share. */
#pragma once

#include "classfile/writer.h"
#include "runtime/call_sites/generate.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/loader.h"
#include "runtime/exception.h"

/* A method descriptor with its classes loaded. */
typedef struct Prototype {
  Symbol *descriptor;
  int32_t count;
  Class **parameters;
  Class *result;
} Prototype;

typedef struct Spinner {
  Thread *thread;
  Class *from;
  uint32_t index; /* of the InvokeDynamic entry */
  PoolKey site;
  Symbol *name;   /* the call site's */
  Prototype type; /* likewise */
  Bootstrap bootstrap;
  uint32_t next_argument;
  Arena arena;
  ClassWriter writer;
  Linkage linkage;
} Spinner;

/* Here, false and NULL mean that the site is declined, or else that an exception is pending. */

/* The pool index of the next bootstrap argument; 0 if there is none, or it has another tag. */
uint32_t spinner_next(Spinner *s, PoolTag tag);
bool spinner_is_at_end(const Spinner *s);
/* The text of the next argument, which must be a String. */
char *spinner_next_string(Spinner *s);
bool spinner_load_prototype(Spinner *s, Symbol *descriptor, Prototype *out);
const char *spinner_descriptor(Spinner *s, const Class *class);

/* Whether what an entry does is counted as the program's own. It is marked in the class file, as
 * a snapshot knows a class by its bytes alone. */
typedef enum EntryRole { ENTRY_PLUMBING, ENTRY_COUNTED } EntryRole;

/* Starts the static method that the site will call, which must be the class's first. */
void spinner_begin_entry(Spinner *s, const char *descriptor, EntryRole role);
/* Defines and initializes the class that has been written, and makes its entry the target. It has
 * the loader and the protection domain of `owner`. */
Class *spinner_define(Spinner *s, const Class *owner, HiddenOptions hidden);
/* The same, in the caller's nest. */
Class *spinner_define_nestmate(Spinner *s);

void spin_lambda(Spinner *s);
void spin_flagged_lambda(Spinner *s);
void spin_concatenation(Spinner *s);
void spin_record_method(Spinner *s);
