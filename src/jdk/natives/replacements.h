/* The C functions that take the place of Java methods in every tier. runtime/known/intrinsics.h
 * says which method each replaces. They get the Thread, and then the method's arguments. */
#pragma once

#include "runtime/thread.h"

double math_fma(Thread *thread, double a, double b, double c);
float math_fmaf(Thread *thread, float a, float b, float c);
double math_sin(Thread *thread, double x);
double math_cos(Thread *thread, double x);
double math_tan(Thread *thread, double x);
double math_exp(Thread *thread, double x);
double math_log(Thread *thread, double x);
double math_log10(Thread *thread, double x);
double math_tanh(Thread *thread, double x);
double math_pow(Thread *thread, double x, double y);
Object *big_multiply(Thread *thread, Object *x, int32_t x_length, Object *y, int32_t y_length,
                     Object *result);
Object *big_square(Thread *thread, Object *x, int32_t length, Object *result,
                   int32_t result_length);
Object *montgomery_multiply(Thread *thread, Object *x, Object *y, Object *modulus, int32_t length,
                            int64_t inverse, Object *result);
Object *montgomery_square(Thread *thread, Object *x, Object *modulus, int32_t length,
                          int64_t inverse, Object *result);
Object *protection_domain(Thread *thread, Object *mirror);
Object *reflect_method_handle(Thread *thread, Object *reflected, bool is_caller_sensitive);
Object *reflect_constructor(Thread *thread, Object *reflected);
Object *reflect_field(Thread *thread, Object *reflected, bool is_read_only);

/* For all of VarHandle's access modes, whose declarations only reflection and JNI reach. */
void refuse_access_mode(Thread *thread);
