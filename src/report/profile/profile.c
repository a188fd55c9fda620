/* Builds a Profile, merges its repeated records, and answers questions about it. */
#include "report/profile/profile.h"

#include "report/text/text.h"

#include <string.h>

const char *const profile_metric_names[] = {PROFILE_METRICS(PROFILE_WORD)};
const char *const profile_stamp_names[] = {PROFILE_STAMPS(PROFILE_WORD)};

void counts_add(ProfileCounts *sum, const ProfileCounts *counts) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    count_add(&sum->of[metric], counts->of[metric]);
}

bool counts_are_zero(const ProfileCounts *counts) {
  static const ProfileCounts zero;
  return memcmp(counts, &zero, sizeof zero) == 0;
}

static void method_free(void *pointer) {
  Method *method = pointer;
  g_array_unref(method->lines);
  g_array_unref(method->branches);
  g_array_unref(method->allocations);
  g_array_unref(method->charges);
  g_array_unref(method->charged_lines);
  g_free(method);
}

static guint context_hash(const void *pointer) {
  const Context *context = pointer;
  return (g_direct_hash(context->parent) * 31 + g_direct_hash(context->method)) * 31 +
         context->call_line;
}

static gboolean context_equal(const void *left, const void *right) {
  const Context *a = left, *b = right;
  return a->parent == b->parent && a->method == b->method && a->call_line == b->call_line;
}

Profile *profile_new(const char *path, ReadOptions options) {
  g_autofree char *printable_path = text_printable(path);
  Profile *profile = g_new(Profile, 1);
  *profile = (Profile){
      .path = g_intern_string(printable_path),
      .includes_vm = options.includes_vm,
      .has_full_command = options.has_full_command,
      .command = "",
      .methods = g_ptr_array_new_with_free_func(method_free),
      .contexts = g_ptr_array_new_with_free_func(g_free),
      .threads = g_array_new(FALSE, FALSE, sizeof(Thread)),
      .counters = g_array_new(FALSE, FALSE, sizeof(Counter)),
      .variations = g_array_new(FALSE, FALSE, sizeof(Variation)),
      .endings = g_ptr_array_new(),
      .overflows = g_ptr_array_new(),
      .methods_by_name = g_hash_table_new(NULL, NULL),
      .context_set = g_hash_table_new(context_hash, context_equal),
  };
  return profile;
}

void profile_free(Profile *profile) {
  g_hash_table_unref(profile->methods_by_name);
  g_hash_table_unref(profile->context_set);
  g_ptr_array_unref(profile->methods);
  g_ptr_array_unref(profile->contexts);
  g_array_unref(profile->threads);
  g_array_unref(profile->counters);
  g_array_unref(profile->variations);
  g_ptr_array_unref(profile->overflows);
  g_ptr_array_unref(profile->endings);
  g_free(profile);
}

static const char *intern_and_free(char *text) {
  const char *interned = g_intern_string(text);
  g_free(text);
  return interned;
}

/* A class file may name any path as its source. Only the last part is used, so that a report never
 * shows a file from outside the source path. */
static const char *source_path_of(const char *package, const char *source_file) {
  const char *slash = strrchr(source_file, '/');
  const char *base_name = slash ? slash + 1 : source_file;
  if (!*base_name) return NULL;
  g_autofree char *folder = g_strdelimit(g_strdup(package + strspn(package, ".")), ".", '/');
  return intern_and_free(g_build_filename(folder, base_name, NULL));
}

Method *profile_add_method(Profile *profile, const char *class_name, const char *name,
                           const char *descriptor, const char *source_file) {
  class_name = intern_and_free(g_strdelimit(g_strdup(class_name), "/", '.'));
  const char *full_name = intern_and_free(g_strconcat(class_name, ".", name, descriptor, NULL));
  Method *method = g_hash_table_lookup(profile->methods_by_name, full_name);
  if (method) return method;

  const char *dot = strrchr(class_name, '.');
  const char *package = intern_and_free(g_strndup(class_name, dot ? dot - class_name : 0));
  method = g_new(Method, 1);
  *method = (Method){
      .name = full_name,
      .short_name = intern_and_free(g_strconcat(class_name, ".", name, NULL)),
      .class_name = class_name,
      .package = *package ? package : g_intern_static_string("(unnamed package)"),
      .source_path = source_path_of(package, source_file),
      .lines = g_array_new(FALSE, FALSE, sizeof(Line)),
      .branches = g_array_new(FALSE, FALSE, sizeof(Branch)),
      .allocations = g_array_new(FALSE, FALSE, sizeof(Allocation)),
      .charges = g_array_new(FALSE, FALSE, sizeof(Charge)),
      .charged_lines = g_array_new(FALSE, FALSE, sizeof(Line)),
  };
  g_ptr_array_add(profile->methods, method);
  g_hash_table_insert(profile->methods_by_name, (char *)full_name, method);
  return method;
}

