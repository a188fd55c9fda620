/* The C functions through which foreign code calls a method handle.
 *
 * Each is a thunk of two instructions, which names its handle and jumps to a shared stub. The stub
 * arranges the arguments as Java wants them and calls run_upcall, so to the VM it is just more
 * foreign C. A call never returns to its thunk. So Java code may free one as soon as it has been
 * called, without knowing when the calling thread will have left.
 *
 * No snapshot holds this code, so it can have the addresses of C functions built in. */
#include "jit/code/stubs.h"
#include "jit/foreign/foreign_call.h"
#include "runtime/exception.h"
#include "runtime/invoke/member_name.h"
#include "runtime/objects/handles.h"
#include "runtime/threads/safepoint.h"

/* ---- Running ---- */

/* The JDK's own code catches what the target throws, and ends the process. This is for an error on
 * the way there, such as a stack overflow. */
static COLD _Noreturn void end_by_exception(const Thread *thread) {
  fatal("an upcall has thrown %s, which cannot pass through its C caller",
        class_java_name(object_class(thread->exception)).text);
}

/* It does what execution_call would, with the arguments already in place. */
static void run_upcall(Handle handle, CallImage *image, ThreadAttacher *attach) {
  Thread *thread = current_thread ?: attach();
  if (UNLIKELY(atomic_load_explicit(&thread->state, memory_order_relaxed) == THREAD_RUNNING))
    fatal("a function that was linked as critical has made an upcall");
  FloatMode callers_mode = cpu_swap_float_mode(JAVA_FLOAT_MODE);
  char *older_base = thread_enter_vm(thread, __builtin_dwarf_cfa());
  exception_take(thread); /* The stock JVM too drops one that JNI has left pending. */
  image->registers.general[0] = (uintptr_t)handle_get(handle);
  image->method = handle_entry_method(handle_get(handle));
  VmSegment segment; /* It also tells a continuation that it has C frames, and so cannot yield. */
  thread_push_segment(thread, &segment);
  stubs.call_java(thread, image);
  thread_pop_segment(thread, &segment);
  if (UNLIKELY(exception_pending(thread))) end_by_exception(thread);
  thread_leave_vm(thread, older_base);
  cpu_swap_float_mode(callers_mode);
}

/* ---- The stub ---- */

/* C neither passes an argument in this register, nor expects it to be preserved. */
#define HANDLE (target.temps[0])

/* The frame has a return buffer, a CallImage, and at sp those of Java's arguments that do not fit
 * in registers. */
enum {
  BUFFER_OFFSET = -C_ENTRY_SAVE_BYTES - RETURN_BUFFER_BYTES,
  IMAGE_OFFSET = BUFFER_OFFSET - (int)sizeof(CallImage),
  C_ARGUMENTS_OFFSET = 2 * WORD_BYTES, /* above the frame's links */
};

static Address in_image(size_t offset) { return at(target.fp, IMAGE_OFFSET + (int64_t)offset); }

static Address saved_register(Type type, uint32_t index) {
  size_t first = type_is_floating(type) ? offsetof(CallImage, registers.floating)
                                        : offsetof(CallImage, registers.general);
  return in_image(first + (size_t)index * WORD_BYTES);
}

static Address next_java_argument(ArgumentCursor *cursor, Type type) {
  Operand place = convention_outgoing(cursor, type);
  if (place.kind == OPERAND_MEMORY) return place.address;
  return saved_register(type,
                        (type_is_floating(type) ? cursor->float_count : cursor->general_count) - 1);
}

/* The argument as a whole word. C may leave anything above the bits of an int. */
static Operand c_argument(Masm *m, Storage storage, Type type) {
  Reg temp = target.temps[1];
  if (storage.kind == STORAGE_RETURN_BUFFER) {
    masm_address_of(m, temp, at(target.fp, BUFFER_OFFSET));
    return in_reg(temp);
  }
  Operand from = storage.kind == STORAGE_REGISTER
                     ? in_reg((Reg)storage.place)
                     : in_memory(at(target.fp, C_ARGUMENTS_OFFSET + (int64_t)storage.place));
  if (type != TYPE_INT) return from;
  masm_move(m, TYPE_INT, temp, from);
  masm_convert(m, TYPE_LONG, temp, TYPE_INT, temp);
  return in_reg(temp);
}

