/* Names, descriptors and modified UTF-8 (JVMS 4.2 to 4.4.7). */
#include "classfile/descriptor.h"
#include "classfile/syntax.h"

#include <setjmp.h>

#include <cmocka.h>

enum { OLD = 47, NEW = 61 };

static Text text(const char *bytes) { return (Text){bytes, bytes + strlen(bytes)}; }

static void utf8_is_the_modified_kind(UNUSED void **state) {
  assert_true(syntax_is_utf8(text("plain text, a NUL \xc0\x80 and \xe2\x82\xac"), NEW));
  const char *with_zero = "long enough\0for a word";
  assert_false(syntax_is_utf8((Text){with_zero, with_zero + 20}, NEW));
  assert_false(syntax_is_utf8(text("\xf0\x9f\x98\x80"), NEW));
  assert_false(syntax_is_utf8(text("cut \xe2\x82"), NEW));
  assert_false(syntax_is_utf8(text("\xc1\x81"), NEW));
  assert_true(syntax_is_utf8(text("\xc1\x81"), OLD));
}

static void names_depend_on_the_version(UNUSED void **state) {
  assert_true(syntax_is_field_name(text("1 + 1"), NEW));
  assert_false(syntax_is_field_name(text("1 + 1"), OLD));
  assert_false(syntax_is_field_name(text("a/b"), NEW));
  assert_true(syntax_is_class_name(text("a/b"), NEW));
  assert_true(syntax_is_class_name(text("[La/b;"), NEW));
  assert_false(syntax_is_class_name(text("a//b"), NEW));
  assert_false(syntax_is_class_name(text("a.b"), NEW));
  assert_true(syntax_is_method_name(text("<init>"), NEW));
  assert_false(syntax_is_method_name(text("<main>"), NEW));
}

static void descriptors_are_checked_whole(UNUSED void **state) {
  assert_int_equal(syntax_parameter_slots(text("(IJ[DLa;)V"), NEW), 5);
  const char *const bad[] = {"", "(", "(I", "(I)", "(V)V", "(La)V", "(L;)V", "()VV"};
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    assert_int_equal(syntax_parameter_slots(text(bad[i]), NEW), -1);
  char array[258] = {[256] = 'I'};
  memset(array, '[', 256);
  assert_false(syntax_is_field_descriptor(text(array), NEW));
  assert_true(syntax_is_field_descriptor(text(array + 1), NEW));
}

static void signatures_erase_classes(UNUSED void **state) {
  SignatureBuffer buffer;
  const Signature *signature = signature_decode("(Z[JLa;D)[I", &buffer);
  const uint8_t parameters[] = {TYPE_BOOLEAN, TYPE_REFERENCE, TYPE_REFERENCE, TYPE_DOUBLE};
  assert_int_equal(signature->parameter_count, COUNT_OF(parameters));
  assert_memory_equal(signature->parameters, parameters, sizeof parameters);
  assert_int_equal(signature->slot_count, 5);
  assert_int_equal(signature->result, TYPE_REFERENCE);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(utf8_is_the_modified_kind),
      cmocka_unit_test(names_depend_on_the_version),
      cmocka_unit_test(descriptors_are_checked_whole),
      cmocka_unit_test(signatures_erase_classes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
