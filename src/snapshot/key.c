/* A key is the row of strings that says which runs a start-up snapshot suits. This makes its first
 * string, the facts about the build and the machine, and searches a key for an option. */
#include "snapshot/key.h"

#include "base/cpu/cpu.h"
#include "base/os/os.h"
#include "runtime/classes/find/image.h"

#include <inttypes.h>
#include <link.h>
#include <locale.h>

/* The first bytes of libjvm.so's build id, from its ELF note. */
static void read_build_id(uint32_t (*id)[3]) {
  extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));
  const char *base = (const char *)&own_header;
  const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + own_header.e_phoff);
  for (const ElfW(Phdr) *segment = segments; segment < segments + own_header.e_phnum; segment++) {
    for (size_t at = 0; segment->p_type == PT_NOTE && at < segment->p_memsz;) {
      const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(base + segment->p_vaddr + at);
      size_t body_at = align_up(sizeof *note + note->n_namesz, segment->p_align);
      if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz >= sizeof *id) {
        memcpy(id, (const char *)note + body_at, sizeof *id);
        return;
      }
      at += align_up(body_at + note->n_descsz, segment->p_align);
    }
  }
  UNREACHABLE("libjvm.so was linked without --build-id");
}

/* libjava sets the locale in just this way. */
char *key_facts(bool is_portable) {
  uint32_t id[3];
  read_build_id(&id);
  (void)setlocale(LC_ALL, "");
  return checked_format("build %08x%08x%08x, image %" PRIu64 ", cpu %" PRIx64
                        ", page %zu, locale %s",
                        id[0], id[1], id[2], image_identity().size_bytes,
                        is_portable ? 0 : cpu_features(), os_page_bytes(), setlocale(LC_ALL, NULL));
}

#define HOME_WORD "-Djava.home="

static bool says_where_home_is(const char *word) {
  return starts_with(word, HOME_WORD) || starts_with(word, "-Dsun.boot.library.path=");
}

CacheKeys keys_made_portable(CacheKeys keys) {
  char *facts = key_facts(true);
  char *text = checked_calloc(1, strlen(facts) + 1 + keys.application.size_bytes);
  char *end = stpcpy(text, facts) + 1, *boot_end = end;
  free(facts);
  FOR_EACH_KEY_WORD(word, keys.application) {
    if (word != keys.application.start && !says_where_home_is(word)) end = stpcpy(end, word) + 1;
    if (word < (char *)keys.boot.start + keys.boot.size_bytes) boot_end = end;
  }
  return (CacheKeys){{text, (size_t)(boot_end - text)}, {text, (size_t)(end - text)}};
}

bool key_is_portable(Extent key) {
  FOR_EACH_KEY_WORD(word, key) {
    if (starts_with(word, HOME_WORD)) return false;
  }
  return true;
}

bool key_has_word(Extent key, const char *word) {
  FOR_EACH_KEY_WORD(present, key) {
    if (strcmp(present, word) == 0) return true;
  }
  return false;
}
