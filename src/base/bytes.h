/* Big-endian numbers at any alignment, as class files hold them. */
#pragma once

#include "base/base.h"

static inline uint16_t read_u16(const uint8_t *at) { return (uint16_t)(at[0] << 8 | at[1]); }
static inline int16_t read_s16(const uint8_t *at) { return (int16_t)read_u16(at); }

static inline uint32_t read_u32(const uint8_t *at) {
  return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline int32_t read_s32(const uint8_t *at) { return (int32_t)read_u32(at); }

static inline uint64_t read_u64(const uint8_t *at) {
  return (uint64_t)read_u32(at) << 32 | read_u32(at + 4);
}
