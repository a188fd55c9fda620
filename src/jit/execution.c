/* The runtime's way into compiled code (runtime/execution.h): calling a Java method from C, turning
 * a fault into an exception, and passing the collector's and the loader's events on. */
#include "jit/baseline/baseline.h"
#include "jit/code/link.h"
#include "jit/deopt/optimized.h"
#include "jit/deopt/records.h"
#include "jit/entry_points.h"
#include "jit/policy/compile_queue.h"
#include "jit/policy/optimize.h"
#include "runtime/exception.h"
#include "runtime/frame_clearing.h"
#include "runtime/threads/safepoint.h"

#include <errno.h>

/* No object is larger than this unmapped stretch at the bottom of the address space, unless it is
 * an array, and an array's length is read first. */
#define NULL_ZONE_BYTES MB

void execution_init(void) {
  if (code_space_commit(0)) return;
  if (errno == EACCES || errno == EPERM)
    fatal("the system forbids memory that is writable and executable, which compiled code needs: "
          "allow it, as with SELinux's execmem or systemd's MemoryDenyWriteExecute=no");
  fatal_no_memory("compiled code");
}

void execution_bootstrap(void) { stubs_generate(); }

void execution_wind_down(void) { compile_queue_clear(); }

void execution_attach(Thread *thread) {
  thread->vm_base = stubs_vm_base(); /* generated code finds C functions from here */
  thread->sample_state = (uint32_t)((uintptr_t)thread >> 4); /* seeds the sampling of profiles */
}

/* The bits that a general register has when it holds `value`. */
static uintptr_t register_bits(Type type, Value value) {
  return type == TYPE_INT ? (uintptr_t)(intptr_t)value.i : (uintptr_t)value.j;
}

/* Returns how many arguments go on the stack. */
static uint32_t place_arguments(const Method *method, const Value *arguments, CallImage *image,
                                Value *stack) {
  const Signature *signature = method_signature(method);
  ArgumentCursor cursor = {0};
  for (int i = method_is_static(method) ? 0 : -1; i < signature->parameter_count; i++) {
    Type type = i < 0 ? TYPE_REFERENCE : type_on_stack(signature->parameters[i]);
    Value value = *arguments++;
    if (convention_outgoing(&cursor, type).kind == OPERAND_MEMORY) {
      stack[cursor.stack_count - 1] = value;
    } else if (type_is_floating(type)) {
      image->registers.floating[cursor.float_count - 1] = value;
    } else {
      image->registers.general[cursor.general_count - 1] = register_bits(type, value);
    }
  }
  return cursor.stack_count;
}

static Value result_of(const CallImage *image) {
  Type type = type_on_stack(method_signature(image->method)->result);
  if (type == TYPE_VOID) return long_value(0);
  if (type_is_floating(type)) return image->registers.floating[0];
  uintptr_t bits = image->registers.general[0];
  return type == TYPE_INT ? int_value((int32_t)bits) : long_value((int64_t)bits);
}

static ALWAYS_INLINE void call_image(Thread *thread, CallImage *image) {
  VmSegment segment;
  thread_push_segment(thread, &segment); /* notes the C frames, for the conservative scan */
  /* C fills in strings, boxes and mirrors with no constructor, and so without the fence that ends
   * one. Java may publish them by a plain store, so every way from C into Java has that fence. */
  atomic_thread_fence(memory_order_release);
  FloatMode callers_mode = cpu_swap_float_mode(JAVA_FLOAT_MODE);
  stubs.call_java(thread, image);
  cpu_swap_float_mode(callers_mode);
  thread_pop_segment(thread, &segment);
}

void execution_call_image(Thread *thread, CallImage *image) { call_image(thread, image); }

Value execution_call(Thread *thread, Method *method, const Value *arguments) {
  IF_CHECKED(checked_may_collect());
  CLEARED_ARRAY(Value, stack, method_signature(method)->parameter_count + 2U);
  CallImage image = {.method = method, .stack = stack};
  uint32_t stack_count = place_arguments(method, arguments, &image, stack);
  image.stack_bytes = align_up((uintptr_t)stack_count * WORD_BYTES, FRAME_ALIGNMENT);

  /* A native method's stub makes no check of its own. */
  if ((uintptr_t)stack < thread->stack_limit) {
    thread_poll(thread, (uintptr_t)stack);
    if (exception_pending(thread)) return long_value(0);
  }
  call_image(thread, &image);
  return exception_pending(thread) ? long_value(0) : result_of(&image);
}

bool execution_handle_fault(UNUSED Thread *thread, void *context, const void *address) {
  void *pc = NULL;
  void *fp = NULL;
  cpu_signal_frame(context, &pc, &fp);
  const Code *code = code_at((char *)pc + 1); /* these take a return address, hence the + 1 */
  const Site *site = code ? code_find_site(code, (char *)pc + 1) : NULL;
  if (!site) return false; /* a site is a recorded place at which a frame can stop */
  const uint8_t *end = code->instructions + site->offset;
  if (site->kind == SITE_FAULT_EXIT && (const uint8_t *)pc >= end - site->access_bytes) {
    SiteRecord record = record_of_site_at(code, (uint32_t)(site - code_sites(code)));
    cpu_signal_jump(context, code_address(code, record.handler_offset));
    return true;
  }
  bool is_of_null = (uintptr_t)address < NULL_ZONE_BYTES;
  bool is_optimized = code->kind == CODE_OPTIMIZED;
  bool is_expected = is_optimized ? trap_expects_fault(code, site, pc, is_of_null)
                                  : is_of_null && baseline_expects_fault(code, site);
  if (!is_expected) return false;
  target_call_from_signal(context, is_optimized ? stubs.trap : stubs.runtime[CALL_slow_throw_null]);
  return true;
}

bool execution_describe(const void *pc, Name *out) {
  const Code *code = code_at((const char *)pc + 1);
  if (!code) return false;
  snprintf(out->text, sizeof out->text, "%.480s+%td",
           code->method ? method_full_name(code->method).text : "stubs",
           (const uint8_t *)pc - code->instructions);
  return true;
}

void execution_sweep(Collection *collection) {
  compile_queue_sweep(collection);
  link_sweep(collection);
  optimized_sweep(collection);
}

/* Baseline code holds no reference, and assumes nothing that could cease to be true. */
void execution_trace_roots(Collection *collection, uint32_t lag) {
  optimized_trace_roots(collection, lag);
  optimize_trace_roots(collection);
}

static bool is_obsolete(const Method *method, UNUSED void *context) { return method->is_obsolete; }

void execution_methods_replaced(bool affects_all_code) {
  optimized_invalidate_users(affects_all_code ? NULL : is_obsolete, NULL);
}

void execution_class_added(Thread *thread, Class *class) {
  optimized_check_new_class(thread, class);
}
