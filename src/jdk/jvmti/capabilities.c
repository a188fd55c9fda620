/* JVMTI's capabilities. An agent must add one before it uses the functions or events that depend
 * on it, and can add only what some part of this VM's JVMTI offers. */
#include "jdk/jvmti/environment.h"

Capabilities jvmti_acquired;

static Capabilities either(Capabilities a, Capabilities b) {
  return (Capabilities){.words = {a.words[0] | b.words[0], a.words[1] | b.words[1]}};
}

static Capabilities without(Capabilities a, Capabilities b) {
  return (Capabilities){.words = {a.words[0] & ~b.words[0], a.words[1] & ~b.words[1]}};
}

static Capabilities both(Capabilities a, Capabilities b) { return without(a, without(a, b)); }
static bool is_empty(Capabilities set) { return !(set.words[0] | set.words[1]); }

/* The caller holds environment_lock. */
static Capabilities potential(const Environment *environment) {
  Capabilities offered = {0}, solo = {0};
  for (const JvmtiPart *part = NULL; (part = jvmti_next_part(part));) {
    offered = either(offered, part->always);
    offered = either(offered,
                     jvmti_is_in(IN_ONLOAD) ? part->on_load : both(part->on_load, jvmti_acquired));
    solo = either(solo, part->solo);
  }
  for (const Environment *other = NULL; (other = environment_next(other));)
    offered = without(offered, both(other->capabilities, solo));
  /* Which transformers run again is settled when an environment first sees a class file. */
  if (environment->has_seen_class_files && !environment->is_retransformable)
    offered.named.can_retransform_classes = false;
  return either(offered, environment->capabilities);
}

static void announce_change(Thread *thread, Environment *environment) {
  for (const JvmtiPart *part = NULL; (part = jvmti_next_part(part));)
    if (part->capabilities_changed) part->capabilities_changed(thread, environment);
}

static jvmtiError JNICALL GetPotentialCapabilities(jvmtiEnv *env, jvmtiCapabilities *out) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ONLOAD_OR_LIVE));
  RETURN_UNLESS(out, NULL_POINTER);
  mutex_lock(&environment_lock);
  Capabilities set = potential(environment_of(env));
  mutex_unlock(&environment_lock);
  memcpy(out, &set, sizeof *out);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetCapabilities(jvmtiEnv *env, jvmtiCapabilities *out) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(out, NULL_POINTER);
  memcpy(out, &environment_of(env)->capabilities, sizeof *out);
  return JVMTI_ERROR_NONE;
}

static Capabilities copy_of(const jvmtiCapabilities *given) {
  Capabilities set;
  memcpy(&set, given, sizeof set); /* an assignment need not copy the bits that have no name */
  return set;
}

static jvmtiError JNICALL AddCapabilities(jvmtiEnv *env, const jvmtiCapabilities *given) {
  ENTER_JVMTI_FROM_ANY_THREAD(thread, env, IN_ONLOAD_OR_LIVE);
  RETURN_UNLESS(given, NULL_POINTER);
  Environment *environment = environment_of(env);
  Capabilities wanted = copy_of(given);
  mutex_lock(&environment_lock);
  bool is_available = is_empty(without(wanted, potential(environment)));
  if (is_available) {
    environment->capabilities = either(environment->capabilities, wanted);
    environment->is_retransformable |= wanted.named.can_retransform_classes;
    jvmti_acquired = either(jvmti_acquired, wanted);
  }
  mutex_unlock(&environment_lock);
  RETURN_UNLESS(is_available, NOT_AVAILABLE);
  announce_change(thread, environment);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL RelinquishCapabilities(jvmtiEnv *env, const jvmtiCapabilities *given) {
  ENTER_JVMTI_FROM_ANY_THREAD(thread, env, IN_ONLOAD_OR_LIVE);
  RETURN_UNLESS(given, NULL_POINTER);
  Environment *environment = environment_of(env);
  mutex_lock(&environment_lock);
  environment->capabilities = without(environment->capabilities, copy_of(given));
  mutex_unlock(&environment_lock);
  announce_change(thread, environment);
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  part->table->GetPotentialCapabilities = GetPotentialCapabilities;
  part->table->GetCapabilities = GetCapabilities;
  part->table->AddCapabilities = AddCapabilities;
  part->table->RelinquishCapabilities = RelinquishCapabilities;
}
