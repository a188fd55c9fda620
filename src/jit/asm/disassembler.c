/* Opens Capstone on first use, and decodes instructions with it. */
#include "jit/asm/disassembler.h"

#include "jit/asm/target.h"

#include <capstone/capstone.h>
#include <dlfcn.h>

#define TEXT_OF(number) #number
#define CAPSTONE_LIBRARY(major) "libcapstone.so." TEXT_OF(major)
#define CAPSTONE(function) ((__typeof__(function) *)capstone_symbol(#function))

static Mutex lock; /* guards what follows */
static csh handle;
static cs_insn *decoded;
static __typeof__(cs_disasm_iter) *decode_next;

static void *capstone_symbol(const char *name) {
  static void *library;
  if (!library) library = dlopen(CAPSTONE_LIBRARY(CS_API_MAJOR), RTLD_NOW);
  void *symbol = library ? dlsym(library, name) : NULL;
  if (!symbol) fatal("printing or counting machine instructions needs Capstone: %s", dlerror());
  return symbol;
}

static void open_capstone(void) {
  if (CAPSTONE(cs_open)(target.disassembler_arch, target.disassembler_mode, &handle) != CS_ERR_OK)
    fatal("this Capstone does not know the processor");
  CAPSTONE(cs_option)(handle, CS_OPT_SKIPDATA, CS_OPT_ON);
  decoded = CAPSTONE(cs_malloc)(handle);
  decode_next = CAPSTONE(cs_disasm_iter);
}

void disassemble(const uint8_t *code, uint32_t size_bytes,
                 bool (*visit)(const MachineInstruction *instruction, void *context),
                 void *context) {
  mutex_lock(&lock);
  if (!decoded) open_capstone();
  size_t left_bytes = size_bytes;
  for (uint64_t offset = 0; decode_next(handle, &code, &left_bytes, &offset, decoded);) {
    MachineInstruction instruction = {(uint32_t)decoded->address, decoded->size, decoded->mnemonic,
                                      decoded->op_str};
    if (!visit(&instruction, context)) break;
  }
  mutex_unlock(&lock);
}
