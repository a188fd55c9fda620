/* The searches for methods that resolution (JVMS 5.4.3.3) and selection (5.4.6) share. They make no
 * checks, and need no lock. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Whether the method takes part in overriding. */
static inline bool method_is_virtual(const Method *method) {
  return !(method->access & (ACC_STATIC | ACC_PRIVATE)) && method->name->text[0] != '<';
}

/* The maximally-specific superinterface methods of a class (JVMS 5.4.3.3). */
typedef struct InterfaceMethods {
  Method *any;      /* NULL if there are none */
  Method *concrete; /* one that is not abstract, if there is any */
  Method *rival;    /* a second such method, which makes a call ambiguous */
} InterfaceMethods;

InterfaceMethods members_most_specific(const Class *class, const Symbol *name,
                                       const Symbol *descriptor);
/* The first method that the class or a superclass declares without any of the flags `excluded`. An
 * interface has only the public instance methods of Object. */
Method *members_find_inherited(const Class *class, const Symbol *name, const Symbol *descriptor,
                               uint16_t excluded);
