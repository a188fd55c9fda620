#include "jdk/cache/cache.h"

#include "base/atomic_file.h"
#include "base/cache_folder.h"
#include "base/options.h"
#include "base/os.h"
#include "base/stats.h"
#include "runtime/loader.h"
#include "snapshot/recipe.h"
#include "snapshot/snapshot.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

/* A snapshot is asked for when a run has loaded this many classes that it would hold. The number
 * grows with each generation, so that a program whose runs all differ settles down. */
enum { FIRST_WORTHWHILE_CLASSES = 8, WORTHWHILE_GROWTH_SHIFT = 2, MAX_GENERATION = 4 };

typedef struct Attempt {
  const char *fault; /* NULL if the snapshot is in use */
  bool is_final;     /* writing it again would not help */
  uint32_t generation;
} Attempt;

static struct {
  const char *java_home;
  const char *obstacle; /* to both kinds */
  CacheKeys keys;
  Extent insisted_key;
  Attempt boot, application;
  int64_t started_at_ns;
  uint64_t classes_at_start;
  bool has_requested;
} cache;

const char *cache_snapshot_folder(void) {
  static char *folder;
  return folder ? folder : (folder = cache_path("/" SNAPSHOT_FOLDER));
}

char *cache_installed_file(const char *path) {
  Dl_info place;
  char *library = dladdr(&cache, &place) ? realpath(place.dli_fname, NULL) : NULL;
  int folder_length = library ? (int)(strrchr(library, '/') - library) : 0;
  char *file = checked_format("%.*s/%s", folder_length, library ? library : "", path);
  free(library);
  return file;
}

/* ---- Starting ---- */

void cache_insist_on(Extent key) { cache.insisted_key = key; }

static Attempt try_snapshot(Extent key) {
  Snapshot snapshot;
  const char *fault = snapshot_open(&snapshot, cache_snapshot_folder(), key);
  if (fault) return (Attempt){.fault = fault};
  Attempt attempt = {.generation = snapshot.label.generation};
  if (snapshot.label.refusal) {
    attempt = (Attempt){checked_strdup(snapshot.label.refusal), .is_final = true};
  } else if (!snapshot_fits(&snapshot)) {
    attempt = (Attempt){"it is too large for the limits on memory", .is_final = true};
  } else {
    snapshot_map(&snapshot);
  }
  snapshot_close(&snapshot);
  return attempt;
}

static bool has_preferred_places(void) {
  return address_space.is_preferred && image_is_at_preferred_place();
}

static const char *find_obstacle(void) {
  if (!has_preferred_places()) return "the addresses that snapshots need are in use";
  const char *option = cache_obstacle();
  if (option) return checked_format("%s is set", option);
  const char *folder = cache_snapshot_folder();
  if (!folder) return "neither XDG_CACHE_HOME nor HOME is set";
  struct stat status;
  if (stat(folder, &status) == 0 && !cache_is_private(&status))
    return checked_format("another user can write %s", folder);
  return NULL;
}

static void report_attempt(FILE *out, const char *name, const char *fault) {
  fprintf(out, "cache: %s: %s%s\n", name, fault ? "not used: " : "used", fault ? fault : "");
}

static void report(FILE *out) {
  report_attempt(out, "booted VM", cache.boot.fault);
  report_attempt(out, "application", cache.application.fault);
  if (cache.has_requested) fputs("cache: a new snapshot is being written\n", out);
}

bool cache_map(const char *java_home) {
  if (options.is_writing_cache) {
    if (!has_preferred_places()) fatal("the addresses that snapshots need are in use");
    return cache.insisted_key.start && !try_snapshot(cache.insisted_key).fault;
  }
  stats_add_reporter("cache", report);
  cache.boot.fault = cache.application.fault = cache.obstacle = find_obstacle();
  if (cache.obstacle) return false;
  cache.java_home = java_home;
  cache.started_at_ns = os_wall_ns();
  cache.keys = cache_keys(java_home);
  cache.application = options.cache_application
                          ? try_snapshot(cache.keys.application)
                          : (Attempt){"-Xtally:cache-application=off is set", .is_final = true};
  if (cache.application.fault) cache.boot = try_snapshot(cache.keys.boot);
  return !cache.boot.fault;
}

/* ---- Ending ---- */

/* Lambda proxies count at first. Later, those that are left are the ones that no snapshot can hold.
 * A run that had no snapshot at all can't tell which of the boot loader's classes the next will
 * have. */
static uint64_t cacheable_class_count(void) {
  ClassCounts counts = loader_class_counts();
  if (cache.application.generation) return counts.found_by_built_in;
  return cache.boot.fault ? counts.all - counts.of_boot_loader : counts.all;
}

void cache_note_started(void) { cache.classes_at_start = cacheable_class_count(); }

static bool wants_application(void) {
  uint32_t generation = cache.application.generation;
  return !cache.application.is_final && generation < MAX_GENERATION &&
         cacheable_class_count() - cache.classes_at_start >=
             (uint64_t)FIRST_WORTHWHILE_CLASSES << (WORTHWHILE_GROWTH_SHIFT * generation);
}

/* Makes the folder, and locks it to say that a snapshot is on its way. -1 if it can't be written.
 */
static int announce_writer(const char *folder) {
  cache_make_folder(folder);
  int lock = access(folder, W_OK) == 0 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
  if (lock >= 0) flock(lock, LOCK_SH | LOCK_NB);
  return lock;
}

static bool write_request(FILE *out, uint32_t generation) {
  CacheRequest request = {cache.started_at_ns, (uint32_t)strlen(cache.java_home) + 1,
                          (uint32_t)cache.keys.boot.size_bytes,
                          (uint32_t)cache.keys.application.size_bytes, generation};
  (void)fwrite(&request, sizeof request, 1, out);
  (void)fwrite(cache.java_home, 1, request.home_bytes, out);
  (void)fwrite(cache.keys.application.start, 1, request.application_key_bytes, out);
  while (ftell(out) % _Alignof(CacheRequest)) fputc('\0', out);
  if (generation) recipe_write(out);
  return fflush(out) == 0 && !ferror(out);
}

/* It holds none of this process's files, so nobody who waits for their end waits for it. In a
 * session of its own, it also outlives a terminal that closes. */
static bool spawn_writer(int request, int lock) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, request, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, lock, STDERR_FILENO + 1);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 2);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  char *program = cache_installed_file("../../bin/tally");
  char *arguments[] = {program, "cache", "--writer", NULL};
  pid_t writer;
  int error = posix_spawn(&writer, program, &files, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  free(program);
  return !error;
}

static void save_recipe(const char *path) {
  AtomicFile file;
  int error = atomic_file_open(&file, path);
  if (!error) recipe_write(file.stream);
  if (!error) error = atomic_file_commit(&file);
  if (error) fprintf(stderr, "tally: cannot write %s: %s\n", path, strerror(error));
}

void cache_request_writer(void) {
  if (options.cache_recipe) save_recipe(options.cache_recipe);
  if (cache.obstacle || cache.boot.is_final) return;
  uint32_t generation = wants_application() ? cache.application.generation + 1 : 0;
  int lock = generation || cache.boot.fault ? announce_writer(cache_snapshot_folder()) : -1;
  if (lock < 0) return;
  FILE *request = fdopen(memfd_create("tally-cache-request", MFD_CLOEXEC), "w");
  if (request) {
    cache.has_requested = write_request(request, generation) && spawn_writer(fileno(request), lock);
    (void)fclose(request);
  }
  close(lock);
}
