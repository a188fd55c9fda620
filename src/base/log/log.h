/* The logs that -Xlog selects, with the stock JVM's tags, levels and forms, which tools parse. Each
 * log has a set of tags, and each output takes each log up to some level. Any thread may print,
 * also while the world is stopped. configuration.h sets the outputs up. */
#pragma once

#include "base/base.h"

/*  name, tags */
#define LOGS(X)                                   \
  X(GC, "gc")                                     \
  X(GC_INIT, "gc,init")                           \
  X(GC_START, "gc,start")                         \
  X(GC_HEAP, "gc,heap")                           \
  X(GC_METASPACE, "gc,metaspace")                 \
  X(GC_CPU, "gc,cpu")                             \
  X(GC_HEAP_EXIT, "gc,heap,exit")                 \
  X(SAFEPOINT, "safepoint")                       \
  X(CLASS_LOAD, "class,load")                     \
  X(CLASS_UNLOAD, "class,unload")                 \
  X(JFR, "jfr")                                   \
  X(JFR_SYSTEM, "jfr,system")                     \
  X(JFR_SYSTEM_EVENT, "jfr,system,event")         \
  X(JFR_SYSTEM_SETTING, "jfr,system,setting")     \
  X(JFR_SYSTEM_BYTECODE, "jfr,system,bytecode")   \
  X(JFR_SYSTEM_PARSER, "jfr,system,parser")       \
  X(JFR_SYSTEM_METADATA, "jfr,system,metadata")   \
  X(JFR_SYSTEM_STREAMING, "jfr,system,streaming") \
  X(JFR_SYSTEM_THROTTLE, "jfr,system,throttle")   \
  X(JFR_PERIODIC, "jfr,periodic")                 \
  X(JFR_SYSTEM_PERIODIC, "jfr,system,periodic")   \
  X(JFR_METADATA, "jfr,metadata")                 \
  X(JFR_EVENT, "jfr,event")                       \
  X(JFR_SETTING, "jfr,setting")                   \
  X(JFR_DCMD, "jfr,dcmd")                         \
  X(JFR_START, "jfr,start")                       \
  X(JFR_STARTUP, "jfr,startup")

typedef enum Log {
#define X(name, tags) LOG_##name,
  LOGS(X)
#undef X
      LOG_COUNT
} Log;

/* Each level includes those before it. */
typedef enum LogLevel {
  LEVEL_OFF,
  LEVEL_ERROR,
  LEVEL_WARNING,
  LEVEL_INFO,
  LEVEL_DEBUG,
  LEVEL_TRACE,
} LogLevel;

/* For each log, the finest LogLevel that any output takes. */
extern uint8_t log_levels[LOG_COUNT];

/* Whether the log's ordinary lines, those of LEVEL_INFO, go anywhere. */
static inline bool log_is_on(Log log) { return LOAD_RELAXED(&log_levels[log]) >= LEVEL_INFO; }

/* Prints one line. The first is for LEVEL_INFO. */
void log_info(Log log, const char *format, ...) PRINTF_LIKE(2, 3);
void log_text(Log log, LogLevel level, const char *text);

const char *log_tags(Log log);
const char *log_level_name(LogLevel level);
