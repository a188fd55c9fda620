/* The list of the JDK's methods that the cost model knows by name. The first row that fits applies.
 * The machine reads arguments by a row's descriptor, so those rows spell it out. */
#include "counters/cost/known_costs.h"

#include "runtime/known/counted.h"

#define MATH LANG "Math"
#define LATIN1 LANG "StringLatin1"
#define UTF16 LANG "StringUTF16"
#define BIG "java/math/BigInteger"
#define AT_OFFSET "(Ljava/lang/Object;J*"

#define OPERATION(item, latency) "*", ROLE_OPERATION, ITEM_##item, 1, latency
#define BULK(role) ROLE_##role, NO_ITEM, 0, 0
#define ACCESS(item) AT_OFFSET, ROLE_ACCESS, ITEM_##item, 1, 0
#define FLAT(item, quantity) "*", ROLE_FLAT, ITEM_##item, quantity, 0
#define SURCHARGE(item, quantity) "*", ROLE_SURCHARGE, ITEM_##item, quantity, 0
#define PER_ELEMENT(item, quantity) "*", ROLE_PER_ELEMENT, ITEM_##item, quantity, 0

#define BIT_OPERATIONS(class)                                                            \
  {class, "bitCount", OPERATION(SIMPLE, 2)}, {class, "numberOf*", OPERATION(SIMPLE, 2)}, \
      {class, "rotate*", OPERATION(SIMPLE, 1)}, {                                        \
    class, "reverseBytes", OPERATION(SIMPLE, 1)                                          \
  }

