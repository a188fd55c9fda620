/* Decides how a counting run treats a method, from the lists of the JDK's methods: counted by
 * instruction, opaque (as one call) or transparent (only its callees count). A "variation" is a
 * reason why counts may differ between runs, and a "region" is a method that --only selects. */
#include "counters/plan/rules.h"

#include "base/options.h"
#include "runtime/classes/load/loader.h"
#include "runtime/known/counted.h"
#include "runtime/known/intrinsics.h"
#include "runtime/metadata/class_links.h"
#include "runtime/native.h"

/* A row of a list in runtime/known/counted.h. A NULL text matches any. */
typedef struct MethodRow {
  const char *class, *name, *descriptor;
  uint8_t kind; /* of variation or allocation */
} MethodRow;

#define PLAIN(class, name, descriptor) {class, name, descriptor, 0},
#define VARYING(class, name, descriptor, kind) {class, name, descriptor, PROFILE_VARIATION_##kind},
#define ALLOCATING(class, name, descriptor, kind) {class, name, descriptor, ALLOCATES_##kind},
#define PREFIX(text) text,

/* Each list ends with an empty entry. */
static const MethodRow vm_work[] = {VM_WORK_METHODS(PLAIN){0}};
static const MethodRow socket_waits[] = {SOCKET_WAITS(PLAIN){0}};
static const MethodRow file_openers[] = {FILE_OPENERS(PLAIN){0}};
static const MethodRow allocators[] = {ALLOCATING_NATIVES(ALLOCATING){0}};
static const MethodRow varying[] = {VARYING_METHODS(VARYING){0}};
static const char *const transparent_packages[] = {TRANSPARENT_PACKAGES(PREFIX) NULL};
static const char *const api_classes[] = {API_CLASSES};
static const char *const statistics_keepers[] = {STATISTICS_KEEPERS(PREFIX) NULL};
static const char *const deadline_keepers[] = {DEADLINE_KEEPERS(PREFIX) NULL};

static bool matches(const char *text, const Symbol *symbol) {
  return !text || (text[0] == symbol->text[0] && strcmp(text, symbol->text) == 0);
}

static const MethodRow *find_row(const MethodRow *list, const Method *method) {
  if (method->holder->loader != loader_boot()) return NULL;
  for (; list->class; list++) {
    if (matches(list->name, method->name) && matches(list->class, method->holder->name) &&
        matches(list->descriptor, method->descriptor))
      return list;
  }
  return NULL;
}

static bool has_prefix(const Class *class, const char *const *prefixes) {
  while (*prefixes && !starts_with(class->name->text, *prefixes)) prefixes++;
  return *prefixes != NULL;
}

bool rule_is_transparent_class(const Class *class) {
  for (size_t i = 0; i < COUNT_OF(api_classes); i++)
    if (matches(api_classes[i], class->name)) return true;
  return has_prefix(class, transparent_packages);
}

static bool is_transparent(const Method *method) {
  return method->kind != METHOD_DECLARED || (method->annotations & ANNOTATION_LAMBDA_FORM) ||
         rule_is_transparent_class(method->holder);
}

/* The `counts` column of the list of intrinsics, and the words that it is written in. */
typedef struct IntrinsicRule {
  enum { NEVER, ALWAYS, WHEN_CANDIDATE } is_one_call;
  Elements elements;
} IntrinsicRule;

#define USUAL .is_one_call = NEVER
#define ONE_CALL .is_one_call = ALWAYS
#define IF_CANDIDATE .is_one_call = WHEN_CANDIDATE
#define PARAMETER(index) ONE_CALL, .elements = {ELEMENTS_PARAMETER, index, 0}
#define LENGTH(index) ONE_CALL, .elements = {ELEMENTS_LENGTH, index, 0}
#define RANGE(from, to) ONE_CALL, .elements = {ELEMENTS_RANGE, from, to}
#define COUNTS(class, name, descriptor, jdks, counts, ...) {counts},

/* NULL unless the method is an intrinsic that counts as one call. */
static const IntrinsicRule *intrinsic_rule(const Method *method) {
  static const IntrinsicRule column[] = {INTRINSICS(COUNTS)};
  int32_t row = intrinsic_of(method);
  if (row == NO_INTRINSIC || column[row].is_one_call == NEVER) return NULL;
  bool is_candidate = method->annotations & ANNOTATION_INTRINSIC_CANDIDATE;
  return column[row].is_one_call == ALWAYS || is_candidate ? &column[row] : NULL;
}

static bool is_native(const Method *method) {
  return (method->access & ACC_NATIVE) ||
         ((method->annotations & ANNOTATION_INTRINSIC_CANDIDATE) && native_find_direct(method));
}

