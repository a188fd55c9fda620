/* What the fuzz targets share. */
#pragma once

#include "classfile/refmap/refmap.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Takes any output, and keeps none. */
extern FILE *nowhere;

/* Resolves the map of each instruction that can be reached, as if each subroutine had been called
 * by the last `jsr` to it. */
void resolve_all_maps(const RefMaps *maps, const Bytecode *code);
