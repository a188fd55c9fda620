/* Poison tests: main.c fills the stack with a pattern and calls a shape, a function with one kind
 * of frame, which looks for the pattern in its own frame and checks its arguments.
 *
 * Only shapes.c is compiled with the hook, and with the options under test. */
#ifndef POISON_H
#define POISON_H

#include <frameclear.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define POISON UINT32_C(0x5aa5c33c)
enum { POISON_BYTES = 1400 * 1024 };

typedef struct {
  const char *name;
  long (*call)(long seed); /* returns `seed` if its arguments and results arrived whole */
} Shape;

extern const Shape shapes[]; /* ends with a null name */
extern const Shape exempt_shape;

/* The statistics of the module that holds the shapes. */
FrameclearStats shapes_stats(void);

/* Counts the poisoned words of an object that has not been written. */
void inspect(volatile void *object, size_t size_bytes);

/* The same for the caller's whole frame, from `top` down to its stack pointer. */
void inspect_frame(const void *top);

extern volatile long poisoned_words, inspections;

/* Returns its argument, unknown to the optimizer. */
long opaque(long value);

#endif
