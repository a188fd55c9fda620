/* The JDK's methods that the VM calls. known.h makes a KNOWN_Class_identifier of each row. */
#pragma once

#include "runtime/metadata/class.h"

/*  class, identifier, name, descriptor, and the JDKs that have it unless all do */
#define KNOWN_METHODS(X)                                                                           \
  X(Class, getName, "getName", "()Ljava/lang/String;")                                             \
  X(Class, getSimpleName, "getSimpleName", "()Ljava/lang/String;")                                 \
  X(Class, getProtectionDomain, "getProtectionDomain", "()Ljava/security/ProtectionDomain;")       \
  X(System, initPhase1, "initPhase1", "()V")                                                       \
  X(System, initPhase2, "initPhase2", "(ZZ)I")                                                     \
  X(System, initPhase3, "initPhase3", "()V")                                                       \
  X(Modules, transformedByAgent, "transformedByAgent", "(Ljava/lang/Module;)V")                    \
  X(Modules, addReads, "addReads", "(Ljava/lang/Module;Ljava/lang/Module;)V")                      \
  X(Modules, addExports, "addExports",                                                             \
    "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V")                                   \
  X(Modules, addOpens, "addOpens", "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V")    \
  X(Modules, addUses, "addUses", "(Ljava/lang/Module;Ljava/lang/Class;)V")                         \
  X(Modules, addProvides, "addProvides",                                                           \
    "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V")                                     \
  X(Shutdown, shutdown, "shutdown", "()V")                                                         \
  X(Properties, setProperty, "setProperty",                                                        \
    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;")                                    \
  X(Signal, dispatch, "dispatch", "(I)V")                                                          \
  X(ThreadGroup, new_system, "<init>", "()V")                                                      \
  X(ThreadGroup, new_child, "<init>",                                                              \
    "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V", JDK_17)                        \
  X(ThreadGroup, new_child_21, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", SINCE_21) \
  X(ThreadGroup, add, "add", "(Ljava/lang/Thread;)V", JDK_17)                                      \
  X(Thread, new_named, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V")                   \
  X(Thread, new_unnamed, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V")               \
  X(Thread, run, "run", "()V")                                                                     \
  X(Thread, interrupt, "interrupt", "()V")                                                         \
  X(Thread, virtualThreadGroup, "virtualThreadGroup", "()Ljava/lang/ThreadGroup;", SINCE_21)       \
  X(Thread, exit, "exit", "()V")                                                                   \
  X(Thread, dispatchUncaughtException, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V")    \
  X(Continuation, enter, "enter", "(Ljdk/internal/vm/Continuation;Z)V", SINCE_21)                  \
  X(Continuation, enterSpecial, "enterSpecial", "(Ljdk/internal/vm/Continuation;ZZ)V", SINCE_21)   \
  X(Continuation, doYield, "doYield", "()I", SINCE_21)                                             \
  X(StackTraceElement, of, "of", "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;", \
    JDK_25)                                                                                        \
  X(Throwable, printStackTrace, "printStackTrace", "()V")                                          \
  X(ExceptionInInitializerError, new, "<init>", "(Ljava/lang/Throwable;)V")                        \
  X(InvocationTargetException, new, "<init>", "(Ljava/lang/Throwable;)V")                          \
  X(ClassLoader, loadClass, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;")                  \
  X(ClassLoader, getNamedPackage, "getNamedPackage",                                               \
    "(Ljava/lang/String;Ljava/lang/Module;)Ljava/lang/NamedPackage;")                              \
  X(ClassLoader, addClass, "addClass", "(Ljava/lang/Class;)V")                                     \
  X(ClassLoader, checkCerts, "checkCerts", "(Ljava/lang/String;Ljava/security/CodeSource;)V")      \
  X(ClassLoader, findNative, "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J",         \
    UNTIL_21)                                                                                      \
  X(ClassLoader, findNative_25, "findNative",                                                      \
    "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J", JDK_25)     \
  X(ClassLoader, checkPackageAccess, "checkPackageAccess",                                         \
    "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V", UNTIL_21)                              \
  X(ClassLoader, getSystemClassLoader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;")        \
  X(SecureClassLoader, getProtectionDomain, "getProtectionDomain",                                 \
    "(Ljava/security/CodeSource;)Ljava/security/ProtectionDomain;")                                \
  X(CodeSource, new, "<init>", "(Ljava/net/URL;[Ljava/security/CodeSigner;)V")                     \
  X(URL, new, "<init>", "(Ljava/net/URL;Ljava/lang/String;)V")                                     \
  X(URL, new_from_parts, "<init>", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;)V")    \
  X(ParseUtil, encodePath, "encodePath", "(Ljava/lang/String;)Ljava/lang/String;")                 \
  X(ByteArrayInputStream, new, "<init>", "([B)V")                                                  \
  X(Manifest, new, "<init>", "(Ljava/io/InputStream;)V")                                           \
  X(BuiltinClassLoader, defineOrCheckPackage, "defineOrCheckPackage",                              \
    "(Ljava/lang/String;Ljava/util/jar/Manifest;Ljava/net/URL;)Ljava/lang/Package;")               \
  X(NativeLibraries, getFromClass, "getFromClass", "()Ljava/lang/Class;")                          \
  X(Finalizer, register, "register", "(Ljava/lang/Object;)V")                                      \
  X(DirectByteBuffer, new, "<init>", "(JI)V", JDK_17)                                              \
  X(DirectByteBuffer, new_21, "<init>", "(JJ)V", SINCE_21)                                         \
  X(MemoryUsage, new, "<init>", "(JJJJ)V")                                                         \
  X(ThreadInfo, new, "<init>",                                                                     \
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/"                     \
    "StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V")                                \
  X(ManagementFactoryHelper, createPool, "createMemoryPool",                                       \
    "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;")                              \
  X(ManagementFactoryHelper, createManager, "createMemoryManager",                                 \
    "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;")                              \
  X(ManagementFactoryHelper, createCollector, "createGarbageCollector",                            \
    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;")         \
  X(GarbageCollectorExtImpl, create, "createGarbageCollector",                                     \
    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;")         \
  X(GarbageCollectorExtImpl, getLastGcInfo, "getLastGcInfo", "()Lcom/sun/management/GcInfo;")      \
  X(GarbageCollectorExtImpl, notify, "createGCNotification",                                       \
    "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V")       \
  X(Sensor, trigger, "trigger", "(ILjava/lang/management/MemoryUsage;)V")                          \
  X(Sensor, clear, "clear", "(I)V")                                                                \
  X(MethodHandleNatives, findMethodHandleType, "findMethodHandleType",                             \
    "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;")                          \
  X(MethodHandleNatives, linkMethodHandleConstant, "linkMethodHandleConstant",                     \
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/"  \
    "MethodHandle;")                                                                               \
  X(MethodHandleNatives, linkDynamicConstant, "linkDynamicConstant",                               \
    "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/"        \
    "Object;)Ljava/lang/Object;",                                                                  \
    JDK_17)                                                                                        \
  X(MethodHandleNatives, linkCallSite, "linkCallSite",                                             \
    "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/"        \
    "Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",                                    \
    JDK_17)                                                                                        \
  X(MethodHandleNatives, linkDynamicConstant_21, "linkDynamicConstant",                            \
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/"         \
    "Object;)Ljava/lang/Object;",                                                                  \
    SINCE_21)                                                                                      \
  X(MethodHandleNatives, linkCallSite_21, "linkCallSite",                                          \
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/"         \
    "Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",                                    \
    SINCE_21)                                                                                      \
  X(MethodType, genericMethodType, "genericMethodType", "(IZ)Ljava/lang/invoke/MethodType;")       \
  X(MethodHandleAccessorFactory, ensureClassInitialized, "ensureClassInitialized",                 \
    "(Ljava/lang/Class;)V", SINCE_21)                                                              \
  X(MethodHandleAccessorFactory, useNativeAccessor, "useNativeAccessor",                           \
    "(Ljava/lang/reflect/Executable;)Z", SINCE_21)                                                 \
  X(DirectConstructorHandleAccessor, new, "<init>",                                                \
    "(Ljava/lang/reflect/Constructor;Ljava/lang/invoke/MethodHandle;)V", SINCE_21)                 \
  X(DirectConstructorHandleAccessor$NativeAccessor, new, "<init>",                                 \
    "(Ljava/lang/reflect/Constructor;)V", SINCE_21)                                                \
  X(System, getProperty, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;")                  \
  X(Map, values, "values", "()Ljava/util/Collection;")                                             \
  X(Map, remove, "remove", "(Ljava/lang/Object;)Ljava/lang/Object;")                               \
  X(Collection, toArray, "toArray", "()[Ljava/lang/Object;")                                       \
  X(NativeLibraries$NativeLibraryImpl, open, "open", "()Z")                                        \
  X(DefaultFileSystemProvider, theFileSystem, "theFileSystem", "()Ljava/nio/file/FileSystem;")     \
  X(LinuxFileSystem, provider, "provider", "()Ljava/nio/file/spi/FileSystemProvider;")             \
  X(LinuxFileSystem, new, "<init>", "(Lsun/nio/fs/UnixFileSystemProvider;Ljava/lang/String;)V")    \
  X(Architecture, isStackType, "isStackType", "(I)Z", SINCE_21)                                    \
  X(URLClassPath, new, "<init>", "(Ljava/lang/String;Z)V")                                         \
  X(MethodHandleNatives, linkMethod, "linkMethod",                                                 \
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/"         \
    "Object;)Ljava/lang/invoke/MemberName;")
