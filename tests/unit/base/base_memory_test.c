/* Arenas, metadata, and the tables that live in it. */
#include "base/memory/arena.h"
#include "base/memory/map.h"
#include "base/memory/symbol.h"
#include "base/options.h"
#include "base/os/os.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static size_t random_size(unsigned *seed) {
  return (size_t)rand_r(seed) % (rand_r(seed) % 100 ? 200 : 400000);
}

/* Memory that was given out twice, or not zeroed, shows the filling. */
static void check_fresh_and_fill(char *memory, size_t size_bytes) {
  assert_non_null(memory);
  assert_int_equal((uintptr_t)memory % 8, 0);
  assert_true(size_bytes == 0 || (!*memory && !memcmp(memory, memory + 1, size_bytes - 1)));
  memset(memory, 0xff, size_bytes);
}

static void arena_memory_is_fresh(UNUSED void **state) {
  unsigned seed = 1;
  for (int round = 0; round < 10; round++) {
    Arena arena = {0};
    for (int i = 0; i < 1000; i++) {
      size_t size_bytes = i ? random_size(&seed) : 0;
      check_fresh_and_fill(arena_alloc(&arena, size_bytes), size_bytes);
    }
    arena_free(&arena);
  }
}

static void arena_lists_and_text(UNUSED void **state) {
  Arena arena = {0};
  LIST(int) list = {0};
  for (int i = 0; i < 100000; i++) LIST_PUSH(&arena, &list, i);
  for (int i = 0; i < 100000; i++) assert_int_equal(list.items[i], i);
  assert_string_equal(arena_format(&arena, "%s %d", "item", 12), "item 12");
  arena_free(&arena);
}

static void dead_metadata_is_reused(UNUSED void **state) {
  size_t used_bytes = metaspace_used_bytes(), committed_bytes = 0;
  for (int round = 0; round < 5; round++) {
    unsigned seed = 2;
    MetaArena arena = {0};
    for (int i = 0; i < 1000; i++) {
      size_t size_bytes = random_size(&seed);
      check_fresh_and_fill(meta_alloc(&arena, size_bytes), size_bytes);
    }
    meta_free_arena(&arena);
    if (round == 0) committed_bytes = metaspace_committed_bytes();
    assert_int_equal(metaspace_committed_bytes(), committed_bytes);
    assert_int_equal(metaspace_used_bytes(), used_bytes);
  }
}

static void metadata_has_limits(UNUSED void **state) {
  assert_false(metaspace_has_room(MAX_METADATA_RANGE_BYTES));
  options.max_metaspace_bytes = metaspace_used_bytes() + KB;
  assert_true(metaspace_has_room(KB));
  assert_false(metaspace_has_room(KB + 1));
  options.max_metaspace_bytes = 0;
}

static void map_agrees_with_an_array(UNUSED void **state) {
  enum { KEY_COUNT = 500 };
  MetaArena arena = {0};
  uint64_t *keys = META_NEW(&arena, uint64_t, KEY_COUNT);
  void *expected[KEY_COUNT] = {0}, *key, *value;
  Map map = {0};
  unsigned seed = 3;
  for (int i = 0; i < 100000; i++) {
    int changed = rand_r(&seed) % KEY_COUNT, read = rand_r(&seed) % KEY_COUNT;
    expected[changed] = rand_r(&seed) % 2 ? &keys[read] : NULL;
    map_put(&map, &arena, &keys[changed], expected[changed]);
    assert_ptr_equal(map_get(&map, &keys[read]), expected[read]);
  }
  assert_true(arena.total_bytes < 64 * KB);
  for (uint32_t cursor = 0; map_next(&map, &cursor, &key, &value);) {
    assert_ptr_equal(value, expected[(uint64_t *)key - keys]);
    expected[(uint64_t *)key - keys] = NULL;
    map_put(&map, &arena, key, NULL);
  }
  for (int i = 0; i < KEY_COUNT; i++) assert_null(expected[i]);
  meta_free_arena(&arena);
}

