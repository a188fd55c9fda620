/* Compiles graphs from text with the optimizer's back end, and runs the code. */
#pragma once

#include "ir_reader.h"

/* Includes ir_reader_init. */
void generated_code_init(void);
/* Runs the passes that the back end relies on, and `pass` before them if it is not NULL. */
const Code *compile_text(const char *text, void (*pass)(Graph *graph));
/* Calls the code with words as its first arguments, and returns the word that it returns. */
int64_t run_code(const Code *code, int64_t first, int64_t second, int64_t third);
