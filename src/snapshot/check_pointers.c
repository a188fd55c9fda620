/* In the checked build, searches a snapshot for pointers into this process's own memory, which
 * would dangle in the process that maps it. The types of the words are not known here, so any whose
 * value is an address in use counts as a pointer. Once in a while that is mere data, but the next
 * process has other addresses. So a finding only refuses the snapshot, and the tests try again. */
#include "snapshot/check_pointers.h"

#include "base/memory/arena.h"

#include <inttypes.h>

typedef struct Mapping {
  uintptr_t start, end;
  const char *name;
} Mapping;

typedef LIST(Mapping) Mappings;

/* The VM's ranges and the JDK's image lie low. What the kernel places itself lies above them. */
static Mappings foreign_mappings(Arena *arena) {
  Mappings mappings = {0};
  FILE *file = fopen("/proc/self/maps", "re");
  ASSERT(file, "cannot read /proc/self/maps");
  char *line = NULL, *rest = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
    uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
    const char *name = line + strcspn(line, "/[");
    bool is_usable = line[strcspn(line, " ") + 1] == 'r';
    if (is_usable && start > PREFERRED_IMAGE_BASE && (intptr_t)start > 0)
      LIST_PUSH(arena, &mappings,
                (Mapping){start, end, arena_format(arena, "%.*s", (int)strcspn(name, "\n"), name)});
  }
  free(line);
  (void)fclose(file);
  return mappings;
}

void snapshot_check_pointers(Extent extent, void *finding) {
  Arena arena = {0};
  Mappings mappings = foreign_mappings(&arena);
  /* An instruction may hold an address at any offset. */
  size_t step = is_in_code((uintptr_t)extent.start) ? 1 : sizeof(uintptr_t);
  for (size_t at = 0; at + sizeof(uintptr_t) <= extent.size_bytes; at += step) {
    const char *place = (char *)extent.start + at;
    uintptr_t word = 0;
    memcpy(&word, place, sizeof word);
    for (uint32_t i = 0; i < mappings.count && word >= mappings.items[i].start; i++) {
      /* Code is full of small numbers, which would often hit the large nameless mappings. */
      if (word >= mappings.items[i].end || (step == 1 && !*mappings.items[i].name)) continue;
      *(const char **)finding = checked_format("it would hold a stray pointer: %#" PRIxPTR
                                               " at %p, into the mapping '%s'",
                                               word, (const void *)place, mappings.items[i].name);
    }
  }
  arena_free(&arena);
}
