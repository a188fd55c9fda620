#pragma once

#include "base/base.h"

/* Target.classify_instruction. */
uint32_t x86_classify(const char *mnemonic, const char *operands);
