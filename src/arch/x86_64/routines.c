/* Offers optimized code each C routine that needs an extension, if this processor can run it. */
#include "arch/x86_64/routines.h"

#include <sys/platform/x86.h>

const void *target_routine(TargetRoutine routine) { /* in the order of their files */
  if (!CPU_FEATURE_ACTIVE(AES) || !CPU_FEATURE_ACTIVE(PCLMULQDQ) || !CPU_FEATURE_ACTIVE(AVX2))
    return NULL;
  if (routine == ROUTINE_SORT) return sort_short_range;
  if (routine == ROUTINE_PARTITION) return partition_range;
  if (routine >= ROUTINE_BASE64_ENCODE)
    return routine == ROUTINE_BASE64_ENCODE ? base64_encode : base64_decode;
  if (routine <= ROUTINE_DIRECT_ADLER32) return checksum_routines[routine];
  return routine <= ROUTINE_SHA512 ? digest_routine(routine) : cipher_routines[routine];
}
