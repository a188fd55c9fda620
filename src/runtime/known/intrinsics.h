/* The one list of intrinsics: the JDK's methods that a compiler replaces, or that a counting run
 * counts as a unit. The first row that matches a method of the boot loader applies. Its columns:
 *
 *     class, name, descriptor   ANY matches every name, or every overload; intrinsics.c spells out
 *                               the short names of classes, packages and descriptors
 *     JDKs        the versions for which the row holds (base/jdk_version.h)
 *     counts      read by counters/plan/rules.c
 *       ONE_CALL                one call, and nothing that the body does
 *       PARAMETER(i)            the same, plus as many elements as int parameter i says,
 *       LENGTH(i), RANGE(i, j)  as array i has, or as j - i; the receiver is parameter 0
 *       IF_CANDIDATE            ONE_CALL if the method is an @IntrinsicCandidate
 *     baseline    read by jdk/natives/direct_natives.c
 *       C_CALL(f)               calls reach f of jdk/natives/replacements.h, not the bytecode
 *     optimizer   read by jit/opt/intrinsics/intrinsics.c
 *       NODE(op)                one IR operation, where the target has it
 *       BUILD(f)                whatever intrinsic_f builds
 *       LIBM(f)                 a leaf call of f of runtime/arithmetic.h
 *       READS(f), WRITES(f)     a leaf call of routine_f of jit/routines/, by its use of memory
 *       TARGET(r)               a leaf call of ROUTINE_r, where the target has it
 *
 * USUAL in a column treats the method like any other. In a counting run the optimizer replaces only
 * the methods that count as one call, which natives do too. Such a method may not call the
 * program's code, or allocate other than to throw. A change in the column of counts raises
 * COUNTING_RULES. */
#pragma once

#include "base/jdk_version.h"
#include "runtime/known/counted.h"
#include "runtime/metadata/class.h"

