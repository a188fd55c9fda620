/* Matches jdk.jfr's LogTags to the VM's logs by their names. */
#include "jdk/recorder/logging.h"

#include "base/log/log.h"
#include "jdk/recorder/recorder.h"
#include "runtime/objects/handles.h"
#include "runtime/objects/named_calls.h"
#include "runtime/objects/strings.h"

enum { MAX_TAGS = 32 };

typedef struct Subscription {
  Handle tag; /* is stored last */
  Log log;
} Subscription;

static Subscription subscriptions[MAX_TAGS];

/* The JDK counts from the finest level, as 1, so this converts either way. */
static int32_t mirror_level(int32_t level) { return LEVEL_TRACE + 1 - level; }

static Log log_named(const char *name) {
#define X(id, tags) \
  if (strcmp(name, #id) == 0) return LOG_##id;
  LOGS(X)
#undef X
  return LOG_JFR_SYSTEM;
}

void recorder_update_log_levels(void) {
  for (const Subscription *it = subscriptions; it < subscriptions + MAX_TAGS; it++) {
    Object *tag = handle_get(LOAD_ACQUIRE(&it->tag));
    if (!tag) continue;
    STORE_RELAXED(&FIELD_AT(int32_t, tag, named_offset(object_class(tag), "tagSetLevel", "I")),
                  mirror_level(LOAD_RELAXED(&log_levels[it->log])));
  }
}

void logging_subscribe(Object *tag, int32_t id) {
  ASSERT(id >= 0 && id < MAX_TAGS, "the tag %d", id);
  char *name = string_to_text(
      object_get(tag, named_offset(object_class(tag), "name", "Ljava/lang/String;")));
  subscriptions[id].log = log_named(name);
  free(name);
  STORE_RELEASE(&subscriptions[id].tag, handle_new_global(tag));
  recorder_update_log_levels();
}

static void print(Log log, int32_t level, const Object *message) {
  if (!message) return;
  char *text = string_to_text(message);
  log_text(log, (LogLevel)mirror_level(level), text);
  free(text);
}

void logging_print(int32_t id, int32_t level, const Object *message) {
  print(subscriptions[id].log, level, message);
}

void logging_print_event(int32_t level, const Object *lines, bool is_system) {
  for (int32_t i = 0; lines && i < array_length(lines); i++)
    print(is_system ? LOG_JFR_SYSTEM_EVENT : LOG_JFR_EVENT, level, array_get(lines, i));
}
