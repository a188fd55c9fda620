/* The Callgrind format, for KCachegrind and callgrind_annotate. Lines give the costs of the methods
 * themselves; calling contexts, if there are any, give the calls. */
#include "report/export/export.h"

#include <inttypes.h>

typedef struct {
  const Report *report;
  FILE *out;
  GHashTable *numbers; /* of the names written so far */
  GHashTable *files;   /* what to call each source path */
} Writer;

/* Every name gets a number, or one that starts with a parenthesis would be taken for a number. */
static void write_name(Writer *writer, const char *key, const char *name) {
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->numbers, name));
  if (number) {
    fprintf(writer->out, "%s=(%u)\n", key, number);
    return;
  }
  number = g_hash_table_size(writer->numbers) + 1;
  g_hash_table_insert(writer->numbers, (char *)name, GUINT_TO_POINTER(number));
  fprintf(writer->out, "%s=(%u) %s\n", key, number, name);
}

static const char *file_of(Writer *writer, const Method *method) {
  if (!method->source_path) return "???";
  char *file = g_hash_table_lookup(writer->files, method->source_path);
  if (file) return file;
  file = sources_locate(writer->report->sources, method->source_path);
  if (!file) file = g_strdup(method->source_path);
  g_hash_table_insert(writer->files, (char *)method->source_path, file);
  return file;
}

static void write_costs(const Writer *writer, const ProfileCounts *counts) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (profile_shows_metric(writer->report->profile, metric))
      fprintf(writer->out, " %" PRIu64, counts->of[metric]);
  fputc('\n', writer->out);
}

static void enter_method(Writer *writer, const Method *method) {
  fputc('\n', writer->out);
  write_name(writer, "fl", file_of(writer, method));
  write_name(writer, "fn", method->name);
}

static void write_method(Writer *writer, const Method *method) {
  enter_method(writer, method);
  FOR_EACH(Line, line, method->lines) {
    if (counts_are_zero(&line->counts)) continue;
    fprintf(writer->out, "%u", line->number);
    write_costs(writer, &line->counts);
  }
}

static int call_compare(const void *left, const void *right) {
  const Context *a = *(Context *const *)left, *b = *(Context *const *)right;
  if (a->parent->method != b->parent->method)
    return COMPARE(a->parent->method->index, b->parent->method->index);
  if (a->call_line != b->call_line) return COMPARE(a->call_line, b->call_line);
  return COMPARE(a->method->index, b->method->index);
}

/* Sums the contexts that share a caller, a line and a callee. */
static void write_calls(Writer *writer) {
  g_autoptr(GPtrArray) calls = g_ptr_array_new();
  FOR_EACH_POINTER(Context, context, writer->report->profile->contexts) {
    if (context->parent && !counts_are_zero(&context->total)) g_ptr_array_add(calls, context);
  }
  g_ptr_array_sort(calls, call_compare);
  for (guint first = 0, end = 0; first < calls->len; first = end) {
    ProfileCounts total = {0};
    uint64_t call_count = 0;
    while (end < calls->len && call_compare(&calls->pdata[first], &calls->pdata[end]) == 0) {
      const Context *context = calls->pdata[end++];
      counts_add(&total, &context->total);
      count_add(&call_count, context->self.of[PROFILE_METRIC_CALLS]);
    }
    const Context *call = calls->pdata[first];
    enter_method(writer, call->parent->method);
    write_name(writer, "cfl", file_of(writer, call->method));
    write_name(writer, "cfn", call->method->name);
    /* After `calls=0`, readers would take the costs for the caller's own. */
    fprintf(writer->out, "calls=%" PRIu64 " %u\n%u", MAX(call_count, 1), call->method->first_line,
            call->call_line);
    write_costs(writer, &total);
  }
}

void export_callgrind(const Report *report, FILE *out) {
  const Profile *profile = report->profile;
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  Writer writer = {report, out, numbers, files};
  fprintf(out, "# callgrind format\nversion: 1\ncreator: Tally\ncmd: %s\npositions: line\nevents:",
          profile->command);
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (profile_shows_metric(profile, metric)) fprintf(out, " %s", profile_metric_names[metric]);
  fputs("\nsummary:", out);
  write_costs(&writer, &profile->totals);
  FOR_EACH_POINTER(Method, method, profile->methods) {
    if (!counts_are_zero(&method->counts)) write_method(&writer, method);
  }
  write_calls(&writer);
}
