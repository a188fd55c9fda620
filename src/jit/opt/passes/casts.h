/* A part of the last simplify, when no node needs a proof any more. */
#pragma once

#include "jit/opt/fold/cursor.h"

/* The cursor is just before the guard `cast`, which may be any. Its test is left to be folded. */
void strengthen_cast(Cursor *at, Node *cast);
