/* Verification by type checking (JVMS 4.10.1), for class files of version 50 and later. The
 * verifier reads one class file and loads nothing. All that it needs to know about other classes it
 * asks of its caller, as a HierarchyQuery, and it asks each only once. */
#pragma once

#include "classfile/classfile.h"

enum { VERIFY_MIN_VERSION = 50 };

typedef enum QueryKind {
  /* Is `class_name` an interface, or else `other` or a superclass of it? Load them in that order,
   * and `other` only if need be. */
  QUERY_ACCEPTS,
  /* Has the class being verified a superclass called `class_name`? */
  QUERY_IS_SUPERCLASS,
  /* Does looking in the superclass `class_name` for the field or method `other`, with `descriptor`,
   * find one that is protected and declared in another run-time package? */
  QUERY_IS_PROTECTED,
} QueryKind;

/* Classes are named as the loader of the class being verified knows them, and are never arrays.
 * NULL stands for that class itself, which may be hidden. */
typedef struct HierarchyQuery {
  QueryKind kind;
  Symbol *class_name, *other, *descriptor;
} HierarchyQuery;

/* ANSWER_FAILED: a class could not be loaded, and whoever answered knows why. */
typedef enum QueryAnswer { ANSWER_NO, ANSWER_YES, ANSWER_FAILED } QueryAnswer;

typedef struct Hierarchy {
  QueryAnswer (*answer)(void *context, const HierarchyQuery *query);
  void *context;
} Hierarchy;

typedef enum Verdict {
  VERDICT_ACCEPTED,
  VERDICT_REJECTED,
  VERDICT_UNANSWERED, /* after ANSWER_FAILED */
} Verdict;

typedef struct Verification {
  Hierarchy hierarchy;
  bool is_hidden;
  ClassFileError error; /* set on rejection: a VerifyError or a ClassFormatError */
} Verification;

/* `file` has passed the format check. Holds no lock while it asks. */
Verdict verify_class(const ClassFile *file, Verification *verification);
