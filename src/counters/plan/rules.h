/* How a counting run treats a method. That depends on the method alone, never on the tier or the
 * processor, which is why counts don't. */
#pragma once

#include "base/files/profile_format.h"
#include "runtime/metadata/class.h"

/* Stamped on profiles. It rises whenever the same program would get other counts. */
#define COUNTING_RULES "2"

/* The classes of tally.jar, whose own work is left out like plumbing. The first has the natives. */
#define API_VM_CLASS "tally/Vm"
#define API_COUNTER_CLASS "tally/Counter"
#define API_SLOT_NAME "slot"
#define API_ADD_NAME "add"
#define API_ADD_DESCRIPTOR "(IJ)J"
#define API_CLASSES API_VM_CLASS, API_COUNTER_CLASS, "tally/Counts", "tally/Tally"

typedef enum Treatment {
  TREAT_COUNTED,
  TREAT_OPAQUE,      /* a native or an intrinsic: one call, and its elements */
  TREAT_TRANSPARENT, /* nothing, though its callees count */
} Treatment;

typedef enum ElementsKind {
  ELEMENTS_NONE,
  ELEMENTS_PARAMETER, /* the int `first` */
  ELEMENTS_LENGTH,    /* of the array `first`; null has none */
  ELEMENTS_RANGE,     /* the int `second` less the int `first` */
} ElementsKind;

/* How many elements an intrinsic is offered, from its parameters. A negative number counts as 0. */
typedef struct Elements {
  uint8_t kind; /* an ElementsKind */
  uint8_t first, second;
} Elements;

/* What a native method returns. */
typedef enum Allocation { ALLOCATES_NOTHING, ALLOCATES_OBJECT, ALLOCATES_TREE } Allocation;

enum { NO_VARIATION = PROFILE_VARIATION_COUNT };

typedef struct CountRule {
  uint8_t treatment;  /* a Treatment */
  uint8_t variation;  /* the ProfileVariation that a call is, or NO_VARIATION */
  uint8_t allocation; /* an Allocation */
  Elements elements;
  bool is_native; /* or replaced by the VM's own function */
  bool is_vm_work;
  bool is_own_initializer; /* the <clinit> of one of the program's classes */
  bool is_region;          /* --only names it */
} CountRule;

CountRule rule_of(const Method *method);
/* Whether an argument of --only names the method. */
bool rule_pattern_matches(const char *pattern, const Method *method);
/* Whether the instruction is tally.jar's call of the native that adds to a named counter. */
bool rule_calls_named_add(const Method *method, uint32_t bci);
bool rule_is_transparent_class(const Class *class);
bool rule_keeps_statistics(const Class *class);
bool class_is_from_jdk(const Class *class);
