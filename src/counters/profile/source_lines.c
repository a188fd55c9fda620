/* Reads a method's LineNumberTable attributes, and hashes the instructions of each line. */
#include "counters/profile/source_lines.h"

#include "base/snapshot_hooks.h"
#include "counters/profile/stable_names.h"

enum { ENTRY_BYTES = 4 };

const char *source_file_of(const ClassFile *file) {
  Attribute attribute = classfile_attribute(file, file->attributes, "SourceFile");
  return attribute.bytes ? pool_utf8(file, read_u16(attribute.bytes))->text : NULL;
}

static Attribute next_table(const Bytecode *code, AttributeCursor *cursor) {
  return classfile_next_attribute(code->file, cursor, "LineNumberTable");
}

/* Entries nearly always come in order. Of those with one start, the last holds. */
static void insert_run(SourceLines *lines, LineRun run) {
  uint32_t at = lines->run_count - 1;
  if (lines->runs[at].start > run.start) at = source_lines_run_at(lines, run.start);
  if (lines->runs[at].start < run.start) {
    at++;
    memmove(&lines->runs[at + 1], &lines->runs[at], (lines->run_count++ - at) * sizeof run);
  }
  lines->runs[at] = run;
}

/* There may be several tables, in any order (JVMS 4.7.12). */
static void read_runs(Arena *arena, SourceLines *lines, const Bytecode *code) {
  size_t entry_count = 0;
  AttributeCursor first = classfile_attributes(code->file, code->attributes), cursor = first;
  for (Attribute table; (table = next_table(code, &cursor)).bytes;)
    entry_count += table.length / ENTRY_BYTES;
  lines->runs = ARENA_NEW(arena, LineRun, entry_count + 1);
  lines->run_count = 1;
  for (Attribute table; (table = next_table(code, &first)).bytes;) {
    for (uint32_t at = 2; at + ENTRY_BYTES <= table.length; at += ENTRY_BYTES) {
      LineRun run = {read_u16(table.bytes + at), read_u16(table.bytes + at + 2)};
      if (run.start < code->length && run.line) insert_run(lines, run);
    }
  }
}

/* A line's instructions may lie apart, as those of a `for` do. */
static LineFingerprint *fingerprint_of(SourceLines *lines, uint32_t line, uint32_t *highest_line) {
  for (uint32_t i = line > *highest_line ? 0 : lines->line_count; i > 0; i--)
    if (lines->lines[i - 1].line == line) return &lines->lines[i - 1];
  *highest_line = MAX(*highest_line, line);
  lines->lines[lines->line_count].line = line;
  return &lines->lines[lines->line_count++];
}

const SourceLines *source_lines_read(Arena *arena, const Bytecode *code, bool has_hashes) {
  SourceLines *lines = ARENA_NEW(arena, SourceLines, 1);
  read_runs(arena, lines, code);
  lines->lines = ARENA_NEW(arena, LineFingerprint, lines->run_count);
  uint32_t bci = 0, highest_line = 0;
  for (uint32_t i = 0; i < lines->run_count; i++) {
    uint32_t line = lines->runs[i].line;
    uint32_t end = i + 1 < lines->run_count ? lines->runs[i + 1].start : code->length;
    LineFingerprint *fingerprint = line ? fingerprint_of(lines, line, &highest_line) : NULL;
    for (; has_hashes && bci < end; bci += instruction_length(code->bytes, bci))
      if (fingerprint) fingerprint->hash = fingerprint_instruction(fingerprint->hash, code, bci);
  }
  return lines;
}

uint32_t source_lines_run_at(const SourceLines *lines, uint32_t bci) {
  uint32_t low = 0;
  for (uint32_t count = lines->run_count; count > 1; count -= count / 2)
    low += lines->runs[low + count / 2].start <= bci ? count / 2 : 0;
  return low;
}

static const SourceLines *save(const SourceLines *lines) {
  PERSISTENT static MetaArena arena;
  SourceLines *saved = meta_copy(&arena, lines, sizeof *lines);
  saved->runs = meta_copy(&arena, lines->runs, lines->run_count * sizeof(LineRun));
  saved->lines = lines->line_count
                     ? meta_copy(&arena, lines->lines, lines->line_count * sizeof(LineFingerprint))
                     : NULL;
  return saved;
}

/* Asking for the source file interns its name, which would otherwise write to the pool's page. */
SNAPSHOT_HOOK(SNAPSHOT_SAVING) {
  Arena scratch = {0};
  for (CountPlan *plan = (CountPlan *)plan_newest(); plan; plan = (CountPlan *)plan->older) {
    if (!plan_is_counted(plan) || plan->saved_lines) continue;
    source_file_of(plan->code.file);
    plan->saved_lines = save(source_lines_read(&scratch, &plan->code, true));
  }
  arena_free(&scratch);
}
