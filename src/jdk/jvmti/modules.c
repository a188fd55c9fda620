/* JVMTI's functions on modules. The JDK's Java code makes the changes, and tells the VM of them. */
#include "jdk/jvmti/environment.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/modules/packages.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/strings.h"

typedef struct ModuleList {
  Thread *thread;
  Scratch handles;
} ModuleList;

static void add_module(ModuleList *list, const Module *module) {
  Object *object = module_object(module);
  if (object)
    *(jobject *)scratch_push(&list->handles, sizeof(jobject)) = to_jni(list->thread, object);
}

static void add_modules_of(Loader *loader, void *list) {
  void *name = NULL, *module = NULL;
  for (uint32_t at = 0; map_next(&loader->modules, &at, &name, &module);) add_module(list, module);
  add_module(list, &loader->unnamed);
}

static jvmtiError JNICALL GetAllModules(jvmtiEnv *env, jint *count, jobject **modules) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(count && modules, NULL_POINTER);
  ModuleList list = {.thread = thread};
  mutex_lock(&loading_lock);
  loader_visit_loaders(add_modules_of, &list);
  mutex_unlock(&loading_lock);
  *count = (jint)list.handles.count;
  *modules = list.handles.items;
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetNamedModule(jvmtiEnv *env, jobject class_loader,
                                         const char *package_name, jobject *module) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(package_name && module, NULL_POINTER);
  Object *object = from_jni(class_loader);
  RETURN_UNLESS(!object || known_is_instance(object, KNOWN_ClassLoader), ILLEGAL_ARGUMENT);
  const Loader *loader = loader_of(thread, object);
  RETURN_UNLESS(loader, OUT_OF_MEMORY);
  const Symbol *name = symbol_find(package_name, strlen(package_name));
  const Package *package = name ? map_get(&loader->packages, name) : NULL;
  *module =
      package && package->module->name ? to_jni(thread, module_object(package->module)) : NULL;
  return JVMTI_ERROR_NONE;
}

static jvmtiError check_module(jobject handle) {
  RETURN_UNLESS(handle, NULL_POINTER);
  RETURN_UNLESS(known_is_instance(from_jni(handle), KNOWN_Module), INVALID_MODULE);
  return JVMTI_ERROR_NONE;
}

static jvmtiError check_service(jclass handle) {
  RETURN_UNLESS(handle, NULL_POINTER);
  Class *class = NULL;
  RETURN_IF_ERROR(jvmti_class(handle, &class));
  RETURN_UNLESS(!class_is_primitive(class), INVALID_CLASS);
  return JVMTI_ERROR_NONE;
}

/* What the Java code has made of a change. */
static jvmtiError outcome(const Thread *thread) {
  RETURN_UNLESS(!known_is_instance(thread->exception, KNOWN_IllegalArgumentException),
                ILLEGAL_ARGUMENT);
  RETURN_UNLESS(!exception_pending(thread), INTERNAL);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL AddModuleReads(jvmtiEnv *env, jobject module, jobject other) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_IF_ERROR(check_module(module));
  RETURN_IF_ERROR(check_module(other));
  known_call(thread, KNOWN_Modules_addReads, from_jni(module), from_jni(other));
  return outcome(thread);
}

static jvmtiError share_package(jvmtiEnv *env, KnownMethod how, jobject module,
                                const char *package_name, jobject other) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(package_name, NULL_POINTER);
  RETURN_IF_ERROR(check_module(module));
  RETURN_IF_ERROR(check_module(other));
  Object *name = string_from_text(thread, package_name);
  RETURN_UNLESS(name, OUT_OF_MEMORY);
  known_call(thread, how, from_jni(module), name, from_jni(other));
  return outcome(thread);
}

static jvmtiError JNICALL AddModuleExports(jvmtiEnv *env, jobject module, const char *package_name,
                                           jobject other) {
  return share_package(env, KNOWN_Modules_addExports, module, package_name, other);
}

static jvmtiError JNICALL AddModuleOpens(jvmtiEnv *env, jobject module, const char *package_name,
                                         jobject other) {
  return share_package(env, KNOWN_Modules_addOpens, module, package_name, other);
}

static jvmtiError JNICALL AddModuleUses(jvmtiEnv *env, jobject module, jclass service) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_IF_ERROR(check_module(module));
  RETURN_IF_ERROR(check_service(service));
  known_call(thread, KNOWN_Modules_addUses, from_jni(module), from_jni(service));
  return outcome(thread);
}

static jvmtiError JNICALL AddModuleProvides(jvmtiEnv *env, jobject module, jclass service,
                                            jclass provider) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_IF_ERROR(check_module(module));
  RETURN_IF_ERROR(check_service(service));
  RETURN_IF_ERROR(check_service(provider));
  known_call(thread, KNOWN_Modules_addProvides, from_jni(module), from_jni(service),
             from_jni(provider));
  return outcome(thread);
}

static jvmtiError JNICALL IsModifiableModule(jvmtiEnv *env, jobject module, jboolean *result) {
  ENTER_JVMTI(thread, env, IN_LIVE);
  RETURN_UNLESS(result, NULL_POINTER);
  RETURN_IF_ERROR(check_module(module));
  *result = true;
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  part->table->GetAllModules = GetAllModules;
  part->table->GetNamedModule = GetNamedModule;
  part->table->AddModuleReads = AddModuleReads;
  part->table->AddModuleExports = AddModuleExports;
  part->table->AddModuleOpens = AddModuleOpens;
  part->table->AddModuleUses = AddModuleUses;
  part->table->AddModuleProvides = AddModuleProvides;
  part->table->IsModifiableModule = IsModifiableModule;
}
