/* Files that end with a line "expect:" and the text that a test should give. With UPDATE_GOLDEN=1
 * in the environment, that text is rewritten. */
#pragma once

/* What comes before that line. The caller frees it. */
char *golden_input(const char *path);
/* Fails the test unless the file expects `result`. */
void golden_check(const char *path, const char *result);
