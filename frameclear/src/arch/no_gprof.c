/* One command that both compiles and links passes -pg to the link too, whose start-up file then
 * starts gprof's timer and writes gmon.out at exit. These take the place of libc's functions for
 * that. They are not needed, and not linked, otherwise. */
#include <stdint.h>

void start_gprof(uintptr_t low, uintptr_t high) __asm__("__monstartup");
void finish_gprof(void) __asm__("_mcleanup");

void start_gprof(uintptr_t low, uintptr_t high) {
  (void)low;
  (void)high;
}

void finish_gprof(void) {}
