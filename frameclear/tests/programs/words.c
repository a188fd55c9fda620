/* Usage: words FILE...
 *
 * Prints how often each identifier occurs in C sources, with stb's lexer, hash map and printf. */
#define STB_C_LEXER_IMPLEMENTATION
#define STB_DS_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#ifdef __sparc__
#define STB_SPRINTF_NOUNALIGNED /* or it traps, with the hook or without */
#endif
#include <stb/stb_c_lexer.h>
#include <stb/stb_ds.h>
#include <stb/stb_sprintf.h>

#include <stdio.h>

static struct {
  char *key;
  int value;
} * counts;

static int count_identifiers(const char *path) {
  static char text[1 << 20], token[1 << 16];
  FILE *file = fopen(path, "r");
  if (!file) abort();
  size_t length = fread(text, 1, sizeof text - 1, file);
  (void)fclose(file);
  stb_lexer lexer;
  stb_c_lexer_init(&lexer, text, text + length, token, sizeof token);
  int total = 0;
  while (stb_c_lexer_get_token(&lexer)) {
    if (lexer.token != CLEX_id) continue;
    int count = shget(counts, lexer.string);
    shput(counts, lexer.string, count + 1);
    total++;
  }
  return total;
}

int main(int argc, char **argv) {
  sh_new_arena(counts);
  int total = 0;
  for (int i = 1; i < argc; i++) total += count_identifiers(argv[i]);
  for (ptrdiff_t i = 0; i < shlen(counts); i++) {
    char line[200];
    stbsp_snprintf(line, sizeof line, "%-40s %6d %.4f%%", counts[i].key, counts[i].value,
                   100.0 * counts[i].value / total);
    puts(line);
  }
  shfree(counts);
  return 0;
}
