/* The JVM_ functions through which the JDK asks about HotSpot's class data sharing. Tally's caches
 * work without the JDK's help, so the answer is always that there is no archive. */
#include "base/options.h"
#include "counters/session.h"
#include "jdk/entry.h"
#include "runtime/exception.h"

EXPORT jboolean JVM_IsSharingEnabled(UNUSED JNIEnv *env) { return false; }
EXPORT jboolean JVM_IsCDSDumpingEnabled(UNUSED JNIEnv *env) { return false; }
EXPORT jboolean JVM_IsDumpingClassList(UNUSED JNIEnv *env) { return false; }
EXPORT jint JVM_GetCDSConfigStatus(void) { return 0; }
EXPORT jboolean JVM_NeedsClassInitBarrierForCDS(UNUSED JNIEnv *env, UNUSED jclass class) {
  return false;
}
/* Unless it is 0, this fixes the order of Set.of and Map.of, as a counting run needs. */
EXPORT jlong JVM_GetRandomSeedForDumping(void) { return options.count ? COUNTING_SALT_SEED : 0; }

/* The class finds its archived fields still null, and computes them. */
EXPORT void JVM_InitializeFromArchive(UNUSED JNIEnv *env, UNUSED jclass class) {}

/* After those answers the JDK calls none of the rest. Their other parameters are left unnamed. */
#define UNSUPPORTED(name)                                              \
  EXPORT jobject name(JNIEnv *env) {                                   \
    ENTER_VM(thread, env);                                             \
    throw_format(thread, KNOWN_UnsupportedOperationException,          \
                 "Tally does not support class data sharing: " #name); \
    return NULL;                                                       \
  }

UNSUPPORTED(JVM_DefineArchivedModules)
UNSUPPORTED(JVM_LogLambdaFormInvoker)
UNSUPPORTED(JVM_DumpClassListToFile)
UNSUPPORTED(JVM_DumpDynamicArchive)
UNSUPPORTED(JVM_RegisterLambdaProxyClassForArchiving)
UNSUPPORTED(JVM_LookupLambdaProxyClassFromArchive)

/* Updates of JDK 25 have added this, and their libmanagement does not load without it. */
EXPORT jboolean JVM_AOTEndRecording(UNUSED JNIEnv *env) { return false; }
