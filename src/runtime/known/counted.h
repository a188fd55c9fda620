/* The JDK's methods that a counting run treats apart (docs/counting.md). These lists define the
 * counts: a change to them raises COUNTING_RULES in counters/plan/rules.h.
 *
 * A NULL descriptor stands for all overloads, and a NULL name for the whole class. Parameters are
 * numbered from 0, with the receiver first. */
#pragma once

#define LANG "java/lang/"
#define LATIN1 LANG "StringLatin1"
#define UTF16 LANG "StringUTF16"
#define LOCAL_RANDOM "java/util/concurrent/ThreadLocalRandom"

/* Intrinsics. Each counts as one call, plus the elements that its arguments offer it, and nothing
 * that its body does is counted. So a compiler may replace these, and every native method, by what
 * it likes; in a counting run it must compile all others from their bytecode. None may call the
 * program's code, or allocate other than to throw.
 *
 *  class, name, descriptor, elements */
#define COUNTED_INTRINSICS(X)                                                                      \
  X(LANG "Math", "abs", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "min", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "max", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "sqrt", NULL, NO_ELEMENTS)                                                        \
  X(LANG "Math", "floor", NULL, NO_ELEMENTS)                                                       \
  X(LANG "Math", "ceil", NULL, NO_ELEMENTS)                                                        \
  X(LANG "Math", "rint", NULL, NO_ELEMENTS)                                                        \
  X(LANG "Math", "fma", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "signum", NULL, NO_ELEMENTS)                                                      \
  X(LANG "Math", "copySign", NULL, NO_ELEMENTS)                                                    \
  X(LANG "Math", "sin", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "cos", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "tan", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "atan2", NULL, NO_ELEMENTS)                                                       \
  X(LANG "Math", "exp", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "log", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "log10", NULL, NO_ELEMENTS)                                                       \
  X(LANG "Math", "pow", NULL, NO_ELEMENTS)                                                         \
  X(LANG "Math", "addExact", NULL, NO_ELEMENTS)                                                    \
  X(LANG "Math", "subtractExact", NULL, NO_ELEMENTS)                                               \
  X(LANG "Math", "multiplyExact", NULL, NO_ELEMENTS)                                               \
  X(LANG "Math", "incrementExact", NULL, NO_ELEMENTS)                                              \
  X(LANG "Math", "decrementExact", NULL, NO_ELEMENTS)                                              \
  X(LANG "Math", "negateExact", NULL, NO_ELEMENTS)                                                 \
  X(LANG "Math", "multiplyHigh", NULL, NO_ELEMENTS)                                                \
  X(LANG "StrictMath", "floor", NULL, NO_ELEMENTS)                                                 \
  X(LANG "StrictMath", "ceil", NULL, NO_ELEMENTS)                                                  \
  X(LANG "StrictMath", "rint", NULL, NO_ELEMENTS)                                                  \
  X(LANG "Integer", "bitCount", NULL, NO_ELEMENTS)                                                 \
  X(LANG "Integer", "numberOfLeadingZeros", NULL, NO_ELEMENTS)                                     \
  X(LANG "Integer", "numberOfTrailingZeros", NULL, NO_ELEMENTS)                                    \
  X(LANG "Integer", "reverseBytes", NULL, NO_ELEMENTS)                                             \
  X(LANG "Integer", "rotateLeft", NULL, NO_ELEMENTS)                                               \
  X(LANG "Integer", "rotateRight", NULL, NO_ELEMENTS)                                              \
  X(LANG "Long", "bitCount", NULL, NO_ELEMENTS)                                                    \
  X(LANG "Long", "numberOfLeadingZeros", NULL, NO_ELEMENTS)                                        \
  X(LANG "Long", "numberOfTrailingZeros", NULL, NO_ELEMENTS)                                       \
  X(LANG "Long", "reverseBytes", NULL, NO_ELEMENTS)                                                \
  X(LANG "Long", "rotateLeft", NULL, NO_ELEMENTS)                                                  \
  X(LANG "Long", "rotateRight", NULL, NO_ELEMENTS)                                                 \
  X(LANG "Short", "reverseBytes", NULL, NO_ELEMENTS)                                               \
  X(LANG "Character", "reverseBytes", NULL, NO_ELEMENTS)                                           \
  X(LANG "Float", "floatToIntBits", NULL, NO_ELEMENTS)                                             \
  X(LANG "Double", "doubleToLongBits", NULL, NO_ELEMENTS)                                          \
  X(LANG "Class", "cast", NULL, NO_ELEMENTS)                                                       \
  X(LANG "Thread", "onSpinWait", NULL, NO_ELEMENTS)                                                \
  X(LANG "ref/Reference", "get", NULL, NO_ELEMENTS)                                                \
  X(LANG "ref/SoftReference", "get", NULL, NO_ELEMENTS) /* its body reads the collector's clock */ \
  X(LANG "ref/Reference", "reachabilityFence", NULL, NO_ELEMENTS)                                  \
  X(LANG "invoke/MethodHandleImpl", "isCompileConstant", NULL, NO_ELEMENTS)                        \
  X(LANG "invoke/MethodHandleImpl", "profileBoolean", NULL, NO_ELEMENTS)                           \
  X(LANG "System", "arraycopy", NULL, PARAMETER(4))                                                \
  X(LANG "StringCoding", "hasNegatives", NULL, PARAMETER(2))                                       \
  X(LANG "StringCoding", "implEncodeISOArray", NULL, PARAMETER(4))                                 \
  X(LANG "StringCoding", "implEncodeAsciiArray", NULL, PARAMETER(4))                               \
  X("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", NULL, PARAMETER(4))                     \
  X(LATIN1, "equals", NULL, LENGTH(0))                                                             \
  X(LATIN1, "hashCode", NULL, LENGTH(0))                                                           \
  X(LATIN1, "compareTo", "([B[B)I", LENGTH(0))                                                     \
  X(LATIN1, "compareToUTF16", "([B[B)I", LENGTH(0))                                                \
  X(LATIN1, "indexOfChar", NULL, RANGE(2, 3))                                                      \
  X(LATIN1, "indexOf", "([B[B)I", LENGTH(0))                                                       \
  X(LATIN1, "indexOf", "([BI[BII)I", RANGE(4, 1))                                                  \
  X(LATIN1, "inflate", NULL, PARAMETER(4))                                                         \
  X(UTF16, "getChar", NULL, NO_ELEMENTS)                                                           \
  X(UTF16, "putChar", NULL, NO_ELEMENTS)                                                           \
  X(UTF16, "getChars", "([BII[CI)V", RANGE(1, 2))                                                  \
  X(UTF16, "compress", "([CI[BII)I", PARAMETER(4))                                                 \
  X(UTF16, "compress", "([BI[BII)I", PARAMETER(4))                                                 \
  X(UTF16, "equals", NULL, LENGTH(0))                                                              \
  X(UTF16, "hashCode", NULL, LENGTH(0))                                                            \
  X(UTF16, "compareTo", "([B[B)I", LENGTH(0))                                                      \
  X(UTF16, "compareToLatin1", "([B[B)I", LENGTH(0))                                                \
  X(UTF16, "indexOfChar", NULL, RANGE(2, 3))                                                       \
  X(UTF16, "indexOf", "([B[B)I", LENGTH(0))                                                        \
  X(UTF16, "indexOf", "([BI[BII)I", RANGE(4, 1))                                                   \
  X(UTF16, "indexOfLatin1", "([B[B)I", LENGTH(0))                                                  \
  X(UTF16, "indexOfLatin1", "([BI[BII)I", RANGE(4, 1))                                             \
  X("java/math/BigInteger", "implSquareToLen", NULL, PARAMETER(1))                                 \
  X("java/math/BigInteger", "implMulAdd", NULL, PARAMETER(3))                                      \
  X("java/util/zip/CRC32", "updateBytes0", NULL, PARAMETER(3))                                     \
  X("java/util/zip/CRC32", "updateByteBuffer0", NULL, PARAMETER(3))                                \
  X("java/util/zip/Adler32", "updateBytes", NULL, PARAMETER(3))                                    \
  X("java/util/zip/Adler32", "updateByteBuffer", NULL, PARAMETER(3))                               \
  X("java/util/zip/CRC32C", "updateBytes", NULL, RANGE(2, 3))                                      \
  X("java/util/zip/CRC32C", "updateDirectByteBuffer", NULL, RANGE(2, 3))                           \
  X("jdk/internal/util/ArraysSupport", "vectorizedMismatch", NULL, PARAMETER(4))                   \
  X("jdk/internal/util/Preconditions", "checkIndex", NULL, NO_ELEMENTS)

