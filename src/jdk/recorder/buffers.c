/* The threads' buffers for a program's events.
 *
 *     start      taken            committed               end
 *     |  moved on  | finished events | the event being written | free |
 *
 * An event that straddles the end of an epoch may name constants of the old one. So each buffer is
 * marked as stale then, and its thread, on finishing an event, writes that once more. */
#include "jdk/recorder/buffers.h"

#include "base/memory/address_table.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/objects/handles.h"
#include "runtime/objects/named_calls.h"
#include "runtime/objects/objects.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/safepoint.h"

#include <unistd.h>

enum { USUAL_BUFFER_BYTES = 8 * 1024 };

typedef struct Buffer {
  struct Buffer *next, *previous;
  uint8_t *start, *taken, *end;
  uint8_t *committed; /* On JDK 17 Java code stores this itself. */
  Handle writer;
  const Thread *thread;
  int64_t thread_id;        /* of the thread, perhaps a virtual one, that it last wrote for */
  uint64_t exclusion_count; /* when is_excluded was last right */
  bool is_excluded, is_stale;
} Buffer;

/* The offsets of EventWriter's fields. Those that this JDK lacks are 0. */
typedef struct WriterLayout {
  uint32_t thread_id, start, current, max, valid, excluded, pins, committed_address, notified;
} WriterLayout;

Output buffers_events;

static Buffer *first_buffer;
static _Thread_local Buffer *own_buffer;
static WriterLayout layout;
static AddressTable excluded_ids;
static _Atomic uint64_t exclusion_count;

static void set_flag(Object *writer, uint32_t offset, bool value) {
  if (offset) FIELD_AT(bool, writer, offset) = value;
}

/* ---- Taking events ---- */

static void take_finished(Buffer *buffer) {
  uint8_t *committed = LOAD_ACQUIRE(&buffer->committed);
  if (!buffer->is_excluded)
    output_bytes(&buffers_events, buffer->taken, (size_t)(committed - buffer->taken));
  buffer->taken = committed;
}

static Batch take_batch(void) {
  for (Buffer *buffer = first_buffer; buffer; buffer = buffer->next) take_finished(buffer);
  Batch batch = {.events = buffers_events};
  buffers_events = (Output){0};
  constants_take(&batch.constants);
  return batch;
}

/* Since JDK 21 the JDK's pool of strings learns of a new epoch by a number of its own. */
static void tell_string_pool(void) {
  const Class *pool = map_get(&loader_boot()->classes, SYMBOL("jdk/jfr/internal/StringPool"));
  const Field *field = pool ? class_declared_field(pool, SYMBOL("generation"), SYMBOL("S")) : NULL;
  if (field) ++*(uint16_t *)field_static_address(field);
}

/* JDK 17 lets other threads use a string's id before it has handed the string to the VM. An epoch
 * that ended in between would lack it. */
static bool is_pooling_string(const Thread *thread) {
  enum { SEARCHED_FRAMES = 8 };
  JavaFrame frame;
  bool more = jdk_is(JDK_17) && frames_first(thread, &frame);
  for (int i = 0; more && i < SEARCHED_FRAMES; i++, more = frames_next(&frame))
    if (frame.method->name == SYMBOL("storeString")) return true;
  return false;
}

typedef struct EpochEnd {
  Batch batch;
  int tries_left; /* 0 once it has ended. A suspended thread must not put that off for ever. */
} EpochEnd;

static void take_and_end_epoch(void *context) {
  EpochEnd *end = context;
  end->tries_left--;
  for (const Buffer *buffer = first_buffer; buffer && end->tries_left; buffer = buffer->next)
    if (is_pooling_string(buffer->thread)) return;
  end->tries_left = 0;
  mutex_lock(&recorder_lock);
  /* On JDK 17 a thread may have stopped after it found its event good, but before it stored that.
   * The start of the next event has moved by then. */
  for (Buffer *buffer = first_buffer; buffer && jdk_is(JDK_17); buffer = buffer->next)
    buffer->committed = FIELD_AT(uint8_t *, handle_get(buffer->writer), layout.start);
  end->batch = take_batch();
  constants_end_epoch();
  tell_string_pool();
  for (Buffer *buffer = first_buffer; buffer; buffer = buffer->next) {
    buffer->is_stale = true;
    set_flag(handle_get(buffer->writer), layout.notified, true);
    constants_thread(buffer->thread->mounted_thread);
    if (buffer->thread_id != java_thread_id(buffer->thread->mounted_thread)) buffer->thread_id = 0;
  }
  mutex_unlock(&recorder_lock);
}

Batch buffers_take(Thread *thread, bool ends_epoch) {
  if (!ends_epoch) {
    mutex_lock(&recorder_lock);
    Batch batch = take_batch();
    mutex_unlock(&recorder_lock);
    return batch;
  }
  enum { MOST_TRIES = 100, PAUSE_US = 200 };
  EpochEnd end = {.tries_left = MOST_TRIES};
  for (thread_stop_world(thread, take_and_end_epoch, &end); end.tries_left > 0;) {
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    usleep(PAUSE_US);
    thread_end_safe(thread, &segment);
    thread_stop_world(thread, take_and_end_epoch, &end);
  }
  return end.batch;
}

void batch_free(Batch *batch) {
  output_free(&batch->events);
  output_free(&batch->constants);
}

size_t buffers_waiting_bytes(void) {
  mutex_lock(&recorder_lock);
  size_t size_bytes = buffers_events.size_bytes + constants_waiting_bytes();
  mutex_unlock(&recorder_lock);
  return size_bytes;
}

/* ---- Writers ---- */

