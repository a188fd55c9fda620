/* The file of -Xtally:schedule-report, by which the VM tells `tally explore` how a run ended. Its
 * first line has one of these words, a space, and the number of steps that the run took. Unless it
 * passed, the second line is the cause, as the end of a sentence, and any others say what the
 * threads did. */
#pragma once

#define SCHEDULE_PASSED "passed"
#define SCHEDULE_FAILED "failed"
#define SCHEDULE_STOPPED "stopped" /* at the limit of -Xtally:schedule-limit */
