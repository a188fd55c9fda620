/* A table from objects to numbers that does not keep the objects alive, for agents' tags and their
 * records of threads. It is keyed by address, so each collection has to sweep it. The entries of
 * old objects are kept apart, and cost a minor collection nothing. The user does the locking.
 * Nothing here collects. */
#pragma once

#include "base/memory/address_table.h"
#include "heap/host.h"

/* All zero is an empty map. */
typedef struct ObjectMap {
  AddressTable young, old;
} ObjectMap;

/* 0 for an object that has no entry. */
int64_t object_map_get(const ObjectMap *map, const Object *object);
/* A value of 0 removes the entry. */
void object_map_put(ObjectMap *map, const Object *object, int64_t value);
void object_map_free(ObjectMap *map);

typedef void ObjectMapVisitor(Object *object, int64_t value, void *context);

/* `visit` must not change the map. */
void object_map_visit(const ObjectMap *map, ObjectMapVisitor *visit, void *context);
/* Follows the objects that have moved. `on_dead` gets the value of each that has died, and NULL. */
void object_map_sweep(ObjectMap *map, const Collection *collection, ObjectMapVisitor *on_dead,
                      void *context);
