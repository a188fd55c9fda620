/* As much of cmocka as the tests under qemu use, since there is no cross build of it. The first
 * failure ends the program. */
#pragma once

#include "base/base.h"

struct CMUnitTest {
  const char *name;
  void (*run)(void **state);
};

int run_tests(const struct CMUnitTest *tests, size_t count);
void check_range(uint64_t value, uint64_t least, uint64_t most, const char *file, int line);

#define cmocka_unit_test(function) \
  { #function, function }
#define cmocka_run_group_tests(tests, set_up, tear_down) run_tests(tests, COUNT_OF(tests))
#define fail_msg(...) fatal(__VA_ARGS__)
#define assert_in_range(value, least, most) check_range(value, least, most, __FILE__, __LINE__)
#define assert_int_equal(value, expected) assert_in_range(value, expected, expected)
