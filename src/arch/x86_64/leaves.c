#include "arch/x86_64/leaves.h"

#include <sys/platform/x86.h>

const Leaf *target_leaf_find(const Method *method) {
  if (!CPU_FEATURE_ACTIVE(AES) || !CPU_FEATURE_ACTIVE(PCLMULQDQ) || !CPU_FEATURE_ACTIVE(AVX2))
    return NULL;
  const Leaf *leaf = leaf_find_in(cipher_leaves, method);
  return leaf ? leaf : leaf_find_in(checksum_leaves, method);
}
