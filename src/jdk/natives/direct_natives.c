/* Finds the direct native of a method, for runtime/native.h: a C function of the VM's that compiled
 * code calls in the method's place. A native method's is in one of the DIRECT_NATIVES lists, which
 * the linker joins. That of a method with bytecode is in the list of intrinsics. */
#include "base/options.h"
#include "counters/plan/rules.h"
#include "jdk/entry.h"
#include "jdk/natives/replacements.h"
#include "runtime/class_events.h"
#include "runtime/known/intrinsics.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/native.h"
#include "runtime/threads/park.h"

#include <pthread.h>

extern const DirectNative directs_start[] __asm__("__start_tally_natives") __attribute__((weak));
extern const DirectNative directs_end[] __asm__("__stop_tally_natives") __attribute__((weak));

enum { INDEX_SIZE = 1024 };

/* By method name, probed linearly: positions in the linker's list, counted from 1. */
static uint16_t direct_index[INDEX_SIZE];

static void build_index(void) {
  size_t count = ((uintptr_t)directs_end - (uintptr_t)directs_start) / sizeof(DirectNative);
  ASSERT(count < INDEX_SIZE * 3 / 4, "%zu direct natives need a larger index", count);
  for (size_t i = 0; i < count; i++) {
    uint32_t at = symbol_hash(directs_start[i].name, strlen(directs_start[i].name)) % INDEX_SIZE;
    while (direct_index[at]) at = (at + 1) % INDEX_SIZE;
    direct_index[at] = (uint16_t)(i + 1);
  }
}

static bool direct_matches(const DirectNative *direct, const Method *method, const char *name) {
  return strcmp(direct->name, name) == 0 &&
         strcmp(direct->class_name, method->holder->name->text) == 0 &&
         (!direct->descriptor || strcmp(direct->descriptor, method->descriptor->text) == 0);
}

/* The list's column for the baseline compiler gives an intrinsic's C function, if any. */
#define USUAL NULL /* compiled like any other method */
#define C_CALL(function) function
#define X(class, name, descriptor, jdks, counts, baseline, optimizer) baseline,

static const void *find_replacement(const Method *method) {
  static const void *const column[] = {INTRINSICS(X)};
  /* The last bit of libm's results may depend on the processor, and counts must not. */
  if (options.count && method->holder->name == SYMBOL("java/lang/Math")) return NULL;
  int32_t row = intrinsic_of(method);
  const void *function = row == NO_INTRINSIC ? NULL : column[row];
  return function == thread_spin_wait && !options.takes_turns ? NULL : function;
}

static const void *find_by_name(const Method *method, const char *name, uint32_t hash) {
  for (uint32_t at = hash % INDEX_SIZE; direct_index[at]; at = (at + 1) % INDEX_SIZE) {
    const DirectNative *direct = &directs_start[direct_index[at] - 1];
    if (direct_matches(direct, method, name)) return direct->function;
  }
  return NULL;
}

/* An agent may have put prefixes to the name, in order to wrap the method. */
const void *native_find_direct(const Method *method) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const Class *holder = method->holder;
  if (holder->loader != loader_boot() && holder->name != SYMBOL(API_VM_CLASS)) return NULL;
  if (!(method->access & ACC_NATIVE)) return find_replacement(method);
  if (known_is(holder, KNOWN_VarHandle)) return refuse_access_mode;
  pthread_once(&once, build_index);
  const void *function = find_by_name(method, method->name->text, method->name->hash);
  const char *name = function ? NULL : agents_strip_prefixes(method->name->text);
  return name && name != method->name->text
             ? find_by_name(method, name, symbol_hash(name, strlen(name)))
             : function;
}

void native_do_nothing(void) {}
