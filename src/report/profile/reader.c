/* Reads profile files, and sums them. A file is checked from the outside in: first line, last line,
 * checksum, records. So the message tells a foreign file from a newer, a truncated and a damaged
 * one. */
#include "report/profile/reader.h"

#include "base/files/run_marker.h"
#include "report/profile/records.h"
#include "report/text/message.h"
#include "report/text/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define SIGNATURE PROFILE_MAGIC "\t"
#define SIZE_LIMIT_GB 4
#define SIZE_LIMIT_BYTES ((size_t)SIZE_LIMIT_GB << 30)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

typedef struct {
  Profile *profile;
  const char *first_path;
  const char *first_counting_path; /* of the first file that counted anything */
  FileFacts first_counting;        /* what that file says of itself */
} Merge;

static _Noreturn void cannot_read(const char *path) {
  message_fail("%s: cannot read: %s", path, g_strerror(errno));
}

static _Noreturn void truncated(const char *path) {
  message_fail("%s: truncated profile: its last record is missing", path);
}

static void check_first_line(const char *path, FILE *stream, GString *contents) {
  char line[64];
  if (!fgets(line, sizeof line, stream)) {
    if (ferror(stream)) cannot_read(path);
    message_fail("%s: not a Tally profile: the file is empty", path);
  }
  g_string_append(contents, line);
  if (!*line || strncmp(line, SIGNATURE, MIN(strlen(line), strlen(SIGNATURE))) != 0)
    message_fail("%s: not a Tally profile", path);
  if (feof(stream)) truncated(path);
  if (!g_str_has_suffix(line, "\n")) message_fail("%s: damaged profile: bad first line", path);
  char *end;
  unsigned long version = strtoul(line + strlen(SIGNATURE), &end, 10);
  if (version == 0 || *end != '\n')
    message_fail("%s: damaged profile: %s", path,
                 *end == '\r' ? "its line endings were changed" : "bad format version");
  if (version > PROFILE_VERSION)
    message_fail("%s: the profile has format version %lu, newer than the %d that this release "
                 "reads; use a newer Tally",
                 path, version, PROFILE_VERSION);
}

static void check_size(const char *path, size_t size_bytes) {
  if (size_bytes > SIZE_LIMIT_BYTES)
    message_fail("%s: the profile is larger than the limit of %d GB", path, SIZE_LIMIT_GB);
}

static GString *read_contents(const char *path) {
  g_autoptr(FILE) stream = fopen(path, "re");
  struct stat status;
  if (!stream || fstat(fileno(stream), &status) != 0) cannot_read(path);
  GString *contents = g_string_new(NULL);
  check_first_line(path, stream, contents);
  check_size(path, (size_t)status.st_size);
  while (!feof(stream)) {
    char block[1 << 16];
    size_t length = fread(block, 1, sizeof block, stream);
    if (ferror(stream)) cannot_read(path);
    check_size(path, contents->len + length);
    g_string_append_len(contents, block, (gssize)length);
  }
  return contents;
}

/* Checks the last line and cuts it off. */
static void check_last_line(const char *path, GString *contents) {
  static const char start[] = "\nend\t";
  if (contents->str[contents->len - 1] != '\n') truncated(path);
  g_string_truncate(contents, contents->len - 1);
  const char *last = memrchr(contents->str, '\n', contents->len);
  if (!last || !g_str_has_prefix(last, start)) truncated(path);
  size_t checked_bytes = last + 1 - contents->str;
  uLong actual = adler32_z(1, (const Bytef *)contents->str, checked_bytes);
  if (!g_ascii_string_to_unsigned(last + strlen(start), 10, actual, actual, NULL, NULL))
    message_fail("%s: damaged profile: the checksum does not match", path);
  if (strlen(contents->str) != contents->len)
    message_fail("%s: damaged profile: it holds a zero byte", path);
  g_string_truncate(contents, checked_bytes);
}

static void check_same_stamp(const Merge *merge, const char *path, const FileFacts *facts,
                             ProfileStamp stamp, const char *what) {
  const char *first = merge->profile->stamps[stamp]; /* a setting of the run, interned */
  if (facts->stamps[stamp] != first)
    message_fail("%s: cannot be merged with %s: %s differ ('%s' and '%s')", path, merge->first_path,
                 what, facts->stamps[stamp], first);
}

