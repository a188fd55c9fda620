/* Pairs methods in rounds, from the surest evidence to the weakest. A round gives each method that
 * is still single a key, and pairs those with equal keys in the order of their lines. */
#include "report/diff/method_match.h"

#include <inttypes.h>

/* The VM names a lambda's class after the method that holds its body: Till$$Lambda$lambda$total$0.
 */
#define LAMBDA_CLASS_MARK "$$Lambda$"
#define LAMBDA_PREFIX "lambda$"

typedef struct {
  MethodMatch match;
  GPtrArray *old, *new;    /* the methods that may have been renumbered, by first line */
  GHashTable *new_classes; /* the new name of the class of each lambda that is paired */
} Matcher;

/* Allocates the key of a method for one round, or returns NULL to leave the method out. */
typedef char *KeyOf(const Method *method);

static const char *member_name(const Method *method) {
  return method->short_name + strlen(method->class_name) + 1;
}

static const char *descriptor(const Method *method) {
  return method->name + strlen(method->short_name);
}

/* Till$.lambda$total$(I)V from Till$1.lambda$total$12(I)V */
static char *without_numbers(const char *name) {
  GString *text = g_string_new(NULL);
  while (*name) {
    g_string_append_c(text, *name);
    if (*name++ == '$') name += strspn(name, "0123456789");
  }
  return g_string_free(text, FALSE);
}

static bool is_numbered(const char *name) {
  g_autofree char *plain = without_numbers(name);
  return strcmp(plain, name) != 0;
}

/* The hashes of the instructions of each line, or NULL if the profile has none. */
static char *code_of(const Method *method) {
  GString *code = g_string_new(NULL);
  FOR_EACH(Line, line, method->lines) {
    if (line->fingerprint) g_string_append_printf(code, " %" PRIu32, line->fingerprint);
  }
  return g_string_free(code, code->len == 0);
}

static char *key_by_code(const Method *method) {
  g_autofree char *name = without_numbers(method->name), *code = code_of(method);
  return code ? g_strconcat(name, code, NULL) : NULL;
}

static char *key_by_code_and_counts(const Method *method) {
  g_autofree char *key = key_by_code(method);
  return key ? g_strdup_printf("%s %" PRIu64, key, method->counts.of[PROFILE_METRIC_BYTECODES])
             : NULL;
}

/* javac names a lambda after the method around it, which may be renamed, or hand it to another. */
static char *key_of_moved_lambda(const Method *method) {
  g_autofree char *code = code_of(method);
  if (!code || !g_str_has_prefix(member_name(method), LAMBDA_PREFIX)) return NULL;
  return g_strconcat(method->class_name, descriptor(method), code, NULL);
}

static char *key_of_edited_lambda(const Method *method) {
  if (!is_numbered(member_name(method))) return NULL;
  g_autofree char *name = without_numbers(member_name(method));
  return g_strconcat(method->class_name, ".", name, descriptor(method), NULL);
}

static char *lambda_class_of(const Method *body) {
  return g_strconcat(body->class_name, LAMBDA_CLASS_MARK, member_name(body), NULL);
}

static void pair_if_single(Matcher *matcher, const Method *old, const Method *new) {
  MethodMatch *match = &matcher->match;
  if (!old || !new || g_hash_table_contains(match->new_of_old, old) ||
      g_hash_table_contains(match->old_of_new, new))
    return;
  g_hash_table_insert(match->new_of_old, (Method *)old, (Method *)new);
  g_hash_table_insert(match->old_of_new, (Method *)new, (Method *)old);
  if (old->name != new->name)
    g_hash_table_insert(matcher->new_classes, lambda_class_of(old), lambda_class_of(new));
}

static void queue_free(void *queue) { g_queue_free(queue); }

static void pair_by(Matcher *matcher, KeyOf *key_of) {
  g_autoptr(GHashTable) waiting =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, queue_free);
  FOR_EACH_POINTER(Method, old, matcher->old) {
    g_autofree char *key =
        g_hash_table_contains(matcher->match.new_of_old, old) ? NULL : key_of(old);
    if (!key) continue;
    if (!g_hash_table_contains(waiting, key))
      g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
    g_queue_push_tail(g_hash_table_lookup(waiting, key), old);
  }
  FOR_EACH_POINTER(Method, new, matcher->new) {
    g_autofree char *key =
        g_hash_table_contains(matcher->match.old_of_new, new) ? NULL : key_of(new);
    GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;
    if (queue) pair_if_single(matcher, g_queue_pop_head(queue), new);
  }
}

static const Method *method_named(const Profile *profile, const char *name) {
  return g_hash_table_lookup(profile->methods_by_name, g_intern_string(name));
}

/* Whether nothing says that the two differ. Code that did not run has no fingerprints. */
static bool is_in_same_place(const Method *old, const Method *new) {
  if (!new || old->lines->len != new->lines->len) return false;
  for (guint i = 0; i < old->lines->len; i++) {
    const Line *a = &g_array_index(old->lines, Line, i), *b = &g_array_index(new->lines, Line, i);
    if (a->number != b->number) return false;
    if (a->fingerprint && b->fingerprint && a->fingerprint != b->fingerprint) return false;
  }
  return true;
}

static int first_line_compare(const void *left, const void *right) {
  return COMPARE((*(Method *const *)left)->first_line, (*(Method *const *)right)->first_line);
}

static GPtrArray *numbered_methods(const Profile *profile) {
  GPtrArray *methods = g_ptr_array_new();
  FOR_EACH_POINTER(Method, method, profile->methods) {
    if (method->origin != PROFILE_ORIGIN_JDK && !counts_are_zero(&method->counts) &&
        !strstr(method->class_name, LAMBDA_CLASS_MARK) && is_numbered(method->name))
      g_ptr_array_add(methods, method);
  }
  g_ptr_array_sort(methods, first_line_compare);
  return methods;
}

static void pair_lambda_classes(Matcher *matcher, const Profile *old, const Profile *new) {
  FOR_EACH_POINTER(Method, method, old->methods) {
    const char *new_class = g_hash_table_lookup(matcher->new_classes, method->class_name);
    if (!new_class) continue;
    g_autofree char *name = g_strconcat(new_class, method->name + strlen(method->class_name), NULL);
    pair_if_single(matcher, method, method_named(new, name));
  }
}

MethodMatch method_match(const Profile *old, const Profile *new) {
  g_autoptr(GPtrArray) old_numbered = numbered_methods(old), new_numbered = numbered_methods(new);
  g_autoptr(GHashTable) new_classes =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  Matcher matcher = {{g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)},
                     old_numbered,
                     new_numbered,
                     new_classes};
  pair_by(&matcher, key_by_code_and_counts);
  FOR_EACH_POINTER(Method, method, old_numbered) {
    const Method *namesake = method_named(new, method->name);
    if (is_in_same_place(method, namesake)) pair_if_single(&matcher, method, namesake);
  }
  pair_by(&matcher, key_by_code);
  pair_by(&matcher, key_of_moved_lambda);
  pair_by(&matcher, key_of_edited_lambda);
  pair_lambda_classes(&matcher, old, new);
  FOR_EACH_POINTER(Method, method, old->methods) {
    pair_if_single(&matcher, method, method_named(new, method->name));
  }
  return matcher.match;
}

void method_match_clear(MethodMatch *match) {
  g_hash_table_unref(match->old_of_new);
  g_hash_table_unref(match->new_of_old);
}
