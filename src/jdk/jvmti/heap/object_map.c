/* An entry that is removed keeps its place, with the value 0, until its table is next swept. A new
 * entry starts among the young ones, whatever its object's age. */
#include "jdk/jvmti/heap/object_map.h"

int64_t object_map_get(const ObjectMap *map, const Object *object) {
  return (int64_t)(address_table_get(&map->young, (uintptr_t)object)
                       ?: address_table_get(&map->old, (uintptr_t)object));
}

void object_map_put(ObjectMap *map, const Object *object, int64_t value) {
  if (address_table_get(&map->old, (uintptr_t)object)) {
    *address_table_place(&map->old, (uintptr_t)object) = (uint64_t)value;
  } else if (value || address_table_get(&map->young, (uintptr_t)object)) {
    *address_table_place(&map->young, (uintptr_t)object) = (uint64_t)value;
  }
}

void object_map_free(ObjectMap *map) {
  address_table_free(&map->young);
  address_table_free(&map->old);
}

static void visit_table(const AddressTable *table, ObjectMapVisitor *visit, void *context) {
  for (size_t i = 0; i < table->capacity; i++) {
    AddressEntry entry = table->entries[i];
    if (entry.value) visit((Object *)entry.key, (int64_t)entry.value, context);
  }
}

void object_map_visit(const ObjectMap *map, ObjectMapVisitor *visit, void *context) {
  visit_table(&map->young, visit, context);
  visit_table(&map->old, visit, context);
}

typedef struct MapSweep {
  ObjectMap *map;
  const Collection *collection;
  ObjectMapVisitor *on_dead;
  void *context;
} MapSweep;

static void put_survivor(Object *object, int64_t value, void *context) {
  const MapSweep *sweep = context;
  const Object *survivor = collection_survivor(sweep->collection, object);
  if (!survivor) {
    sweep->on_dead(NULL, value, sweep->context);
    return;
  }
  bool is_young = collection_is_young(sweep->collection, survivor);
  *address_table_place(is_young ? &sweep->map->young : &sweep->map->old, (uintptr_t)survivor) =
      (uint64_t)value;
}

void object_map_sweep(ObjectMap *map, const Collection *collection, ObjectMapVisitor *on_dead,
                      void *context) {
  ObjectMap swept = {.young = map->young};
  map->young = (AddressTable){0};
  if (collection_changes_old(collection)) {
    swept.old = map->old;
    map->old = (AddressTable){0};
  }
  object_map_visit(&swept, put_survivor, &(MapSweep){map, collection, on_dead, context});
  object_map_free(&swept);
}
