/* Compiles a native method to a stub that turns a Java call into a C call. A direct stub calls one
 * of the VM's own functions; a JNI stub also makes handles and changes the thread's state. */
#pragma once

#include "jit/code/frames.h"

/* Both return NULL if the code range is full. `function` is as native_find_direct describes. */
Code *native_stub_compile_direct(Method *method, const void *function);
Code *native_stub_compile_jni(Method *method);

/* Lets stack walks start at the current frame, through FrameLinks that it has room for at `place`.
 * It changes the first two temps. */
void emit_anchor(Masm *m, Address place);

extern const FrameModel jni_frame_model;
