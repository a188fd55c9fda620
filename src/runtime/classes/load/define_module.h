/* Modules and run-time packages (JVMS 5.3.6). Package names have slashes. */
#pragma once

#include "runtime/metadata/class.h"

/* An array is in its element's module, and a primitive in java.base. */
Module *class_module(const Class *class);
/* NULL for an unnamed module. */
const Symbol *module_name(const Module *module);
/* NULL if it has none. */
const Symbol *module_version(const Module *module);
/* The java.lang.Module; NULL while the JDK has not defined it yet. */
Object *module_object(const Module *module);
bool module_reads(const Module *module, const Module *other);
bool package_is_exported(const Package *package, const Module *to);

/* The stock JVM's wording, for messages. */
Name loader_describe(const Loader *loader); /* 'app'; 'bootstrap'; my.Loader @1b6d3586 */
/* "java.lang.String is in module java.base of loader 'bootstrap'" */
Name class_describe_place(const Class *class);
/* "A and B are in unnamed module of loader 'app'", or the place of each with "; " between. */
Name class_describe_places(const Class *a, const Class *b);

/* What the JDK's Module class tells the VM. The objects are Modules and Strings, and may be null.
 * Package names have dots here. */
void module_define(Thread *thread, Object *module, bool is_open, Object *version, Object *location,
                   Object *package_names);
void module_define_boot_unnamed(Thread *thread, Object *module);
/* A null `to` stands for all unnamed modules. */
void module_add_reads(Thread *thread, Object *from, Object *to);

typedef enum ExportTarget { EXPORT_TO_ONE, EXPORT_TO_ALL, EXPORT_TO_ALL_UNNAMED } ExportTarget;

void module_add_exports(Thread *thread, Object *from, Object *package_name, ExportTarget target,
                        Object *to);

/* Where the boot loader found a package's classes, or NULL if it has loaded none. */
const Symbol *boot_package_location(const Symbol *package_name);
/* The names of all such packages, as a String[]. */
Object *boot_package_names(Thread *thread);
