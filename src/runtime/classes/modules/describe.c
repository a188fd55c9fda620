/* Words for loaders and modules in messages. */
#include "runtime/classes/modules/describe.h"

#include "runtime/classes/modules/packages.h"
#include "runtime/known/known.h"
#include "runtime/objects/strings.h"

Name loader_describe(const Loader *loader) {
  const Object *object = loader_object(loader);
  if (!object) return (Name){"'bootstrap'"};
  const Object *name_and_id = known_get(object, KNOWN_ClassLoader_nameAndId);
  if (!name_and_id) return class_java_name(object_class(object));
  char *text = string_to_text(name_and_id);
  Name name = name_format("%s", text);
  free(text);
  return name;
}

/* The versions of the JDK's own modules are left out. */
static Name describe_module(const Module *module) {
  Name loader = loader_describe(module->loader);
  if (!module->name) return name_format("unnamed module of loader %s", loader.text);
  const char *version = module->version && !module_is_in_image(module) ? module->version->text : "";
  return name_format("module %s%s%s of loader %s", module->name->text, *version ? "@" : "", version,
                     loader.text);
}

Name class_describe_place(const Class *class) {
  return name_format("%s is in %s", class_java_name(class).text,
                     describe_module(class_module(class)).text);
}

Name class_describe_places(const Class *a, const Class *b) {
  if (class_module(a) != class_module(b))
    return name_format("%s; %s", class_describe_place(a).text, class_describe_place(b).text);
  return name_format("%s and %s are in %s", class_java_name(a).text, class_java_name(b).text,
                     describe_module(class_module(a)).text);
}

Name name_place_and_parent(const Class *class) {
  const Loader *loader = class->loader;
  if (loader_is_built_in(loader)) return class_describe_place(class);
  return name_format("%s, parent loader %s", class_describe_place(class).text,
                     loader_describe(loader->parent).text);
}
