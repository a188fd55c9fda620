/* What the rest of the VM asks of the model machine. None of this collects or throws. */
#pragma once

#include "counters/machine/machine.h"
#include "runtime/thread.h"

/* Switches on the machine in a flat bank that is all zero. */
void probes_begin(uint64_t *flat_bank, bool is_program, uint32_t seed);
/* Makes that machine forget all that it has seen, if it is switched on. */
void probes_forget(uint64_t *flat_bank);

/* The slow paths of probes, which compiled code calls. `bank` has the method's counters. */
void probe_escape(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, Object *object);
void probe_object(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, Object *object);
void probe_element(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, Object *array,
                   uintptr_t index);
void probe_lock(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, const uintptr_t *lock_top);
void probe_branch(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, uint32_t way);
/* The call's arguments lie in a baseline frame, downward from `fp` plus `offset`. */
void probe_bulk(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, const char *fp,
                int32_t offset);
void probe_dispatch(uint64_t *flat_bank, const Probe *probe, uint64_t *bank, const char *fp,
                    int32_t offset);
