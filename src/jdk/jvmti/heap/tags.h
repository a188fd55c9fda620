/* The tags that an agent gives to objects. Each environment has its own. */
#pragma once

#include "jdk/jvmti/environment.h"
#include "jdk/jvmti/heap/object_map.h"

/* The environment's tags, for use while the world is stopped. */
ObjectMap *tags_of(Environment *environment);
/* For a collection: drops the tags of dead objects, and queues their ObjectFree events. */
void tags_sweep(const Collection *collection);
/* Has those events posted soon, by a thread of the VM's. The world is running. */
void tags_announce_freed(void);
/* Posts them at once. */
void tags_post_freed(Thread *thread);
