/* Sums a profile's counts into named rows, and chooses the columns for each grouping. */
#include "report/profile/table.h"

#include <string.h>

const char *const table_grouping_names[] = {GROUPINGS(PROFILE_WORD)};
#define X(id, word, plural) plural,
const char *const table_grouping_plurals[] = {GROUPINGS(X)};
#undef X

const char *table_column_name(int column) {
  if (column == COLUMN_COUNT) return "count"; /* of a branch or a named counter */
  return column == COLUMN_SITES ? "sites" : profile_metric_names[column];
}

/* `rows` maps interned names to Rows. */
static Row *row_named(GHashTable *rows, const char *name) {
  name = g_intern_string(name);
  Row *row = g_hash_table_lookup(rows, name);
  if (!row) {
    row = g_new0(Row, 1);
    row->name = name;
    g_hash_table_insert(rows, (char *)name, row);
  }
  return row;
}

static Row *row_at(GHashTable *rows, const Method *method, uint32_t line, const char *suffix) {
  g_autofree char *location = method_location(method, line);
  g_autofree char *name = g_strconcat(location, " ", method->name, suffix, NULL);
  return row_named(rows, name);
}

static void add_counts(Row *row, const ProfileCounts *counts) {
  for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
    count_add(&row->values[metric], counts->of[metric]);
}

static void add_whole_method(Row *row, const Method *method) {
  add_counts(row, &method->counts);
  row->values[COLUMN_SITES] += method->site_count; /* the places in its code that count */
}

static void add_lines(GHashTable *rows, const Method *method) {
  FOR_EACH(Line, line, method->lines) {
    if (!counts_are_zero(&line->counts))
      add_counts(row_at(rows, method, line->number, ""), &line->counts);
  }
}

static void add_calls(GHashTable *rows, const Method *method) {
  FOR_EACH(Charge, charge, method->charges) {
    g_autofree char *suffix = g_strconcat(" calls ", charge->callee, NULL);
    add_counts(row_at(rows, method, charge->line, suffix), &charge->counts);
  }
}

static void add_allocations(GHashTable *rows, const Method *method, Grouping grouping) {
  FOR_EACH(Allocation, allocation, method->allocations) {
    g_autofree char *suffix = g_strconcat(" new ", allocation->type, NULL);
    Row *row = grouping == BY_TYPE ? row_named(rows, allocation->type)
                                   : row_at(rows, method, allocation->line, suffix);
    count_add(&row->values[PROFILE_METRIC_ALLOCATIONS], allocation->objects);
    count_add(&row->values[PROFILE_METRIC_ALLOCATED_BYTES], allocation->size_bytes);
    row->values[COLUMN_SITES]++;
  }
}

static void add_branches(GHashTable *rows, const Method *method) {
  FOR_EACH(Branch, branch, method->branches) {
    g_autofree char *suffix = g_strdup_printf(" bci %u to %u", branch->bci, branch->target_bci);
    row_at(rows, method, branch->line, suffix)->values[COLUMN_COUNT] = branch->count;
  }
}

static void add_method(GHashTable *rows, const Method *method, Grouping grouping) {
  switch (grouping) {
  case BY_LINE: add_lines(rows, method); break;
  case BY_CALL: add_calls(rows, method); break;
  case BY_TYPE:
  case BY_ALLOCATION: add_allocations(rows, method, grouping); break;
  case BY_BRANCH: add_branches(rows, method); break;
  case BY_CLASS: add_whole_method(row_named(rows, method->class_name), method); break;
  case BY_PACKAGE: add_whole_method(row_named(rows, method->package), method); break;
  default: add_whole_method(row_named(rows, method->name), method);
  }
}

static void add_rows(GHashTable *rows, const Profile *profile, Grouping grouping) {
  if (grouping == BY_THREAD) {
    FOR_EACH(Thread, thread, profile->threads) {
      add_counts(row_named(rows, thread->name), &thread->counts);
    }
  } else if (grouping == BY_COUNTER || grouping == BY_GROUP) {
    FOR_EACH(Counter, counter, profile->counters) {
      Row *row = row_named(rows, grouping == BY_GROUP ? counter->group : counter->name);
      count_add(&row->values[COLUMN_COUNT], counter->value);
      row->values[COLUMN_SITES] += counter->site_count;
    }
  } else {
    FOR_EACH_POINTER(Method, method, profile->methods) {
      bool has_only_charges = method->charged_lines->len > 0 && !grouping_takes_charges(grouping);
      if (!counts_are_zero(&method->counts) || has_only_charges) add_method(rows, method, grouping);
    }
  }
}

static bool has_column(const Profile *profile, Grouping grouping, int column) {
  if (column == COLUMN_SITES)
    return grouping != BY_LINE && grouping != BY_CALL && grouping != BY_THREAD &&
           grouping != BY_BRANCH;
  switch (grouping) {
  case BY_TYPE:
  case BY_ALLOCATION:
    return column == PROFILE_METRIC_ALLOCATIONS || column == PROFILE_METRIC_ALLOCATED_BYTES;
  case BY_BRANCH:
  case BY_COUNTER:
  case BY_GROUP: return column == COLUMN_COUNT;
  default: return column != COLUMN_COUNT && profile_shows_metric(profile, column);
  }
}

static void choose_columns(Table *table, const Profile *profile, ProfileMetric metric) {
  int first = (int)metric;
  if (!has_column(profile, table->grouping, first)) first = PROFILE_METRIC_ALLOCATED_BYTES;
  if (!has_column(profile, table->grouping, first)) first = COLUMN_COUNT;
  table->columns[table->column_count++] = first;
  for (int column = 0; column < COLUMN_LIMIT; column++)
    if (column != first && has_column(profile, table->grouping, column))
      table->columns[table->column_count++] = column;
}

static int row_compare(const void *left, const void *right, void *sort_column) {
  const Row *a = left, *b = right;
  int column = *(int *)sort_column;
  int order = COMPARE(b->values[column], a->values[column]);
  return order ? order : strcmp(a->name, b->name);
}

static bool is_kept(const Row *row, const GPtrArray *filters) {
  if (!filters) return true;
  FOR_EACH_POINTER(char, filter, filters) {
    if (strstr(row->name, filter)) return true;
  }
  return false;
}

Table table_build(const Profile *profile, Grouping grouping, ProfileMetric metric,
                  const GPtrArray *filters) {
  Table table = {.grouping = grouping, .rows = g_array_new(FALSE, FALSE, sizeof(Row))};
  choose_columns(&table, profile, metric);
  g_autoptr(GHashTable) rows = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  add_rows(rows, profile, grouping);
  g_autoptr(GList) unsorted = g_hash_table_get_values(rows);
  for (GList *link = unsorted; link; link = link->next) {
    const Row *row = link->data;
    for (int column = 0; column < COLUMN_LIMIT; column++)
      count_add(&table.totals[column], row->values[column]);
    if (is_kept(row, filters)) g_array_append_vals(table.rows, row, 1);
  }
  g_array_sort_with_data(table.rows, row_compare, &table.columns[0]);
  return table;
}

void table_clear(Table *table) { g_array_unref(table->rows); }
