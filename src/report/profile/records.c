/* Parses each kind of record in a profile file. Stamps give the run's settings, and a record's bank
 * says whether its counts are the program's or the VM's. Whatever a later release may add is
 * skipped: unknown records, stamps and metrics, and further fields at the end of a record. */
#include "report/profile/records.h"

#include "base/command_line.h"
#include "report/text/message.h"
#include "report/text/text.h"

#include <string.h>

#define PROCESS_STARTER "java.lang.ProcessImpl.forkAndExec"

typedef struct {
  Profile *profile;
  const char *path;
  size_t line_number;
  char *rest;          /* the fields of this record not yet read; NULL after the last */
  GPtrArray *methods;  /* by their numbers in this file, less one */
  GPtrArray *contexts; /* likewise */
  GPtrArray *uncaught; /* a phrase for each such record */
  FileFacts facts;
} Parser;

typedef struct {
  Method *method;
  uint32_t bci, line;
} Place;

static _Noreturn void damaged(const Parser *parser, const char *problem, const char *field) {
  message_fail("%s: damaged profile: line %zu: %s: '%.60s'", parser->path, parser->line_number,
               problem, field);
}

static char *next_field(Parser *parser) {
  if (!parser->rest)
    message_fail("%s: damaged profile: line %zu: too few fields", parser->path,
                 parser->line_number);
  return strsep(&parser->rest, "\t");
}

static uint64_t parse_number(const Parser *parser, const char *text, uint64_t limit) {
  guint64 value;
  if (!g_ascii_string_to_unsigned(text, 10, 0, limit, &value, NULL))
    damaged(parser, "not a number in range", text);
  return value;
}

static uint64_t next_count(Parser *parser) {
  return parse_number(parser, next_field(parser), UINT64_MAX);
}

static uint32_t next_index(Parser *parser) {
  return (uint32_t)parse_number(parser, next_field(parser), UINT32_MAX);
}

static const char *next_text(Parser *parser) {
  char *field = next_field(parser), *end = field;
  for (const char *at = field; *at; at++) {
    if (*at != '\\') {
      *end++ = *at;
      continue;
    }
    switch (*++at) {
    case 't': *end++ = '\t'; break;
    case 'n': *end++ = '\n'; break;
    case 'r': *end++ = '\r'; break;
    case '\\': *end++ = '\\'; break;
    default: damaged(parser, "unknown escape", at - 1);
    }
  }
  *end = '\0';
  g_autofree char *printable = text_printable(field);
  return g_intern_string(printable);
}

static ProfileCounts next_counts(Parser *parser) {
  ProfileCounts counts = {0};
  for (char *pairs = next_field(parser); pairs && *pairs;) {
    char *value = strsep(&pairs, " ");
    const char *name = strsep(&value, "=");
    if (!value) damaged(parser, "a metric without a value", name);
    uint64_t count = parse_number(parser, value, UINT64_MAX);
    int metric = text_find_word(name, profile_metric_names, PROFILE_METRIC_COUNT);
    if (metric >= 0) count_add(&counts.of[metric], count);
  }
  return counts;
}

static ProfileBank next_bank(Parser *parser) {
  static const char *const banks[] = {PROFILE_BANKS(PROFILE_WORD)};
  const char *field = next_field(parser);
  int bank = text_find_word(field, banks, PROFILE_BANK_COUNT);
  if (bank < 0) damaged(parser, "unknown bank", field);
  return bank;
}

static bool is_included(const Parser *parser, ProfileBank bank) {
  return bank == PROFILE_BANK_PROGRAM || parser->profile->includes_vm;
}

/* Checks the number that a record gives itself. */
static void next_definition(Parser *parser, const GPtrArray *defined) {
  const char *field = next_field(parser);
  if (parse_number(parser, field, UINT32_MAX) != defined->len + 1)
    damaged(parser, "numbered out of sequence", field);
}

static void *next_reference(Parser *parser, const GPtrArray *defined, bool optional) {
  const char *field = next_field(parser);
  uint64_t number = parse_number(parser, field, UINT32_MAX);
  if (number == 0 && optional) return NULL;
  if (number == 0 || number > defined->len)
    damaged(parser, "refers to an undefined method or context", field);
  return defined->pdata[number - 1];
}

static Place next_place(Parser *parser, bool optional) {
  Place place = {.method = next_reference(parser, parser->methods, optional)};
  place.bci = next_index(parser);
  place.line = next_index(parser);
  return place;
}

/* A record may end with a word that says more about it. */
static bool next_mark(Parser *parser, const char *mark) {
  return parser->rest && strcmp(next_field(parser), mark) == 0;
}

/* A writer that goes instruction by instruction repeats each line many times. */
static void add_line(GArray *lines, const Line *line) {
  if (lines->len > 0 && g_array_index(lines, Line, lines->len - 1).number == line->number)
    counts_add(&g_array_index(lines, Line, lines->len - 1).counts, &line->counts);
  else
    g_array_append_vals(lines, line, 1);
}

