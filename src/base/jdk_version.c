/* Which JDK this process uses. */
#include "base/jdk_version.h"

bool jdk_is_tallys;
int jdk_feature = 17;

int jdk_supported_feature(const char *version) {
  long feature = strtol(version, NULL, 10);
  return feature > 0 && feature < 31 && ((ALL_JDKS >> feature) & 1) ? (int)feature : 0;
}
