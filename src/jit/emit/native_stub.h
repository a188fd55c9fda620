/* The code of native methods: stubs that carry a call from Java's convention to C's. */
#pragma once

#include "jit/code/frames.h"

/* Both return NULL if the code range is full. `function` is as native_find_direct describes. */
Code *native_stub_compile_direct(Method *method, const void *function);
Code *native_stub_compile_jni(Method *method);

extern const FrameModel jni_frame_model;