/* The VM makes a lambda's class, and runs its constructor only if no start-up cache has. */
static bool is_written_by_user(const Method *method) {
  return method->origin == PROFILE_ORIGIN_APPLICATION && !strstr(method->class_name, "$$Lambda$");
}

static void count_at(Parser *parser, ProfileBank bank, Place place, const ProfileCounts *counts) {
  Profile *profile = parser->profile;
  if (bank == PROFILE_BANK_VM) counts_add(&profile->vm_totals, counts);
  if (bank == PROFILE_BANK_VM && is_written_by_user(place.method))
    counts_add(&profile->own_vm_totals, counts);
  if (is_included(parser, bank) && strcmp(place.method->short_name, PROCESS_STARTER) == 0)
    count_add(&profile->started_processes, counts->of[PROFILE_METRIC_CALLS]);
  Line line = {.number = place.line};
  if (is_included(parser, bank)) line.counts = *counts;
  add_line(place.method->lines, &line);
  if (next_mark(parser, PROFILE_MARK_CHARGED)) add_line(place.method->charged_lines, &line);
}

static void parse_stamp(Parser *parser) {
  int stamp = text_find_word(next_field(parser), profile_stamp_names, PROFILE_STAMP_COUNT);
  const char *value = next_text(parser);
  if (stamp >= 0) parser->facts.stamps[stamp] = value;
}

/* A file may hold secrets, by request or because an earlier release wrote it. */
static void parse_command(Parser *parser) {
  static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
  g_autoptr(GString) command = g_string_new(NULL);
  g_autoptr(GPtrArray) words = g_ptr_array_new();
  while (parser->rest) g_ptr_array_add(words, g_strdup(next_text(parser)));
  size_t count = parser->profile->has_full_command
                     ? words->len
                     : command_line_redact((char **)words->pdata, words->len);
  for (size_t i = 0; i < count; i++) {
    g_autofree char *argument = words->pdata[i];
    g_autofree char *quoted = g_shell_quote(argument);
    bool is_plain = *argument && argument[strspn(argument, plain)] == '\0';
    g_string_append_printf(command, "%s%s", command->len ? " " : "", is_plain ? argument : quoted);
  }
  parser->facts.command = g_intern_string(command->str);
}

static void parse_uncaught(Parser *parser) {
  g_autofree char *type = text_java_type(next_text(parser));
  g_ptr_array_add(parser->uncaught,
                  g_strdup_printf("%s uncaught %s", text_count(next_count(parser)).text, type));
}

static const char *describe_ending(const Parser *parser) {
  const char *const *stamps = parser->facts.stamps;
  if (!*stamps[PROFILE_STAMP_STATUS]) return NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "status %s", stamps[PROFILE_STAMP_STATUS]);
  if (strcmp(stamps[PROFILE_STAMP_ENDING], "exit") != 0)
    g_string_append_printf(text, " by %s", stamps[PROFILE_STAMP_ENDING]);
  g_ptr_array_sort(parser->uncaught, text_compare_pointers);
  for (guint i = 0; i < parser->uncaught->len; i++)
    g_string_append_printf(text, " %s %s", i ? "and" : "with", (char *)parser->uncaught->pdata[i]);
  return g_intern_string(text->str);
}

static void parse_method(Parser *parser) {
  static const char *const origins[] = {PROFILE_ORIGINS(PROFILE_WORD)};
  next_definition(parser, parser->methods);
  const char *class_name = next_text(parser);
  const char *name = next_text(parser);
  const char *descriptor = next_text(parser);
  const char *source_file = next_text(parser);
  Method *method = profile_add_method(parser->profile, class_name, name, descriptor, source_file);
  method->first_line = next_index(parser);
  int origin = text_find_word(next_field(parser), origins, PROFILE_ORIGIN_COUNT);
  method->origin = origin < 0 ? PROFILE_ORIGIN_APPLICATION : origin;
  uint32_t site_count = next_index(parser);
  method->site_count = MAX(method->site_count, site_count);
  method->is_users |= next_mark(parser, PROFILE_MARK_USER);
  g_ptr_array_add(parser->methods, method);
}

static void parse_line(Parser *parser) {
  Method *method = next_reference(parser, parser->methods, false);
  Line line = {.number = next_index(parser)};
  line.fingerprint = next_index(parser);
  g_array_append_val(method->lines, line);
}

static void parse_site(Parser *parser) {
  ProfileBank bank = next_bank(parser);
  Place place = next_place(parser, false);
  ProfileCounts counts = next_counts(parser);
  parser->facts.has_sites |= counts.of[PROFILE_METRIC_BYTECODES] && is_included(parser, bank);
  parser->facts.has_instructions |= counts.of[PROFILE_METRIC_INSTRUCTIONS] != 0;
  count_at(parser, bank, place, &counts);
}

static void parse_branch(Parser *parser) {
  ProfileBank bank = next_bank(parser);
  Place place = next_place(parser, false);
  Branch branch = {.line = place.line, .bci = place.bci, .target_bci = next_index(parser)};
  uint64_t count = next_count(parser);
  if (is_included(parser, bank)) branch.count = count;
  g_array_append_val(place.method->branches, branch);
}

