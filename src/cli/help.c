/* Prints the usage lines and the table of java's common options. */
#include "cli/help.h"

#include "base/base.h"

static const struct {
  const char *term, *description;
} java_options[] = {
    {"-cp PATH", "folders and jars to search for classes"},
    {"-p PATH", "folders and jars to search for modules"},
    {"-DNAME=VALUE", "set a system property"},
    {"-Xmx<size>", "limit the heap, as in -Xmx512m"},
    {"-Xss<size>", "set the stack size of threads"},
    {"-ea", "enable assertions"},
    {"-help", "list the rest of java's options, which apply as they are"},
    {"-version", "print the version in java's form, on standard error"},
    {"--version", "print Tally's version and the JDK that it uses"},
    {"-h, --help", "print this text"},
};

void help_print_usage(FILE *out) {
  fputs("Usage: tally [OPTION]... CLASS [ARGUMENT]...\n"
        "  or:  tally [OPTION]... -jar FILE [ARGUMENT]...\n"
        "  or:  tally [OPTION]... -m MODULE[/CLASS] [ARGUMENT]...\n"
        "  or:  tally [OPTION]... FILE.java [ARGUMENT]...\n"
        "  or:  tally COMMAND [ARGUMENT]...\n"
        "\n"
        "Runs a Java program as java does, on the class library of an installed JDK 17.\n"
        "The JDK is the one in JAVA_HOME, or else that of the java on PATH.\n"
        "An argument @FILE stands for the words in that file.\n",
        out);
}

void help_print_row(FILE *out, const char *term, const char *description) {
  fprintf(out, "  %-24s  %s\n", term, description);
}

void help_print_options(FILE *out) {
  fputs("\nOptions:\n", out);
  for (size_t i = 0; i < COUNT_OF(java_options); i++)
    help_print_row(out, java_options[i].term, java_options[i].description);
}
