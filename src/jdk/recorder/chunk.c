/* Writes chunks. After its header a chunk is all events, and two kinds of those are the format's
 * own. A metadata event describes the types. A checkpoint holds constants, and links to the one
 * before it. The header points at the newest of each, and says how much of the file is valid. */
#include "jdk/recorder/chunk.h"

#include "base/log/log.h"
#include "jdk/recorder/buffers.h"
#include "runtime/metadata/names.h"
#include "runtime/recording.h"
#include "runtime/threads/safepoint.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { METADATA_EVENT, CHECKPOINT_EVENT };
enum { CHECKPOINT_FLUSHES = 1, CHECKPOINT_HAS_HEADER = 2 };
enum { FLAG_COMPRESSED_INTEGERS = 1, FLAG_FINAL = 2 };
enum { HEADER_BYTES = 68, STATE_OFFSET = 64, MAJOR_VERSION = 2, MINOR_VERSION = 1 };
/* In between, the state counts the updates of the header, by which a reader sees a torn one. */
enum { STATE_FINISHED = 0, STATE_UPDATING = 255 };
enum { RELIEF_BYTES = 512 * 1024 };

typedef struct Chunk {
  int file;    /* -1 in memory */
  bool failed; /* A write has failed, so the file keeps only what came before. */
  int64_t start_ticks, end_ticks;
  int64_t size_bytes, checkpoint_offset, metadata_offset;
  uint64_t metadata_version;
  uint8_t state;
} Chunk;

_Atomic int64_t chunk_max_file_bytes = 12 * MB, chunk_max_memory_bytes = 10 * MB;

static Mutex lock = MUTEX(RECORDING_FILE); /* guards what follows */
static Chunk chunk;
static char *next_path;
static Batch older; /* in memory: the epoch before this one */
static Output metadata;
static uint64_t metadata_version;

static _Atomic int64_t start_wall_ns, written_bytes;
static _Atomic bool is_final;

static int64_t now_ticks(void) { return chunk_ticks(os_monotonic_ns()); }

/* ---- Encoding ---- */

static void put_header(Output *out, int64_t size_bytes) {
  const int64_t numbers[] = {size_bytes,
                             chunk.checkpoint_offset,
                             chunk.metadata_offset,
                             start_wall_ns,
                             chunk.end_ticks - chunk.start_ticks,
                             chunk.start_ticks,
                             NS_PER_SECOND};
  output_bytes(out, "FLR", sizeof "FLR");
  output_big_endian(out, MAJOR_VERSION << 16 | MINOR_VERSION, 4);
  for (size_t i = 0; i < COUNT_OF(numbers); i++) output_big_endian(out, (uint64_t)numbers[i], 8);
  output_byte(out, chunk.state);
  bool ends_stream = is_final && chunk.state == STATE_FINISHED;
  output_big_endian(out, FLAG_COMPRESSED_INTEGERS | (ends_stream ? FLAG_FINAL : 0), 3);
}

/* `out` is going to be appended to the file, here and below. */
static size_t begin_checkpoint(Output *out, uint8_t kind) {
  int64_t offset = chunk.size_bytes + (int64_t)out->size_bytes;
  size_t start = output_begin_event(out, CHECKPOINT_EVENT);
  output_integer(out, (uint64_t)now_ticks());
  output_integer(out, 0); /* the duration */
  output_integer(out, (uint64_t)(chunk.checkpoint_offset ? chunk.checkpoint_offset - offset : 0));
  output_byte(out, kind);
  chunk.checkpoint_offset = offset;
  return start;
}

static void put_metadata(Output *out) {
  chunk.metadata_offset = chunk.size_bytes + (int64_t)out->size_bytes;
  chunk.metadata_version = metadata_version;
  size_t start = output_begin_event(out, METADATA_EVENT);
  output_integer(out, (uint64_t)now_ticks());
  output_integer(out, 0);
  output_integer(out, metadata_version);
  output_bytes(out, metadata.bytes, metadata.size_bytes);
  output_end_event(out, start);
}

/* A stream over JMX carries only what is appended, so the header is repeated as a constant. */
static void put_header_checkpoint(Output *out) {
  uint8_t kind = CHECKPOINT_HAS_HEADER | (chunk.state == STATE_FINISHED ? 0 : CHECKPOINT_FLUSHES);
  size_t start = begin_checkpoint(out, kind);
  /* One pool of one constant, whose id is 1, and the length of its array. */
  const uint64_t numbers[] = {1, schema_find("jdk.types.ChunkHeader")->id, 1, 1, HEADER_BYTES};
  for (size_t i = 0; i < COUNT_OF(numbers); i++) output_integer(out, numbers[i]);
  put_header(out, chunk.size_bytes + (int64_t)out->size_bytes + HEADER_BYTES);
  output_end_event(out, start);
}

/* ---- The file ---- */

static void fail(const char *action) {
  if (!chunk.failed)
    log_text(LOG_JFR_SYSTEM, LEVEL_ERROR,
             name_format("Could not %s the recording's file: %s", action, strerror(errno)).text);
  chunk.failed = true;
}

static void write_at(Thread *thread, int64_t offset, const uint8_t *bytes, size_t size_bytes) {
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  for (size_t done = 0; done < size_bytes && !chunk.failed;) {
    ssize_t count = pwrite(chunk.file, bytes + done, size_bytes - done, offset + (int64_t)done);
    if (count < 0 && errno != EINTR) fail("write");
    done += (size_t)MAX(count, 0);
  }
  thread_end_safe(thread, &segment);
}

