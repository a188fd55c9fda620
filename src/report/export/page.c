/* Gathers the sources for an HTML page, and writes the page around its data. */
#include "report/export/page.h"

#include "page_texts.h"

/* This keeps the page quick to open. */
enum { SOURCE_BUDGET_BYTES = 16 << 20 };

PageSources page_sources_new(const Sources *sources) {
  return (PageSources){.sources = sources, .texts = json_object(), .missing = g_ptr_array_new()};
}

void page_sources_add(PageSources *page, const char *path, ProfileOrigin origin) {
  if (!path || json_object_get(page->texts, path) || page->used_bytes >= SOURCE_BUDGET_BYTES)
    return;
  g_autofree char *text = sources_read(page->sources, path);
  json_object_set_new(page->texts, path, text ? json_string(text) : json_null());
  if (text)
    page->used_bytes += strlen(text);
  else if (origin != PROFILE_ORIGIN_JDK)
    g_ptr_array_add(page->missing, (char *)path);
}

void page_sources_clear(PageSources *page) {
  json_decref(page->texts);
  g_ptr_array_unref(page->missing);
}

json_t *page_method(const Method *method) {
  return json_pack("{ss ss ss ss? sb}", "name", method->name, "class", method->class_name,
                   "package", method->package, "file", method->source_path, "jdk",
                   method->origin == PROFILE_ORIGIN_JDK);
}

json_t *page_counts(const ProfileCounts *counts, const Profile *profile, const Profile *other) {
  json_t *array = json_array();
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (profile_shows_metric(profile, metric) || (other && profile_shows_metric(other, metric)))
      json_array_append_new(array, to_json_number(counts->of[metric]));
  return array;
}

/* Inside a script element only `<` can begin markup, and in JSON it occurs only in strings. */
static int write_script_text(const char *text, size_t length, void *out) {
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '<')
      fputs("\\u003c", out);
    else
      putc_unlocked(text[i], out);
  }
  return 0;
}

void page_write(PageKind kind, json_t *data, FILE *out) {
  static const char marker[] = "{{data}}";
  const char *start = (const char *)(kind == PAGE_DIFF ? diff_page : report_page);
  const char *gap = strstr(start, marker);
  fwrite(start, 1, gap - start, out);
  json_dump_callback(data, write_script_text, out, JSON_COMPACT);
  fputs(gap + strlen(marker), out);
  json_decref(data);
}
