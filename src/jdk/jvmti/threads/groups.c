/* JVMTI's functions on thread groups. They read the groups' fields without their locks, as the
 * thread that holds one may be suspended. */
#include "jdk/jvmti/threads/targets.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_thread.h"

static jvmtiError JNICALL GetTopThreadGroups(jvmtiEnv *env, jint *count, jthreadGroup **groups) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(count && groups, NULL_POINTER);
  *count = 1;
  *groups = JVMTI_NEW(jthreadGroup, 1);
  **groups = to_jni(thread, java_thread_system_group());
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetThreadGroupInfo(jvmtiEnv *env, jthreadGroup handle,
                                             jvmtiThreadGroupInfo *info) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(info, NULL_POINTER);
  const Object *group = from_jni(handle);
  RETURN_UNLESS(known_is_instance(group, KNOWN_ThreadGroup), INVALID_THREAD_GROUP);
  const Object *name = known_get(group, KNOWN_ThreadGroup_name);
  *info = (jvmtiThreadGroupInfo){
      .parent = to_jni(thread, known_get(group, KNOWN_ThreadGroup_parent)),
      .name = name ? string_to_text(name) : NULL,
      .max_priority = KNOWN_FIELD(int32_t, group, KNOWN_ThreadGroup_maxPriority),
      .is_daemon = KNOWN_FIELD(bool, group, KNOWN_ThreadGroup_daemon)};
  return JVMTI_ERROR_NONE;
}

/* `array` holds groups or weak references to them, with nulls in its unused part. */
static void gather_groups(Thread *thread, const Object *array, Scratch *handles) {
  for (int32_t i = 0; array && i < array_length(array); i++) {
    Object *group = array_get(array, i);
    if (known_is_instance(group, KNOWN_Reference))
      group = known_get(group, KNOWN_Reference_referent);
    if (group) *(jthreadGroup *)scratch_push(handles, sizeof(jthreadGroup)) = to_jni(thread, group);
  }
}

static jvmtiError JNICALL GetThreadGroupChildren(jvmtiEnv *env, jthreadGroup handle,
                                                 jint *thread_count, jthread **threads,
                                                 jint *group_count, jthreadGroup **groups) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(thread_count && threads && group_count && groups, NULL_POINTER);
  const Object *group = from_jni(handle);
  RETURN_UNLESS(known_is_instance(group, KNOWN_ThreadGroup), INVALID_THREAD_GROUP);
  *thread_count = threads_list(thread, group, threads);
  Scratch found = {0};
  gather_groups(thread, known_get(group, KNOWN_ThreadGroup_groups), &found);
  if (jdk_is(SINCE_21)) gather_groups(thread, known_get(group, KNOWN_ThreadGroup_weaks), &found);
  *group_count = (jint)found.count;
  *groups = found.items;
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  part->table->GetTopThreadGroups = GetTopThreadGroups;
  part->table->GetThreadGroupInfo = GetThreadGroupInfo;
  part->table->GetThreadGroupChildren = GetThreadGroupChildren;
}
