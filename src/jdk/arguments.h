/* The VM's options: java's, HotSpot's and Tally's own. docs/command-line.md lists them. */
#pragma once

#include "base/arena.h"
#include "heap/heap.h"

#include <jni.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct Property {
  const char *key;
  const char *value;
} Property;

typedef LIST(const char *) Words;

/* What is not applied to another module's settings while the options are read. */
typedef struct VmArguments {
  Arena arena;               /* holds all the text; never freed */
  Words given;               /* as RuntimeMXBean.getInputArguments reports them */
  LIST(Property) properties; /* of several with one key, the last counts */
  Words patches;             /* of --patch-module */
  const char *boot_append_path;
  HeapSettings heap;
  bool reduce_signals;
  bool ignore_explicit_gc;
  bool keep_file_limit;
  bool plain_null_messages;
  /* An embedder's replacements for C's functions. */
  jint (*vfprintf_hook)(FILE *stream, const char *format, va_list arguments);
  void (*exit_hook)(jint status);
  void (*abort_hook)(void);
} VmArguments;

/* Constant once the VM runs. */
extern VmArguments vm_arguments;

/* Reads the options given, and those of the environment. Says on standard error what is wrong. */
bool arguments_parse(const JavaVMInitArgs *given);
/* The value of a -D option, or NULL. */
const char *arguments_property(const char *key);
void arguments_set_property(const char *key, const char *value);
/* Removes the properties that stand for module options. */
void arguments_forget_module_options(void);
/* An empty one means the working folder, unless a module is being run: then this is NULL. */
const char *arguments_class_path(void);
