/* The stubs of invokeBasic and linkTo*. Each finds a MemberName, or for linkToNative a
 * NativeEntryPoint, and jumps to its Method. The stub of an obsolete method is much the same. */
#include "jit/emit/handle_stub.h"

#include "jit/code/stubs.h"
#include "runtime/known/known.h"
#include "runtime/metadata/versions.h"

static void load_known(Masm *m, Reg object, KnownField field) {
  masm_load_ref(m, METHOD, at(object, known_offset(field)));
}

/* With no frame of its own, the stub can't leave the null check to a fault. */
static void check_receiver(Masm *m) {
  Label is_null = masm_label(m);
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(RECEIVER), constant(0), is_null);
  masm_bind_cold(m, is_null);
  masm_jump_out(m, meta_constant(stubs.runtime[CALL_slow_throw_null]));
  masm_end_cold(m);
}

static void load_last_argument(Masm *m, const Method *method) {
  const Signature *signature = method_signature(method);
  ArgumentCursor cursor = {0};
  Operand last = in_reg(RECEIVER);
  for (uint32_t i = 0; i < signature->parameter_count; i++)
    last = convention_incoming(&cursor, signature->parameters[i]);
  if (last.kind == OPERAND_MEMORY) masm_enter(m, convention_frame_bytes(0, 0));
  masm_move(m, TYPE_REFERENCE, METHOD, last);
  if (last.kind == OPERAND_MEMORY) masm_leave(m);
}

static void find_member(Masm *m, const Method *method) {
  if (method->kind != METHOD_LINK_TO_STATIC) check_receiver(m);
  if (method->kind == METHOD_INVOKE_BASIC) {
    load_known(m, RECEIVER, KNOWN_MethodHandle_form);
    load_known(m, METHOD, KNOWN_LambdaForm_vmentry);
  } else {
    load_last_argument(m, method);
  }
  load_known(m, METHOD, KNOWN_MemberName_method);
  masm_load_unsigned(m, METHOD, at(METHOD, known_offset(KNOWN_ResolvedMethodName_vm_method)));
}

static void find_downcall(Masm *m, const Method *method) {
  load_last_argument(m, method);
  masm_move(m, TYPE_WORD, METHOD,
            in_memory(at(METHOD, known_offset(KNOWN_NativeEntryPoint_downcallStubAddress))));
}

static void dispatch(Masm *m) {
  Label has_no_slot = masm_near_label(m);
  masm_branch(m, IF_EQUAL, TYPE_INT, in_memory(at(METHOD, offsetof(Method, vtable_index))),
              constant(NO_VTABLE_INDEX), has_no_slot);
  masm_jump_out(m, meta_constant(stubs.dispatch_virtual));
  masm_bind(m, has_no_slot);
  masm_jump_out(m, meta_constant(stubs.dispatch_interface));
}

Code *forwarding_stub_compile(Method *method) {
  Arena arena = {0};
  Assembly assembly = {0};
  Masm *m = &assembly.masm;
  masm_init(m, &arena, 64);
  masm_move(m, TYPE_WORD, METHOD, in_memory(at_fixed(&method_history(method)->running)));
  masm_jump_out(m, in_memory(at(METHOD, offsetof(Method, entry))));
  Code *code = code_install(&assembly, CODE_STUB, method, 0, 0);
  arena_free(&arena);
  return code;
}

Code *handle_stub_compile(Method *method) {
  Arena arena = {0};
  Assembly assembly = {0};
  Masm *m = &assembly.masm;
  masm_init(m, &arena, 128);
  if (method->kind == METHOD_LINK_TO_NATIVE) {
    find_downcall(m, method);
  } else {
    find_member(m, method);
  }
  if (method->kind == METHOD_LINK_TO_VIRTUAL || method->kind == METHOD_LINK_TO_INTERFACE) {
    dispatch(m);
  } else {
    masm_jump_out(m, in_memory(at(METHOD, offsetof(Method, entry))));
  }
  Code *code = code_install(&assembly, CODE_STUB, method, 0, 0);
  arena_free(&arena);
  return code;
}
