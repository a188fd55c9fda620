/* Decodes what optimized code records at each call or trap (site), and reads a frame's values. */
#include "jit/deopt/records.h"

#include "base/options.h"
#include "runtime/objects/handles.h"

bool frame_is_marked(const JavaFrame *frame) { /* for deoptimization: it returns to the exit */
  return (const uint8_t *)frame_pc(frame) >= record_exit(frame->code);
}

SiteRecord record_of_site(const JavaFrame *frame) {
  const Code *code = frame->code;
  const RecordTable *table = record_table(code);
  const void *pc = frame_is_marked(frame) ? *(const void **)(frame->fp + table->saved_pc_offset)
                                          : frame_pc(frame);
  return record_of_site_at(code, (uint32_t)(code_site_at(code, pc) - code_sites(code)));
}

SiteRecord record_of_site_at(const Code *code, uint32_t index) {
  const uint8_t *next = record_bytes(code) + record_table(code)->site_records[index];
  SiteRecord site = {.action = (SiteAction)record_number(&next)};
  site.state = (uint32_t)record_number(&next);
  if (site.action == ACTION_CATCHING_CALL || site.action == ACTION_FAULT_EXIT) {
    memcpy(&site.handler_offset, next, sizeof site.handler_offset);
    next += sizeof site.handler_offset;
  }
  if (options.count) {
    memcpy((void *)&site.site_counts, next, sizeof(SiteCounts *));
    next += sizeof(SiteCounts *);
  }
  site.references = next;
  return site;
}

uint64_t record_detail(const JavaFrame *frame, SiteRecord site, ValueReader *reader) {
  *reader = (ValueReader){.frame = frame, .next = site.references};
  record_number(&reader->next); /* skips the reference map: the registers, then the slots */
  for (uint64_t count = record_number(&reader->next); count > 0; count--)
    record_number(&reader->next);
  return record_number(&reader->next); /* the argument of the site's action */
}

static Value read_sum(ValueReader *reader, Type type) {
  Value value = record_value(reader);
  uint64_t addend = (uint64_t)unzigzag(record_number(&reader->next));
  return type == TYPE_INT ? int_value((int32_t)((uint64_t)value.i + addend))
                          : long_value((int64_t)((uint64_t)value.j + addend));
}

Value record_value(ValueReader *reader) {
  if (reader->dead_count > 0) { /* within a run of dead or zero values */
    reader->dead_count--;
    return long_value(0);
  }
  uint64_t location = record_number(&reader->next);
  uint64_t number = location >> LOCATION_KIND_BITS;
  Value value = long_value(0);
  switch ((LocationKind)(location & ((1 << LOCATION_KIND_BITS) - 1))) {
  case LOCATION_DEAD: reader->dead_count = (uint32_t)number - 1; break;
  case LOCATION_REGISTER: value = frame_registers(reader->frame)->regs[number]; break;
  case LOCATION_INT_REGISTER:
    value.i = (int32_t)frame_registers(reader->frame)->regs[number].j;
    break;
  case LOCATION_SLOT: value = ((const Value *)reader->frame->fp)[unzigzag(number)]; break;
  case LOCATION_CONSTANT: value.j = unzigzag(record_number(&reader->next)); break;
  case LOCATION_HANDLE: value.object = handle_get(meta_address((MetaRef)number)); break;
  case LOCATION_VIRTUAL: value.object = reader->virtuals ? reader->virtuals[number] : NULL; break;
  case LOCATION_SUM: value = read_sum(reader, (Type)number); break;
  }
  return value;
}

const uint8_t *record_vector(ValueReader *reader) {
  int64_t slot = unzigzag(record_number(&reader->next) >> LOCATION_KIND_BITS);
  return (const uint8_t *)reader->frame->fp + slot * WORD_BYTES;
}

int32_t record_virtual_index(const ValueReader *reader) {
  if (reader->dead_count > 0) return -1;
  const uint8_t *next = reader->next;
  uint64_t location = record_number(&next);
  bool is_virtual = (location & ((1 << LOCATION_KIND_BITS) - 1)) == LOCATION_VIRTUAL;
  return is_virtual ? (int32_t)(location >> LOCATION_KIND_BITS) : -1;
}
