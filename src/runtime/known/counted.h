/* The JDK's methods that a counting run treats apart (docs/counting.md). These lists define the
 * counts: a change to them raises COUNTING_RULES in counters/plan/rules.h.
 *
 * A NULL descriptor stands for all overloads, and a NULL name for the whole class. Intrinsics have
 * a list of their own, in intrinsics.h. */
#pragma once

#define LANG "java/lang/"
#define UNSAFE_CLASS "jdk/internal/misc/Unsafe"
#define LOCAL_RANDOM "java/util/concurrent/ThreadLocalRandom"

/* Packages whose methods are not counted, though what they call is. */
#define TRANSPARENT_PACKAGES(X) X(LANG "invoke/") X("sun/invoke/")

/* Loading and linking that Java code does, which is the VM's work whoever asks for it. */
#define VM_WORK_METHODS(X)                                          \
  X("sun/launcher/LauncherHelper", NULL, NULL)                      \
  X(LANG "ClassLoader", "loadClass", NULL)                          \
  X(LANG "ClassLoader", "loadLibrary", NULL)                        \
  X("jdk/internal/loader/BootLoader", "loadLibrary", NULL)          \
  X(LANG "invoke/LambdaForm", "prepare", NULL)                      \
  X(LANG "invoke/LambdaForm", "compileToBytecode", NULL)            \
  X("jdk/internal/reflect/MethodHandleAccessorFactory", NULL, NULL) \
  X("jdk/internal/reflect/MethodAccessorGenerator", "generate", NULL)

/* Natives whose result is a new object, or a tree of new arrays. */
#define ALLOCATING_NATIVES(X)                                                                    \
  X(LANG "Object", "clone", NULL, OBJECT)                                                        \
  X(LANG "reflect/Array", "newArray", NULL, OBJECT)                                              \
  X(LANG "reflect/Array", "multiNewArray", NULL, TREE)                                           \
  X("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor", "newInstance0", NULL, \
    OBJECT)                                                                                      \
  X(UNSAFE_CLASS, "allocateInstance", NULL, OBJECT)                                              \
  X("jdk/internal/reflect/NativeConstructorAccessorImpl", "newInstance0", NULL, OBJECT)

/* These open the file that their parameter 1 names, which may be a random device. */
#define FILE_OPENERS(X)                       \
  X("java/io/FileInputStream", "open", NULL)  \
  X("java/io/RandomAccessFile", "open", NULL) \
  X("sun/nio/fs/UnixChannelFactory", "open", NULL)

/* What a program can call to learn something that differs between runs. The generators are here
 * because their class initializers seed them from the clock, where nobody would be told.
 *
 *  class, name, descriptor, a ProfileVariation */
#define VARYING_METHODS(X)                                        \
  X(LANG "System", "nanoTime", NULL, CLOCK)                       \
  X(LANG "System", "currentTimeMillis", NULL, CLOCK)              \
  X("jdk/internal/misc/VM", "getNanoTimeAdjustment", NULL, CLOCK) \
  X(LANG "Math", "random", NULL, CLOCK)                           \
  X(LANG "StrictMath", "random", NULL, CLOCK)                     \
  X("java/util/SplittableRandom", "<init>", "()V", CLOCK)         \
  X(LOCAL_RANDOM, "current", NULL, CLOCK)                         \
  X(LOCAL_RANDOM, "nextSecondarySeed", NULL, CLOCK)               \
  X("java/security/SecureRandom", "nextBytes", NULL, ENTROPY)     \
  X("java/security/SecureRandom", "generateSeed", NULL, ENTROPY)  \
  X(LANG "ProcessHandleImpl", "pid", NULL, ENTROPY)               \
  X(LANG "Runtime", "freeMemory", NULL, HEAP_SIZE)                \
  X(LANG "Runtime", "totalMemory", NULL, HEAP_SIZE)               \
  X(LANG "Runtime", "maxMemory", NULL, HEAP_SIZE)                 \
  X(LANG "Object", "wait", "(J)V", WAIT)                          \
  X(UNSAFE_CLASS, "park", NULL, WAIT)                             \
  X(LANG "Thread", "start0", NULL, RACE)

/* Classes that read the clock only for the JDK's own statistics. */
#define STATISTICS_KEEPERS(X)        \
  X("jdk/internal/perf/PerfCounter") \
  X(LANG "ClassLoader")              \
  X("java/net/URLClassLoader")       \
  X("java/util/zip/ZipFile")         \
  X("jdk/internal/module/ModulePath")

/* Classes that read the clock only to keep deadlines, and show nobody what it read. On the
 * repeatable schedule they get its clock. Each is a prefix, but ThreadLocalRandom is left out. */
#define DEADLINE_KEEPERS(X)    \
  X("java/util/concurrent/")   \
  X(LANG "Process")            \
  X(LANG "Thread")             \
  X(LANG "VirtualThread")      \
  X(LANG "ref/ReferenceQueue") \
  X("jdk/internal/misc/ThreadFlock")

/* Classes whose methods no other thread can notice. A seeded schedule has no point after a call. */
#define UNSHARED_CLASSES                                                                      \
  LANG "Boolean", LANG "Character", LANG "Class", LANG "Double", LANG "Integer", LANG "Long", \
      LANG "Math", LANG "String", "java/util/Objects"

/* Natives that wait on sockets. A server's threads that call one leave the repeatable schedule. */
#define SOCKET_WAITS(X)               \
  X("sun/nio/ch/EPoll", "wait", NULL) \
  X("sun/nio/ch/Net", "accept", NULL) \
  X("sun/nio/ch/Net", "poll", NULL)   \
  X("sun/nio/ch/SocketDispatcher", "read0", NULL)
