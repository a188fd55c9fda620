/* Proves that a method's use of monitors is balanced (structured locking, JVMS 2.11.10), so that
 * its compiled code need not check that. It reads only the bytecode. */
#pragma once

#include "classfile/classfile.h"

/* True if, on every path, each monitorexit leaves the monitor that the method entered last, and the
 * method ends, by a return or an exception, with none still held. It proves that for the code that
 * compilers make of `synchronized`, and answers false for whatever it cannot prove. */
bool monitors_are_balanced(const Bytecode *code);
