#include "golden.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define EXPECT "expect:\n"

/* The expected text stays behind the end of the string. */
char *golden_input(const char *path) {
  FILE *file = fopen(path, "r");
  assert_non_null(file);
  char *text = NULL;
  assert_true(getdelim(&text, &(size_t){0}, '\0', file) > 0);
  fclose(file);
  char *end = strstr(text, EXPECT);
  assert_non_null(end);
  *end = '\0';
  return text;
}

void golden_check(const char *path, const char *result) {
  char *input = golden_input(path);
  if (getenv("UPDATE_GOLDEN")) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "%s" EXPECT "%s", input, result);
    fclose(file);
  } else if (strcmp(result, input + strlen(input) + strlen(EXPECT)) != 0) {
    fail_msg("%s gave\n%s", path, result);
  }
  free(input);
}
