/* The conversions between the types of a lambda's interface method and those of its implementation:
 * casts, widening, boxing and unboxing, as the documentation of LambdaMetafactory lists them. */
#pragma once

#include "runtime/call_sites/generator.h"

/* Whether a value of `from` converts to `to`; if `is_strict`, without a cast. Neither is void. */
bool adapt_is_possible(Thread *thread, const Class *from, const Class *to, bool is_strict);
/* Converts the value on top of the stack. */
void adapt_write(ClassWriter *w, const Class *from, const Class *to);
void adapt_write_boxing(ClassWriter *w, Type type);
