/* How java.lang.Module builds the VM's copy of the module graph (JVMS 5.3.6), which
 * modules/packages.h then consults. The objects are Modules and Strings, and may be null. Package
 * names have dots here. */
#pragma once

#include "runtime/runtime.h"

void module_define(Thread *thread, Object *module, bool is_open, Object *version, Object *location,
                   Object *package_names);
void module_define_boot_unnamed(Thread *thread, Object *module);
/* A null `to` stands for all unnamed modules. */
void module_add_reads(Thread *thread, Object *from, Object *to);

typedef enum ExportTarget { EXPORT_TO_ONE, EXPORT_TO_ALL, EXPORT_TO_ALL_UNNAMED } ExportTarget;

void module_add_exports(Thread *thread, Object *from, Object *package_name, ExportTarget target,
                        Object *to);
