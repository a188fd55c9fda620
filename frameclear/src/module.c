#include "module.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/* The linker defines this for each module. */
extern const ElfW(Ehdr) module_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

/* .eh_frame_hdr, as every linker writes it (Linux Standard Base Core, "Exception Frames"). */
typedef struct {
  uint8_t version, frames_encoding, count_encoding, table_encoding;
  int32_t frames;
  uint32_t count;
  struct {
    int32_t function, description; /* from the start of this index; sorted by function */
  } table[];
} UnwindIndex;

typedef struct {
  uint32_t length, common_part;
  int32_t function; /* from this field */
  uint32_t function_bytes;
} UnwindDescription;

enum { ENCODING_UDATA4 = 0x03, ENCODING_PCREL_SDATA4 = 0x1b, ENCODING_DATAREL_SDATA4 = 0x3b };

typedef ElfW(Phdr) Segment;

static const Segment *segments(void) {
  return (const Segment *)((uintptr_t)&module_header + module_header.e_phoff);
}

static const Segment *first_segment(ElfW(Word) type) {
  for (unsigned i = 0; i < module_header.e_phnum; i++)
    if (segments()[i].p_type == type) return &segments()[i];
  return NULL;
}

uintptr_t frameclear_module_bias(void) {
  const Segment *first = segments();
  while (first->p_type != PT_LOAD) first++; /* it holds the header */
  return (uintptr_t)&module_header - first->p_vaddr;
}

static const UnwindIndex *unwind_index(void) {
  const Segment *segment = first_segment(PT_GNU_EH_FRAME);
  if (!segment) return NULL;
  const UnwindIndex *index = (const void *)(frameclear_module_bias() + segment->p_vaddr);
  bool is_usual = index->version == 1 && index->frames_encoding == ENCODING_PCREL_SDATA4 &&
                  index->count_encoding == ENCODING_UDATA4 &&
                  index->table_encoding == ENCODING_DATAREL_SDATA4;
  return is_usual && index->count > 0 ? index : NULL;
}

static size_t find_function_end(const Code *code) {
  const UnwindIndex *index = unwind_index();
  if (!index) return 0;
  uintptr_t base = (uintptr_t)index, site = (uintptr_t)code->bytes + code->entry;
  uint32_t low = 0;
  for (uint32_t high = index->count; high - low > 1;) {
    uint32_t middle = low + (high - low) / 2;
    if (base + (uintptr_t)index->table[middle].function <= site)
      low = middle;
    else
      high = middle;
  }
  uintptr_t start = base + (uintptr_t)index->table[low].function;
  const UnwindDescription *found = (const void *)(base + (uintptr_t)index->table[low].description);
  /* A description in another encoding would not agree with the index. */
  if ((uintptr_t)&found->function + (uintptr_t)found->function != start) return 0;
  if (site - start >= found->function_bytes) return 0;
  return start + found->function_bytes - (uintptr_t)code->bytes;
}

void frameclear_module_each_function(void (*visit)(uint8_t *function)) {
  const UnwindIndex *index = unwind_index();
  for (uint32_t i = 0; index && i < index->count; i++)
    visit((uint8_t *)index + index->table[i].function);
}

Code frameclear_module_code(uintptr_t site) {
  uintptr_t bias = frameclear_module_bias();
  for (const Segment *each = segments(); each < segments() + module_header.e_phnum; each++) {
    uintptr_t start = bias + each->p_vaddr;
    if (each->p_type == PT_LOAD && site - start < each->p_filesz)
      return (Code){(const uint8_t *)start, each->p_filesz, site - start, find_function_end};
  }
  return (Code){0};
}

bool frameclear_module_set_writable(uintptr_t start, uintptr_t end, bool writable) {
  int saved_errno = errno;
  start &= -(uintptr_t)getpagesize();
  int protection = PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0);
  bool succeeded = mprotect((void *)start, end - start, protection) == 0;
  errno = saved_errno;
  return succeeded;
}
