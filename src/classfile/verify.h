/* Verification by type checking (JVMS 4.10.1), for class files of version 50 and later.
 *
 * All that the verifier needs to know about other classes, it asks as questions. Its verdict
 * depends on nothing but the class's bytes and the answers, so whoever has kept those need not
 * verify the same bytes again, only ask again. */
#pragma once

#include "classfile/classfile.h"

enum { VERIFY_MIN_VERSION = 50 };

typedef enum QuestionKind {
  /* Is `class_name` an interface, or else `other` or a superclass of it? Load them in that order,
   * and `other` only if need be. */
  QUESTION_ACCEPTS,
  /* Has the class being verified a superclass called `class_name`? */
  QUESTION_IS_SUPERCLASS,
  /* Does looking in the superclass `class_name` for the field or method `other`, with `descriptor`,
   * find one that is protected and declared in another run-time package? */
  QUESTION_IS_PROTECTED,
} QuestionKind;

/* Classes are named as the loader of the class being verified knows them, and are never arrays.
 * NULL stands for that class itself, which may be hidden. */
typedef struct Question {
  QuestionKind kind;
  Symbol *class_name, *other, *descriptor;
} Question;

/* ANSWER_FAILED: a class could not be loaded, and whoever answered knows why. */
typedef enum Answer { ANSWER_NO, ANSWER_YES, ANSWER_FAILED } Answer;

typedef struct Hierarchy {
  Answer (*answer)(void *context, const Question *question);
  void *context;
} Hierarchy;

/* A Question and its answer, in less room. */
typedef struct Constraint {
  MetaRef class_name, other, descriptor;
  uint8_t kind, answer;
} Constraint;

/* In the order in which they were first asked. */
typedef struct Constraints {
  uint32_t count;
  Constraint items[];
} Constraints;

typedef enum Verdict {
  VERDICT_ACCEPTED,
  VERDICT_REJECTED,
  VERDICT_UNANSWERED, /* after ANSWER_FAILED */
} Verdict;

typedef struct Verification {
  Hierarchy hierarchy;
  bool is_hidden;
  MetaArena *constraints_home;    /* NULL if they are not wanted */
  const Constraints *constraints; /* set on acceptance */
  ClassFileError error;           /* set on rejection: a VerifyError or a ClassFormatError */
} Verification;

/* `file` has passed the format check. Holds no lock while it asks. */
Verdict verify_class(const ClassFile *file, Verification *verification);

/* Asks again, and so loads the classes that verifying would. VERDICT_REJECTED says only that an
 * answer has changed, and that the class has to be verified anew. */
Verdict verify_recheck(const Constraints *constraints, Hierarchy hierarchy);
