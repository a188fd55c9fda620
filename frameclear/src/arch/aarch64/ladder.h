#ifndef FRAMECLEAR_LADDER_H
#define FRAMECLEAR_LADDER_H

#define LADDER_RUNGS 32 /* as far as the offset of stp reaches */

#endif
