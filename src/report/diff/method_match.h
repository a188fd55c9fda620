/* Pairs the methods of two versions of a program. Most are paired by name. But compilers number
 * lambdas and anonymous classes through a file, so that a new one renames all those after it. */
#pragma once

#include "report/profile/profile.h"

/* Maps from Method to Method. One that has no counterpart is not a key. */
typedef struct {
  GHashTable *old_of_new, *new_of_old;
} MethodMatch;

MethodMatch method_match(const Profile *old, const Profile *new);
void method_match_clear(MethodMatch *match);