/* A sum to which only some files gave contexts or machine instructions would mislead. */
static void check_same_detail(Merge *merge, const char *path, const FileFacts *facts) {
  if (!facts->has_sites) return; /* it counted nothing */
  if (!merge->first_counting_path) {
    merge->first_counting_path = path;
    merge->first_counting = *facts;
  }
  bool stacks_differ = facts->has_contexts != merge->first_counting.has_contexts;
  if (stacks_differ || facts->has_instructions != merge->first_counting.has_instructions)
    message_fail("%s: cannot be merged with %s: only one was counted with %s", path,
                 merge->first_counting_path, stacks_differ ? "--stacks" : "--instructions");
}

static void merge_file(Merge *merge, const char *path) {
  Profile *profile = merge->profile;
  g_autoptr(GString) contents = read_contents(path);
  check_last_line(path, contents);
  FileFacts facts = records_parse(profile, path, strchr(contents->str, '\n') + 1);
  if (profile->file_count++ == 0) {
    merge->first_path = path;
    profile->command = facts.command;
    memcpy(profile->stamps, facts.stamps, sizeof profile->stamps);
  }
  if (facts.ending) g_ptr_array_add(profile->endings, (char *)facts.ending);
  check_same_stamp(merge, path, &facts, PROFILE_STAMP_RULES, "the counting rules");
  check_same_stamp(merge, path, &facts, PROFILE_STAMP_ONLY, "the --only options");
  check_same_stamp(merge, path, &facts, PROFILE_STAMP_COST_MODEL, "the cost models of --cost");
  check_same_detail(merge, path, &facts);
  if (facts.stamps[PROFILE_STAMP_JDK] != profile->stamps[PROFILE_STAMP_JDK])
    message_warn("%s and %s come from different JDK builds", path, merge->first_path);
  if (strcmp(facts.stamps[PROFILE_STAMP_ENDING], PROFILE_ENDING_PERIODIC) == 0)
    profile->stamps[PROFILE_STAMP_ENDING] = facts.stamps[PROFILE_STAMP_ENDING];
}

/* A folder may also hold reports and logs. What is named like a profile has to be one. */
static bool is_profile(const char *path) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) return false;
  if (g_str_has_suffix(path, PROFILE_SUFFIX)) return true;
  g_autoptr(FILE) stream = fopen(path, "re");
  if (!stream) cannot_read(path);
  char start[sizeof SIGNATURE];
  return fgets(start, sizeof start, stream) && strcmp(start, SIGNATURE) == 0;
}

static void note_marker(Profile *profile, const char *path) { /* of a run that wrote no profile */
  if (g_file_test(path, G_FILE_TEST_EXISTS)) profile->marker = g_intern_string(path);
}

static void list_folder(Profile *profile, const char *folder, GPtrArray *paths) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GDir) entries = g_dir_open(folder, 0, &error);
  if (!entries) message_fail("%s", error->message);
  for (const char *name; (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (name[0] == '.' && g_str_has_suffix(name, RUN_MARKER_SUFFIX)) note_marker(profile, path);
    /* A profile that is being written is hidden. */
    if (name[0] != '.' && is_profile(path)) g_ptr_array_add(paths, g_steal_pointer(&path));
  }
  if (paths->len == 0) message_fail("%s: the folder holds no profiles", folder);
  g_ptr_array_sort(paths, text_compare_pointers);
}

Profile *reader_load(const char *path, ReadOptions options) {
  Merge merge = {.profile = profile_new(path, options)};
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
    list_folder(merge.profile, path, paths);
  } else {
    g_autofree char *marker = run_marker_path(path);
    note_marker(merge.profile, marker);
    g_ptr_array_add(paths, g_strdup(path));
  }
  FOR_EACH_POINTER(char, file_path, paths) { merge_file(&merge, file_path); }
  profile_finish(merge.profile);
  FOR_EACH_POINTER(char, counter, merge.profile->overflows) {
    message_warn("%s: the counter '%s' overflowed, so counts are too low", path, counter);
  }
  return merge.profile;
}