static void append(Thread *thread, Output *out) {
  write_at(thread, chunk.size_bytes, out->bytes, out->size_bytes);
  written_bytes = chunk.size_bytes += (int64_t)out->size_bytes;
  output_free(out);
}

static void append_batch(Thread *thread, Batch batch) {
  if (batch.constants.size_bytes) {
    size_t start = begin_checkpoint(&batch.events, 0);
    output_bytes(&batch.events, batch.constants.bytes, batch.constants.size_bytes);
    output_end_event(&batch.events, start);
  }
  append(thread, &batch.events);
  batch_free(&batch);
}

/* Makes all that has been appended a part of the recording. */
static void publish(Thread *thread, bool finishes) {
  chunk.state = finishes ? STATE_FINISHED : chunk.state % (STATE_UPDATING - 1) + 1;
  Output out = {0};
  if (chunk.metadata_version != metadata_version) put_metadata(&out);
  put_header_checkpoint(&out);
  append(thread, &out);
  put_header(&out, chunk.size_bytes);
  write_at(thread, STATE_OFFSET, &(uint8_t){STATE_UPDATING}, 1);
  out.bytes[STATE_OFFSET] = STATE_UPDATING;
  write_at(thread, 0, out.bytes, HEADER_BYTES);
  write_at(thread, STATE_OFFSET, &chunk.state, 1);
  output_free(&out);
}

/* The chunk is finished with what its header last counted, as readers would wait for more. */
static void salvage(void) {
  enum { SIZE_OFFSET = 8 };
  uint8_t header[HEADER_BYTES];
  if (pread(chunk.file, header, sizeof header, 0) != sizeof header) return;
  if (ftruncate(chunk.file, (off_t)read_u64(header + SIZE_OFFSET)) != 0 ||
      pwrite(chunk.file, &(uint8_t){STATE_FINISHED}, 1, STATE_OFFSET) != 1)
    fail("mend");
}

/* ---- Beginning and ending ---- */

/* Readers find the next chunk by the time at which this one ends, so the two must be equal. */
static void end_chunk(Thread *thread) {
  Batch last = buffers_take(thread, true);
  chunk.end_ticks = now_ticks();
  append_batch(thread, last);
  publish(thread, true);
  if (chunk.failed) salvage();
  close(chunk.file);
  start_wall_ns += chunk.end_ticks - chunk.start_ticks;
  chunk = (Chunk){.file = -1, .start_ticks = chunk.end_ticks};
  written_bytes = 0;
  is_final = false;
}

static void start_clocks(void) {
  chunk = (Chunk){.file = -1, .start_ticks = now_ticks()};
  start_wall_ns = MAX(os_wall_ns(), start_wall_ns + 1);
}

static void open_file(Thread *thread) {
  chunk.file = open(next_path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  chunk.failed = false;
  if (chunk.file < 0) {
    fail("open");
    return;
  }
  fchmod(chunk.file, 0600); /* The JDK has made the file already. */
  chunk.end_ticks = chunk.start_ticks;
  chunk.state = 1;
  Output out = {0};
  put_header(&out, HEADER_BYTES);
  append(thread, &out);
  append_batch(thread, older);
  older = (Batch){0};
}

void chunk_set_output(Thread *thread, char *path) {
  thread_lock(thread, &lock);
  free(next_path);
  next_path = path;
  if (recording_is_on) {
    if (chunk.file >= 0) {
      end_chunk(thread);
    } else if (path) {
      start_clocks();
    }
    if (path) open_file(thread);
  }
  mutex_unlock(&lock);
}

void chunk_begin_recording(Thread *thread) {
  thread_lock(thread, &lock);
  if (!recording_is_on) {
    Batch stale = buffers_take(thread, true);
    batch_free(&stale);
    start_clocks();
    if (next_path) open_file(thread);
    recording_is_on = true;
  }
  mutex_unlock(&lock);
}

void chunk_end_recording(Thread *thread) {
  thread_lock(thread, &lock);
  if (recording_is_on && chunk.file >= 0) end_chunk(thread);
  recording_is_on = false;
  batch_free(&older);
  free(next_path);
  next_path = NULL;
  mutex_unlock(&lock);
}

void chunk_mark_final(void) { is_final = true; }

/* ---- While it grows ---- */

void chunk_set_metadata(Thread *thread, uint8_t *description, size_t size_bytes) {
  thread_lock(thread, &lock);
  output_free(&metadata);
  metadata = (Output){description, size_bytes, size_bytes};
  metadata_version++;
  mutex_unlock(&lock);
}

void chunk_flush(Thread *thread) {
  thread_lock(thread, &lock);
  if (recording_is_on && chunk.file >= 0) {
    chunk.end_ticks = now_ticks();
    append_batch(thread, buffers_take(thread, false));
    publish(thread, false);
  }
  mutex_unlock(&lock);
}

/* In memory, two epochs of half the limit each take turns, so constants are dropped as well. */
void chunk_relieve(Thread *thread) {
  if (buffers_waiting_bytes() < RELIEF_BYTES) return;
  thread_lock(thread, &lock);
  if (recording_is_on && chunk.file >= 0) {
    append_batch(thread, buffers_take(thread, false));
  } else if (buffers_waiting_bytes() > (size_t)chunk_max_memory_bytes / 2) {
    batch_free(&older);
    older = buffers_take(thread, true);
  }
  mutex_unlock(&lock);
}

bool chunk_is_full(void) { return written_bytes > chunk_max_file_bytes; }

int64_t chunk_start_wall_ns(void) { return start_wall_ns; }
