/* Finds a method's row in the list of intrinsics: JDK methods that the VM treats specially. */
#include "runtime/known/intrinsics.h"

#include "runtime/metadata/loader_data.h"

#define LANG "java/lang/"
#define MATH "java/lang/Math"
#define INTEGER "java/lang/Integer"
#define LONG "java/lang/Long"
#define LATIN1 "java/lang/StringLatin1"
#define UTF16 "java/lang/StringUTF16"
#define CODING "java/lang/StringCoding"
#define REFERENCE "java/lang/ref/Reference"
#define HANDLES "java/lang/invoke/MethodHandleImpl"
#define BIG "java/math/BigInteger"
#define ACCESS "java/security/AccessController"
#define ZIP "java/util/zip/"
#define UTIL "jdk/internal/util/"
#define UNSAFE_CLASS "jdk/internal/misc/Unsafe"
#define ISO_ENCODER "sun/nio/cs/ISO_8859_1$Encoder"
#define DIGESTS "sun/security/provider/"
#define CIPHERS "com/sun/crypto/provider/"
#define CBC CIPHERS "CipherBlockChaining"
#define CHACHA CIPHERS "ChaCha20Cipher"
#define POLY CIPHERS "Poly1305"
#define ARRAYS UTIL "ArraysSupport"
#define THREAD "java/lang/Thread"
#define REFLECTION "jdk/internal/reflect/Reflection"
#define ACCESSORS "jdk/internal/reflect/MethodHandleAccessorFactory"
#define VECTORS "jdk/internal/vm/vector/VectorSupport"
#define FILL_ALL "([Ljava/lang/Object;Ljava/lang/Object;)V"
#define FILL_RANGE "([Ljava/lang/Object;IILjava/lang/Object;)V"
#define QUICKSORT "java/util/DualPivotQuicksort"
#define SORT_STEP "(Ljava/lang/Class;Ljava/lang/Object;JIIL" QUICKSORT "$SortOperation;)V"
#define ANY ""

/* The lengths rule out nearly every row without a look at its texts. */
typedef struct Row {
  uint8_t class_length, name_length;
  Jdks jdks;
  const char *class, *name, *descriptor;
} Row;

static const Row rows[] = {
#define X(class, name, descriptor, jdks, ...) \
  {sizeof(class) - 1, sizeof(name) - 1, jdks, class, name, descriptor},
    INTRINSICS(X)
#undef X
};

static bool matches(const char *text, const Symbol *symbol) {
  return !text[0] || strcmp(text, symbol->text) == 0;
}

int32_t intrinsic_named(const Symbol *class, const Symbol *name, const Symbol *descriptor) {
  for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
    if (row->class_length != class->length ||
        (row->name_length && row->name_length != name->length))
      continue;
    if (jdk_is(row->jdks) && matches(row->name, name) && matches(row->class, class) &&
        matches(row->descriptor, descriptor))
      return (int32_t)(row - rows);
  }
  return NO_INTRINSIC;
}

int32_t intrinsic_of(const Method *method) {
  if (method->holder->loader != loader_boot() || method->is_version) return NO_INTRINSIC;
  return intrinsic_named(method->holder->name, method->name, method->descriptor);
}

const char *intrinsic_class_name(int32_t row) { return rows[row].class; }
bool intrinsic_is_of_this_jdk(int32_t row) { return jdk_is(rows[row].jdks); }
