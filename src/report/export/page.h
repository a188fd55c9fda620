/* What the HTML pages of `tally report` and `tally diff` share. Each is one file: page.html with
 * page.css, page.js, a script of its own, and its data as JSON. The scripts put names and sources
 * into the page only as text nodes. */
#pragma once

#include "report/profile/sources.h"
#include "report/profile/to_json.h"

/* A flame graph leaves out the frames below one part in this many. They would be thinner than a
 * pixel unless zoomed, and are still part of their parent's width. */
enum { PAGE_FRAME_MIN_SHARE = 20000 };

typedef enum { PAGE_REPORT, PAGE_DIFF } PageKind;

/* The sources that go into a page. Files are added hottest first, as the room for them is limited.
 */
typedef struct {
  const Sources *sources;
  json_t *texts;      /* by path; null for a file that was not found */
  GPtrArray *missing; /* the paths of those, but for the JDK's */
  size_t used_bytes;
} PageSources;

PageSources page_sources_new(const Sources *sources);
void page_sources_add(PageSources *page, const char *path, ProfileOrigin origin);
void page_sources_clear(PageSources *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PageSources, page_sources_clear)

/* A method's names and source file, as page.js describes them. */
json_t *page_method(const Method *method);

/* The counts of the metrics that `profile` shows, or that `other` does if it is not NULL. */
json_t *page_counts(const ProfileCounts *counts, const Profile *profile, const Profile *other);

/* Writes the page, and releases `data`. */
void page_write(PageKind kind, json_t *data, FILE *out);
