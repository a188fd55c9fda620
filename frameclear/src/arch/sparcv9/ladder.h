#ifndef FRAMECLEAR_LADDER_H
#define FRAMECLEAR_LADDER_H

#define LADDER_RUNGS 128 /* well within a page, so it cannot step over a guard */

#endif
