/* The code cache's allocator: free lists by size, and a map from addresses to their Code. */
#include "jit/code/code.h"

#include "base/fault_injection.h"
#include "base/options.h"
#include "base/os/os.h"
#include "base/stats.h"
#include "jit/asm/masm_optional.h"
#include "runtime/class_events.h"
#include "runtime/metadata/names.h"
#include "runtime/thread.h"

/* Code takes whole granules. The range starts with a table that has the Code of each. */
enum { GRANULE_BYTES = 64, EXACT_BIN_COUNT = 64, BATCH_BYTES = 64 * 1024 };
#define OWNERS ((MetaRef *)address_space.code.start)
#define OWNERS_BYTES (MAX_CODE_RANGE_BYTES / GRANULE_BYTES * sizeof(MetaRef))
#define FIRST_GRANULE (address_space.code.start + OWNERS_BYTES)
/* The emergency reserve at the end of the range. With it, code that must not fail finds room in one
 * piece, even if the rest is fragmented or the code is larger than its reservation. */
#define LAST_RESORT_BYTES (8 * MB)

STAT(installed_bytes, "code", "bytes installed");
STAT(freed_bytes, "code", "bytes freed");

static Mutex space_lock = MUTEX(CODE_SPACE);

static PERSISTENT struct {
  size_t top_bytes, free_bytes, reserved_bytes;
  /* Free pieces, by their number of granules. Bin 0 has all the larger ones. */
  Code *bins[EXACT_BIN_COUNT];
} space;

size_t code_space_top_bytes(void) { return space.top_bytes; }
static size_t used_bytes(void) { return space.top_bytes - space.free_bytes; }

size_t code_space_used_bytes(void) {
  mutex_lock(&space_lock);
  size_t size_bytes = used_bytes();
  mutex_unlock(&space_lock);
  return size_bytes;
}

/* How much the range holds. Calls must reach from any piece to the stubs at its start. */
static size_t capacity_bytes(void) {
  return MIN(address_space.code.size_bytes, masm_call_reach_bytes()) - OWNERS_BYTES;
}

static size_t ordinary_capacity_bytes(void) { return capacity_bytes() - LAST_RESORT_BYTES; }

static size_t claimed_bytes(void) { return used_bytes() + space.reserved_bytes; }

/* The emergency reserve is kept committed above the top, in case the system refuses more. */
static bool commit(size_t size_bytes) {
  return range_commit(&address_space.code, OWNERS_BYTES + size_bytes);
}

bool code_space_commit(size_t top_bytes) {
  return top_bytes <= ordinary_capacity_bytes() && commit(top_bytes + LAST_RESORT_BYTES);
}

bool code_space_is_roomy(void) {
  mutex_lock(&space_lock);
  bool is_roomy = claimed_bytes() < ordinary_capacity_bytes() / 4 * 3;
  mutex_unlock(&space_lock);
  return is_roomy;
}

bool code_space_reserve(size_t size_bytes) {
  mutex_lock(&space_lock);
  bool has_room = claimed_bytes() + size_bytes <= ordinary_capacity_bytes() &&
                  code_space_commit(MIN(space.top_bytes + size_bytes, ordinary_capacity_bytes())) &&
                  !fault_is_injected(RESOURCE_CODE);
  if (has_room) space.reserved_bytes += size_bytes;
  mutex_unlock(&space_lock);
  return has_room;
}

void code_space_unreserve(size_t size_bytes) {
  mutex_lock(&space_lock);
  space.reserved_bytes -= size_bytes;
  mutex_unlock(&space_lock);
}

static Code **bin_for(uint32_t size_bytes) {
  uint32_t granules = size_bytes / GRANULE_BYTES;
  return &space.bins[granules < EXACT_BIN_COUNT ? granules : 0];
}

static void add_free(Code *piece, uint32_t size_bytes) {
  Code **bin = bin_for(size_bytes);
  *piece = (Code){.next = *bin, .size_bytes = size_bytes, .kind = CODE_FREE};
  *bin = piece;
  space.free_bytes += size_bytes;
}

