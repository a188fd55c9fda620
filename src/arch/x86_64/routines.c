#include "arch/x86_64/routines.h"

#include <sys/platform/x86.h>

const Leaf *target_leaf_find(const Method *method) {
  if (!CPU_FEATURE_ACTIVE(AES) || !CPU_FEATURE_ACTIVE(PCLMULQDQ) || !CPU_FEATURE_ACTIVE(AVX2))
    return NULL;
  const Leaf *leaf = leaf_find_in(cipher_leaves, method);
  bool has_bmi = CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2);
  bool has_sha = CPU_FEATURE_ACTIVE(SHA) && CPU_FEATURE_ACTIVE(SSSE3);
  if (!leaf && has_sha) leaf = leaf_find_in(vector_digest_leaves, method);
  if (!leaf && has_bmi) leaf = leaf_find_in(digest_leaves, method);
  return leaf ? leaf : leaf_find_in(checksum_leaves, method);
}
