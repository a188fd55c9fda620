#include "jit/print.h"

#include "base/options.h"
#include "classfile/disassemble.h"
#include "jit/method_state.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define TEXT_OF(number) #number
#define CAPSTONE_LIBRARY(major) "libcapstone.so." TEXT_OF(major)
#define CAPSTONE(function) ((__typeof__(function) *)capstone_symbol(#function))

static Mutex print_lock;

static void *capstone_symbol(const char *name) {
  static void *library;
  if (!library) library = dlopen(CAPSTONE_LIBRARY(CS_API_MAJOR), RTLD_NOW);
  void *symbol = library ? dlsym(library, name) : NULL;
  if (!symbol) fatal("-Xtally:print=code needs Capstone: %s", dlerror());
  return symbol;
}

/* Instructions are shown at their offsets, so that two runs can be compared. */
static void print_instructions(FILE *out, const Code *code) {
  csh handle = 0;
  if (CAPSTONE(cs_open)(target.disassembler_arch, target.disassembler_mode, &handle) != CS_ERR_OK) {
    fatal("-Xtally:print=code: this Capstone does not know the processor");
  }
  CAPSTONE(cs_option)(handle, CS_OPT_SKIPDATA, CS_OPT_ON);
  cs_insn *list = NULL;
  size_t count = CAPSTONE(cs_disasm)(handle, code->instructions, code->instruction_bytes, 0, 0, &list);
  const Site *site = code_sites(code);
  const Site *end = site + code->site_count;
  for (size_t i = 0; i < count; i++) {
    fprintf(out, "  %5x  %-8s %s", (unsigned)list[i].address, list[i].mnemonic, list[i].op_str);
    for (; site < end && site->offset <= list[i].address + list[i].size; site++) {
      fprintf(out, "  ; bci %u", site->bci);
    }
    fputc('\n', out);
  }
  CAPSTONE(cs_free)(list, count);
  CAPSTONE(cs_close)(&handle);
}

static bool begin(const char *what, const Method *method) {
  if (!options_prints(what, method->holder->name->text, method->name->text)) return false;
  printf("%s of %s\n", what, method_full_name(method).text);
  return true;
}

static void print_method(const Code *code) {
  const Method *method = code->method;
  if (code->kind == CODE_BASELINE) {
    MethodState *state = method_state(method);
    if (begin("bytecode", method)) bytecode_print(stdout, &state->bytecode);
    if (begin("maps", method)) {
      ClassFileError error;
      const RefMaps *maps = method_maps(method, state, &error);
      maps ? refmap_print(stdout, maps) : (void)puts(error.message);
    }
  }
  if (begin("code", method)) print_instructions(stdout, code);
  fflush(stdout);
}

static void add_to_perf_map(const Code *code) {
  static int map = -1;
  if (map < 0) {
    char *path = checked_format("/tmp/perf-%d.map", (int)getpid());
    map = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (map < 0) fatal("-Xtally:perf-map: cannot write %s: %m", path);
    free(path);
  }
  dprintf(map, "%x %x %s\n", meta_ref(code->instructions), code->instruction_bytes,
          code->method ? method_full_name(code->method).text : "stubs");
}

void print_code(const Code *code) {
  if (!options.perf_map && !options.print) return;
  mutex_lock(&print_lock);
  if (options.perf_map) add_to_perf_map(code);
  if (code->method) print_method(code);
  mutex_unlock(&print_lock);
}