static Code *take_first_fit(Code **link, uint32_t size_bytes) {
  while (*link && (*link)->size_bytes < size_bytes) link = &(*link)->next;
  Code *piece = *link;
  if (!piece) return NULL;
  *link = piece->next;
  space.free_bytes -= piece->size_bytes;
  uint32_t spare_bytes = piece->size_bytes - size_bytes;
  if (spare_bytes) add_free((Code *)((char *)piece + size_bytes), spare_bytes);
  return piece;
}

/* Faulting pages in a batch costs a third less than one by one. */
static void populate_ahead(const void *piece, uint32_t size_bytes) {
  uintptr_t start = align_up((uintptr_t)piece, BATCH_BYTES);
  uintptr_t end = align_up((uintptr_t)piece + size_bytes, BATCH_BYTES);
  if (start < end) os_populate((void *)start, end - start);
}

static Code *take_piece(uint32_t size_bytes, size_t top_limit_bytes) {
  Code *piece = take_first_fit(bin_for(size_bytes), size_bytes);
  if (!piece) piece = take_first_fit(&space.bins[0], size_bytes);
  if (!piece && space.top_bytes + size_bytes <= top_limit_bytes &&
      commit(space.top_bytes + size_bytes + (capacity_bytes() - top_limit_bytes))) {
    piece = (Code *)(FIRST_GRANULE + space.top_bytes);
    space.top_bytes += size_bytes;
    populate_ahead(piece, size_bytes);
  }
  return piece;
}

static Code *piece_at(size_t offset) { return (Code *)(FIRST_GRANULE + offset); }

/* Joins adjacent free pieces. It reads every header, so it waits until there is no other room. */
static COLD void coalesce(void) {
  memset(space.bins, 0, sizeof space.bins);
  space.free_bytes = 0;
  for (size_t start = 0, end = 0; start < space.top_bytes; start = end) {
    while (end < space.top_bytes && piece_at(end)->kind == CODE_FREE)
      end += piece_at(end)->size_bytes;
    if (end == start) {
      end += piece_at(start)->size_bytes;
    } else if (end == space.top_bytes) {
      space.top_bytes = start;
    } else {
      add_free(piece_at(start), (uint32_t)(end - start));
    }
  }
}

static Code *allocate(uint32_t size_bytes, bool is_reserved) { /* by code_space_reserve */
  if (!is_reserved && (claimed_bytes() + size_bytes > ordinary_capacity_bytes() ||
                       fault_is_injected(RESOURCE_CODE)))
    return NULL;
  Code *piece = take_piece(size_bytes, ordinary_capacity_bytes());
  if (piece) return piece;
  coalesce();
  return take_piece(size_bytes, is_reserved ? capacity_bytes() : ordinary_capacity_bytes());
}

static MetaRef *owner_of(const void *address) {
  return &OWNERS[((uintptr_t)address - address_space.code.start) / GRANULE_BYTES];
}

void code_space_visit(ExtentVisitor *visit, void *context) {
  MetaRef *first = owner_of((void *)FIRST_GRANULE);
  visit((Extent){first, space.top_bytes / GRANULE_BYTES * sizeof(MetaRef)}, context);
  visit((Extent){(void *)FIRST_GRANULE, space.top_bytes}, context);
}

static void set_owners(const Code *code, const Code *owner) {
  MetaRef *first = owner_of(code);
  uint32_t count = code->size_bytes / GRANULE_BYTES;
  for (uint32_t i = 0; i < count; i++) first[i] = meta_ref(owner);
}

/* The list that the code is in, if it can be unloaded. */
static Code **lifetime_list(const Code *code) {
  Lifetime *lifetime = code->method ? method_pool(code->method)->lifetime : NULL;
  return lifetime && !lifetime->is_immortal ? &lifetime->code : NULL;
}

