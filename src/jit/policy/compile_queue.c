/* The compiler thread's loop, and the array of requests that it serves. */
#include "jit/policy/compile_queue.h"

#include "base/os/os.h"
#include "base/spare_memory.h"
#include "base/stats.h"
#include "jit/code/print.h"
#include "jit/policy/hot_code.h"
#include "jit/policy/optimize.h"
#include "jit/policy/tiering.h"
#include "runtime/threads/thread_list.h"

STAT(quick_count, "optimizer", "quick compilations");
STAT(quick_bytes, "optimizer", "quick: bytes of bytecode");
STAT(quick_ns, "optimizer", "quick: nanoseconds");
STAT(full_count, "optimizer", "full compilations");
STAT(full_bytes, "optimizer", "full: bytes of bytecode");
STAT(full_ns, "optimizer", "full: nanoseconds");
STAT(peak_count, "optimizer", "peak compilations");
STAT(peak_bytes, "optimizer", "peak: bytes of bytecode");
STAT(peak_ns, "optimizer", "peak: nanoseconds");
STAT(osr_count, "optimizer", "compilations for a loop");

static const struct {
  Stat *count, *bytes, *ns;
} stats_of[] = {[MODE_QUICK] = {&quick_count, &quick_bytes, &quick_ns},
                [MODE_FULL] = {&full_count, &full_bytes, &full_ns},
                [MODE_PEAK] = {&peak_count, &peak_bytes, &peak_ns}};

/* A request that finds the queue full is dropped. A method that stays hot asks again. */
enum { CAPACITY = 256 };

/* The lock is never held across a safepoint, and its waiters let collections pass. */
static Mutex lock;
static Condition has_request, has_served;
static CompileRequest requests[CAPACITY], current;
static uint32_t request_count;
static bool is_started, has_thread;
static _Atomic int64_t busy_ns;

static bool is_same(const CompileRequest *a, const CompileRequest *b) {
  return a->method == b->method && a->osr_bci == b->osr_bci;
}

static CompileRequest *find(const CompileRequest *like) {
  for (uint32_t i = 0; i < request_count; i++) {
    if (is_same(&requests[i], like)) return &requests[i];
  }
  return is_same(&current, like) ? &current : NULL;
}

/* A program can do without optimized code, so it is the first thing to go when anything is short.
 * A method that stays hot asks again. */
static bool can_afford_compiling(void) {
  return code_space_is_roomy() && !metaspace_is_exhausted() && spare_memory_refill();
}

static void serve(Thread *thread, CompileRequest request) { /* a later mode ranks higher */
  const Optimized *present = optimized_find(request.method, request.osr_bci);
  if ((present && present->mode >= request.mode) || !can_afford_compiling()) return;
  if (method_is_marked(request.method)) return; /* by a debugger, since it asked */
  print_profile(request.method);
  int64_t start_ns = os_monotonic_ns();
  Compilation c = {.graph = {.method = request.method, .osr_bci = request.osr_bci},
                   .mode = (uint8_t)request.mode};
  /* Constants are folded for all threads, whatever mode native code has left on this one. */
  FloatMode own_mode = cpu_swap_float_mode(JAVA_FLOAT_MODE);
  tiering_on_compiled(&c, optimize(thread, &c));
  cpu_swap_float_mode(own_mode);
  stat_add(stats_of[request.mode].count, 1);
  stat_add(stats_of[request.mode].bytes, c.bytecode_bytes);
  stat_add(&osr_count, request.osr_bci != NO_OSR);
  int64_t spent_ns = os_monotonic_ns() - start_ns;
  stat_add(stats_of[request.mode].ns, (uint64_t)spent_ns);
  busy_ns += spent_ns;
  if (c.needs_peak) hot_code_restart();
}

int64_t compile_queue_busy_ns(void) { return busy_ns; }

/* False if a sample has come due first. */
static bool wait_for_request(Thread *thread) {
  VmSegment segment;
  thread_begin_safe(thread, &segment); /* collections may run meanwhile */
  mutex_lock(&lock);
  while (request_count == 0 && condition_wait(&has_request, &lock, hot_code_deadline_ns()))
    continue;
  bool has_any = request_count > 0;
  mutex_unlock(&lock);
  thread_end_safe(thread, &segment);
  return has_any;
}

static void look_for_hot_code(Thread *thread) {
  const Optimized *hot = hot_code_sample(thread);
  if (hot)
    compile_queue_add(thread, (CompileRequest){hot->method, hot->osr_bci, MODE_PEAK, 0}, false);
}

static void run(Thread *thread) {
  for (;;) {
    if (!wait_for_request(thread)) look_for_hot_code(thread);
    mutex_lock(&lock);
    if (request_count == 0) { /* or a collection has swept it away */
      mutex_unlock(&lock);
      continue;
    }
    CompileRequest *best = requests;
    for (uint32_t i = 1; i < request_count; i++) {
      if (requests[i].urgency > best->urgency) best = &requests[i];
    }
    CompileRequest request = current = *best;
    *best = requests[--request_count];
    mutex_unlock(&lock);

    serve(thread, request);

    mutex_lock(&lock);
    current.method = NULL;
    condition_broadcast(&has_served);
    mutex_unlock(&lock);
  }
}

static void wait_until_served(Thread *thread, const CompileRequest *request) {
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  mutex_lock(&lock);
  while (find(request) && has_thread) condition_wait(&has_served, &lock, NO_DEADLINE);
  mutex_unlock(&lock);
  thread_end_safe(thread, &segment);
}

/* Without the thread, the program goes on in the baseline. */
static void start_thread(void) {
  bool has_started = thread_start_service("Tally compiler", run);
  mutex_lock(&lock);
  has_thread = has_started;
  condition_broadcast(&has_served);
  mutex_unlock(&lock);
}

void compile_queue_add(Thread *thread, CompileRequest request, bool waits) {
  mutex_lock(&lock);
  bool is_first = !is_started;
  if (is_first) is_started = has_thread = true;
  CompileRequest *earlier = find(&request);
  if (earlier) {
    earlier->urgency += request.urgency;
    earlier->mode = MAX(earlier->mode, request.mode);
  } else if (request_count < CAPACITY && has_thread) {
    requests[request_count++] = request;
    condition_signal(&has_request);
  }
  mutex_unlock(&lock);
  if (is_first) start_thread();
  if (waits) wait_until_served(thread, &request);
}

void compile_queue_clear(void) {
  mutex_lock(&lock);
  request_count = 0;
  condition_broadcast(&has_served);
  mutex_unlock(&lock);
}

void compile_queue_sweep(const Collection *collection) {
  mutex_lock(&lock);
  for (uint32_t i = request_count; i-- > 0;) {
    if (!collection_survivor(collection, class_keeper(method_pool(requests[i].method))))
      requests[i] = requests[--request_count];
  }
  mutex_unlock(&lock);
}
