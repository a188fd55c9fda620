/* The JDK's fields that the VM reads or writes. known.h makes a KNOWN_Class_field of each row. */
#pragma once

#include "runtime/metadata/class.h"

/*  class, field, descriptor, and the JDKs that have it unless all do */
#define KNOWN_FIELDS(X)                                                                        \
  X(Class, classLoader, "Ljava/lang/ClassLoader;")                                             \
  X(Class, module, "Ljava/lang/Module;")                                                       \
  X(Class, componentType, "Ljava/lang/Class;")                                                 \
  X(Class, name, "Ljava/lang/String;")                                                         \
  X(Class, classRedefinedCount, "I")                                                           \
  X(Class, classData, "Ljava/lang/Object;")                                                    \
  X(Class, modifiers, "C", JDK_25)                                                             \
  X(Class, primitive, "Z", JDK_25)                                                             \
  X(Class$Holder, allPermDomain, "Ljava/security/ProtectionDomain;", JDK_25)                   \
  X(System, props, "Ljava/util/Properties;")                                                   \
  X(System, security, "Ljava/lang/SecurityManager;", UNTIL_21)                                 \
  X(String, value, "[B")                                                                       \
  X(String, coder, "B")                                                                        \
  X(Thread, eetop, "J")                                                                        \
  X(Thread, threadStatus, "I")                                                                 \
  X(Thread, priority, "I")                                                                     \
  X(Thread, daemon, "Z")                                                                       \
  X(Thread, interrupted, "Z")                                                                  \
  X(Thread, stillborn, "Z", JDK_17)                                                            \
  X(Thread, name, "Ljava/lang/String;")                                                        \
  X(Thread, group, "Ljava/lang/ThreadGroup;")                                                  \
  X(Thread, stackSize, "J")                                                                    \
  X(Thread, tid, "J")                                                                          \
  X(Thread, contextClassLoader, "Ljava/lang/ClassLoader;")                                     \
  X(Thread, parkBlocker, "Ljava/lang/Object;")                                                 \
  X(Thread, inheritedAccessControlContext, "Ljava/security/AccessControlContext;", UNTIL_21)   \
  X(Thread, holder, "Ljava/lang/Thread$FieldHolder;", SINCE_21)                                \
  X(Thread, scopedValueBindings, "Ljava/lang/Object;", SINCE_21)                               \
  X(VirtualThread, state, "I", SINCE_21)                                                       \
  X(VirtualThread, cont, "Ljdk/internal/vm/Continuation;", SINCE_21)                           \
  X(VirtualThread, carrierThread, "Ljava/lang/Thread;", SINCE_21)                              \
  X(VirtualThread, onWaitingList, "Z", JDK_25)                                                 \
  X(VirtualThread, next, "Ljava/lang/VirtualThread;", JDK_25)                                  \
  X(VirtualThread, notified, "Z", JDK_25)                                                      \
  X(VirtualThread, timeout, "J", JDK_25)                                                       \
  X(Continuation, scope, "Ljdk/internal/vm/ContinuationScope;", SINCE_21)                      \
  X(Continuation, parent, "Ljdk/internal/vm/Continuation;", SINCE_21)                          \
  X(Continuation, tail, "Ljdk/internal/vm/StackChunk;", SINCE_21)                              \
  X(StackChunk, bottom, "I", SINCE_21)                                                         \
  X(ThreadSnapshot, carrierThread, "Ljava/lang/Thread;", JDK_25)                               \
  X(ThreadSnapshot, name, "Ljava/lang/String;", JDK_25)                                        \
  X(ThreadSnapshot, threadStatus, "I", JDK_25)                                                 \
  X(ThreadSnapshot, stackTrace, "[Ljava/lang/StackTraceElement;", JDK_25)                      \
  X(ThreadSnapshot, locks, "[Ljdk/internal/vm/ThreadSnapshot$ThreadLock;", JDK_25)             \
  X(ThreadSnapshot, blockerTypeOrdinal, "I", JDK_25)                                           \
  X(ThreadSnapshot, blockerObject, "Ljava/lang/Object;", JDK_25)                               \
  X(ThreadSnapshot$ThreadLock, depth, "I", JDK_25)                                             \
  X(ThreadSnapshot$ThreadLock, obj, "Ljava/lang/Object;", JDK_25)                              \
  X(Throwable, backtrace, "Ljava/lang/Object;")                                                \
  X(Throwable, depth, "I")                                                                     \
  X(Throwable, detailMessage, "Ljava/lang/String;")                                            \
  X(Throwable, cause, "Ljava/lang/Throwable;")                                                 \
  X(Throwable, stackTrace, "[Ljava/lang/StackTraceElement;")                                   \
  X(StackTraceElement, declaringClassObject, "Ljava/lang/Class;")                              \
  X(StackTraceElement, declaringClass, "Ljava/lang/String;")                                   \
  X(StackTraceElement, methodName, "Ljava/lang/String;")                                       \
  X(StackTraceElement, fileName, "Ljava/lang/String;")                                         \
  X(StackTraceElement, lineNumber, "I")                                                        \
  X(StackTraceElement, classLoaderName, "Ljava/lang/String;")                                  \
  X(StackTraceElement, moduleName, "Ljava/lang/String;")                                       \
  X(StackTraceElement, moduleVersion, "Ljava/lang/String;")                                    \
  X(StackFrameInfo, memberName, "Ljava/lang/Object;", UNTIL_21)                                \
  X(LiveStackFrameInfo, monitors, "[Ljava/lang/Object;", JDK_21)                               \
  X(StackFrameInfo, bci, "I")                                                                  \
  X(StackFrameInfo, name, "Ljava/lang/String;", JDK_25)                                        \
  X(StackFrameInfo, type, "Ljava/lang/Object;", JDK_25)                                        \
  X(ClassFrameInfo, classOrMemberName, "Ljava/lang/Object;", JDK_25)                           \
  X(ClassFrameInfo, flags, "I", JDK_25)                                                        \
  X(Module, name, "Ljava/lang/String;")                                                        \
  X(Module, loader, "Ljava/lang/ClassLoader;")                                                 \
  X(ClassLoader, parent, "Ljava/lang/ClassLoader;")                                            \
  X(ClassLoader, name, "Ljava/lang/String;")                                                   \
  X(ClassLoader, nameAndId, "Ljava/lang/String;")                                              \
  X(ClassLoader, unnamedModule, "Ljava/lang/Module;")                                          \
  X(ClassLoader, parallelLockMap, "Ljava/util/concurrent/ConcurrentHashMap;")                  \
  X(AssertionStatusDirectives, classes, "[Ljava/lang/String;")                                 \
  X(AssertionStatusDirectives, classEnabled, "[Z")                                             \
  X(AssertionStatusDirectives, packages, "[Ljava/lang/String;")                                \
  X(AssertionStatusDirectives, packageEnabled, "[Z")                                           \
  X(AssertionStatusDirectives, deflt, "Z")                                                     \
  X(Boolean, value, "Z")                                                                       \
  X(Character, value, "C")                                                                     \
  X(Float, value, "F")                                                                         \
  X(Double, value, "D")                                                                        \
  X(Byte, value, "B")                                                                          \
  X(Short, value, "S")                                                                         \
  X(Integer, value, "I")                                                                       \
  X(Long, value, "J")                                                                          \
  X(Reference, referent, "Ljava/lang/Object;")                                                 \
  X(Reference, discovered, "Ljava/lang/ref/Reference;")                                        \
  X(Reference, next, "Ljava/lang/ref/Reference;")                                              \
  X(SoftReference, timestamp, "J")                                                             \
  X(SoftReference, clock, "J")                                                                 \
  X(Field, clazz, "Ljava/lang/Class;")                                                         \
  X(Field, slot, "I")                                                                          \
  X(Field, name, "Ljava/lang/String;")                                                         \
  X(Field, type, "Ljava/lang/Class;")                                                          \
  X(Field, modifiers, "I")                                                                     \
  X(Field, trustedFinal, "Z")                                                                  \
  X(Field, signature, "Ljava/lang/String;")                                                    \
  X(Field, annotations, "[B")                                                                  \
  X(Method, clazz, "Ljava/lang/Class;")                                                        \
  X(Method, slot, "I")                                                                         \
  X(Method, parameterTypes, "[Ljava/lang/Class;")                                              \
  X(Method, exceptionTypes, "[Ljava/lang/Class;")                                              \
  X(Method, modifiers, "I")                                                                    \
  X(Method, signature, "Ljava/lang/String;")                                                   \
  X(Method, annotations, "[B")                                                                 \
  X(Method, parameterAnnotations, "[B")                                                        \
  X(Method, name, "Ljava/lang/String;")                                                        \
  X(Method, returnType, "Ljava/lang/Class;")                                                   \
  X(Method, annotationDefault, "[B")                                                           \
  X(Constructor, clazz, "Ljava/lang/Class;")                                                   \
  X(Constructor, slot, "I")                                                                    \
  X(Constructor, parameterTypes, "[Ljava/lang/Class;")                                         \
  X(Constructor, exceptionTypes, "[Ljava/lang/Class;")                                         \
  X(Constructor, modifiers, "I")                                                               \
  X(Constructor, signature, "Ljava/lang/String;")                                              \
  X(Constructor, annotations, "[B")                                                            \
  X(Constructor, parameterAnnotations, "[B")                                                   \
  X(Parameter, name, "Ljava/lang/String;")                                                     \
  X(Parameter, modifiers, "I")                                                                 \
  X(Parameter, executable, "Ljava/lang/reflect/Executable;")                                   \
  X(Parameter, index, "I")                                                                     \
  X(RecordComponent, clazz, "Ljava/lang/Class;")                                               \
  X(RecordComponent, name, "Ljava/lang/String;")                                               \
  X(RecordComponent, type, "Ljava/lang/Class;")                                                \
  X(RecordComponent, accessor, "Ljava/lang/reflect/Method;")                                   \
  X(RecordComponent, signature, "Ljava/lang/String;")                                          \
  X(RecordComponent, annotations, "[B")                                                        \
  X(RecordComponent, typeAnnotations, "[B")                                                    \
  X(ConstantPool, constantPoolOop, "Ljava/lang/Object;")                                       \
  X(MethodHandle, type, "Ljava/lang/invoke/MethodType;")                                       \
  X(MethodHandle, form, "Ljava/lang/invoke/LambdaForm;")                                       \
  X(LambdaForm, customized, "Ljava/lang/invoke/MethodHandle;")                                 \
  X(LambdaForm, vmentry, "Ljava/lang/invoke/MemberName;")                                      \
  X(MethodType, rtype, "Ljava/lang/Class;")                                                    \
  X(MethodType, ptypes, "[Ljava/lang/Class;")                                                  \
  X(NativeEntryPoint, downcallStubAddress, "J", SINCE_21)                                      \
  X(ABIDescriptor, arch, "Ljdk/internal/foreign/abi/Architecture;", SINCE_21)                  \
  X(ABIDescriptor, targetAddrStorage, "Ljdk/internal/foreign/abi/VMStorage;", SINCE_21)        \
  X(ABIDescriptor, retBufAddrStorage, "Ljdk/internal/foreign/abi/VMStorage;", SINCE_21)        \
  X(ABIDescriptor, capturedStateStorage, "Ljdk/internal/foreign/abi/VMStorage;", SINCE_21)     \
  X(VMStorage, type, "B", SINCE_21)                                                            \
  X(VMStorage, indexOrOffset, "I", SINCE_21)                                                   \
  X(UpcallLinker$CallRegs, argRegs, "[Ljdk/internal/foreign/abi/VMStorage;", SINCE_21)         \
  X(UpcallLinker$CallRegs, retRegs, "[Ljdk/internal/foreign/abi/VMStorage;", SINCE_21)         \
  X(CallSite, target, "Ljava/lang/invoke/MethodHandle;")                                       \
  X(MemberName, clazz, "Ljava/lang/Class;")                                                    \
  X(MemberName, name, "Ljava/lang/String;")                                                    \
  X(MemberName, type, "Ljava/lang/Object;")                                                    \
  X(MemberName, flags, "I")                                                                    \
  X(MemberName, method, "Ljava/lang/invoke/ResolvedMethodName;")                               \
  X(Buffer, address, "J")                                                                      \
  X(Buffer, capacity, "I")                                                                     \
  X(AbstractOwnableSynchronizer, exclusiveOwnerThread, "Ljava/lang/Thread;")                   \
  X(AccessControlContext, context, "[Ljava/security/ProtectionDomain;", UNTIL_21)              \
  X(AccessControlContext, privilegedContext, "Ljava/security/AccessControlContext;", UNTIL_21) \
  X(AccessControlContext, isPrivileged, "Z", UNTIL_21)                                         \
  X(AccessControlContext, isAuthorized, "Z", UNTIL_21)                                         \
  X(SHA, state, "[I")                                                                          \
  X(SHA2, state, "[I")                                                                         \
  X(SHA5, state, "[J")                                                                         \
  X(AESCrypt, K, "[I")                                                                         \
  X(FeedbackCipher, embeddedCipher, "Lcom/sun/crypto/provider/SymmetricCipher;")               \
  X(CipherBlockChaining, r, "[B")                                                              \
  X(CounterMode, counter, "[B")                                                                \
  X(CounterMode, encryptedCounter, "[B")                                                       \
  X(CounterMode, used, "I")                                                                    \
  X(UnsafeConstants, ADDRESS_SIZE0, "I")                                                       \
  X(UnsafeConstants, PAGE_SIZE, "I")                                                           \
  X(UnsafeConstants, BIG_ENDIAN, "Z")                                                          \
  X(UnsafeConstants, UNALIGNED_ACCESS, "Z")                                                    \
  X(ConcurrentHashMap, NCPU, "I")                                                              \
  X(ImmutableCollections, SALT32L, "J")                                                        \
  X(ImmutableCollections, REVERSE, "Z")                                                        \
  X(FileDescriptor, in, "Ljava/io/FileDescriptor;")                                            \
  X(FileDescriptor, out, "Ljava/io/FileDescriptor;")                                           \
  X(FileDescriptor, err, "Ljava/io/FileDescriptor;")                                           \
  X(FileDescriptor, append, "Z")                                                               \
  X(BootLoader, JAVA_HOME, "Ljava/lang/String;")                                               \
  X(BootLoader, NATIVE_LIBS, "Ljdk/internal/loader/NativeLibraries;")                          \
  X(NativeLibraries, libraries, "Ljava/util/Map;")                                             \
  X(NativeLibraries$NativeLibraryImpl, name, "Ljava/lang/String;")                             \
  X(NativeLibraries$NativeLibraryImpl, handle, "J")                                            \
  X(VM, initLevel, "I")                                                                        \
  X(VM, savedProps, "Ljava/util/Map;")                                                         \
  X(Terminator, handler, "Ljdk/internal/misc/Signal$Handler;")                                 \
  X(ThreadGroup, name, "Ljava/lang/String;")                                                   \
  X(ThreadGroup, parent, "Ljava/lang/ThreadGroup;")                                            \
  X(ThreadGroup, maxPriority, "I")                                                             \
  X(ThreadGroup, daemon, "Z")                                                                  \
  X(ThreadGroup, groups, "[Ljava/lang/ThreadGroup;")                                           \
  X(ThreadGroup, weaks, "[Ljava/lang/ref/WeakReference;", SINCE_21)                            \
  X(ThreadGroup, nthreads, "I", JDK_17)                                                        \
  X(ThreadGroup, nUnstartedThreads, "I", JDK_17)                                               \
  X(StaticProperty, JAVA_HOME, "Ljava/lang/String;")                                           \
  X(StaticProperty, USER_DIR, "Ljava/lang/String;")                                            \
  X(UnixPath, path, "[B")                                                                      \
  X(File, fs, "Ljava/io/FileSystem;")                                                          \
  X(UnixFileSystem, javaHome, "Ljava/lang/String;", JDK_17)                                    \
  X(UnixFileSystem, userDir, "Ljava/lang/String;")                                             \
  X(BuiltinClassLoader, ucp, "Ljdk/internal/loader/URLClassPath;")                             \
  X(ClassLoader, scl, "Ljava/lang/ClassLoader;")