static void copy_sites(const Assembly *assembly, Site *sites) { /* where frames can stop */
  for (uint32_t is_cold = 0; is_cold < 2; is_cold++) {
    uint32_t start = masm_offset(&assembly->masm, (Position){0, is_cold}).value;
    const Site *from = assembly->sites[is_cold].items;
    for (uint32_t count = assembly->sites[is_cold].count; count > 0; count--, sites++) {
      *sites = *from++;
      sites->offset += start;
    }
  }
}

bool code_may_use_reserve(const Method *method) { /* the JDK's reference handling must go on */
  return method && UNLIKELY(current_thread->serves_references) &&
         (method->holder->flags & CLASS_PRIVILEGED);
}

Code *code_install(const Assembly *assembly, CodeKind kind, Method *method, uint32_t frame_bytes,
                   uint32_t table_bytes) {
  Code header = {.method = method,
                 .instruction_bytes = masm_size_bytes(&assembly->masm),
                 .frame_bytes = frame_bytes,
                 .site_count = assembly->sites[0].count + assembly->sites[1].count,
                 .kind = kind};
  size_t body_bytes = align_up(header.instruction_bytes, sizeof(Site)) +
                      header.site_count * sizeof(Site) + table_bytes;
  header.size_bytes = (uint32_t)align_up(sizeof(Code) + body_bytes, GRANULE_BYTES);

  mutex_lock(&space_lock);
  Code *code = allocate(header.size_bytes, assembly->is_reserved || code_may_use_reserve(method));
  if (code) {
    *code = header;
    Code **list = lifetime_list(code);
    if (list) {
      code->next = *list;
      *list = code;
    }
  }
  mutex_unlock(&space_lock);
  if (!code) return NULL;

  masm_place(&assembly->masm, code->instructions);
  copy_sites(assembly, (Site *)code_sites(code));
  set_owners(code, code);
  stat_add(&installed_bytes, code->size_bytes);
  return code;
}

static _Atomic uint32_t freed_count;

uint32_t code_freed_count(void) { return freed_count; }

void code_free(Code *code) {
  freed_count++;
  if (agents_want(AGENT_EVENT_COMPILED_METHOD_UNLOAD)) agents_note_code_unloaded(code);
  stat_add(&freed_bytes, code->size_bytes);
  set_owners(code, NULL);
  mutex_lock(&space_lock);
  Code **link = lifetime_list(code);
  if (link) {
    while (*link != code) link = &(*link)->next;
    *link = code->next;
  }
  /* perf's map can give an address only one name. */
  if (!options.perf_map) add_free(code, code->size_bytes);
  mutex_unlock(&space_lock);
}

void code_space_visit_code(void (*visit)(const Code *code, void *context), void *context) {
  mutex_lock(&space_lock);
  for (size_t at = 0; at < space.top_bytes; at += piece_at(at)->size_bytes)
    if (*owner_of(piece_at(at))) visit(piece_at(at), context);
  mutex_unlock(&space_lock);
}

const Code *code_at(const void *pc) {
  const char *inside = (const char *)pc - 1;
  return is_in_code((uintptr_t)inside) ? meta_address(*owner_of(inside)) : NULL;
}

const Site *code_find_site(const Code *code, const void *pc) {
  uint32_t offset = (uint32_t)((const uint8_t *)pc - code->instructions);
  const Site *sites = code_sites(code);
  uint32_t low = 0;
  for (uint32_t count = code->site_count; count > 0;) {
    uint32_t half = count / 2;
    bool is_before = sites[low + half].offset < offset;
    low += is_before ? half + 1 : 0;
    count = is_before ? count - half - 1 : half;
  }
  return low < code->site_count ? &sites[low] : NULL;
}

const Site *code_site_at(const Code *code, const void *pc) {
  const Site *site = code_find_site(code, pc);
  ASSERT(site, "%s has no site at offset %td", method_full_name(code->method).text,
         (const uint8_t *)pc - code->instructions);
  return site;
}