/* clang-format off */
#define INTRINSICS(X) \
  /* Numbers */ \
  X(MATH, "abs", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(ABS))                                        \
  X(MATH, "min", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(MIN))                                        \
  X(MATH, "max", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(MAX))                                        \
  X(MATH, "sqrt", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(SQRT))                                      \
  X(MATH, "floor", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(FLOOR))                                    \
  X(MATH, "ceil", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(CEIL))                                      \
  X(MATH, "rint", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(RINT))                                      \
  X(MATH, "multiplyHigh", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(MULTIPLY_HIGH))                     \
  X(MATH, "fma", "(DDD)D", ALL_JDKS, ONE_CALL, C_CALL(math_fma), NODE(FUSED_MULTIPLY_ADD))         \
  X(MATH, "fma", "(FFF)F", ALL_JDKS, ONE_CALL, C_CALL(math_fmaf), NODE(FUSED_MULTIPLY_ADD))        \
  X(MATH, "sin", ANY, ALL_JDKS, ONE_CALL, C_CALL(math_sin), LIBM(java_sin))                        \
  X(MATH, "cos", ANY, ALL_JDKS, ONE_CALL, C_CALL(math_cos), LIBM(java_cos))                        \
  X(MATH, "tan", ANY, ALL_JDKS, ONE_CALL, C_CALL(math_tan), LIBM(java_tan))                        \
  X(MATH, "exp", ANY, ALL_JDKS, ONE_CALL, C_CALL(math_exp), LIBM(java_exp))                        \
  X(MATH, "log", ANY, ALL_JDKS, ONE_CALL, C_CALL(math_log), LIBM(java_log))                        \
  X(MATH, "log10", ANY, ALL_JDKS, ONE_CALL, C_CALL(math_log10), LIBM(java_log10))                  \
  X(MATH, "tanh", ANY, JDK_25, USUAL, C_CALL(math_tanh), LIBM(java_tanh))                          \
  X(MATH, "pow", ANY, ALL_JDKS, ONE_CALL, C_CALL(math_pow), BUILD(pow))                            \
  X(MATH, "multiplyExact", ANY, ALL_JDKS, ONE_CALL, USUAL, BUILD(multiply_exact))                  \
  X(MATH, "addExact", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                       \
  X(MATH, "subtractExact", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                  \
  X(MATH, "incrementExact", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                 \
  X(MATH, "decrementExact", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                 \
  X(MATH, "negateExact", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                    \
  X(MATH, "signum", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                         \
  X(MATH, "copySign", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                       \
  X(MATH, "atan2", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                          \
  X(LANG "StrictMath", "sqrt", ANY, ALL_JDKS, USUAL, USUAL, NODE(SQRT))                            \
  X(LANG "StrictMath", "floor", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                             \
  X(LANG "StrictMath", "ceil", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                              \
  X(LANG "StrictMath", "rint", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                              \
  X(INTEGER, "bitCount", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(BIT_COUNT))                          \
  X(INTEGER, "numberOfLeadingZeros", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(LEADING_ZEROS))          \
  X(INTEGER, "numberOfTrailingZeros", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(TRAILING_ZEROS))        \
  X(INTEGER, "reverseBytes", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(REVERSE_BYTES))                  \
  X(INTEGER, "rotateLeft", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                  \
  X(INTEGER, "rotateRight", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                 \
  X(LONG, "bitCount", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(BIT_COUNT))                             \
  X(LONG, "numberOfLeadingZeros", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(LEADING_ZEROS))             \
  X(LONG, "numberOfTrailingZeros", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(TRAILING_ZEROS))           \
  X(LONG, "reverseBytes", ANY, ALL_JDKS, ONE_CALL, USUAL, NODE(REVERSE_BYTES))                     \
  X(LONG, "rotateLeft", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                     \
  X(LONG, "rotateRight", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                    \
  X(LANG "Short", "reverseBytes", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                           \
  X(LANG "Character", "reverseBytes", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                       \
  X(LANG "Float", "floatToIntBits", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                         \
  X(LANG "Float", "floatToRawIntBits", ANY, ALL_JDKS, USUAL, USUAL, NODE(REINTERPRET))             \
  X(LANG "Float", "intBitsToFloat", ANY, ALL_JDKS, USUAL, USUAL, NODE(REINTERPRET))                \
  X(LANG "Double", "doubleToLongBits", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                      \
  X(LANG "Double", "doubleToRawLongBits", ANY, ALL_JDKS, USUAL, USUAL, NODE(REINTERPRET))          \
  X(LANG "Double", "longBitsToDouble", ANY, ALL_JDKS, USUAL, USUAL, NODE(REINTERPRET))             \
  X(LANG "Boolean", "valueOf", "(Z)Ljava/lang/Boolean;", ALL_JDKS, USUAL, USUAL, BUILD(box))       \
  X(LANG "Byte", "valueOf", "(B)Ljava/lang/Byte;", ALL_JDKS, USUAL, USUAL, BUILD(box))             \
  X(LANG "Character", "valueOf", "(C)Ljava/lang/Character;", ALL_JDKS, USUAL, USUAL, BUILD(box))   \
  X(LANG "Short", "valueOf", "(S)Ljava/lang/Short;", ALL_JDKS, USUAL, USUAL, BUILD(box))           \
  X(INTEGER, "valueOf", "(I)Ljava/lang/Integer;", ALL_JDKS, USUAL, USUAL, BUILD(box))              \
  X(LONG, "valueOf", "(J)Ljava/lang/Long;", ALL_JDKS, USUAL, USUAL, BUILD(box))                    \
  X(LANG "Float", "valueOf", "(F)Ljava/lang/Float;", ALL_JDKS, USUAL, USUAL, BUILD(box))           \
  X(LANG "Double", "valueOf", "(D)Ljava/lang/Double;", ALL_JDKS, USUAL, USUAL, BUILD(box))         \
  X(BIG, "implMultiplyToLen", ANY, ALL_JDKS, USUAL, C_CALL(big_multiply), USUAL)                   \
  X(BIG, "implSquareToLen", ANY, ALL_JDKS, PARAMETER(1), C_CALL(big_square), USUAL)                \
  X(BIG, "implMulAdd", ANY, ALL_JDKS, PARAMETER(3), USUAL, USUAL)                                  \
  X(BIG, "implMontgomeryMultiply", ANY, ALL_JDKS, USUAL, C_CALL(montgomery_multiply), USUAL)       \
  X(BIG, "implMontgomerySquare", ANY, ALL_JDKS, USUAL, C_CALL(montgomery_square), USUAL)           \
  /* Objects, classes, threads and method handles */ \
  X(LANG "Object", "<init>", ANY, ALL_JDKS, USUAL, USUAL, BUILD(construct))                        \
  X(LANG "Object", "getClass", ANY, ALL_JDKS, USUAL, USUAL, BUILD(get_class))                      \
  X(LANG "Object", "hashCode", ANY, ALL_JDKS, USUAL, USUAL, BUILD(identity_hash))                  \
  X(LANG "Object", "clone", ANY, ALL_JDKS, USUAL, USUAL, BUILD(clone))                             \
  X(LANG "System", "identityHashCode", ANY, ALL_JDKS, USUAL, USUAL, BUILD(identity_hash))          \
  X(THREAD, "currentThread", ANY, ALL_JDKS, USUAL, USUAL, BUILD(current_thread))                   \
  X(THREAD, "currentCarrierThread", ANY, SINCE_21, USUAL, USUAL, BUILD(carrier_thread))            \
  X(THREAD, "setCurrentThread", ANY, SINCE_21, USUAL, USUAL, BUILD(set_current_thread))            \
  X(THREAD, "scopedValueCache", ANY, SINCE_21, USUAL, USUAL, BUILD(scoped_value_cache))            \
  X(THREAD, "setScopedValueCache", ANY, SINCE_21, USUAL, USUAL, BUILD(set_scoped_value_cache))     \
  X(LANG "VirtualThread", "notifyJvmtiMount", ANY, SINCE_21, USUAL, USUAL, BUILD(nothing))         \
  X(LANG "VirtualThread", "notifyJvmtiUnmount", ANY, SINCE_21, USUAL, USUAL, BUILD(nothing))       \
  X(THREAD, "onSpinWait", ANY, ALL_JDKS, ONE_CALL, C_CALL(thread_spin_wait), BUILD(spin_wait))     \
  X(REFERENCE, "get", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                                       \
  X(REFERENCE, "refersTo0", ANY, ALL_JDKS, USUAL, USUAL, BUILD(refers_to))                         \
  X(REFERENCE, "reachabilityFence", ANY, ALL_JDKS, ONE_CALL, USUAL, BUILD(keep_alive))             \
  X(LANG "ref/SoftReference", "get", ANY, ALL_JDKS, ONE_CALL, USUAL, USUAL)                        \
  X(ACCESS, "ensureMaterializedForStackWalk", ANY, UNTIL_21, USUAL, USUAL, BUILD(keep_alive))      \
  X(THREAD, "ensureMaterializedForStackWalk", ANY, SINCE_21, USUAL, USUAL, BUILD(keep_alive))      \
  X(LANG "Class", "isInstance", ANY, ALL_JDKS, USUAL, USUAL, BUILD(is_instance))                   \
  X(LANG "Class", "isAssignableFrom", ANY, ALL_JDKS, USUAL, USUAL, BUILD(is_assignable_from))      \
  X(LANG "Class", "isInterface", ANY, UNTIL_21, USUAL, USUAL, BUILD(is_interface))                 \
  X(LANG "Class", "isArray", ANY, UNTIL_21, USUAL, USUAL, BUILD(is_array))                         \
  X(LANG "Class", "isPrimitive", ANY, UNTIL_21, USUAL, USUAL, BUILD(is_primitive))                 \
  X(LANG "Class", "isHidden", ANY, ALL_JDKS, USUAL, USUAL, BUILD(is_hidden))                       \
  X(LANG "Class", "getSuperclass", ANY, ALL_JDKS, USUAL, USUAL, BUILD(get_superclass))             \
  X(LANG "Class", "getModifiers", ANY, UNTIL_21, USUAL, USUAL, BUILD(get_modifiers))               \
  X(LANG "Class", "cast", ANY, ALL_JDKS, ONE_CALL, USUAL, BUILD(cast))                             \
  X(LANG "Class", "getProtectionDomain", ANY, JDK_25, USUAL, C_CALL(protection_domain), USUAL)     \
  X(ACCESSORS, "getDirectMethod", ANY, SINCE_21, USUAL, C_CALL(reflect_method_handle), USUAL)      \
  X(ACCESSORS, "newConstructorAccessor", ANY, SINCE_21, USUAL, C_CALL(reflect_constructor), USUAL) \
  X(ACCESSORS, "newFieldAccessor", ANY, SINCE_21, USUAL, C_CALL(reflect_field), USUAL)             \
  X(REFLECTION, "getCallerClass", ANY, ALL_JDKS, USUAL, USUAL, BUILD(caller_class))                \
  X(HANDLES, "isCompileConstant", ANY, ALL_JDKS, ONE_CALL, USUAL, BUILD(is_compile_constant))      \
  X(HANDLES, "profileBoolean", ANY, ALL_JDKS, ONE_CALL, USUAL, BUILD(first_argument))              \
  X(UNSAFE_CLASS, "allocateInstance", ANY, ALL_JDKS, USUAL, USUAL, BUILD(allocate_instance))       \
  X(UNSAFE_CLASS, "allocateUninitializedArray0", ANY, ALL_JDKS, USUAL, USUAL, USUAL)               \
  X(UNSAFE_CLASS, ANY, ANY, ALL_JDKS, IF_CANDIDATE, USUAL, BUILD(unsafe_access))                   \
  /* Arrays, strings and vectors */ \
  X(LANG "System", "arraycopy", ANY, ALL_JDKS, PARAMETER(4), USUAL, BUILD(arraycopy))              \
  X(LANG "reflect/Array", "getLength", ANY, ALL_JDKS, USUAL, USUAL, BUILD(get_length))             \
  X(LANG "reflect/Array", "newArray", ANY, ALL_JDKS, USUAL, USUAL, BUILD(new_array))               \
  X("java/util/Arrays", "fill", FILL_ALL, ALL_JDKS, USUAL, USUAL, WRITES(fill))                    \
  X("java/util/Arrays", "fill", FILL_RANGE, ALL_JDKS, USUAL, USUAL, WRITES(fill_range))            \
  X(QUICKSORT, "sort", SORT_STEP, JDK_25, USUAL, USUAL, BUILD(sort))                               \
  X(QUICKSORT, "partition", ANY, JDK_25, USUAL, USUAL, BUILD(partition))                           \
  X(UTIL "Preconditions", "checkIndex", ANY, ALL_JDKS, ONE_CALL, USUAL, BUILD(check_index))        \
  X(ARRAYS, "vectorizedMismatch", ANY, ALL_JDKS, PARAMETER(4), USUAL, READS(mismatch))             \
  X(ARRAYS, "vectorizedHashCode", ANY, SINCE_21, PARAMETER(2), USUAL, READS(hash_range))           \
  X(CODING, "hasNegatives", ANY, ALL_JDKS, PARAMETER(2), USUAL, READS(has_negatives))              \
  X(CODING, "countPositives", ANY, SINCE_21, PARAMETER(2), USUAL, READS(count_positives))          \
  X(CODING, "implEncodeISOArray", ANY, ALL_JDKS, PARAMETER(4), USUAL, WRITES(encode_bytes))        \
  X(CODING, "implEncodeAsciiArray", ANY, ALL_JDKS, PARAMETER(4), USUAL, WRITES(encode_ascii))      \
  X(ISO_ENCODER, "implEncodeISOArray", ANY, ALL_JDKS, PARAMETER(4), USUAL, WRITES(encode_chars))   \
  X(LATIN1, "equals", ANY, ALL_JDKS, LENGTH(0), USUAL, READS(equals))                              \
  X(LATIN1, "hashCode", ANY, ALL_JDKS, LENGTH(0), USUAL, READS(hash_latin1))                       \
  X(LATIN1, "compareTo", "([B[B)I", ALL_JDKS, LENGTH(0), USUAL, READS(compare_latin1))             \
  X(LATIN1, "compareToUTF16", "([B[B)I", ALL_JDKS, LENGTH(0), USUAL, READS(compare_mixed))         \
  X(LATIN1, "indexOfChar", ANY, ALL_JDKS, RANGE(2, 3), USUAL, READS(index_of_byte))                \
  X(LATIN1, "indexOf", "([B[B)I", ALL_JDKS, LENGTH(0), USUAL, READS(find_latin1))                  \
  X(LATIN1, "indexOf", "([BI[BII)I", ALL_JDKS, RANGE(4, 1), USUAL, READS(find_latin1_from))        \
  X(LATIN1, "inflate", "([BII)[B", ALL_JDKS, PARAMETER(2), USUAL, USUAL)                           \
  X(LATIN1, "inflate", "([BI[CII)V", ALL_JDKS, PARAMETER(4), USUAL, WRITES(inflate_to_chars))      \
  X(LATIN1, "inflate", "([BI[BII)V", ALL_JDKS, PARAMETER(4), USUAL, WRITES(inflate_to_bytes))      \
  X(UTF16, "getChar", ANY, ALL_JDKS, ONE_CALL, USUAL, BUILD(string_char))                          \
  X(UTF16, "putChar", ANY, ALL_JDKS, ONE_CALL, USUAL, BUILD(string_char))                          \
  X(UTF16, "getChars", "([BII[CI)V", ALL_JDKS, RANGE(1, 2), USUAL, WRITES(get_chars))              \
  X(UTF16, "compress", "([CI[BII)I", JDK_17, PARAMETER(4), USUAL, WRITES(compress_chars))          \
  X(UTF16, "compress", "([CI[BII)I", SINCE_21, PARAMETER(4), USUAL, WRITES(encode_chars))          \
  X(UTF16, "compress", "([BI[BII)I", JDK_17, PARAMETER(4), USUAL, WRITES(compress_bytes))          \
  X(UTF16, "compress", "([BI[BII)I", SINCE_21, PARAMETER(4), USUAL, WRITES(encode_bytes))          \
  X(UTF16, "equals", ANY, UNTIL_21, LENGTH(0), USUAL, READS(equals))                               \
  X(UTF16, "hashCode", ANY, ALL_JDKS, LENGTH(0), USUAL, READS(hash_utf16))                         \
  X(UTF16, "compareTo", "([B[B)I", ALL_JDKS, LENGTH(0), USUAL, READS(compare_utf16))               \
  X(UTF16, "compareToLatin1", "([B[B)I", ALL_JDKS, LENGTH(0), USUAL, USUAL)                        \
  X(UTF16, "indexOfChar", ANY, ALL_JDKS, RANGE(2, 3), USUAL, READS(index_of_char))                 \
  X(UTF16, "indexOf", "([B[B)I", ALL_JDKS, LENGTH(0), USUAL, READS(find_utf16))                    \
  X(UTF16, "indexOf", "([BI[BII)I", ALL_JDKS, RANGE(4, 1), USUAL, READS(find_utf16_from))          \
  X(UTF16, "indexOfLatin1", "([B[B)I", ALL_JDKS, LENGTH(0), USUAL, READS(find_mixed))              \
  X(UTF16, "indexOfLatin1", "([BI[BII)I", ALL_JDKS, RANGE(4, 1), USUAL, READS(find_mixed_from))    \
  X(VECTORS, "maybeRebox", ANY, ALL_JDKS, USUAL, USUAL, BUILD(first_argument))                     \
  X(VECTORS, ANY, ANY, ALL_JDKS, USUAL, USUAL, BUILD(vector))                                      \
  /* Checksums, encodings, digests and ciphers */ \
  X("java/util/Base64$Encoder", "encodeBlock", ANY, ALL_JDKS, USUAL, USUAL, TARGET(BASE64_ENCODE)) \
  X("java/util/Base64$Decoder", "decodeBlock", ANY, ALL_JDKS, USUAL, USUAL, TARGET(BASE64_DECODE)) \
  X(ZIP "CRC32", "updateBytes0", ANY, ALL_JDKS, PARAMETER(3), USUAL, TARGET(CRC32))                \
  X(ZIP "CRC32", "updateByteBuffer0", ANY, ALL_JDKS, PARAMETER(3), USUAL, TARGET(DIRECT_CRC32))    \
  X(ZIP "CRC32C", "updateBytes", ANY, ALL_JDKS, RANGE(2, 3), USUAL, TARGET(CRC32C))                \
  X(ZIP "CRC32C", "updateDirectByteBuffer", ANY, ALL_JDKS, RANGE(2, 3), USUAL, TARGET(DIRECT_CRC32C)) \
  X(ZIP "Adler32", "updateBytes", ANY, ALL_JDKS, PARAMETER(3), USUAL, TARGET(ADLER32))             \
  X(ZIP "Adler32", "updateByteBuffer", ANY, ALL_JDKS, PARAMETER(3), USUAL, TARGET(DIRECT_ADLER32)) \
  X(DIGESTS "SHA", "implCompress0", ANY, ALL_JDKS, USUAL, USUAL, TARGET(SHA1))                     \
  X(DIGESTS "SHA2", "implCompress0", ANY, ALL_JDKS, USUAL, USUAL, TARGET(SHA256))                  \
  X(DIGESTS "SHA5", "implCompress0", ANY, ALL_JDKS, USUAL, USUAL, TARGET(SHA512))                  \
  X(CIPHERS "AESCrypt", "implEncryptBlock", ANY, ALL_JDKS, USUAL, USUAL, TARGET(AES_ENCRYPT))      \
  X(CIPHERS "AESCrypt", "implDecryptBlock", ANY, ALL_JDKS, USUAL, USUAL, TARGET(AES_DECRYPT))      \
  X(CBC, "implEncrypt", ANY, ALL_JDKS, USUAL, USUAL, TARGET(CBC_ENCRYPT))                          \
  X(CBC, "implDecrypt", ANY, ALL_JDKS, USUAL, USUAL, TARGET(CBC_DECRYPT))                          \
  X(CIPHERS "CounterMode", "implCrypt", ANY, ALL_JDKS, USUAL, USUAL, TARGET(CTR))                  \
  X(CHACHA, "implChaCha20Block", ANY, SINCE_21, USUAL, USUAL, TARGET(CHACHA20))                    \
  X(POLY, "processMultipleBlocks", "([BII[J[J)V", SINCE_21, USUAL, USUAL, WRITES(poly1305))        \
  X(CIPHERS "GHASH", "processBlocks", "([BII[J[J)V", ALL_JDKS, USUAL, USUAL, TARGET(GHASH))
/* clang-format on */

enum { NO_INTRINSIC = -1 };

/* These return the index of the row that applies, or NO_INTRINSIC. */
int32_t intrinsic_of(const Method *method);
int32_t intrinsic_named(const Symbol *class, const Symbol *name, const Symbol *descriptor);
const char *intrinsic_class_name(int32_t row);
bool intrinsic_is_of_this_jdk(int32_t row);
