/* Finds the JDK's annotations that are meant for the VM, such as @ForceInline. Their attribute is
 * exempt from the format check (JVMS 4.8), so nothing in it is trusted, and a fault just ends the
 * search. */
#include "classfile/classfile.h"
#include "classfile/reader.h"

enum { MAX_VALUE_NESTING = 32 };

#define KNOWN(descriptor, bit) \
  { descriptor, sizeof(descriptor) - 1, bit }

static const struct {
  char descriptor[52];
  uint16_t length, bit;
} known[] = {
    KNOWN(FORCE_INLINE_ANNOTATION, ANNOTATION_FORCE_INLINE),
    KNOWN("Ljdk/internal/vm/annotation/IntrinsicCandidate;", ANNOTATION_INTRINSIC_CANDIDATE),
    KNOWN("Ljdk/internal/vm/annotation/Hidden;", ANNOTATION_HIDDEN),
    KNOWN(LAMBDA_FORM_ANNOTATION, ANNOTATION_LAMBDA_FORM),
    KNOWN("Ljdk/internal/reflect/CallerSensitive;", ANNOTATION_CALLER_SENSITIVE),
    KNOWN("Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", ANNOTATION_SCOPED),
    KNOWN("Ljdk/internal/vm/annotation/Stable;", ANNOTATION_STABLE),
    KNOWN("Ljdk/internal/vm/annotation/DontInline;", ANNOTATION_DONT_INLINE),
    KNOWN("Ljdk/internal/vm/annotation/Contended;", ANNOTATION_CONTENDED),
    KNOWN("Ljdk/internal/vm/annotation/ReservedStackAccess;", ANNOTATION_RESERVED_STACK),
};

static uint32_t annotation_bit(const ClassFile *file, uint32_t type_index) {
  if (pool_tag(file, type_index) != CONSTANT_Utf8) return 0;
  uint32_t length;
  const char *descriptor = pool_utf8_bytes(file, type_index, &length);
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (known[i].length == length && memcmp(known[i].descriptor, descriptor, length) == 0)
      return known[i].bit;
  }
  return 0;
}

/* Skips a counted list of element_values (JVMS 4.7.16.1), each after a name if `are_named`. */
static bool skip_values(Reader *in, bool are_named, uint32_t depth) {
  if (depth > MAX_VALUE_NESTING) return false;
  for (uint32_t left = reader_u16(in); left && !in->overran; left--) {
    if (are_named) reader_skip(in, 2);
    uint8_t tag = reader_u8(in);
    if (tag != '[') reader_skip(in, tag == 'e' ? 4 : 2);
    if ((tag == '[' || tag == '@') && !skip_values(in, tag == '@', depth + 1)) return false;
  }
  return !in->overran;
}

uint32_t classfile_vm_annotations(const ClassFile *file, Attributes attributes) {
  Attribute attribute = classfile_attribute(file, attributes, "RuntimeVisibleAnnotations");
  if (!attribute.bytes) return 0;
  Reader in = reader_over(attribute.bytes, attribute.length);
  uint32_t bits = 0;
  for (uint32_t left = reader_u16(&in); left; left--) {
    bits |= annotation_bit(file, reader_u16(&in));
    if (!skip_values(&in, true, 0)) break;
  }
  return bits;
}
