/* Checks every row of the list of intrinsics against the classes of the JDK. */
#include "base/files/jdk_release.h"
#include "base/os/address_space.h"
#include "classfile/descriptor.h"
#include "runtime/classes/find/image.h"
#include "runtime/classes/load/loader.h"
#include "runtime/known/intrinsics.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The columns that the test reads, as text. */
typedef struct Columns {
  const char *name, *counts, *baseline;
} Columns;

#define X(class, name, descriptor, jdks, counts, baseline, optimizer) {#name, #counts, #baseline},
static const Columns rows[] = {INTRINSICS(X)};
#undef X

typedef void Check(int32_t row, const ClassFile *file, Member method);

static const ClassFile *read_class(const Symbol *name) {
  ImageClass class = image_find(symbol_from_text("java.base"), name);
  if (!class.bytes) fail_msg("java.base has no %s", name->text);
  if (class.is_compressed)
    class.bytes = image_expand(symbol_from_text("java.base"), name, &class.length);
  ClassFileError error;
  return classfile_parse(&immortal_arena, class.bytes, class.length,
                         (ParseOptions){.trusted = true}, &error);
}

/* Calls `check` for each method of the JDK to which the row applies, and returns their number. */
static uint32_t for_each_match(int32_t row, Check *check) {
  const Symbol *class = symbol_from_text(intrinsic_class_name(row));
  const ClassFile *file = read_class(class);
  uint32_t count = 0;
  for (uint32_t i = 0; i < file->method_count; i++) {
    Member method = file->methods[i];
    if (intrinsic_named(class, member_name(file, method), member_descriptor(file, method)) != row)
      continue;
    if (check) check(row, file, method);
    count++;
  }
  return count;
}

static void every_row_applies_to_a_method(void **state UNUSED) {
  for (int32_t row = 0; row < (int32_t)COUNT_OF(rows); row++) {
    if (intrinsic_is_of_this_jdk(row) && for_each_match(row, NULL) == 0)
      fail_msg("the row for %s of %s applies to no method", rows[row].name,
               intrinsic_class_name(row));
  }
}

static void other_methods_have_no_row(void **state UNUSED) {
  const Symbol *integer = symbol_from_text("java/lang/Integer"),
               *name = symbol_from_text("valueOf");
  const Symbol *of_int = symbol_from_text("(I)Ljava/lang/Integer;");
  assert_int_not_equal(intrinsic_named(integer, name, of_int), NO_INTRINSIC);
  assert_int_equal(
      intrinsic_named(integer, name, symbol_from_text("(Ljava/lang/String;)Ljava/lang/Integer;")),
      NO_INTRINSIC);
  assert_int_equal(intrinsic_named(integer, symbol_from_text("valueOg"), of_int), NO_INTRINSIC);
  assert_int_equal(intrinsic_named(symbol_from_text("java/lang/Integes"), name, of_int),
                   NO_INTRINSIC);
}

/* The first call of a method looks for a replacement only if the method is marked. */
static void check_replaceable(int32_t row, const ClassFile *file, Member method) {
  bool is_marked =
      classfile_vm_annotations(file, member_attributes(method)) & ANNOTATION_INTRINSIC_CANDIDATE;
  if (!is_marked || (member_access(file, method) & ACC_NATIVE))
    fail_msg("%s would never be called", rows[row].baseline);
}

static void c_functions_replace_marked_java_methods(void **state UNUSED) {
  for (int32_t row = 0; row < (int32_t)COUNT_OF(rows); row++) {
    bool is_marked_at_boot = strcmp(rows[row].name, "\"getProtectionDomain\"") == 0 ||
                             starts_with(rows[row].baseline, "C_CALL(reflect_");
    if (strcmp(rows[row].baseline, "USUAL") != 0 && !is_marked_at_boot)
      for_each_match(row, check_replaceable);
  }
}

static void expect_parameter(int32_t row, const ClassFile *file, Member method, const char *text,
                             Type wanted) {
  const Signature *signature = signature_of(member_descriptor(file, method));
  long index = strtol(text, NULL, 10) - !(member_access(file, method) & ACC_STATIC);
  if (index < 0 || index >= signature->parameter_count || signature->parameters[index] != wanted)
    fail_msg("%s does not fit %s%s", rows[row].counts, rows[row].name,
             member_descriptor(file, method)->text);
}

static void check_elements(int32_t row, const ClassFile *file, Member method) {
  const char *counts = rows[row].counts, *second = strchr(counts, ',');
  Type first_type = strncmp(counts, "LENGTH", strlen("LENGTH")) == 0 ? TYPE_REFERENCE : TYPE_INT;
  expect_parameter(row, file, method, strchr(counts, '(') + 1, first_type);
  if (second) expect_parameter(row, file, method, second + 1, TYPE_INT);
}

static void elements_come_from_parameters_of_the_right_types(void **state UNUSED) {
  for (int32_t row = 0; row < (int32_t)COUNT_OF(rows); row++) {
    if (strchr(rows[row].counts, '(')) for_each_match(row, check_elements);
  }
}

/* An argument names another JDK than the build's. */
int main(int argc, char **argv) {
  const char *home = argc > 1 ? argv[1] : TEST_JDK;
  jdk_feature = jdk_supported_feature(jdk_release_check(jdk_release_read(home), home, "the test"));
  address_space_reserve(0, 0);
  image_open(home, PREFERRED_IMAGE_BASE);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_row_applies_to_a_method),
      cmocka_unit_test(other_methods_have_no_row),
      cmocka_unit_test(elements_come_from_parameters_of_the_right_types),
      cmocka_unit_test(c_functions_replace_marked_java_methods),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
