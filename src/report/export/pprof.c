/* A gzipped pprof profile: a sample for each calling context or, without contexts, for each line.
 *
 * Protobuf messages that follow one another read as one, with their repeated fields joined. So each
 * string, function, location and sample is packed as a Profile of its own, and streamed. */
#include "report/export/export.h"

#include "pprof.pb-c.h"
#include "report/text/message.h"

#include <zlib.h>

/* A sample spells out its whole stack, so unbounded recursion would take quadratic space. */
enum { DEPTH_LIMIT = 1024 };

typedef struct {
  const Report *report;
  FILE *out;
  z_stream deflater;
  int64_t string_count;
  GHashTable *locations; /* ids, by method index and line */
} Writer;

static void write_compressed(Writer *writer, uint8_t *bytes, size_t size_bytes, int flush) {
  z_stream *deflater = &writer->deflater;
  deflater->next_in = bytes;
  deflater->avail_in = (uInt)size_bytes;
  do {
    uint8_t block[1 << 14];
    deflater->next_out = block;
    deflater->avail_out = sizeof block;
    deflate(deflater, flush);
    fwrite(block, 1, sizeof block - deflater->avail_out, writer->out);
  } while (deflater->avail_out == 0);
}

static void write_part(Writer *writer, const Pprof__Profile *part) {
  g_autofree uint8_t *bytes = g_malloc(pprof__profile__get_packed_size(part));
  write_compressed(writer, bytes, pprof__profile__pack(part, bytes), Z_NO_FLUSH);
}

/* Writes a Profile that holds just one item of a repeated field. */
#define WRITE_ITEM(writer, field, item)                                                      \
  write_part(writer, &(Pprof__Profile){PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor), \
                                       .n_##field = 1, .field = (__typeof__(item)[]){item}})

static int64_t write_string(Writer *writer, const char *text) {
  WRITE_ITEM(writer, strings, (char *)text);
  return writer->string_count++;
}

static void write_sample_type(Writer *writer, ProfileMetric metric) {
  Pprof__SampleType type = PPROF__SAMPLE_TYPE__INIT;
  type.name = write_string(writer, profile_metric_names[metric]);
  type.unit = write_string(writer, metric == PROFILE_METRIC_ALLOCATED_BYTES ? "bytes"
                                   : profile_metric_is_cost(metric)         ? "cycles"
                                                                            : "count");
  Pprof__Profile part = PPROF__PROFILE__INIT;
  part.n_sample_types = 1;
  part.sample_types = (Pprof__SampleType *[]){&type};
  if (metric == writer->report->metric) part.default_sample_type = type.name;
  write_part(writer, &part);
}

static void write_function(Writer *writer, const Method *method) {
  const char *path = method->source_path;
  g_autofree char *found = path ? sources_locate(writer->report->sources, path) : NULL;
  Pprof__Function function = PPROF__FUNCTION__INIT;
  function.id = method->index + 1;
  function.name = write_string(writer, method->short_name);
  function.system_name = write_string(writer, method->name);
  if (path) function.file = write_string(writer, found ? found : path);
  function.first_line = method->first_line;
  WRITE_ITEM(writer, functions, &function);
}

static uint64_t location_id(Writer *writer, const Method *method, uint32_t line_number) {
  /* GLib hashes the low half of a key, so both parts go there. */
  uint64_t key = (uint64_t)method->index << 32 | (uint32_t)(method->index * 65599 + line_number);
  guint id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->locations, &key));
  if (id) return id;
  id = g_hash_table_size(writer->locations) + 1;
  g_hash_table_insert(writer->locations, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(id));

  Pprof__Line line = PPROF__LINE__INIT;
  line.function_id = method->index + 1;
  line.number = line_number;
  Pprof__Location location = PPROF__LOCATION__INIT;
  location.id = id;
  location.n_lines = 1;
  location.lines = (Pprof__Line *[]){&line};
  WRITE_ITEM(writer, locations, &location);
  return id;
}

/* `context` is that of `method`, or NULL. */
static void write_sample(Writer *writer, const Method *method, uint32_t line,
                         const Context *context, const ProfileCounts *counts) {
  if (counts_are_zero(counts)) return;
  uint64_t stack[DEPTH_LIMIT];
  int64_t values[PROFILE_METRIC_COUNT];
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  sample.location_ids = stack;
  sample.values = values;
  stack[sample.n_location_ids++] = location_id(writer, method, line);
  for (; context && context->parent && sample.n_location_ids < DEPTH_LIMIT;
       context = context->parent)
    stack[sample.n_location_ids++] =
        location_id(writer, context->parent->method, context->call_line);
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (profile_shows_metric(writer->report->profile, metric))
      values[sample.n_values++] = (int64_t)MIN(counts->of[metric], INT64_MAX);
  WRITE_ITEM(writer, samples, &sample);
}

static void write_profile(Writer *writer, const Profile *profile) {
  write_string(writer, "");
  WRITE_ITEM(writer, comments, write_string(writer, profile->command));
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (profile_shows_metric(profile, metric)) write_sample_type(writer, metric);
  FOR_EACH_POINTER(Method, method, profile->methods) {
    write_function(writer, method);
    if (profile->contexts->len > 0) continue;
    FOR_EACH(Line, line, method->lines) {
      write_sample(writer, method, line->number, NULL, &line->counts);
    }
  }
  FOR_EACH_POINTER(Context, context, profile->contexts) {
    write_sample(writer, context->method, context->method->first_line, context, &context->self);
  }
}

void export_pprof(const Report *report, FILE *out) {
  enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };
  g_autoptr(GHashTable) locations =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  Writer writer = {.report = report, .out = out, .locations = locations};
  int status = deflateInit2(&writer.deflater, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                            MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
  if (status != Z_OK) message_fail("cannot compress: %s", zError(status));
  write_profile(&writer, report->profile);
  write_compressed(&writer, NULL, 0, Z_FINISH);
  deflateEnd(&writer.deflater);
}