Context *profile_add_context(Profile *profile, Context *parent, uint32_t call_line,
                             const Method *method) {
  Context key = {.parent = parent, .method = method, .call_line = call_line};
  Context *context = g_hash_table_lookup(profile->context_set, &key);
  if (context) return context;
  context = g_memdup2(&key, sizeof key);
  g_ptr_array_add(profile->contexts, context);
  g_hash_table_add(profile->context_set, context);
  return context;
}

void profile_add_overflow(Profile *profile, const char *what) {
  what = g_intern_string(what);
  if (!g_ptr_array_find(profile->overflows, what, NULL))
    g_ptr_array_add(profile->overflows, (char *)what);
}

/* Sorts `array`, and folds each run of equal elements into its first. */
static void merge_repeats(GArray *array, GCompareFunc compare, void (*fold)(void *, const void *)) {
  g_array_sort(array, compare);
  size_t size = g_array_get_element_size(array), kept = 0;
  for (size_t i = 0; i < array->len; i++) {
    char *element = array->data + i * size, *vacant = array->data + kept * size;
    if (kept > 0 && compare(vacant - size, element) == 0) {
      fold(vacant - size, element);
    } else {
      memmove(vacant, element, size);
      kept++;
    }
  }
  g_array_set_size(array, kept);
}

static int line_compare(const void *left, const void *right) {
  const Line *a = left, *b = right;
  return COMPARE(a->number, b->number);
}

static void line_fold(void *into, const void *from) {
  Line *sum = into;
  const Line *line = from;
  sum->fingerprint = MAX(sum->fingerprint, line->fingerprint); /* a hash of its code, or 0 */
  counts_add(&sum->counts, &line->counts);
}

void lines_merge(GArray *lines) { merge_repeats(lines, line_compare, line_fold); }

static int branch_compare(const void *left, const void *right) {
  const Branch *a = left, *b = right;
  return a->bci != b->bci ? COMPARE(a->bci, b->bci) : COMPARE(a->target_bci, b->target_bci);
}

static void branch_fold(void *into, const void *from) {
  count_add(&((Branch *)into)->count, ((const Branch *)from)->count);
}

static int allocation_compare(const void *left, const void *right) {
  const Allocation *a = left, *b = right;
  return a->bci != b->bci ? COMPARE(a->bci, b->bci) : strcmp(a->type, b->type);
}

static void allocation_fold(void *into, const void *from) {
  Allocation *sum = into;
  const Allocation *allocation = from;
  count_add(&sum->objects, allocation->objects);
  count_add(&sum->size_bytes, allocation->size_bytes);
}

static int charge_compare(const void *left, const void *right) {
  const Charge *a = left, *b = right;
  return a->line != b->line ? COMPARE(a->line, b->line) : strcmp(a->callee, b->callee);
}

static void charge_fold(void *into, const void *from) {
  counts_add(&((Charge *)into)->counts, &((const Charge *)from)->counts);
}

static int thread_compare(const void *left, const void *right) {
  return strcmp(((const Thread *)left)->name, ((const Thread *)right)->name);
}

static void thread_fold(void *into, const void *from) {
  counts_add(&((Thread *)into)->counts, &((const Thread *)from)->counts);
}

static int counter_compare(const void *left, const void *right) {
  return strcmp(((const Counter *)left)->name, ((const Counter *)right)->name);
}

/* The program and the VM, and all processes, run the same sites, so those are not summed. */
static void counter_fold(void *into, const void *from) {
  Counter *sum = into;
  const Counter *counter = from;
  sum->site_count = MAX(sum->site_count, counter->site_count);
  count_add(&sum->value, counter->value);
}

static int variation_compare(const void *left, const void *right) {
  const Variation *a = left, *b = right;
  if (a->kind != b->kind) return strcmp(a->kind, b->kind);
  if (a->method != b->method)
    return strcmp(a->method ? a->method->name : "", b->method ? b->method->name : "");
  return a->line != b->line ? COMPARE(a->line, b->line) : strcmp(a->detail, b->detail);
}

static void variation_fold(void *into, const void *from) {
  count_add(&((Variation *)into)->count, ((const Variation *)from)->count);
}

static int method_compare(const void *left, const void *right) {
  return strcmp((*(Method *const *)left)->name, (*(Method *const *)right)->name);
}

static void method_finish(Method *method) {
  lines_merge(method->lines);
  lines_merge(method->charged_lines);
  merge_repeats(method->charges, charge_compare, charge_fold);
  merge_repeats(method->branches, branch_compare, branch_fold);
  merge_repeats(method->allocations, allocation_compare, allocation_fold);
  FOR_EACH(Line, line, method->lines) {
    counts_add(&method->counts, &line->counts);
    if (method->first_line == 0) method->first_line = line->number;
  }
}

