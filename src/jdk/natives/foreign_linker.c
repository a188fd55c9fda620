/* The natives behind java.lang.foreign.Linker, since JDK 21. They read the JDK's description of a
 * call for jit/foreign/, which makes the stubs. */
#include "jdk/boot/invocation.h"
#include "jdk/entry.h"
#include "jit/foreign/foreign_call.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/exception.h"
#include "runtime/invoke/method_type.h"
#include "runtime/objects/known_calls.h"

#include <unistd.h>

/* ---- Reading a description ---- */

/* Every processor's description numbers these types of VMStorage alike, but not the other types. */
enum { INTEGER_STORAGE = 0, VECTOR_STORAGE = 1 };

static int8_t type_of(const Object *storage) {
  return KNOWN_FIELD(int8_t, storage, KNOWN_VMStorage_type);
}

static uint32_t index_of(const Object *storage) {
  return KNOWN_FIELD(uint32_t, storage, KNOWN_VMStorage_indexOrOffset);
}

static bool is_same(const Object *storage, const Object *abi, KnownField placeholder) {
  const Object *other = known_get(abi, placeholder);
  return type_of(storage) == type_of(other) && index_of(storage) == index_of(other);
}

/* The JDK numbers registers as instructions encode them, and so does the assembler. */
static bool read_storage(Thread *thread, const Object *abi, const Object *storage, Storage *out) {
  if (!storage) {
    *out = (Storage){STORAGE_OFFSET, 0};
  } else if (type_of(storage) == INTEGER_STORAGE) {
    *out = (Storage){STORAGE_REGISTER, index_of(storage)};
  } else if (type_of(storage) == VECTOR_STORAGE) {
    *out = (Storage){STORAGE_REGISTER, FIRST_FLOAT_REG + index_of(storage)};
  } else if (is_same(storage, abi, KNOWN_ABIDescriptor_targetAddrStorage)) {
    *out = (Storage){STORAGE_FUNCTION, 0};
  } else if (is_same(storage, abi, KNOWN_ABIDescriptor_retBufAddrStorage)) {
    *out = (Storage){STORAGE_RETURN_BUFFER, 0};
  } else if (is_same(storage, abi, KNOWN_ABIDescriptor_capturedStateStorage)) {
    *out = (Storage){STORAGE_ERRNO, 0};
  } else if (known_call(thread, KNOWN_Architecture_isStackType,
                        known_get(abi, KNOWN_ABIDescriptor_arch), type_of(storage))
                 .i) {
    *out = (Storage){STORAGE_STACK, index_of(storage)};
  } else if (!exception_pending(thread)) {
    throw_format(thread, KNOWN_UnsupportedOperationException,
                 "Tally does not support foreign calls with storage of type %d", type_of(storage));
  }
  return !exception_pending(thread);
}

static bool read_storages(Thread *thread, const Object *abi, const Object *storages, Storage *out) {
  for (int32_t i = 0; i < array_length(storages); i++)
    if (!read_storage(thread, abi, array_get(storages, i), &out[i])) return false;
  return true;
}

static bool read_call(Thread *thread, const Object *type, const Object *abi,
                      const Object *parameters, const Object *results, ForeignCall *out) {
  out->descriptor = method_type_descriptor(type);
  out->result_count = (uint32_t)array_length(results);
  if (array_length(parameters) != signature_of(out->descriptor)->parameter_count ||
      out->result_count > MAX_FOREIGN_RESULTS) {
    return fail_with(thread, KNOWN_UnsupportedOperationException,
                     "Tally does not support a foreign call %s with %d arguments and %u results",
                     out->descriptor->text, array_length(parameters), out->result_count);
  }
  return read_storages(thread, abi, parameters, out->parameters) &&
         read_storages(thread, abi, results, out->results) && metadata_ensure_room(thread);
}

static int64_t address_or_throw(Thread *thread, const void *address) {
  if (!address) throw_out_of_memory(thread, "Code cache");
  return (int64_t)(uintptr_t)address;
}

/* ---- Downcalls ---- */

/* The JDK keeps the result in a NativeEntryPoint, where linkToNative finds it. The storages already
 * say whether there is a return buffer, and errno is the only state that Linux can capture. */
static int64_t make_downcall(Thread *thread, Object *type, Object *abi, Object *parameters,
                             Object *results, UNUSED bool needs_return_buffer,
                             UNUSED int32_t captured_states, bool needs_transition) {
  ForeignCall call = {.is_critical = !needs_transition};
  if (!read_call(thread, type, abi, parameters, results, &call)) return 0;
  return address_or_throw(thread, downcall_method(&call));
}

/* Other entry points may share the stub, and optimized code calls it directly. */
static bool free_downcall(void) { return true; }

/* ---- Upcalls ---- */

static pthread_key_t attached_key;

static void detach_at_exit(UNUSED void *thread) { java_vm->DetachCurrentThread(&java_vm); }

static void make_attached_key(void) {
  if (pthread_key_create(&attached_key, detach_at_exit) != 0)
    fatal("an upcall cannot attach its thread: the process has no thread-specific key left");
}

/* A thread that the VM has never seen becomes a daemon until it ends. */
static COLD Thread *attach_caller(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_attached_key);
  void *env = NULL;
  if (java_vm->AttachCurrentThreadAsDaemon(&java_vm, &env, NULL) != JNI_OK) {
    jsize vm_count = 0;
    JNI_GetCreatedJavaVMs(NULL, 0, &vm_count);
    if (vm_count > 0) fatal("an upcall cannot attach its thread: no java.lang.Thread can be made");
    for (;;) pause(); /* The VM has ended, and has stopped its daemons likewise. */
  }
  pthread_setspecific(attached_key, current_thread);
  return current_thread;
}

static int64_t make_upcall(Thread *thread, Object *target_handle, Object *abi, Object *storages) {
  ForeignCall call = {0};
  if (!read_call(thread, known_get(target_handle, KNOWN_MethodHandle_type), abi,
                 known_get(storages, KNOWN_UpcallLinker$CallRegs_argRegs),
                 known_get(storages, KNOWN_UpcallLinker$CallRegs_retRegs), &call))
    return 0;
  return address_or_throw(thread, upcall_new(&call, target_handle, attach_caller));
}

static bool free_upcall(UNUSED Thread *thread, int64_t function) {
  upcall_free((const void *)(uintptr_t)function);
  return true;
}

#define ABI "jdk/internal/foreign/abi/"

DIRECT_NATIVES({ABI "NativeEntryPoint", "registerNatives", NULL, native_do_nothing},
               {ABI "NativeEntryPoint", "makeDowncallStub", NULL, make_downcall},
               {ABI "NativeEntryPoint", "freeDowncallStub0", NULL, free_downcall},
               {ABI "UpcallLinker", "registerNatives", NULL, native_do_nothing},
               {ABI "UpcallLinker", "makeUpcallStub", NULL, make_upcall},
               {ABI "UpcallStubs", "registerNatives", NULL, native_do_nothing},
               {ABI "UpcallStubs", "freeUpcallStub0", NULL, free_upcall});
