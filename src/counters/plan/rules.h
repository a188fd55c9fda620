/* The counting rules: how a counting run treats each method. The treatment depends on the method
 * alone, never on the tier or the processor, which is why the counts do not either. The lists of
 * the JDK's methods are in runtime/known/. Nothing here collects or throws. */
#pragma once

#include "base/files/profile_format.h"
#include "runtime/metadata/class.h"

/* The version of the rules, which each profile records. It rises whenever the same program would
 * get other counts. */
#define COUNTING_RULES "3"

/* The classes of tally.jar, which are transparent. The first has the native methods. */
#define API_VM_CLASS "tally/Vm"
#define API_COUNTER_CLASS "tally/Counter"
#define API_SLOT_NAME "slot"
#define API_ADD_NAME "add"
#define API_ADD_DESCRIPTOR "(IJ)J"
#define API_CLASSES API_VM_CLASS, API_COUNTER_CLASS, "tally/Counts", "tally/Tally"

typedef enum Treatment {
  TREAT_COUNTED,
  TREAT_OPAQUE,      /* a native or an intrinsic: counts one call, and its elements */
  TREAT_TRANSPARENT, /* counts nothing, though its callees count: java.lang.invoke, say */
} Treatment;

typedef enum ElementsKind {
  ELEMENTS_NONE,
  ELEMENTS_PARAMETER, /* the value of the int parameter `first` */
  ELEMENTS_LENGTH,    /* the length of the array parameter `first`; 0 for null */
  ELEMENTS_RANGE,     /* the int parameter `second` less the int parameter `first` */
} ElementsKind;

/* How to compute from an intrinsic's arguments how many array elements it works on. A negative
 * number counts as 0. */
typedef struct Elements {
  uint8_t kind; /* an ElementsKind */
  uint8_t first, second;
} Elements;

/* Whether a native method returns a new object, or a new array of new arrays. */
typedef enum Allocation { ALLOCATES_NOTHING, ALLOCATES_OBJECT, ALLOCATES_TREE } Allocation;

enum { NO_VARIATION = PROFILE_VARIATION_COUNT };

typedef struct CountRule {
  uint8_t treatment;  /* a Treatment */
  uint8_t variation;  /* why a call can make runs differ: a ProfileVariation, or NO_VARIATION */
  uint8_t allocation; /* an Allocation */
  Elements elements;
  bool is_native;  /* or replaced by the VM's own function */
  bool opens_file; /* its variation holds only if parameter 1 names a random device */
  bool keeps_statistics, keeps_deadlines; /* then reading the clock is no variation */
  bool is_vm_work;         /* it and its callees count for the VM, as class loading does */
  bool is_own_initializer; /* the <clinit> of a class that is not the JDK's */
  bool is_users;           /* in the user's code, to which libraries' work is charged */
  bool is_region;          /* a pattern of --only matches the method */
} CountRule;

CountRule rule_of(const Method *method);
/* Whether a call of the method, or with `is_dispatched` of any that overrides it, runs the user's
 * code, and so needs no account. */
bool rule_stays_in_users_code(const Method *method, bool is_dispatched);
/* Whether an argument of --only names the method. */
bool rule_pattern_matches(const char *pattern, const Method *method);
/* Whether the instruction is tally.jar's call of the native that adds to a named counter. */
bool rule_calls_named_add(const Method *method, uint32_t bci);
bool rule_is_transparent_class(const Class *class);
/* Whether the repeatable schedule is to be told of calls of the native method. */
bool rule_waits_on_socket(const Method *method);
bool class_is_from_jdk(const Class *class);