/* Fills in all of the CallImage but the method, and the handle that is its first argument. */
static void store_arguments(Masm *m, const ForeignCall *call) {
  const Signature *signature = signature_of(call->descriptor);
  ArgumentCursor cursor = {.general_count = 1};
  for (uint32_t i = 0; i < signature->parameter_count; i++) {
    Type type = convention_type(signature, false, i);
    masm_store(m, type_is_floating(type) ? TYPE_DOUBLE : TYPE_WORD,
               next_java_argument(&cursor, type), c_argument(m, call->parameters[i], type));
  }
  masm_address_of(m, target.temps[1], at(target.sp, 0));
  masm_store(m, TYPE_WORD, in_image(offsetof(CallImage, stack)), in_reg(target.temps[1]));
  masm_store(m, TYPE_WORD, in_image(offsetof(CallImage, stack_bytes)),
             constant(convention_frame_bytes(0, cursor.stack_count * WORD_BYTES)));
}

static void load_results(Masm *m, const ForeignCall *call) {
  Type type = type_on_stack(signature_of(call->descriptor)->result);
  if (call->result_count == 1) {
    masm_move(m, type, (Reg)call->results[0].place, in_memory(saved_register(type, 0)));
  } else {
    emit_return_buffer(m, call, at(target.fp, BUFFER_OFFSET), true);
  }
}

static Code *compile_stub(const ForeignCall *call, const void *attach) {
  uint32_t most_stack_bytes = signature_of(call->descriptor)->parameter_count * WORD_BYTES;
  Arena arena = {0};
  Assembly assembly = {0};
  Masm *m = &assembly.masm;
  masm_init(m, &arena, 256);
  masm_enter_from_c(m, convention_frame_bytes(-IMAGE_OFFSET, most_stack_bytes));
  store_arguments(m, call);
  masm_move(m, TYPE_WORD, target.c_arguments[0], in_reg(HANDLE));
  masm_address_of(m, target.c_arguments[1], in_image(0));
  masm_move(m, TYPE_WORD, target.c_arguments[2], constant((intptr_t)attach));
  masm_move(m, TYPE_WORD, target.temps[0], constant((intptr_t)run_upcall));
  masm_call(m, in_reg(target.temps[0]));
  load_results(m, call);
  masm_return_to_c(m);
  Code *code = code_install(&assembly, CODE_STUB, NULL, 0, 0);
  arena_free(&arena);
  return code;
}

/* ---- Thunks. The table of one has its handle. ---- */

const void *upcall_new(const ForeignCall *call, Object *method_handle, ThreadAttacher *attach) {
  static Map stubs_made;
  const Code *stub = foreign_stub_for(call, &stubs_made, compile_stub, (const void *)attach);
  if (!stub) return NULL;
  Handle handle = handle_new_global(method_handle);
  Arena arena = {0};
  Assembly assembly = {0};
  masm_init(&assembly.masm, &arena, 32);
  masm_move(&assembly.masm, TYPE_WORD, HANDLE, meta_constant(handle));
  masm_jump_out(&assembly.masm, meta_constant(stub->instructions));
  Code *thunk = code_install(&assembly, CODE_STUB, NULL, 0, sizeof(MetaRef));
  arena_free(&arena);
  if (!thunk) {
    handle_delete(handle);
    return NULL;
  }
  *(MetaRef *)code_table(thunk) = meta_ref(handle);
  return thunk->instructions;
}

void upcall_free(const void *function) {
  Code *thunk = CONTAINER_OF(function, Code, instructions);
  handle_delete(meta_address(*(const MetaRef *)code_table(thunk)));
  code_free(thunk);
}
