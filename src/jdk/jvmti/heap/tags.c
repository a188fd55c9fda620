/* Setting and finding tags, and telling agents of the tagged objects that have died. That is done
 * after the collection, as callbacks take locks that a stopped thread could be holding. */
#include "jdk/jvmti/heap/tags.h"

#include "jdk/jvmti/events.h"
#include "runtime/thread_events.h"
#include "runtime/threads/park.h"
#include "runtime/threads/thread_list.h"

typedef struct TagTable {
  ObjectMap map;
  Scratch freed; /* the jlong tags whose events have yet to be posted */
} TagTable;

static Mutex lock; /* guards all the tables; never held across a safepoint */
static Event has_freed;
static _Atomic bool has_news, has_announcer;

static TagTable *table_of(Environment *environment) {
  if (!environment->tags) environment->tags = checked_calloc(1, sizeof(TagTable));
  STORE_RELAXED(&agents_join_collections, true);
  return environment->tags;
}

ObjectMap *tags_of(Environment *environment) { return &table_of(environment)->map; }

/* ---- Objects that have died ---- */

static void note_freed(UNUSED Object *object, int64_t tag, void *context) {
  Environment *environment = context;
  if (!event_callback(environment, AGENT_EVENT_OBJECT_FREE, NULL)) return;
  *(jlong *)scratch_push(&environment->tags->freed, sizeof(jlong)) = tag;
  has_news = true;
}

void tags_sweep(const Collection *collection) {
  for (Environment *environment = NULL; (environment = environment_next(environment));)
    if (environment->tags)
      object_map_sweep(&environment->tags->map, collection, note_freed, environment);
}

static Scratch take_freed(const Environment *environment) {
  Scratch freed = {0};
  mutex_lock(&lock);
  if (environment->tags) {
    freed = environment->tags->freed;
    environment->tags->freed = (Scratch){0};
  }
  mutex_unlock(&lock);
  return freed;
}

void tags_post_freed(Thread *thread) {
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_OBJECT_FREE); delivery_next(&it);) {
    Scratch freed = take_freed(it.environment);
    for (uint32_t i = 0; i < freed.count; i++)
      DELIVER(&it, jvmtiEventObjectFree, ((const jlong *)freed.items)[i]);
    free(freed.items);
  }
}

static void run_announcer(Thread *thread) {
  for (;;) {
    tags_post_freed(thread);
    thread_await_event(thread, &has_freed, NO_DEADLINE);
  }
}

void tags_announce_freed(void) {
  if (!atomic_exchange(&has_news, false)) return;
  if (!atomic_exchange(&has_announcer, true))
    has_announcer = thread_start_service("Tally agents", run_announcer);
  event_set(&has_freed);
}

/* ---- Functions ---- */

static jvmtiError JNICALL GetTag(jvmtiEnv *env, jobject handle, jlong *tag) {
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_tag_objects);
  RETURN_UNLESS(tag, NULL_POINTER);
  RETURN_UNLESS(from_jni(handle), INVALID_OBJECT);
  mutex_lock(&lock);
  *tag = object_map_get(tags_of(environment_of(env)), from_jni(handle));
  mutex_unlock(&lock);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL SetTag(jvmtiEnv *env, jobject handle, jlong tag) {
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_tag_objects);
  RETURN_UNLESS(from_jni(handle), INVALID_OBJECT);
  mutex_lock(&lock);
  object_map_put(tags_of(environment_of(env)), from_jni(handle), tag);
  mutex_unlock(&lock);
  return JVMTI_ERROR_NONE;
}

typedef struct TagSearch {
  const jlong *wanted;
  jint wanted_count;
  Scratch objects, tags;
} TagSearch;

static void gather_if_wanted(Object *object, int64_t tag, void *context) {
  TagSearch *search = context;
  for (jint i = 0; i < search->wanted_count; i++) {
    if (search->wanted[i] != tag) continue;
    *(Object **)scratch_push(&search->objects, sizeof(Object *)) = object;
    *(jlong *)scratch_push(&search->tags, sizeof(jlong)) = tag;
    return;
  }
}

static jvmtiError JNICALL GetObjectsWithTags(jvmtiEnv *env, jint tag_count, const jlong *tags,
                                             jint *count, jobject **objects, jlong **their_tags) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS_CAPABLE(env, can_tag_objects);
  RETURN_UNLESS(tag_count >= 0, ILLEGAL_ARGUMENT);
  RETURN_UNLESS(tags && count, NULL_POINTER);
  for (jint i = 0; i < tag_count; i++) RETURN_UNLESS(tags[i], ILLEGAL_ARGUMENT);
  TagSearch search = {tags, tag_count, {0}, {0}};
  mutex_lock(&lock);
  object_map_visit(tags_of(environment_of(env)), gather_if_wanted, &search);
  mutex_unlock(&lock);
  *count = (jint)search.objects.count;
  if (objects) *objects = JVMTI_NEW(jobject, *count);
  if (their_tags) *their_tags = JVMTI_NEW(jlong, *count);
  for (jint i = 0; i < *count; i++) {
    if (objects) (*objects)[i] = to_jni(thread, ((Object **)search.objects.items)[i]);
    if (their_tags) (*their_tags)[i] = ((const jlong *)search.tags.items)[i];
  }
  free(search.objects.items);
  free(search.tags.items);
  return JVMTI_ERROR_NONE;
}

static void drop_tags(UNUSED Thread *thread, Environment *environment) {
  mutex_lock(&lock);
  if (environment->tags) {
    object_map_free(&environment->tags->map);
    free(environment->tags->freed.items);
    environment->tags->freed = (Scratch){0};
  }
  mutex_unlock(&lock);
}

JVMTI_PART(part) {
  part->table->GetTag = GetTag;
  part->table->SetTag = SetTag;
  part->table->GetObjectsWithTags = GetObjectsWithTags;
  part->always.named.can_tag_objects = true;
  part->always.named.can_generate_object_free_events = true;
  part->disposed = drop_tags;
}
