/* Chooses the snapshot (a saved VM) to start from: the application's, or else the booted JDK's. At
 * exit it may leave a request, a file from which another process writes a better snapshot. A
 * snapshot's generation counts how often it has been rewritten in that way. */
#include "snapshot/cache.h"

#include "base/files/atomic_file.h"
#include "base/files/cache_folder.h"
#include "base/files/cache_request.h"
#include "base/files/jdk_release.h"
#include "base/jdk_version.h"
#include "base/options.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "runtime/classes/find/image.h"
#include "runtime/classes/load/lifetime.h"
#include "snapshot/load_list.h"
#include "snapshot/request.h"
#include "snapshot/snapshot.h"

#include <dlfcn.h>
#include <unistd.h>

/* A snapshot is asked for when a run has loaded this many classes that it would hold. The number
 * grows with each generation, so that a program whose runs all differ settles down. A snapshot
 * loses a generation each day, so that one which has settled can still follow its program's
 * changes. */
enum { FIRST_WORTHWHILE_CLASSES = 8, WORTHWHILE_GROWTH_SHIFT = 2, MAX_GENERATION = 4 };

#define NS_PER_DAY (24 * 3600 * NS_PER_SECOND)

/* What came of looking for one kind of snapshot. */
typedef struct Attempt {
  const char *fault; /* NULL if the snapshot is in use */
  bool is_final;     /* writing it again would not help */
  uint32_t generation;
} Attempt;

static struct {
  const char *java_home;
  const char *obstacle; /* why neither kind can be used, or NULL */
  CacheKeys keys;
  Attempt boot, application;
  int64_t started_at_ns;
  uint64_t classes_at_start;
  bool has_requested;
  const char *shipped; /* what came of looking in the home, if it is one of Tally's */
} cache;

/* `tally cache train` sets this. */
static const char *training_folder(void) { return secure_getenv(TRAINING_VARIABLE); }

const char *cache_snapshot_folder(void) {
  static const char *folder;
  return folder ? folder : (folder = training_folder() ?: cache_path("/" SNAPSHOT_FOLDER));
}

SnapshotPlace cache_place(const char *java_home, Extent key) {
  return (SnapshotPlace){cache_snapshot_folder(), key_is_portable(key) ? java_home : NULL, NULL};
}

char *cache_installed_file(const char *path) {
  Dl_info place;
  char *library = dladdr(&cache, &place) ? realpath(place.dli_fname, NULL) : NULL;
  int folder_length = library ? (int)(strrchr(library, '/') - library) : 0;
  char *file = checked_format("%.*s/%s", folder_length, library ? library : "", path);
  free(library);
  return file;
}

char *cache_installed_command(void) {
  char *folder = cache_installed_file(".");
  *strrchr(folder, '/') = '\0';
  char *command = checked_format(is_vm_folder(folder) ? "%s/tally" : "%s/../../bin/tally", folder);
  free(folder);
  return command;
}

/* ---- Starting ---- */

static uint32_t present_generation(SnapshotLabel label) {
  int64_t days = MAX(os_wall_ns() - label.written_at_ns, 0) / NS_PER_DAY;
  return (uint32_t)MAX((int64_t)label.generation - days, MIN(label.generation, 1));
}

static Attempt try_snapshot(SnapshotPlace place, Extent key) {
  Snapshot snapshot;
  const char *fault = snapshot_open(&snapshot, place, key);
  if (fault) return (Attempt){.fault = fault};
  Attempt attempt = {.generation = present_generation(snapshot.label)};
  if (snapshot.label.refusal) { /* the file only says why no snapshot can be made */
    attempt = (Attempt){checked_strdup(snapshot.label.refusal), .is_final = true};
  } else if (!snapshot_fits(&snapshot)) {
    attempt = (Attempt){"it is too large for the limits on memory", .is_final = true};
  } else {
    snapshot_map(&snapshot);
  }
  snapshot_close(&snapshot);
  return attempt;
}

static char *request_path(Extent key) {
  return snapshot_path(cache_snapshot_folder(), key, REQUEST_SUFFIX);
}

/* Has the snapshot written first, if an earlier run has left a request for it. */
static Attempt serve_and_try(Extent key) {
  char *request = request_path(key);
  if (access(request, F_OK) == 0) {
    char *tally = cache_installed_command();
    cache_request_serve(request, tally);
    free(tally);
  }
  free(request);
  return try_snapshot(cache_place(cache.java_home, key), key);
}

static bool has_preferred_places(void) {
  return address_space.is_preferred && image_is_at_preferred_place();
}

static const char *find_obstacle(const char *ruling_option) {
  if (!has_preferred_places()) return "the addresses that snapshots need are in use";
  if (training_folder() && !jdk_is_tallys) return "another JDK's caches are being trained";
  return ruling_option ? checked_format("%s is set", ruling_option) : NULL;
}

