/* The one list of intrinsics: the JDK's methods that a compiler replaces, or that a counting run
 * counts as a unit. The first row that matches a method of the boot loader applies. Its columns:
 *
 *     class, name, descriptor   ANY matches every name, or every overload; intrinsics.c spells out
 *                               the short names of classes and packages
 *     JDKs        the set of JDK versions for which the row holds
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

#include "runtime/known/counted.h"
#include "runtime/metadata/class.h"

/* clang-format off */
#define INTRINSICS(X) \
  /* Numbers */ \
  X(MATH, "abs", ANY, JDK_17, ONE_CALL, USUAL, NODE(ABS)) \
  X(MATH, "min", ANY, JDK_17, ONE_CALL, USUAL, NODE(MIN)) \
  X(MATH, "max", ANY, JDK_17, ONE_CALL, USUAL, NODE(MAX)) \
  X(MATH, "sqrt", ANY, JDK_17, ONE_CALL, USUAL, NODE(SQRT)) \
  X(MATH, "floor", ANY, JDK_17, ONE_CALL, USUAL, NODE(FLOOR)) \
  X(MATH, "ceil", ANY, JDK_17, ONE_CALL, USUAL, NODE(CEIL)) \
  X(MATH, "rint", ANY, JDK_17, ONE_CALL, USUAL, NODE(RINT)) \
  X(MATH, "multiplyHigh", ANY, JDK_17, ONE_CALL, USUAL, NODE(MULTIPLY_HIGH)) \
  X(MATH, "fma", "(DDD)D", JDK_17, ONE_CALL, C_CALL(math_fma), NODE(FUSED_MULTIPLY_ADD)) \
  X(MATH, "fma", "(FFF)F", JDK_17, ONE_CALL, C_CALL(math_fmaf), NODE(FUSED_MULTIPLY_ADD)) \
  X(MATH, "sin", ANY, JDK_17, ONE_CALL, C_CALL(math_sin), LIBM(java_sin)) \
  X(MATH, "cos", ANY, JDK_17, ONE_CALL, C_CALL(math_cos), LIBM(java_cos)) \
  X(MATH, "tan", ANY, JDK_17, ONE_CALL, C_CALL(math_tan), LIBM(java_tan)) \
  X(MATH, "exp", ANY, JDK_17, ONE_CALL, C_CALL(math_exp), LIBM(java_exp)) \
  X(MATH, "log", ANY, JDK_17, ONE_CALL, C_CALL(math_log), LIBM(java_log)) \
  X(MATH, "pow", ANY, JDK_17, ONE_CALL, C_CALL(math_pow), BUILD(pow)) \
  X(MATH, "multiplyExact", ANY, JDK_17, ONE_CALL, USUAL, BUILD(multiply_exact)) \
  X(MATH, "addExact", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(MATH, "subtractExact", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(MATH, "incrementExact", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(MATH, "decrementExact", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(MATH, "negateExact", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(MATH, "signum", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(MATH, "copySign", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(MATH, "atan2", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(MATH, "log10", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LANG "StrictMath", "sqrt", ANY, JDK_17, USUAL, USUAL, NODE(SQRT)) \
  X(LANG "StrictMath", "floor", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LANG "StrictMath", "ceil", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LANG "StrictMath", "rint", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(INTEGER, "bitCount", ANY, JDK_17, ONE_CALL, USUAL, NODE(BIT_COUNT)) \
  X(INTEGER, "numberOfLeadingZeros", ANY, JDK_17, ONE_CALL, USUAL, NODE(LEADING_ZEROS)) \
  X(INTEGER, "numberOfTrailingZeros", ANY, JDK_17, ONE_CALL, USUAL, NODE(TRAILING_ZEROS)) \
  X(INTEGER, "reverseBytes", ANY, JDK_17, ONE_CALL, USUAL, NODE(REVERSE_BYTES)) \
  X(INTEGER, "rotateLeft", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(INTEGER, "rotateRight", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LONG, "bitCount", ANY, JDK_17, ONE_CALL, USUAL, NODE(BIT_COUNT)) \
  X(LONG, "numberOfLeadingZeros", ANY, JDK_17, ONE_CALL, USUAL, NODE(LEADING_ZEROS)) \
  X(LONG, "numberOfTrailingZeros", ANY, JDK_17, ONE_CALL, USUAL, NODE(TRAILING_ZEROS)) \
  X(LONG, "reverseBytes", ANY, JDK_17, ONE_CALL, USUAL, NODE(REVERSE_BYTES)) \
  X(LONG, "rotateLeft", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LONG, "rotateRight", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LANG "Short", "reverseBytes", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LANG "Character", "reverseBytes", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LANG "Float", "floatToIntBits", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LANG "Float", "floatToRawIntBits", ANY, JDK_17, USUAL, USUAL, NODE(REINTERPRET)) \
  X(LANG "Float", "intBitsToFloat", ANY, JDK_17, USUAL, USUAL, NODE(REINTERPRET)) \
  X(LANG "Double", "doubleToLongBits", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(LANG "Double", "doubleToRawLongBits", ANY, JDK_17, USUAL, USUAL, NODE(REINTERPRET)) \
  X(LANG "Double", "longBitsToDouble", ANY, JDK_17, USUAL, USUAL, NODE(REINTERPRET)) \
  X(LANG "Boolean", "valueOf", "(Z)Ljava/lang/Boolean;", JDK_17, USUAL, USUAL, BUILD(box)) \
  X(LANG "Byte", "valueOf", "(B)Ljava/lang/Byte;", JDK_17, USUAL, USUAL, BUILD(box)) \
  X(LANG "Character", "valueOf", "(C)Ljava/lang/Character;", JDK_17, USUAL, USUAL, BUILD(box)) \
  X(LANG "Short", "valueOf", "(S)Ljava/lang/Short;", JDK_17, USUAL, USUAL, BUILD(box)) \
  X(INTEGER, "valueOf", "(I)Ljava/lang/Integer;", JDK_17, USUAL, USUAL, BUILD(box)) \
  X(LONG, "valueOf", "(J)Ljava/lang/Long;", JDK_17, USUAL, USUAL, BUILD(box)) \
  X(LANG "Float", "valueOf", "(F)Ljava/lang/Float;", JDK_17, USUAL, USUAL, BUILD(box)) \
  X(LANG "Double", "valueOf", "(D)Ljava/lang/Double;", JDK_17, USUAL, USUAL, BUILD(box)) \
  X(BIG_INTEGER, "implMultiplyToLen", ANY, JDK_17, USUAL, C_CALL(big_multiply), USUAL) \
  X(BIG_INTEGER, "implSquareToLen", ANY, JDK_17, PARAMETER(1), C_CALL(big_square), USUAL) \
  X(BIG_INTEGER, "implMulAdd", ANY, JDK_17, PARAMETER(3), USUAL, USUAL) \
  X(BIG_INTEGER, "implMontgomeryMultiply", ANY, JDK_17, USUAL, C_CALL(montgomery_multiply), USUAL) \
  X(BIG_INTEGER, "implMontgomerySquare", ANY, JDK_17, USUAL, C_CALL(montgomery_square), USUAL) \
  /* Objects, classes, threads and method handles */ \
  X(LANG "Object", "<init>", ANY, JDK_17, USUAL, USUAL, BUILD(construct)) \
  X(LANG "Object", "getClass", ANY, JDK_17, USUAL, USUAL, BUILD(get_class)) \
  X(LANG "Object", "hashCode", ANY, JDK_17, USUAL, USUAL, BUILD(identity_hash)) \
  X(LANG "Object", "clone", ANY, JDK_17, USUAL, USUAL, BUILD(clone)) \
  X(LANG "System", "identityHashCode", ANY, JDK_17, USUAL, USUAL, BUILD(identity_hash)) \
  X(LANG "Thread", "currentThread", ANY, JDK_17, USUAL, USUAL, BUILD(current_thread)) \
  X(LANG "Thread", "onSpinWait", ANY, JDK_17, ONE_CALL, USUAL, BUILD(spin_wait)) \
  X(REFERENCE, "get", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(REFERENCE, "refersTo0", ANY, JDK_17, USUAL, USUAL, BUILD(refers_to)) \
  X(REFERENCE, "reachabilityFence", ANY, JDK_17, ONE_CALL, USUAL, BUILD(keep_alive)) \
  X(LANG "ref/SoftReference", "get", ANY, JDK_17, ONE_CALL, USUAL, USUAL) \
  X(ACCESS, "ensureMaterializedForStackWalk", ANY, JDK_17, USUAL, USUAL, BUILD(keep_alive)) \
  X(LANG "Class", "isInstance", ANY, JDK_17, USUAL, USUAL, BUILD(is_instance)) \
  X(LANG "Class", "isAssignableFrom", ANY, JDK_17, USUAL, USUAL, BUILD(is_assignable_from)) \
  X(LANG "Class", "isInterface", ANY, JDK_17, USUAL, USUAL, BUILD(is_interface)) \
  X(LANG "Class", "isArray", ANY, JDK_17, USUAL, USUAL, BUILD(is_array)) \
  X(LANG "Class", "isPrimitive", ANY, JDK_17, USUAL, USUAL, BUILD(is_primitive)) \
  X(LANG "Class", "isHidden", ANY, JDK_17, USUAL, USUAL, BUILD(is_hidden)) \
  X(LANG "Class", "getSuperclass", ANY, JDK_17, USUAL, USUAL, BUILD(get_superclass)) \
  X(LANG "Class", "getModifiers", ANY, JDK_17, USUAL, USUAL, BUILD(get_modifiers)) \
  X(LANG "Class", "cast", ANY, JDK_17, ONE_CALL, USUAL, BUILD(cast)) \
  X(REFLECTION, "getCallerClass", ANY, JDK_17, USUAL, USUAL, BUILD(caller_class)) \
  X(HANDLES, "isCompileConstant", ANY, JDK_17, ONE_CALL, USUAL, BUILD(is_compile_constant)) \
  X(HANDLES, "profileBoolean", ANY, JDK_17, ONE_CALL, USUAL, BUILD(first_argument)) \
  X(UNSAFE_CLASS, "allocateInstance", ANY, JDK_17, USUAL, USUAL, BUILD(allocate_instance)) \
  X(UNSAFE_CLASS, "allocateUninitializedArray0", ANY, JDK_17, USUAL, USUAL, USUAL) \
  X(UNSAFE_CLASS, ANY, ANY, JDK_17, IF_CANDIDATE, USUAL, BUILD(unsafe_access)) \
  /* Arrays and strings */ \
  X(LANG "System", "arraycopy", ANY, JDK_17, PARAMETER(4), USUAL, BUILD(arraycopy)) \
  X(LANG "reflect/Array", "getLength", ANY, JDK_17, USUAL, USUAL, BUILD(get_length)) \
  X(LANG "reflect/Array", "newArray", ANY, JDK_17, USUAL, USUAL, BUILD(new_array)) \
  X(UTIL "Preconditions", "checkIndex", ANY, JDK_17, ONE_CALL, USUAL, BUILD(check_index)) \
  X(UTIL "ArraysSupport", "vectorizedMismatch", ANY, JDK_17, PARAMETER(4), USUAL, READS(mismatch)) \
  X(CODING, "hasNegatives", ANY, JDK_17, PARAMETER(2), USUAL, READS(has_negatives)) \
  X(CODING, "implEncodeISOArray", ANY, JDK_17, PARAMETER(4), USUAL, WRITES(encode_bytes)) \
  X(CODING, "implEncodeAsciiArray", ANY, JDK_17, PARAMETER(4), USUAL, WRITES(encode_ascii)) \
  X(ISO_ENCODER, "implEncodeISOArray", ANY, JDK_17, PARAMETER(4), USUAL, WRITES(encode_chars)) \
  X(LATIN1, "equals", ANY, JDK_17, LENGTH(0), USUAL, READS(equals)) \
  X(LATIN1, "hashCode", ANY, JDK_17, LENGTH(0), USUAL, READS(hash_latin1)) \
  X(LATIN1, "compareTo", "([B[B)I", JDK_17, LENGTH(0), USUAL, READS(compare_latin1)) \
  X(LATIN1, "compareToUTF16", "([B[B)I", JDK_17, LENGTH(0), USUAL, USUAL) \
  X(LATIN1, "indexOfChar", ANY, JDK_17, RANGE(2, 3), USUAL, READS(index_of_byte)) \
  X(LATIN1, "indexOf", "([B[B)I", JDK_17, LENGTH(0), USUAL, READS(index_of)) \
  X(LATIN1, "indexOf", "([BI[BII)I", JDK_17, RANGE(4, 1), USUAL, READS(index_in_range)) \
  X(LATIN1, "inflate", "([BII)[B", JDK_17, PARAMETER(2), USUAL, USUAL) \
  X(LATIN1, "inflate", "([BI[CII)V", JDK_17, PARAMETER(4), USUAL, WRITES(inflate_to_chars)) \
  X(LATIN1, "inflate", "([BI[BII)V", JDK_17, PARAMETER(4), USUAL, WRITES(inflate_to_bytes)) \
  X(UTF16, "getChar", ANY, JDK_17, ONE_CALL, USUAL, BUILD(string_char)) \
  X(UTF16, "putChar", ANY, JDK_17, ONE_CALL, USUAL, BUILD(string_char)) \
  X(UTF16, "getChars", "([BII[CI)V", JDK_17, RANGE(1, 2), USUAL, WRITES(get_chars)) \
  X(UTF16, "compress", "([CI[BII)I", JDK_17, PARAMETER(4), USUAL, WRITES(compress_chars)) \
  X(UTF16, "compress", "([BI[BII)I", JDK_17, PARAMETER(4), USUAL, WRITES(compress_bytes)) \
  X(UTF16, "equals", ANY, JDK_17, LENGTH(0), USUAL, READS(equals)) \
  X(UTF16, "hashCode", ANY, JDK_17, LENGTH(0), USUAL, READS(hash_utf16)) \
  X(UTF16, "compareTo", "([B[B)I", JDK_17, LENGTH(0), USUAL, READS(compare_utf16)) \
  X(UTF16, "compareToLatin1", "([B[B)I", JDK_17, LENGTH(0), USUAL, USUAL) \
  X(UTF16, "indexOfChar", ANY, JDK_17, RANGE(2, 3), USUAL, READS(index_of_char)) \
  X(UTF16, "indexOf", "([B[B)I", JDK_17, LENGTH(0), USUAL, USUAL) \
  X(UTF16, "indexOf", "([BI[BII)I", JDK_17, RANGE(4, 1), USUAL, USUAL) \
  X(UTF16, "indexOfLatin1", "([B[B)I", JDK_17, LENGTH(0), USUAL, USUAL) \
  X(UTF16, "indexOfLatin1", "([BI[BII)I", JDK_17, RANGE(4, 1), USUAL, USUAL) \
  /* Checksums, digests and ciphers */ \
  X(ZIP "CRC32", "updateBytes0", ANY, JDK_17, PARAMETER(3), USUAL, TARGET(CRC32)) \
  X(ZIP "CRC32", "updateByteBuffer0", ANY, JDK_17, PARAMETER(3), USUAL, USUAL) \
  X(ZIP "CRC32C", "updateBytes", ANY, JDK_17, RANGE(2, 3), USUAL, TARGET(CRC32C)) \
  X(ZIP "CRC32C", "updateDirectByteBuffer", ANY, JDK_17, RANGE(2, 3), USUAL, USUAL) \
  X(ZIP "Adler32", "updateBytes", ANY, JDK_17, PARAMETER(3), USUAL, TARGET(ADLER32)) \
  X(ZIP "Adler32", "updateByteBuffer", ANY, JDK_17, PARAMETER(3), USUAL, USUAL) \
  X(DIGESTS "SHA", "implCompress0", ANY, JDK_17, USUAL, USUAL, TARGET(SHA1)) \
  X(DIGESTS "SHA2", "implCompress0", ANY, JDK_17, USUAL, USUAL, TARGET(SHA256)) \
  X(DIGESTS "SHA5", "implCompress0", ANY, JDK_17, USUAL, USUAL, TARGET(SHA512)) \
  X(CIPHERS "AESCrypt", "implEncryptBlock", ANY, JDK_17, USUAL, USUAL, TARGET(AES_ENCRYPT)) \
  X(CIPHERS "AESCrypt", "implDecryptBlock", ANY, JDK_17, USUAL, USUAL, TARGET(AES_DECRYPT)) \
  X(CIPHERS "CipherBlockChaining", "implEncrypt", ANY, JDK_17, USUAL, USUAL, TARGET(CBC_ENCRYPT)) \
  X(CIPHERS "CipherBlockChaining", "implDecrypt", ANY, JDK_17, USUAL, USUAL, TARGET(CBC_DECRYPT)) \
  X(CIPHERS "CounterMode", "implCrypt", ANY, JDK_17, USUAL, USUAL, TARGET(CTR)) \
  X(CIPHERS "GHASH", "processBlocks", "([BII[J[J)V", JDK_17, USUAL, USUAL, TARGET(GHASH))
/* clang-format on */

enum { NO_INTRINSIC = -1 };

/* These return the index of the row that applies, or NO_INTRINSIC. */
int32_t intrinsic_of(const Method *method);
int32_t intrinsic_named(const Symbol *class, const Symbol *name, const Symbol *descriptor);
const char *intrinsic_class_name(int32_t row);