/* Fields that the VM adds, and reflection does not show. The ints are MetaRefs. */
#define INJECTED_FIELDS(X)                                         \
  X(Class, vm_class, "I")                                          \
  X(Class, protection_domain, "Ljava/lang/Object;")                \
  X(Class, signers, "Ljava/lang/Object;", UNTIL_21)                \
  X(Class, constants, "Ljava/lang/Object;")                        \
  X(Class, array_mirror, "Ljava/lang/Object;")                     \
  X(ClassLoader, vm_root, "Ljava/lang/Object;")                    \
  X(ClassLoader, vm_loader, "I")                                   \
  X(Thread, vm_scoped_value_cache, "Ljava/lang/Object;", SINCE_21) \
  X(VirtualThread, vm_totals, "[J")                                \
  X(StackChunk, vm_frames, "Ljava/lang/Object;")                   \
  X(StackChunk, vm_locks, "Ljava/lang/Object;")                    \
  X(StackChunk, vm_monitor, "Ljava/lang/Object;")                  \
  X(StackChunk, vm_waiter, "J")                                    \
  X(StackChunk, vm_bank, "B")                                      \
  X(Module, vm_module, "I")                                        \
  X(CallSite, vm_number, "I")                                      \
  X(MemberName, vm_field, "I")                                     \
  X(ResolvedMethodName, vm_method, "I")                            \
  X(ResolvedMethodName, vm_holder, "Ljava/lang/Object;", UNTIL_21)

/* Fields that later JDKs keep in another place, or under another name.
 *
 *  the row above, the JDKs, and there its class, field and descriptor */
#define MOVED_FIELDS(X)                                                           \
  X(Thread_threadStatus, SINCE_21, Thread$FieldHolder, threadStatus, "I")         \
  X(Thread_priority, SINCE_21, Thread$FieldHolder, priority, "I")                 \
  X(Thread_daemon, SINCE_21, Thread$FieldHolder, daemon, "Z")                     \
  X(Thread_group, SINCE_21, Thread$FieldHolder, group, "Ljava/lang/ThreadGroup;") \
  X(Thread_stackSize, SINCE_21, Thread$FieldHolder, stackSize, "J")               \
  X(File_fs, SINCE_21, File, FS, "Ljava/io/FileSystem;")                          \
  X(ResolvedMethodName_vm_holder, JDK_25, ResolvedMethodName, vmholder, "Ljava/lang/Class;")
