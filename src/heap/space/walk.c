/* heap_walk, which visits every object. Outside eden a bitmap of starts lists them; in eden they
 * lie end to end, with zeros where an allocation buffer was not used up. */
#include "heap/host.h"
#include "heap/scan.h"
#include "heap/space/start_bits.h"

static void walk_eden_block(const Block *block, ObjectVisitor *visit, void *context) {
  char *memory = block_memory(block), *end = memory + (block->is_large ? 1 : block->used_bytes);
  for (char *at = memory; at < end;) { /* a large block has just one object, at its start */
    Object *object = (Object *)at;
    if (object->shape) visit(object, context);
    at += object->shape ? object_size_bytes(object) : OBJECT_ALIGNMENT;
  }
}

void heap_walk(ObjectVisitor *visit, void *context) {
  FOR_EACH_USED_BLOCK(block) {
    char *memory = block_memory(block);
    if (block->generation == GENERATION_EDEN) {
      walk_eden_block(block, visit, context);
    } else {
      FOR_EACH_START(object, memory, memory + BLOCK_BYTES) { visit(object, context); }
    }
  }
}

void heap_visit_slots(Object *object, void (*visit)(Ref *first, size_t count, void *context),
                      void *context) {
  object_visit_slots(object, visit, context);
}