/* Every method of this class that is an @IntrinsicCandidate is an intrinsic too, but for the one
 * that allocates. Their bodies depend on the processor's rules for alignment. */
#define UNSAFE_CLASS "jdk/internal/misc/Unsafe"
#define UNSAFE_ALLOCATOR "allocateUninitializedArray0"

/* Packages whose methods are not counted, though what they call is. */
#define TRANSPARENT_PACKAGES(X) X(LANG "invoke/") X("sun/invoke/")

/* Loading and linking that Java code does, which is the VM's work whoever asks for it. */
#define VM_WORK_METHODS(X)                                 \
  X("sun/launcher/LauncherHelper", NULL, NULL)             \
  X(LANG "ClassLoader", "loadClass", NULL)                 \
  X(LANG "ClassLoader", "loadLibrary", NULL)               \
  X("jdk/internal/loader/BootLoader", "loadLibrary", NULL) \
  X(LANG "invoke/LambdaForm", "prepare", NULL)             \
  X(LANG "invoke/LambdaForm", "compileToBytecode", NULL)   \
  X("jdk/internal/reflect/MethodAccessorGenerator", "generate", NULL)

/* Natives whose result is a new object, or a tree of new arrays. */
#define ALLOCATING_NATIVES(X)                          \
  X(LANG "Object", "clone", NULL, OBJECT)              \
  X(LANG "reflect/Array", "newArray", NULL, OBJECT)    \
  X(LANG "reflect/Array", "multiNewArray", NULL, TREE) \
  X(UNSAFE_CLASS, "allocateInstance", NULL, OBJECT)    \
  X("jdk/internal/reflect/NativeConstructorAccessorImpl", "newInstance0", NULL, OBJECT)