static NOINLINE void adopt_thread(Buffer *buffer, const Object *java_thread) {
  Object *writer = handle_get(buffer->writer);
  mutex_lock(&recorder_lock);
  take_finished(buffer);
  buffer->thread_id = FIELD_AT(int64_t, writer, layout.thread_id) = constants_thread(java_thread);
  buffer->exclusion_count = exclusion_count;
  buffer->is_excluded = buffers_is_excluded(java_thread);
  mutex_unlock(&recorder_lock);
  set_flag(writer, layout.excluded, buffer->is_excluded);
  set_flag(writer, layout.pins, java_thread != buffer->thread->java_thread);
}

Object *buffers_writer(Thread *thread) {
  Buffer *buffer = own_buffer;
  if (!buffer) return NULL;
  if (buffer->thread_id != java_thread_id(thread->mounted_thread) ||
      buffer->exclusion_count != atomic_load_explicit(&exclusion_count, memory_order_relaxed))
    adopt_thread(buffer, thread->mounted_thread);
  return handle_get(buffer->writer);
}

static WriterLayout find_layout(const Class *class) {
  return (WriterLayout){named_offset(class, "threadID", "J"),
                        named_offset(class, "startPosition", "J"),
                        named_offset(class, "currentPosition", "J"),
                        named_offset(class, "maxPosition", "J"),
                        named_offset(class, "valid", "Z"),
                        named_offset(class, "excluded", "Z"),
                        named_offset(class, "pinVirtualThread", "Z"),
                        named_offset(class, "startPositionAddress", "J"),
                        named_offset(class, "notified", "Z")};
}

/* The buffer is empty but for the first `used_bytes` of an event. */
static void point_writer(Buffer *buffer, Object *writer, size_t used_bytes) {
  buffer->taken = buffer->committed = buffer->start;
  FIELD_AT(uint8_t *, writer, layout.start) = buffer->start;
  FIELD_AT(uint8_t *, writer, layout.current) = buffer->start + used_bytes;
  FIELD_AT(uint8_t *, writer, layout.max) = buffer->end;
}

Object *buffers_new_writer(Thread *thread) {
  Class *class = named_class(thread, jdk_is(JDK_17) ? "jdk/jfr/internal/EventWriter"
                                                    : "jdk/jfr/internal/event/EventWriter");
  Object *writer = class ? object_allocate(thread, class) : NULL;
  if (!writer || own_buffer) return writer ? buffers_writer(thread) : NULL;
  Buffer *buffer = own_buffer = checked_calloc(1, sizeof *buffer);
  *buffer = (Buffer){.start = checked_realloc(NULL, USUAL_BUFFER_BYTES),
                     .writer = handle_new_global(writer),
                     .thread = thread};
  buffer->end = buffer->start + USUAL_BUFFER_BYTES;
  mutex_lock(&recorder_lock);
  if (!layout.start) layout = find_layout(class);
  point_writer(buffer, writer, 0);
  buffer->next = first_buffer;
  if (first_buffer) first_buffer->previous = buffer;
  first_buffer = buffer;
  mutex_unlock(&recorder_lock);
  set_flag(writer, layout.valid, true);
  if (jdk_is(JDK_17)) FIELD_AT(uint8_t **, writer, layout.committed_address) = &buffer->committed;
  /* On JDK 17 this also empties the pool of strings, which may be of an earlier epoch. */
  set_flag(writer, layout.notified, true);
  return buffers_writer(thread);
}

void buffers_make_room(Object *writer, size_t used_bytes, size_t wanted_bytes) {
  Buffer *buffer = own_buffer;
  size_t needed_bytes = used_bytes + wanted_bytes;
  size_t size_bytes = needed_bytes > USUAL_BUFFER_BYTES ? 2 * needed_bytes : USUAL_BUFFER_BYTES;
  uint8_t *memory = malloc(size_bytes);
  if (!memory) {
    set_flag(writer, layout.valid, false); /* Java code drops the event. */
    return;
  }
  memcpy(memory, FIELD_AT(uint8_t *, writer, layout.start), used_bytes);
  mutex_lock(&recorder_lock);
  take_finished(buffer);
  free(buffer->start);
  buffer->start = memory;
  buffer->end = memory + size_bytes;
  point_writer(buffer, writer, used_bytes);
  mutex_unlock(&recorder_lock);
}

uint8_t *buffers_commit(UNUSED Thread *thread, uint8_t *end) {
  Buffer *buffer = own_buffer;
  if (UNLIKELY(buffer->is_stale)) {
    buffer->is_stale = false;
    return buffer->committed;
  }
  STORE_RELEASE(&buffer->committed, end);
  return end;
}

void buffers_release(void) {
  Buffer *buffer = own_buffer;
  if (!buffer) return;
  own_buffer = NULL;
  mutex_lock(&recorder_lock);
  take_finished(buffer);
  *(buffer->previous ? &buffer->previous->next : &first_buffer) = buffer->next;
  if (buffer->next) buffer->next->previous = buffer->previous;
  mutex_unlock(&recorder_lock);
  handle_delete(buffer->writer);
  free(buffer->start);
  free(buffer);
}

/* ---- Excluded threads ---- */

void buffers_exclude(const Object *java_thread, bool is_excluded) {
  mutex_lock(&recorder_lock);
  *address_table_place(&excluded_ids, (uint64_t)java_thread_id(java_thread)) = is_excluded;
  exclusion_count++;
  mutex_unlock(&recorder_lock);
}

bool buffers_is_excluded(const Object *java_thread) {
  return address_table_get(&excluded_ids, (uint64_t)java_thread_id(java_thread));
}
