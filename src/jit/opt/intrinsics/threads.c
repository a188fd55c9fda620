/* The optimizer's intrinsics for java.lang.Thread. */
#include "base/options.h"
#include "jit/opt/intrinsics/intrinsics.h"

/* With virtual threads, any call may return on another carrier. */
static Access access_of_thread(size_t offset) {
  return access_of_metadata(TYPE_REFERENCE, offset,
                            jdk_is(JDK_17) ? LOCATION_FIXED : LOCATION_THREAD);
}

static Node *load_java_thread(Builder *b, size_t offset) {
  Node *object =
      put_load(&b->at, TYPE_REFERENCE, put_thread(&b->at), NULL, access_of_thread(offset));
  facts_add(b->graph, NULL, object,
            (Fact){.class = known_class_now(KNOWN_Thread), .is_not_null = true});
  return object;
}

Node *intrinsic_current_thread(Builder *b, UNUSED const Invocation *call) {
  return load_java_thread(b, offsetof(Thread, mounted_thread));
}

Node *intrinsic_carrier_thread(Builder *b, UNUSED const Invocation *call) {
  return load_java_thread(b, offsetof(Thread, java_thread));
}

Node *intrinsic_set_current_thread(Builder *b, const Invocation *call) {
  put_store(&b->at, put_thread(&b->at), NULL, access_of_thread(offsetof(Thread, mounted_thread)),
            call->arguments[1]);
  return call->arguments[1];
}

/* The field is the VM's own, so the optimizer knows of no alias class for it. */
static Access access_of_scoped_value_cache(void) {
  return (Access){.offset = (int32_t)known_offset(KNOWN_Thread_vm_scoped_value_cache),
                  .location = LOCATION_THREAD,
                  .type = TYPE_REFERENCE,
                  .needs_barrier = true,
                  .is_raw = true};
}

Node *intrinsic_scoped_value_cache(Builder *b, const Invocation *call) {
  Node *cache = put_load(&b->at, TYPE_REFERENCE, intrinsic_carrier_thread(b, call), NULL,
                         access_of_scoped_value_cache());
  facts_add(b->graph, NULL, cache, (Fact){.class = known_class_now(KNOWN_Object)->array_class});
  return cache;
}

Node *intrinsic_set_scoped_value_cache(Builder *b, const Invocation *call) {
  put_store(&b->at, intrinsic_carrier_thread(b, call), NULL, access_of_scoped_value_cache(),
            call->arguments[0]);
  return call->arguments[0];
}

/* For the JDK's notices to agents, which Tally gives as it enters and leaves a continuation. */
Node *intrinsic_nothing(Builder *b, UNUSED const Invocation *call) { return null_constant(b); }

Node *intrinsic_spin_wait(Builder *b, UNUSED const Invocation *call) {
  if (options.takes_turns) return NULL; /* the call passes the turn */
  return put(&b->at, ir_new(b->graph, IR_SPIN_WAIT, TYPE_VOID, 0));
}
