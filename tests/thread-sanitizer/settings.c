/* Linked into the `tally` command of `make test-threads`, where ThreadSanitizer looks for them. */

#define SETTINGS __attribute__((no_sanitize_thread, visibility("default")))

SETTINGS const char *default_options(void) __asm__("__tsan_default_options");
SETTINGS const char *default_suppressions(void) __asm__("__tsan_default_suppressions");

/* A race ends the run, so that its test fails. Java code may ask malloc for any amount. */
const char *default_options(void) { return "halt_on_error=1:allocator_may_return_null=1"; }

/* The first three access Java's memory for the program, whose own races Java allows. In the last, a
 * collector thread copies a header that another is replacing, and then throws its copy away. */
const char *default_suppressions(void) {
  return "race:^array_try_copy$\n"
         "race:^object_clone$\n"
         "race:^access_bits$\n"
         "race:^copy_words$\n";
}