void profile_finish(Profile *profile) {
  g_ptr_array_sort(profile->endings, text_compare_pointers);
  g_ptr_array_sort(profile->methods, method_compare);
  uint32_t index = 0;
  FOR_EACH_POINTER(Method, method, profile->methods) {
    method->index = index++;
    method_finish(method);
    counts_add(&profile->totals, &method->counts);
  }
  for (guint i = profile->contexts->len; i-- > 0;) {
    Context *context = profile->contexts->pdata[i];
    counts_add(&context->total, &context->self);
    if (context->parent) counts_add(&context->parent->total, &context->total);
  }
  merge_repeats(profile->threads, thread_compare, thread_fold);
  merge_repeats(profile->counters, counter_compare, counter_fold);
  merge_repeats(profile->variations, variation_compare, variation_fold);

  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (profile->totals.of[metric] == UINT64_MAX)
      profile_add_overflow(profile, profile_metric_names[metric]);
  FOR_EACH(Counter, counter, profile->counters) {
    if (counter->value == UINT64_MAX) profile_add_overflow(profile, counter->name);
  }
}

bool profile_is_unfinished(const Profile *profile) { /* written while the program still ran */
  return strcmp(profile->stamps[PROFILE_STAMP_ENDING], PROFILE_ENDING_PERIODIC) == 0;
}

const char *profile_abnormal_ending(const Profile *profile) {
  FOR_EACH_POINTER(char, ending, profile->endings) {
    if (strcmp(ending, ENDING_NORMAL) != 0) return ending;
  }
  return NULL;
}

bool profile_shows_metric(const Profile *profile, ProfileMetric metric) {
  return metric <= PROFILE_METRIC_ALLOCATED_BYTES || profile->totals.of[metric] != 0;
}

ProfileMetric profile_leading_metric(const Profile *profile) {
  return profile->totals.of[PROFILE_METRIC_COST] ? PROFILE_METRIC_COST : PROFILE_METRIC_BYTECODES;
}

ProfileMetric profile_metric_at(int position) {
  return (PROFILE_METRIC_COST + position) % PROFILE_METRIC_COUNT;
}

bool counter_is_built_in(const char *name) {
  return g_str_has_prefix(name, PROFILE_OPCODE_GROUP "/") ||
         g_str_has_prefix(name, PROFILE_COST_GROUP "/");
}

bool profile_has_counter(const Profile *profile, const char *name) {
  return g_array_binary_search(profile->counters, &(Counter){.name = name}, counter_compare, NULL);
}

uint64_t profile_counter_value(const Profile *profile, const char *name) {
  guint index;
  if (!g_array_binary_search(profile->counters, &(Counter){.name = name}, counter_compare, &index))
    return 0;
  return g_array_index(profile->counters, Counter, index).value;
}

char *method_location(const Method *method, uint32_t line) {
  g_autofree char *file = g_path_get_basename(method->source_path ? method->source_path : "?");
  return line ? g_strdup_printf("%s:%u", file, line) : g_strdup_printf("%s:?", file);
}

char *variation_describe(const Variation *variation) {
  static const char *const kinds[] = {PROFILE_VARIATIONS(PROFILE_WORD)};
#define X(id, word, phrase) phrase,
  static const char *const phrases[] = {PROFILE_VARIATIONS(X)};
#undef X
  int kind = text_find_word(variation->kind, kinds, PROFILE_VARIATION_COUNT);
  GString *text = g_string_new(kind < 0 ? variation->kind : phrases[kind]);
  if (*variation->detail) g_string_append_printf(text, " (%s)", variation->detail);
  if (variation->method) {
    g_autofree char *location = method_location(variation->method, variation->line);
    g_string_append_printf(text, " in %s at %s", variation->method->name, location);
  }
  return g_string_free(text, FALSE);
}

static void source_file_free(void *pointer) {
  SourceFile *file = pointer;
  g_ptr_array_unref(file->methods);
  g_free(file);
}

static int source_file_compare(const void *left, const void *right) {
  const SourceFile *a = *(SourceFile *const *)left, *b = *(SourceFile *const *)right;
  return COMPARE(b->bytecodes, a->bytecodes);
}

GPtrArray *profile_source_files(const Profile *profile) {
  GPtrArray *files = g_ptr_array_new_with_free_func(source_file_free);
  g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
  FOR_EACH_POINTER(Method, method, profile->methods) {
    if (!method->source_path) continue;
    SourceFile *file = g_hash_table_lookup(by_path, method->source_path);
    if (!file) {
      file = g_new(SourceFile, 1);
      *file = (SourceFile){method->source_path, method->origin, 0, g_ptr_array_new()};
      g_ptr_array_add(files, file);
      g_hash_table_insert(by_path, (char *)file->path, file);
    }
    count_add(&file->bytecodes, method->counts.of[PROFILE_METRIC_BYTECODES]);
    g_ptr_array_add(file->methods, method);
  }
  g_ptr_array_sort(files, source_file_compare);
  return files;
}