static bool is_pinned(ProfileVariation kind) {
  if (kind == PROFILE_VARIATION_CLOCK) return options.count_fixed_clock;
  return (kind == PROFILE_VARIATION_WAIT || kind == PROFILE_VARIATION_RACE) && options.takes_turns;
}

/* The system lays a process out at random, and a JNI library hands its addresses out as longs. */
static bool may_return_address(const Method *method) {
  return (method->access & ACC_NATIVE) && method_signature(method)->result == TYPE_LONG &&
         !class_is_from_jdk(method->holder) && !rule_is_transparent_class(method->holder);
}

static uint8_t variation_of(const Method *method) {
  if (may_return_address(method)) return PROFILE_VARIATION_ADDRESS;
  if (find_row(file_openers, method)) return PROFILE_VARIATION_ENTROPY;
  const MethodRow *listed = find_row(varying, method);
  return listed && !is_pinned(listed->kind) ? listed->kind : NO_VARIATION;
}

/* A descriptor, if the pattern has one, is taken literally: its brackets are no wildcards. */
bool rule_pattern_matches(const char *pattern, const Method *method) {
  if (!matches(strchr(pattern, '('), method->descriptor)) return false;
  char *names = checked_format("%.*s", (int)strcspn(pattern, "("), pattern);
  bool is_match = options_pattern_matches(names, method->holder->name->text, method->name->text);
  free(names);
  return is_match;
}

static bool is_region(const Method *method) {
  const OptionTexts *pattern = options.count_only;
  while (pattern && !rule_pattern_matches(pattern->text, method)) pattern = pattern->next;
  return pattern != NULL;
}

/* A library may implement the user's interface, but what extends the user's class is the user's. */
bool rule_stays_in_users_code(const Method *method, bool is_dispatched) {
  return class_definition_kind(method->holder).is_users && !is_transparent(method) &&
         !(is_dispatched && method->holder->access & ACC_INTERFACE);
}

/* Only the packages under java/ are closed to other loaders. */
static bool is_listed_jdk_class(const Class *class, const char *const *prefixes) {
  return class->flags & CLASS_PRIVILEGED && has_prefix(class, prefixes);
}

static bool keeps_deadlines(const Class *class) {
  return options.takes_turns && is_listed_jdk_class(class, deadline_keepers) &&
         class->name != SYMBOL(LOCAL_RANDOM);
}

CountRule rule_of(const Method *method) {
  const IntrinsicRule *intrinsic = intrinsic_rule(method);
  const MethodRow *allocator = find_row(allocators, method);
  bool is_opaque = intrinsic || is_native(method);
  bool is_initializer = method->name == SYMBOL("<clinit>");
  bool is_own_initializer = /* the program's; any other initializer is the VM's work */
      is_initializer && !class_is_from_jdk(method->holder) && !is_transparent(method);
  return (CountRule){
      .treatment = !intrinsic && is_transparent(method) ? TREAT_TRANSPARENT
                   : is_opaque                          ? TREAT_OPAQUE
                                                        : TREAT_COUNTED,
      .variation = variation_of(method),
      .elements = intrinsic ? intrinsic->elements : (Elements){0},
      .is_native = is_native(method),
      .opens_file = find_row(file_openers, method),
      .keeps_statistics = is_listed_jdk_class(method->holder, statistics_keepers),
      .keeps_deadlines = keeps_deadlines(method->holder),
      .is_vm_work = (is_initializer && !is_own_initializer) || find_row(vm_work, method),
      .is_own_initializer = is_own_initializer,
      .is_users = rule_stays_in_users_code(method, false),
      .is_region = is_region(method),
      .allocation = allocator ? allocator->kind : ALLOCATES_NOTHING,
  };
}

bool rule_calls_named_add(const Method *method, uint32_t bci) {
  Bytecode code;
  if (method->holder->name != SYMBOL(API_COUNTER_CLASS) || !method_bytecode(method, &code) ||
      code.bytes[bci] != OP_invokestatic)
    return false;
  uint32_t index = instruction_pool_index(code.bytes, bci);
  return pool_member_name(code.file, index) == SYMBOL(API_ADD_NAME) &&
         pool_member_descriptor(code.file, index) == SYMBOL(API_ADD_DESCRIPTOR);
}

bool rule_waits_on_socket(const Method *method) {
  return options.takes_turns && find_row(socket_waits, method);
}

/* The JDK's tools belong to the application's loader. */
bool class_is_from_jdk(const Class *class) {
  return class->flags & CLASS_PRIVILEGED || class_is_in_jdk_module(class);
}
