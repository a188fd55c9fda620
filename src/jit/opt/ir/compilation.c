/* Records the objects, classes and assumptions that optimized code will depend on. */
#include "jit/opt/ir/compilation.h"

#include "jit/opt/ir/facts.h"
#include "runtime/threads/safepoint.h"

void compilation_yield(Compilation *c) { /* lets a waiting safepoint pass */
  if (!(atomic_load_explicit(&c->thread->attention, memory_order_relaxed) & ATTENTION_STOP)) return;
  VmSegment segment;
  thread_begin_safe(c->thread, &segment);
  thread_end_safe(c->thread, &segment);
}

void compilation_keep_class(Compilation *c, const Class *class) {
  if (class->lifetime->is_immortal) return; /* it is never unloaded */
  for (uint32_t i = 0; i < c->handles.count; i++) {
    if (*c->handles.items[i] == class_keeper(class)) return;
  }
  LIST_PUSH(&c->arena, &c->handles, handle_new_weak(class_keeper(class)));
}

Node *compilation_object(Compilation *c, Object *object) {
  if (!object) return ir_constant(&c->graph, TYPE_REFERENCE, 0);
  for (uint32_t i = 0; i < c->objects.count; i++) {
    if (constant_object(c->objects.items[i]) == object) return c->objects.items[i];
  }
  Class *class = object_class(object);
  bool is_mirror = class == known_class_now(KNOWN_Class);
  compilation_keep_class(c, is_mirror ? mirror_class(object) : class);
  Node *node = ir_new(&c->graph, IR_OBJECT, TYPE_REFERENCE, 0);
  node->object.handle = handle_new_weak(object);
  node->object.fixed = is_mirror ? object : NULL; /* a java.lang.Class never moves */
  facts_add(&c->graph, NULL, node, (Fact){.class = class, .is_exact = true, .is_not_null = true});
  LIST_PUSH(&c->arena, &c->objects, node);
  LIST_PUSH(&c->arena, &c->handles, node->object.handle);
  return node;
}

static void assume(Compilation *c, Assumption assumption) {
  for (uint32_t i = 0; i < c->assumptions.count; i++) {
    const Assumption *made = &c->assumptions.items[i];
    if (made->key == assumption.key && made->resolved == assumption.resolved &&
        made->target == assumption.target)
      return;
  }
  LIST_PUSH(&c->arena, &c->assumptions, assumption);
}

Method *assume_sole_method(Compilation *c, Class *class, Method *resolved) {
  Method *selected = assumption_find_sole_method(class, resolved);
  if (!selected) return NULL;
  compilation_keep_class(c, selected->holder);
  assume(c, (Assumption){.key = meta_ref(class), .resolved = resolved, .selected = selected});
  return selected;
}

bool assume_users_code(Compilation *c, const Method *resolved) {
  if (!assumption_stays_in_users_code(resolved->holder)) return false;
  compilation_keep_class(c, resolved->holder);
  assume(c, (Assumption){.key = meta_ref(resolved->holder)});
  return true;
}

Node *assume_call_site_target(Compilation *c, const Node *call_site) {
  Object *site = constant_object(call_site);
  uint32_t key = assumption_key_of_call_site(site);
  Node *target = compilation_object(c, known_get(site, KNOWN_CallSite_target));
  if (target->op != IR_OBJECT) return NULL;
  assume(c, (Assumption){.key = key,
                         .call_site = call_site->object.handle,
                         .target = target->object.handle});
  return target;
}
