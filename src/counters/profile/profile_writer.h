/* Streams a profile (docs/profile-format.md) to a file. It knows nothing of the VM, and never
 * collects or throws.
 *
 * Records may come in any order, except that a method or a context comes before what refers to it.
 * Counts are additive: the reader sums records for the same place, so they may be written by
 * instruction, block or line, and thread by thread. A ProfileBank says whether counts are the
 * program's or the VM's. Text is UTF-8 or the JVM's modified UTF-8; NULL stands for none. Write
 * errors are kept until profile_writer_close(). */
#pragma once

#include "base/files/profile_format.h"
#include "base/os/parallel.h"

#include <stddef.h>

typedef struct ProfileWriter ProfileWriter;

/* These are written in the order of their numbers, from 1; 0 is none. */
typedef struct {
  uint32_t value;
} ProfileMethodId;
typedef struct {
  uint32_t value;
} ProfileContextId;

typedef struct {
  const char *class_name; /* with slashes or dots; the same in every run, also for a hidden class */
  const char *name;
  const char *descriptor;
  const char *source_file; /* the SourceFile attribute */
  uint32_t first_line;     /* 0 if unknown, like every line number here */
  ProfileOrigin origin;
  uint32_t site_count; /* counter sites compiled for it */
  bool is_users;
} ProfileMethod;

typedef struct {
  ProfileMethodId method;
  uint32_t bci;
  uint32_t line;
} ProfilePlace;

/* A node of the calling-context tree: `method` as called from `call_line` of `parent`'s method. */
typedef struct {
  ProfileContextId id, parent;
  uint32_t call_line;
  ProfileMethodId method;
} ProfileContext;

/* Returns NULL and sets errno if the file cannot be created. */
ProfileWriter *profile_writer_open(const char *path);

/* Puts the file in place and frees the writer. Returns 0, or an errno value on failure. */
int profile_writer_close(ProfileWriter *writer);

/* Like parallel_for. Each share writes a part of the profile, to a writer of its own, and the file
 * gets the parts in order. */
typedef void WritePart(void *context, ProfileWriter *writer, Share share);
void profile_write_parts(ProfileWriter *writer, uint32_t count, uint32_t share_length,
                         WritePart *write_part, void *context);

void profile_write_stamp(ProfileWriter *writer, ProfileStamp stamp, const char *value);
void profile_write_command(ProfileWriter *writer, const char *const *arguments, size_t count);
void profile_write_uncaught(ProfileWriter *writer, const char *class_name, uint64_t count);

void profile_write_method(ProfileWriter *writer, ProfileMethodId id, const ProfileMethod *method);

/* Declares a line that holds code, run or not. `fingerprint` is a hash of the line's instructions
 * that does not depend on where they are (no constant pool indices, no branch offsets), or 0. With
 * it `tally diff` tells an inserted line from a neighbour that has the same counts. */
void profile_write_line(ProfileWriter *writer, ProfileMethodId method, uint32_t line,
                        uint32_t fingerprint);

/* The totals of a profile are the sums of its sites and allocations, so leave out of `counts` the
 * allocations that go to profile_write_allocation(). A method's calls belong at bci 0. */
void profile_write_site(ProfileWriter *writer, ProfileBank bank, ProfilePlace place,
                        const ProfileCounts *counts);

/* `type` is a class name or an array descriptor. */
void profile_write_allocation(ProfileWriter *writer, ProfileBank bank, ProfilePlace place,
                              const char *type, uint64_t objects, uint64_t size_bytes);

/* Says of the site or allocation that was just written that charges have its counts too. */
void profile_mark_charged(ProfileWriter *writer);
/* What libraries did for the user's call at `place`, which names `callee`. */
void profile_write_charge(ProfileWriter *writer, ProfilePlace place, const char *callee,
                          const ProfileCounts *counts);

/* One direction of a conditional branch or switch. Write those never taken too. */
void profile_write_branch(ProfileWriter *writer, ProfileBank bank, ProfilePlace place,
                          uint32_t target_bci, uint64_t count);

/* The share of the totals that one thread counted. */
void profile_write_thread(ProfileWriter *writer, ProfileBank bank, const char *name,
                          const ProfileCounts *counts);

/* `counts` leaves out its callees. */
void profile_write_context(ProfileWriter *writer, ProfileBank bank, const ProfileContext *context,
                           const ProfileCounts *counts);

void profile_write_counter(ProfileWriter *writer, ProfileBank bank, const char *group,
                           const char *name, uint32_t site_count, uint64_t value);

/* `what` names a counter that wrapped. */
void profile_write_overflow(ProfileWriter *writer, const char *what);

/* Records something at `place` (whose method may be none) that can make counts differ between runs.
 * `detail` names what was called, such as "java.lang.System.nanoTime". */
void profile_write_variation(ProfileWriter *writer, ProfileVariation kind, ProfilePlace place,
                             uint64_t count, const char *detail);
