/* Makes jlink put Tally into its images, when it runs from a home of Tally's. Otherwise they would
 * get the HotSpot of the JDK's java.base module. A plugin does that (java/jlink/), and as jlink
 * takes no plugins from outside its module, the VM defines the class there. */
#include "base/options.h"
#include "jdk/entry.h"
#include "runtime/class_loading.h"
#include "runtime/classes/find/path_files.h"
#include "runtime/classes/load/define.h"
#include "runtime/classes/load/origins.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/native.h"
#include "snapshot/cache.h"

#define PACKAGE "jdk/tools/jlink/internal/"

static Class *define_plugin(Thread *thread, const Class *neighbour) {
  char *folder = cache_installed_file("jlink");
  PathFile file = folder_read(folder, PACKAGE "TallyPlugin.class");
  if (!file.bytes) fatal("the installation is incomplete: %s has no plugin for jlink", folder);
  ClassSource source = {.name = PACKAGE "TallyPlugin",
                        .bytes = file.bytes,
                        .length = file.length,
                        .protection_domain = class_domain(thread, neighbour)};
  Class *plugin =
      exception_pending(thread) ? NULL : loader_define(thread, neighbour->loader, source);
  free(file.bytes);
  free(folder);
  return plugin;
}

void native_tool_class_initialized(Thread *thread, const Class *class) {
  if (!options.jlink || strcmp(class->name->text, PACKAGE "PluginRepository") != 0) return;
  Class *plugin = define_plugin(thread, class);
  if (!plugin || !class_initialize(thread, plugin)) return;
  char *command = cache_installed_command();
  Value path = object_value(native_platform_string(thread, command));
  free(command);
  Method *method =
      class_declared_method(plugin, SYMBOL("register"), SYMBOL("(Ljava/lang/String;)V"));
  if (path.object) execution_call(thread, method, &path);
}