static const char *find_folder_obstacle(void) {
  const char *folder = cache_snapshot_folder();
  if (!folder) return "neither XDG_CACHE_HOME nor HOME is set";
  struct stat status;
  if (stat(folder, &status) == 0 ? !cache_is_private(&status) : cache_is_another_users(folder))
    return checked_format("another user can write %s", folder);
  return NULL;
}

static void report_attempt(FILE *out, const char *name, const char *fault) {
  fprintf(out, "cache: %s: %s%s\n", name, fault ? "not used: " : "used", fault ? fault : "");
}

static void report(FILE *out) {
  report_attempt(out, "booted VM", cache.boot.fault);
  report_attempt(out, "application", cache.application.fault);
  if (cache.shipped) fprintf(out, "cache: shipped: %s\n", cache.shipped);
  if (cache.has_requested) fputs("cache: a new snapshot has been requested\n", out);
}

bool cache_map_exactly(const char *java_home, Extent key) {
  if (!has_preferred_places()) fatal("the addresses that snapshots need are in use");
  return key.start && !try_snapshot(cache_place(java_home, key), key).fault;
}

static bool map_shipped(bool is_of_application) {
  if (!jdk_is_tallys || training_folder()) return false;
  char *folder = checked_format("%s/" SHIPPED_FOLDER, cache.java_home);
  SnapshotPlace place = {folder, cache.java_home, cache.obstacle ? NULL : cache_snapshot_folder()};
  CacheKeys keys = keys_made_portable(cache.keys);
  const char *fault = try_snapshot(place, is_of_application ? keys.application : keys.boot).fault;
  cache.shipped = fault               ? checked_format("not used: %s", fault)
                  : is_of_application ? "the application's is used"
                                      : "the booted VM's is used";
  free(keys.boot.start);
  free(folder);
  return !fault;
}

static Attempt find_snapshot(bool is_of_application) {
  if (map_shipped(is_of_application)) return (Attempt){.is_final = is_of_application};
  if (cache.obstacle) return (Attempt){.fault = cache.obstacle};
  return serve_and_try(is_of_application ? cache.keys.application : cache.keys.boot);
}

bool cache_map(const char *java_home, CacheKeys keys, const char *ruling_option) {
  stats_add_reporter("cache", report);
  cache.boot.fault = cache.application.fault = cache.obstacle = find_obstacle(ruling_option);
  if (cache.obstacle) return false;
  cache.obstacle = find_folder_obstacle(); /* which leaves the shipped snapshots */
  cache.java_home = java_home;
  cache.keys = training_folder() ? keys_made_portable(keys) : keys;
  cache.application = options.cache_application
                          ? find_snapshot(true)
                          : (Attempt){"-Xtally:cache-application=off is set", .is_final = true};
  cache.boot = cache.application.fault ? find_snapshot(false) : (Attempt){0};
  cache.started_at_ns = os_wall_ns();
  return !cache.boot.fault;
}

/* ---- Ending ---- */

/* A run without any snapshot can't tell which boot classes the next run's snapshot will have. */
static uint64_t cacheable_class_count(void) {
  ClassCounts counts = loader_class_counts();
  return cache.boot.fault ? counts.built - counts.built_for_boot : counts.built;
}

void cache_note_started(void) { cache.classes_at_start = cacheable_class_count(); }

static bool wants_application(void) {
  uint32_t generation = cache.application.generation;
  return !cache.application.is_final && generation < MAX_GENERATION &&
         cacheable_class_count() - cache.classes_at_start >=
             (uint64_t)FIRST_WORTHWHILE_CLASSES << (WORTHWHILE_GROWTH_SHIFT * generation);
}

static void leave_request(Extent key, uint32_t generation) {
  char *path = request_path(key);
  FILE *out = cache_request_create(path);
  if (out)
    request_write(out, &(Request){.java_home = cache.java_home,
                                  .keys = cache.keys,
                                  .started_at_ns = cache.started_at_ns,
                                  .generation = generation});
  cache.has_requested |= out && cache_request_submit(path, out);
  free(path);
}

static void save_load_list(const char *path) {
  AtomicFile file;
  int error = atomic_file_open(&file, path);
  if (!error) load_list_write(file.stream, false);
  if (!error) error = atomic_file_commit(&file);
  if (error) fprintf(stderr, "tally: cannot write %s: %s\n", path, strerror(error));
}

void cache_leave_requests(void) {
  if (options.load_list_file) save_load_list(options.load_list_file);
  if (cache.obstacle || cache.boot.is_final) return;
  if (cache.boot.fault) leave_request(cache.keys.boot, 0); /* the booted JDK is generation 0 */
  if (wants_application()) leave_request(cache.keys.application, cache.application.generation + 1);
}
