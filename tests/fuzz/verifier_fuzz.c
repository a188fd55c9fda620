/* Any bytes as a class to be verified. What is accepted must have reference maps. */
#include "classfile/verify/verify.h"
#include "support.h"

#include <string.h>

/* Arbitrary, but the same each time, and mostly what lets verification go on. */
static QueryAnswer answer(UNUSED void *context, const HierarchyQuery *query) {
  uint32_t hash = query->class_name ? query->class_name->hash : 1;
  hash += query->other ? query->other->hash : 0;
  if (query->kind != QUERY_ACCEPTS) return hash % 4 ? ANSWER_NO : ANSWER_YES;
  return hash % 64 == 0 ? ANSWER_NO : hash % 64 == 1 ? ANSWER_FAILED : ANSWER_YES;
}

static void map_methods(MetaArena *home, const ClassFile *file) {
  for (uint32_t i = 0; i < file->method_count; i++) {
    Bytecode code;
    if (!classfile_bytecode(file, file->methods[i], &code)) continue;
    ClassFileError error;
    const RefMaps *maps = refmap_build(home, &code, &error);
    ASSERT(maps || (refmap_may_pass_limit(&code) && strstr(error.message, "too complex")), "%s",
           error.message);
    if (maps) resolve_all_maps(maps, &code);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  MetaArena home = {0};
  Verification verification = {{answer, NULL}, .is_hidden = size % 2};
  const ClassFile *file =
      classfile_parse(&home, data, size, (ParseOptions){0}, &verification.error);
  if (file && verify_class(file, &verification) == VERDICT_ACCEPTED) map_methods(&home, file);
  meta_free_arena(&home);
  return 0;
}
