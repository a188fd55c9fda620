/* Writes the difference between two profiles as one HTML page, whose data page_diff.js describes.
 */
#include "report/diff/diff.h"

#include "report/diff/diff_tree.h"
#include "report/diff/line_match.h"
#include "report/export/page.h"

/* The JDK's files are large, so only those of the methods that changed most go into the page. */
enum { JDK_SOURCE_METHODS = 40 };

typedef struct {
  const Diff *diff;
  json_t *methods;       /* those that the table or the graph shows */
  GHashTable *positions; /* of each Method in `methods`, plus one */
  PageSources *old_sources, *new_sources;
} Page;

static json_t *counts_array(const Diff *diff, const ProfileCounts *counts) {
  return page_counts(counts, diff->old, diff->new);
}

static json_t *line_array(const Diff *diff, const Line *line) {
  if (!line) return json_null();
  return json_pack("[oo]", to_json_number(line->number), counts_array(diff, &line->counts));
}

static json_t *method_object(const Diff *diff, const Method *old, const Method *new) {
  g_autoptr(GArray) pairs = line_match_methods(old, new);
  json_t *lines = json_array(), *object = page_method(new ? new : old);
  FOR_EACH(LinePair, pair, pairs) {
    bool is_same_code = pair->old && pair->new && pair->old->fingerprint &&
                        pair->old->fingerprint == pair->new->fingerprint;
    json_array_append_new(lines, json_pack("[oob]", line_array(diff, pair->old),
                                           line_array(diff, pair->new), is_same_code));
  }
  static const ProfileCounts zero;
  json_object_update_new(object, json_pack("{so so so ss?}", "lines", lines, "old",
                                           counts_array(diff, old ? &old->counts : &zero), "new",
                                           counts_array(diff, new ? &new->counts : &zero),
                                           "old_file", old ? old->source_path : NULL));
  return object;
}

/* Adds the method to the page if it is not there yet. It is the new version, if there is one. */
static json_t *method_position(Page *page, const Method *method) {
  size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(page->positions, method));
  if (position) return json_integer((json_int_t)position - 1);
  const Diff *diff = page->diff;
  bool is_new = g_hash_table_lookup(diff->new->methods_by_name, method->name) == method;
  const Method *old = is_new ? g_hash_table_lookup(diff->match.old_of_new, method) : method;
  position = json_array_size(page->methods);
  json_array_append_new(page->methods, method_object(diff, old, is_new ? method : NULL));
  g_hash_table_insert(page->positions, (Method *)method, GSIZE_TO_POINTER(position + 1));
  if (method->origin != PROFILE_ORIGIN_JDK || position < JDK_SOURCE_METHODS) {
    if (old) page_sources_add(page->old_sources, old->source_path, old->origin);
    if (is_new) page_sources_add(page->new_sources, method->source_path, method->origin);
  }
  return json_integer((json_int_t)position);
}

/* A frame stays if it is a visible part of either run, or of the change, however small that is. */
static bool is_visible(const DiffNode *node, const Diff *diff, const ProfileCounts *churn) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    if (node->total.old.of[metric] > diff->old->totals.of[metric] / PAGE_FRAME_MIN_SHARE ||
        node->total.new.of[metric] > diff->new->totals.of[metric] / PAGE_FRAME_MIN_SHARE ||
        node->churn.of[metric] > churn->of[metric] / PAGE_FRAME_MIN_SHARE)
      return true;
  return false;
}

/* Sets `churn` to that of the whole tree. A parent is never left out before its child. */
static json_t *frames_array(Page *page, ProfileCounts *churn) {
  const Diff *diff = page->diff;
  g_autoptr(GPtrArray) nodes = diff_tree_build(diff);
  FOR_EACH_POINTER(DiffNode, node, nodes) {
    if (!node->parent) counts_add(churn, &node->churn);
  }
  g_autofree json_int_t *positions = g_new0(json_int_t, nodes->len);
  json_t *frames = json_array();
  FOR_EACH_POINTER(DiffNode, node, nodes) {
    if (!is_visible(node, diff, churn)) continue;
    positions[node->index] = (json_int_t)json_array_size(frames);
    json_t *subject = node->method ? method_position(page, node->method) : json_string(node->name);
    json_array_append_new(
        frames, json_pack("[Io[ooo]]", node->parent ? positions[node->parent->index] : -1, subject,
                          counts_array(diff, &node->total.old),
                          counts_array(diff, &node->total.new), counts_array(diff, &node->churn)));
  }
  return frames;
}

/* Most files are the same in both versions, and the page holds those once. */
static void drop_repeated_texts(json_t *old_texts, const json_t *new_texts) {
  const char *path;
  json_t *text;
  json_object_foreach(old_texts, path, text) {
    if (json_is_string(text) && json_equal(text, json_object_get(new_texts, path)))
      json_object_set_new(old_texts, path, json_true());
  }
}

void diff_write_html(const Diff *diff, guint row_limit, FILE *out) {
  g_auto(PageSources) old_sources = page_sources_new(diff->old_sources);
  g_auto(PageSources) new_sources = page_sources_new(diff->new_sources);
  g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
  Page page = {diff, json_array(), positions, &old_sources, &new_sources};
  json_t *changed = json_array();
  for (guint i = 0; i < MIN(diff->methods->len, row_limit); i++)
    json_array_append_new(
        changed, method_position(&page, g_array_index(diff->methods, MethodChange, i).method));
  ProfileCounts churn = {0};
  json_t *frames = frames_array(&page, &churn);
  drop_repeated_texts(old_sources.texts, new_sources.texts);
  sources_warn_missing(new_sources.missing, "--source-path says where to look");

  json_t *data = diff_to_json(diff, 0);
  json_object_update_new(
      data,
      json_pack("{ss sb so so so so sO sO so}", "metric", profile_metric_names[diff->metric],
                "stacks", diff_tree_has_contexts(diff), "methods", page.methods, "changed", changed,
                "frames", frames, "churn", counts_array(diff, &churn), "sources", new_sources.texts,
                "old_sources", old_sources.texts, "missing", to_json_strings(new_sources.missing)));
  page_write(PAGE_DIFF, data, out);
}