static const KnownCost rows[] = {
    {MATH, "abs", OPERATION(MULTIPLY, 2)},
    {MATH, "min", OPERATION(MULTIPLY, 2)},
    {MATH, "max", OPERATION(MULTIPLY, 2)},
    {MATH, "sqrt", OPERATION(ROOT, 18)},
    {MATH, "floor", OPERATION(CONVERSION, 4)},
    {MATH, "ceil", OPERATION(CONVERSION, 4)},
    {MATH, "rint", OPERATION(CONVERSION, 4)},
    {MATH, "fma", OPERATION(FLOATING, 4)},
    {MATH, "addExact", OPERATION(SIMPLE, 1)},
    {MATH, "subtractExact", OPERATION(SIMPLE, 1)},
    {MATH, "multiplyExact", OPERATION(MULTIPLY, 3)},
    {MATH, "multiplyHigh", OPERATION(MULTIPLY, 4)},
    {MATH, "pow", "(DD)D", ROLE_POWER, ITEM_FUNCTION, 1, 60},
    {MATH, "sin", OPERATION(FUNCTION, 50)},
    {MATH, "cos", OPERATION(FUNCTION, 50)},
    {MATH, "tan", OPERATION(FUNCTION, 50)},
    {MATH, "exp", OPERATION(FUNCTION, 40)},
    {MATH, "log", OPERATION(FUNCTION, 40)},
    {MATH, "log10", OPERATION(FUNCTION, 40)},
    {MATH, "atan2", FLAT(NATIVE, 1)},
    {LANG "StrictMath", "sqrt", OPERATION(ROOT, 18)},
    BIT_OPERATIONS(LANG "Integer"),
    BIT_OPERATIONS(LANG "Long"),

    {LANG "System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", BULK(COPY)},
    {LATIN1, "equals", "([B[B)Z", BULK(EQUALS)},
    {UTF16, "equals", "([B[B)Z", BULK(EQUALS)},
    {LATIN1, "compareTo", "([B[B)I", BULK(COMPARE)},
    {UTF16, "compareTo", "([B[B)I", BULK(COMPARE)},
    {LATIN1, "indexOfChar", "([BIII)I", BULK(FIND_BYTE)},
    {UTF16, "indexOfChar", "([BIII)I", BULK(FIND_CHAR)},
    {LATIN1, "indexOf", "([B[B)I", BULK(FIND_TEXT)},
    {UTF16, "indexOf", "([B[B)I", BULK(FIND_TEXT)},
    {LATIN1, "indexOf", "([BI[BII)I", BULK(FIND_TEXT_FROM)},
    {LATIN1, "hashCode", PER_ELEMENT(HASHED_ELEMENT, 1)},
    {UTF16, "hashCode", PER_ELEMENT(HASHED_ELEMENT, 1)},
    {BIG, "implMultiplyToLen", "([II[II[I)[I", BULK(PRODUCT)},
    {BIG, "implSquareToLen", "([II[II)[I", BULK(SQUARE)},
    {BIG, "implMontgomeryMultiply", "([I[I[IIJ[I)[I", BULK(MONTGOMERY_PRODUCT)},
    {BIG, "implMontgomerySquare", "([I[IIJ[I)[I", BULK(MONTGOMERY_SQUARE)},
    {BIG, "implMulAdd", PER_ELEMENT(LIMB_PRODUCT, 1)},
    {"sun/security/provider/SHA", "implCompress0", FLAT(CRYPTO_16_BYTES, 4)},
    {"sun/security/provider/SHA2", "implCompress0", FLAT(CRYPTO_16_BYTES, 4)},
    {"sun/security/provider/SHA5", "implCompress0", FLAT(CRYPTO_16_BYTES, 16)},
    {"com/sun/crypto/provider/AESCrypt", "implEncryptBlock", FLAT(CRYPTO_16_BYTES, 1)},
    {"com/sun/crypto/provider/AESCrypt", "implDecryptBlock", FLAT(CRYPTO_16_BYTES, 1)},
    {"com/sun/crypto/provider/GHASH", "blockMult", FLAT(BULK_CALL, 1)},

    {UNSAFE_CLASS, "compareAnd*", ACCESS(ATOMIC)},
    {UNSAFE_CLASS, "weakCompareAnd*", ACCESS(ATOMIC)},
    {UNSAFE_CLASS, "getAnd*", ACCESS(ATOMIC)},
    {UNSAFE_CLASS, "putIntVolatile", ACCESS(FENCE)},
    {UNSAFE_CLASS, "putLongVolatile", ACCESS(FENCE)},
    {UNSAFE_CLASS, "putBooleanVolatile", ACCESS(FENCE)},
    {UNSAFE_CLASS, "putReferenceVolatile", ACCESS(FENCE)},
    {UNSAFE_CLASS, "putReference*", ACCESS(REFERENCE_STORE)},
    {UNSAFE_CLASS, "put*", ACCESS(ELEMENT_STORE)},
    {UNSAFE_CLASS, "get*", ACCESS(ELEMENT_LOAD)},
    {UNSAFE_CLASS, "fullFence", FLAT(FENCE, 1)},
    {UNSAFE_CLASS, "park", FLAT(HAND_OVER, 1)},
    {UNSAFE_CLASS, "unpark", FLAT(HAND_OVER, 1)},
    {LANG "Object", "wait", "(J)V", ROLE_SURCHARGE, ITEM_HAND_OVER, 1, 0},
    {LANG "Thread", "start0", FLAT(HAND_OVER, 30)},

    {LANG "Object", "clone", FLAT(COPY_CALL, 1)},
    {LANG "Object", "hashCode", FLAT(TYPE_TEST, 2)},
    {LANG "System", "identityHashCode", FLAT(TYPE_TEST, 2)},
    {"jdk/internal/reflect/Reflection", "getClassAccessFlags", FLAT(INTRINSIC, 1)},
    {LANG "String", "intern", FLAT(LOOKUP, 1)},
    {LANG "Class", "forName0", FLAT(LOOKUP, 3)},
    {LANG "Throwable", "fillInStackTrace", "(I)*", ROLE_FLAT, ITEM_TRACE, 1, 0},
    /* These stand for the native work that comes with each frame that is asked for. */
    {LANG "StackTraceElement", "computeFormat", SURCHARGE(LOOKUP, 2)},
    {LANG "StackFrameInfo", "<init>", SURCHARGE(LOOKUP, 2)},
};

static bool fits(const char *pattern, const Symbol *symbol) {
  size_t length = strcspn(pattern, "*");
  return strncmp(pattern, symbol->text, length) == 0 &&
         (pattern[length] || length == symbol->length);
}

bool known_cost_is_system_class(const Symbol *class) {
  static const char *const patterns[] = {"java/io/File*", "java/io/RandomAccessFile",
                                         "java/io/UnixFileSystem", "sun/nio/*"};
  for (size_t i = 0; i < COUNT_OF(patterns); i++)
    if (fits(patterns[i], class)) return true;
  return false;
}

const KnownCost *known_cost_of(const Symbol *class, const Symbol *name, const Symbol *descriptor) {
  for (const KnownCost *row = rows; row < rows + COUNT_OF(rows); row++) {
    if (row->name[0] == name->text[0] && fits(row->name, name) && fits(row->class, class) &&
        fits(row->descriptor, descriptor))
      return row;
  }
  return NULL;
}
