/* Writes how often the program paid each price of the model machine, as named counters. */
#pragma once

#include "counters/profile/profile_writer.h"
#include "counters/table/counter_table.h"

void cost_items_write(ProfileWriter *writer, const CounterTable *table);
