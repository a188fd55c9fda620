/* How a flight recording encodes its values. An integer takes seven bits a byte, the lowest first,
 * and the top bit says that more follow; a ninth byte has eight. Only the chunk's header and
 * floating-point numbers have a fixed size, and they are big-endian. */
#pragma once

#include "base/base.h"

/* Bytes in C memory. All zero is an empty Output. */
typedef struct Output {
  uint8_t *bytes;
  size_t size_bytes, capacity;
} Output;

void output_bytes(Output *out, const void *bytes, size_t size_bytes);
void output_byte(Output *out, uint8_t value);
void output_integer(Output *out, uint64_t value);
void output_big_endian(Output *out, uint64_t value, uint32_t size_bytes);
/* The text is in UTF-8, modified or not. NULL is the null string. */
void output_string(Output *out, const char *text);
void output_free(Output *out);

/* These bracket an event, which starts with its own size. */
size_t output_begin_event(Output *out, uint64_t type_id);
void output_end_event(Output *out, size_t start);

/* Reads what the JDK has encoded, and moves the cursor past it. */
uint64_t input_integer(const uint8_t **cursor);
