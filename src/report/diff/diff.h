/* The difference between two profiles, by method, line and named counter, with the largest change
 * first. A Diff points into both profiles, which must outlive it. */
#pragma once

#include "report/diff/gate.h"
#include "report/diff/method_match.h"
#include "report/profile/sources.h"
#include "report/profile/to_json.h"
#include "report/text/text.h"

#include <stdio.h>

typedef struct {
  ProfileCounts old, new;
} Change;

typedef struct {
  Change change;
  uint32_t old_number, new_number; /* 0 on the side that lacks the line */
  bool is_removed;
  const char *call; /* of a library, if that is behind most of the change */
} LineChange;

typedef struct {
  Change change;
  const Method *method; /* the new one, if there is one */
  GArray *lines;        /* LineChange */
} MethodChange;

typedef struct {
  const char *name;
  uint64_t old, new;
} CounterChange;

typedef struct {
  const Profile *old, *new;
  const Sources *old_sources, *new_sources; /* the caller sets these for diff_write_html */
  MethodMatch match;
  ProfileMetric metric; /* orders the methods and lines */
  GArray *gates;        /* Gate: the limits of --fail-above */
  bool failed;          /* a gate's limit was exceeded */
  GArray *methods;      /* MethodChange: those that changed in any metric */
  GArray *counters;     /* CounterChange */
  GPtrArray *warnings;  /* fixed sentences, with nothing from the profiles in them */
} Diff;

static inline Delta change_delta(const Change *change, ProfileMetric metric) {
  return (Delta)change->new.of[metric] - change->old.of[metric];
}

/* Evaluates `gates`, or exits if the profiles are not comparable enough for them. If `metric` is
 * negative, orders by that of the first gate that failed, else of the first gate, else by
 * the profiles' leading metric. */
Diff diff_compute(const Profile *old, const Profile *new, GArray *gates, int metric);
void diff_clear(Diff *diff);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diff, diff_clear)

bool diff_shows_metric(const Diff *diff, ProfileMetric metric);

/* These show at most `row_limit` methods. */
void diff_write_text(const Diff *diff, guint row_limit, FILE *out);
void diff_write_markdown(const Diff *diff, guint row_limit, FILE *out);
void diff_write_json(const Diff *diff, guint row_limit, FILE *out);
void diff_write_html(const Diff *diff, guint row_limit, FILE *out);
json_t *diff_to_json(const Diff *diff, guint row_limit);
