/* Names and hashes by which `tally diff` recognizes a class or a line in another run, or in another
 * version of the program. They depend only on class files, never on addresses or the order of
 * loading. */
#pragma once

#include "base/memory/arena.h"
#include "runtime/metadata/class.h"

/* Returns the class's name without the suffix that makes a hidden class unique. A lambda's class is
 * named after its host and what it calls: shop/Till$$Lambda$lambda$main$0, or
 * shop/Till$$Lambda$String::length. */
const char *stable_class_name(Arena *arena, const Class *class);

/* Extends a hash by the instruction at `bci`, leaving out what changes when other code does: branch
 * offsets, the numbers of locals and pool indices. */
uint32_t fingerprint_instruction(uint32_t hash, const Bytecode *code, uint32_t bci);