static void symbols_are_interned(UNUSED void **state) {
  assert_null(symbol_find("java/lang/Object", 16));
  Symbol *symbol = symbol_intern("java/lang/Object;", 16);
  assert_string_equal(symbol->text, "java/lang/Object");
  assert_ptr_equal(SYMBOL("java/lang/Object"), symbol);
  assert_ptr_equal(symbol_find("java/lang/Object", 16), symbol);
  assert_ptr_not_equal(symbol_unique(&immortal_arena, symbol->text, 16), symbol);
  assert_int_equal(SYMBOL("")->length, 0);
  /* The same on every target. */
  assert_int_equal(symbol->hash, 0xe42c2ed0);
}

enum { RACED_SYMBOL_COUNT = 100000, RACER_COUNT = 3 };

static void *intern_many(UNUSED void *argument) {
  Symbol **interned = checked_calloc(RACED_SYMBOL_COUNT, sizeof(Symbol *));
  for (int i = 0; i < RACED_SYMBOL_COUNT; i++) {
    char text[32];
    size_t length = (size_t)snprintf(text, sizeof text, "%0*d", i % 20, i);
    symbol_intern(text, length);
    interned[i] = symbol_find(text, length);
  }
  return interned;
}

static void racing_threads_get_the_same_symbols(UNUSED void **state) {
  pthread_t threads[RACER_COUNT];
  for (int i = 0; i < RACER_COUNT; i++) pthread_create(&threads[i], NULL, intern_many, NULL);
  Symbol **mine = intern_many(NULL);
  for (int i = 0; i < RACED_SYMBOL_COUNT; i++) assert_int_equal(strtol(mine[i]->text, NULL, 10), i);
  for (int i = 0; i < RACER_COUNT; i++) {
    void *theirs;
    pthread_join(threads[i], &theirs);
    assert_memory_equal(theirs, mine, RACED_SYMBOL_COUNT * sizeof(Symbol *));
    free(theirs);
  }
  free(mine);
}

static void acquired_symbols_last_until_released(UNUSED void **state) {
  enum { SLOT_COUNT = 5000, ROUND_COUNT = 300000 };
  static Symbol *held[SLOT_COUNT];
  Symbol *kept = symbol_acquire("kept", 4);
  assert_ptr_equal(symbol_from_text("kept"), kept);
  symbol_release(kept);
  size_t before_bytes = metaspace_used_bytes();
  unsigned seed = 1;
  for (int round = 0; round < ROUND_COUNT; round++) {
    Symbol **slot = &held[rand_r(&seed) % SLOT_COUNT];
    if (*slot) {
      assert_ptr_equal(symbol_acquire((*slot)->text, (*slot)->length), *slot);
      symbol_release(*slot);
      symbol_release(*slot);
    }
    char text[32];
    *slot = symbol_acquire(text, (size_t)snprintf(text, sizeof text, "held %d", round / 2));
    assert_string_equal((*slot)->text, text);
  }
  assert_in_range(metaspace_used_bytes() - before_bytes, 0, MB);
  assert_null(symbol_find("held 0", 6));
  assert_ptr_equal(symbol_find("kept", 4), kept);
}

static void zeroing_is_exact(UNUSED void **state) {
  char *memory = memset(os_reserve(MB), 1, MB);
  os_zero(memory + 5, MB - 12);
  assert_true(memory[4] && memory[MB - 7]);
  check_fresh_and_fill(memory + 8, MB - 15);
  os_release(memory, MB);
}

int main(void) {
  address_space_reserve(0, 0);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arena_memory_is_fresh),
      cmocka_unit_test(arena_lists_and_text),
      cmocka_unit_test(dead_metadata_is_reused),
      cmocka_unit_test(metadata_has_limits),
      cmocka_unit_test(map_agrees_with_an_array),
      cmocka_unit_test(symbols_are_interned),
      cmocka_unit_test(acquired_symbols_last_until_released),
      cmocka_unit_test(racing_threads_get_the_same_symbols),
      cmocka_unit_test(zeroing_is_exact),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
