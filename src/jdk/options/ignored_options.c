/* Warns of HotSpot's options that Tally accepts but does not carry out, and says why. */
#include "jdk/options/ignored_options.h"

#include "jdk/options/hotspot_flags.h"
#include "jdk/options/log_option.h"
#include "jdk/options/option_words.h"

#include <fnmatch.h>

#define NO_ARCHIVES "Tally has its own start-up caches, and writes no archives or class lists"
#define NO_LOG "Tally does not have this log; see -Xlog:help"
#define NO_DIAGNOSTIC "Tally does not have this diagnostic of HotSpot's"
#define NO_MODE "Tally does not have this mode of HotSpot's"

/* The first row that matches decides. Its patterns are those of a shell, with spaces between them.
 * A flag is matched as +Name, -Name or Name=value, and any other option whole. */
static const struct {
  const char *patterns;
  const char *reason; /* NULL for an exception to the later rows, which gets no warning */
} rows[] = {
    {"+PrintBootstrap +PrintHeapAtSIGBREAK +VerifyObjectStartArray", NULL},
    {"NativeMemoryTracking=off SelfDestructTimer=0 DiagnoseSyncOnValueBasedClasses=0 hashCode=5",
     NULL},
    {"+HeapDump*FullGC", "Tally dumps the heap only on request, or on OutOfMemoryError"},
    {"+PerfDataSaveToFile PerfDataSaveFile=?*", "Tally's performance data ends with the process"},
    {"ArchiveClassesAtExit=?* DumpLoadedClassList=?* +*DumpSharedSpaces +RecordDynamicDumpInfo",
     NO_ARCHIVES},
    {"-verbose:jni -verbose:module -DisplayVMOutput", NO_LOG},
    {"+Print* +Trace* +Verify* +*Verify +ZVerify* +G1Verify* +AbortVMOn* +*DTrace* +Pause* +CITime "
     "+CIPrintCompileQueue +CompilerDirectivesPrint +ExtensiveErrorReports +JVMCIPrintProperties "
     "+LogCompilation +LogTouchedMethods +LogVMOutput +NUMAStats +SafepointTimeout "
     "+ShowMessageBoxOnError +WhiteBoxAPI AbortVMOnException=?* "
     "CompileCommand=print* CompileCommand=log* CompileCommand=break* "
     "DiagnoseSyncOnValueBasedClasses=* NativeMemoryTracking=* SelfDestructTimer=* TraceJVMTI=?*",
     NO_DIAGNOSTIC},
    {"+AllowParallelDefineClass +AlwaysLockClassLoader +CriticalJNINatives +EnableJVMCI* "
     "+IgnoreEmptyClassPaths +PreserveAllAnnotations +RelaxAccessControlCheck +UseJVMCICompiler "
     "-JavaMonitorsInStackTrace -RegisterFinalizersAtInit -UseSignalChaining AllocateHeapAt=?* "
     "hashCode=*",
     NO_MODE},
    {"--illegal-access=* -Xprof", "the JDK no longer supports it"},
};

static bool matches_any(const char *text, const char *patterns) {
  char pattern[64];
  while (*patterns) {
    size_t length = strcspn(patterns, " ");
    ASSERT(length < sizeof pattern, "a pattern of %zu bytes", length);
    *(char *)mempcpy(pattern, patterns, length) = '\0';
    if (fnmatch(pattern, text, FNM_NOESCAPE) == 0) return true;
    patterns += length + (patterns[length] == ' ');
  }
  return false;
}

static const char *reason_in_rows(const char *text) {
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    if (matches_any(text, rows[i].patterns)) return rows[i].reason;
  return NULL;
}

/* Only the last setting of a flag counts, but for commands to the compilers, which add up. */
static bool is_set_again(const Words *given, uint32_t index, const char *name) {
  for (uint32_t i = index + 1; i < given->count && strcmp(name, "CompileCommand") != 0; i++) {
    const char *flag = option_after(given->items[i], "-XX:");
    if (flag && strcmp(hotspot_flag_split(flag).name, name) == 0) return true;
  }
  return false;
}

/* NULL unless the option needs a warning. */
static const char *reason_of(const Words *given, uint32_t index) {
  const char *text = given->items[index];
  const char *log = option_after(text, "-Xlog:");
  if (log) return log_option_asks_for_more(log) ? NO_LOG : NULL;
  const char *flag = option_after(text, "-XX:");
  if (!flag) {
    /* Most runs have only such options, and matching patterns is slow. */
    bool is_common =
        option_after(text, "-Xtally:") || option_after(text, "--add-") || option_after(text, "-D");
    return is_common ? NULL : reason_in_rows(text);
  }
  const char *name = hotspot_flag_split(flag).name;
  const char *reason = hotspot_flag_has_effect(name) ? NULL : reason_in_rows(flag);
  return reason && !is_set_again(given, index, name) ? reason : NULL;
}

void ignored_options_warn(const Words *given) {
  for (uint32_t i = 0; i < given->count; i++) {
    const char *text = given->items[i], *reason = reason_of(given, i);
    /* A value may be a password. */
    int length = (int)(option_after(text, "-Xlog") ? strlen(text) : strcspn(text, "="));
    if (reason) option_warning("%.*s has no effect: %s", length, text, reason);
  }
}
