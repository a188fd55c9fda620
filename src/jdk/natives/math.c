/* Arithmetic that the JDK leaves to native code, without the cost of a JNI call. */
#include "jdk/entry.h"
#include "jdk/natives/replacements.h"
#include "runtime/arithmetic.h"

#include <math.h>

static int32_t float_to_bits(UNUSED Thread *thread, float f) { return (Value){.f = f}.i; }
static float float_from_bits(UNUSED Thread *thread, int32_t i) { return int_value(i).f; }
static int64_t double_to_bits(UNUSED Thread *thread, double d) { return (Value){.d = d}.j; }
static double double_from_bits(UNUSED Thread *thread, int64_t j) { return long_value(j).d; }

/* IEEE 754 fixes these results, so any libm will do. */
static double square_root(UNUSED Thread *thread, double x) { return sqrt(x); }
double math_fma(UNUSED Thread *thread, double a, double b, double c) { return fma(a, b, c); }
float math_fmaf(UNUSED Thread *thread, float a, float b, float c) { return fmaf(a, b, c); }

double math_sin(UNUSED Thread *thread, double x) { return java_sin(x); }
double math_cos(UNUSED Thread *thread, double x) { return java_cos(x); }
double math_tan(UNUSED Thread *thread, double x) { return java_tan(x); }
double math_exp(UNUSED Thread *thread, double x) { return java_exp(x); }
double math_log(UNUSED Thread *thread, double x) { return java_log(x); }
double math_log10(UNUSED Thread *thread, double x) { return java_log10(x); }
double math_tanh(UNUSED Thread *thread, double x) { return java_tanh(x); }
double math_pow(UNUSED Thread *thread, double x, double y) { return java_power(x, y); }

/* StrictMath promises fdlibm's very bits, so the rest are libjava's own functions. They use neither
 * their JNIEnv nor their class, and end quickly, so they need no JNI transition. */
static void *libjava_function(void **cache, const char *name) {
  void *function = LOAD_ACQUIRE(cache);
  if (LIKELY(function)) return function;
  function = native_libjava_symbol(name);
  if (!function) fatal("this JDK's libjava has no %s", name);
  STORE_RELEASE(cache, function);
  return function;
}

#define STRICT_FUNCTIONS(X) \
  X(sin)                    \
  X(cos) X(tan) X(asin) X(acos) X(atan) X(log) X(log10) X(sinh) X(cosh) X(tanh) X(expm1) X(log1p)

#define X(name)                                                       \
  static double strict_##name(Thread *thread, double x) {             \
    static void *cache;                                               \
    double (*function)(JNIEnv *, jclass, double) =                    \
        libjava_function(&cache, "Java_java_lang_StrictMath_" #name); \
    return function(thread_env(thread), NULL, x);                     \
  }
STRICT_FUNCTIONS(X)
#undef X

#define X(name) {"java/lang/StrictMath", #name, NULL, strict_##name},

DIRECT_NATIVES({"java/lang/Float", "floatToRawIntBits", NULL, float_to_bits},
               {"java/lang/Float", "intBitsToFloat", NULL, float_from_bits},
               {"java/lang/Double", "doubleToRawLongBits", NULL, double_to_bits},
               {"java/lang/Double", "longBitsToDouble", NULL, double_from_bits},
               {"java/lang/StrictMath", "sqrt", NULL, square_root}, STRICT_FUNCTIONS(X));
