/* The flags of thread_events.h. They are apart from the code that sets them, so that the runtime
 * links without it. */
#include "runtime/thread_events.h"

bool agents_are_following_threads;
bool agents_watch_fields;
bool agents_join_collections;
