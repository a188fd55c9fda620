/* Writes small class files, for the classes that the VM makes itself. They have no stack maps, and
 * so must not be verified. Text is in modified UTF-8.
 *
 * A class is written in order: writer_begin_class, then fields and methods, each method's
 * instructions lying between writer_begin_method and writer_end_method, and writer_finish. */
#pragma once

#include "base/memory/arena.h"
#include "classfile/classfile.h"

typedef LIST(uint8_t) Bytes;

/* Starts as {.arena = ...}. */
typedef struct ClassWriter {
  Arena *arena;
  const char *name;
  Bytes pool, header, fields, methods, code;
  LIST(uint32_t) entry_offsets; /* in `pool`, for each index from 1 on */
  uint16_t field_count, method_count;
  bool is_too_large;
} ClassWriter;

/* The class is final and synthetic. It extends Object, or else has no interfaces. */
void writer_begin_class(ClassWriter *w, const char *name, const char *const *interfaces,
                        uint32_t interface_count);
void writer_begin_subclass(ClassWriter *w, const char *name, const char *super);
void writer_add_field(ClassWriter *w, uint16_t access, const char *name, const char *descriptor);
void writer_begin_method(ClassWriter *w, uint16_t access, const char *name, const char *descriptor);
/* Begins a method with one annotation, which has no elements. `annotation` is its descriptor. */
void writer_begin_marked_method(ClassWriter *w, uint16_t access, const char *name,
                                const char *descriptor, const char *annotation);
void writer_end_method(ClassWriter *w, uint32_t max_stack, uint32_t max_locals);
/* Returns the class file, which is empty if something did not fit the format's limits. */
Bytes writer_finish(ClassWriter *w);

/* ---- Instructions ---- */

void write_op(ClassWriter *w, Opcode opcode);
void write_load(ClassWriter *w, Type type, uint32_t local);
void write_store(ClassWriter *w, Type type, uint32_t local);
void write_return(ClassWriter *w, Type type);
void write_short(ClassWriter *w, int16_t value);
void write_long(ClassWriter *w, int64_t value);
void write_string(ClassWriter *w, const char *text);
/* ldc_w, new, anewarray, checkcast or instanceof. */
void write_class_op(ClassWriter *w, Opcode opcode, const char *class);
/* A field instruction, or a call of a class's method; or invokeinterface. */
void write_member_op(ClassWriter *w, Opcode opcode, const char *class, const char *name,
                     const char *descriptor);
void write_call(ClassWriter *w, Opcode opcode, const char *class, bool is_interface,
                const char *name, const char *descriptor);
/* A widening primitive conversion, or none. */
void write_widening(ClassWriter *w, Type from, Type to);
/* Returns `result` unless the branch `opcode` is taken. */
void write_return_unless(ClassWriter *w, Opcode opcode, bool result);