static void parse_allocation(Parser *parser) {
  ProfileBank bank = next_bank(parser);
  Place place = next_place(parser, false);
  g_autofree char *type = text_java_type(next_text(parser));
  Allocation allocation = {.line = place.line, .bci = place.bci, .type = g_intern_string(type)};
  ProfileCounts counts = {0};
  counts.of[PROFILE_METRIC_ALLOCATIONS] = allocation.objects = next_count(parser);
  counts.of[PROFILE_METRIC_ALLOCATED_BYTES] = allocation.size_bytes = next_count(parser);
  count_at(parser, bank, place, &counts);
  if (is_included(parser, bank)) g_array_append_val(place.method->allocations, allocation);
}

static void parse_charge(Parser *parser) {
  Place place = next_place(parser, false);
  Charge charge = {.line = place.line, .callee = next_text(parser)};
  charge.counts = next_counts(parser);
  g_array_append_val(place.method->charges, charge);
}

static void parse_thread(Parser *parser) {
  ProfileBank bank = next_bank(parser);
  Thread thread = {.name = next_text(parser)};
  thread.counts = next_counts(parser);
  if (is_included(parser, bank)) g_array_append_val(parser->profile->threads, thread);
}

/* A context of the VM's bank stays even when its counts do not: the program's may be below it. */
static void parse_context(Parser *parser) {
  ProfileBank bank = next_bank(parser);
  next_definition(parser, parser->contexts);
  Context *parent = next_reference(parser, parser->contexts, true);
  uint32_t call_line = next_index(parser);
  const Method *method = next_reference(parser, parser->methods, false);
  ProfileCounts counts = next_counts(parser);
  Context *context = profile_add_context(parser->profile, parent, call_line, method);
  if (is_included(parser, bank)) counts_add(&context->self, &counts);
  g_ptr_array_add(parser->contexts, context);
  parser->facts.has_contexts = true;
}

static void parse_counter(Parser *parser) {
  ProfileBank bank = next_bank(parser);
  Counter counter = {.group = next_text(parser)};
  g_autofree char *name = g_strconcat(counter.group, "/", next_text(parser), NULL);
  counter.name = g_intern_string(name);
  counter.site_count = next_index(parser);
  counter.value = next_count(parser);
  if (is_included(parser, bank)) g_array_append_val(parser->profile->counters, counter);
}

static void parse_variation(Parser *parser) {
  Variation variation = {.kind = next_text(parser)};
  Place place = next_place(parser, true);
  variation.method = place.method;
  variation.line = place.line;
  variation.count = next_count(parser);
  variation.detail = next_text(parser);
  g_array_append_val(parser->profile->variations, variation);
}

static void parse_record(Parser *parser) {
  static const char *const records[] = {PROFILE_RECORDS(PROFILE_WORD)};
  const char *word = next_field(parser);
  switch (text_find_word(word, records, PROFILE_RECORD_COUNT)) {
  case PROFILE_RECORD_STAMP: parse_stamp(parser); break;
  case PROFILE_RECORD_COMMAND: parse_command(parser); break;
  case PROFILE_RECORD_METHOD: parse_method(parser); break;
  case PROFILE_RECORD_LINE: parse_line(parser); break;
  case PROFILE_RECORD_SITE: parse_site(parser); break;
  case PROFILE_RECORD_BRANCH: parse_branch(parser); break;
  case PROFILE_RECORD_ALLOCATION: parse_allocation(parser); break;
  case PROFILE_RECORD_CHARGE: parse_charge(parser); break;
  case PROFILE_RECORD_THREAD: parse_thread(parser); break;
  case PROFILE_RECORD_CONTEXT: parse_context(parser); break;
  case PROFILE_RECORD_COUNTER: parse_counter(parser); break;
  case PROFILE_RECORD_OVERFLOW: profile_add_overflow(parser->profile, next_text(parser)); break;
  case PROFILE_RECORD_VARIATION: parse_variation(parser); break;
  case PROFILE_RECORD_UNCAUGHT: parse_uncaught(parser); break;
  case PROFILE_RECORD_END: damaged(parser, "records follow the last one", word);
  default: break;
  }
}

FileFacts records_parse(Profile *profile, const char *path, char *text) {
  g_autoptr(GPtrArray) methods = g_ptr_array_new();
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  g_autoptr(GPtrArray) uncaught = g_ptr_array_new_with_free_func(g_free);
  Parser parser = {.profile = profile,
                   .path = path,
                   .methods = methods,
                   .contexts = contexts,
                   .uncaught = uncaught};
  parser.facts.command = "";
  for (int stamp = 0; stamp < PROFILE_STAMP_COUNT; stamp++)
    parser.facts.stamps[stamp] = g_intern_static_string("");
  for (parser.line_number = 2; text; parser.line_number++) {
    parser.rest = strsep(&text, "\n");
    parse_record(&parser);
  }
  if (!*parser.facts.stamps[PROFILE_STAMP_RULES])
    message_fail("%s: damaged profile: it does not name its counting rules", path);
  parser.facts.ending = describe_ending(&parser);
  return parser.facts;
}