/* What a program can call to learn something that differs between runs. The generators are here
 * because their class initializers seed them from the clock, where nobody would be told.
 *
 *  class, name, descriptor, a ProfileVariation */
#define VARYING_METHODS(X)                                        \
  X(LANG "System", "nanoTime", NULL, CLOCK)                       \
  X(LANG "System", "currentTimeMillis", NULL, CLOCK)              \
  X("jdk/internal/misc/VM", "getNanoTimeAdjustment", NULL, CLOCK) \
  X(LANG "Math", "random", NULL, CLOCK)                           \
  X(LANG "StrictMath", "random", NULL, CLOCK)                     \
  X("java/util/SplittableRandom", "<init>", "()V", CLOCK)         \
  X(LOCAL_RANDOM, "localInit", NULL, CLOCK)                       \
  X(LOCAL_RANDOM, "nextSecondarySeed", NULL, CLOCK)               \
  X("java/security/SecureRandom", "nextBytes", NULL, ENTROPY)     \
  X("java/security/SecureRandom", "generateSeed", NULL, ENTROPY)  \
  X(LANG "ProcessHandleImpl", "pid", NULL, ENTROPY)               \
  X(LANG "Runtime", "freeMemory", NULL, HEAP_SIZE)                \
  X(LANG "Runtime", "totalMemory", NULL, HEAP_SIZE)               \
  X(LANG "Runtime", "maxMemory", NULL, HEAP_SIZE)                 \
  X(LANG "Object", "wait", "(J)V", WAIT)                          \
  X(UNSAFE_CLASS, "park", NULL, WAIT)                             \
  X(LANG "Thread", "start0", NULL, RACE)

/* Classes that read the clock only for the JDK's own statistics. */
#define STATISTICS_KEEPERS(X)        \
  X("jdk/internal/perf/PerfCounter") \
  X(LANG "ClassLoader")              \
  X("java/net/URLClassLoader")       \
  X("java/util/zip/ZipFile")         \
  X("jdk/internal/module/ModulePath")
