/* What the stubs of downcalls and upcalls have in common: sharing, and the return buffer. */
#include "jit/foreign/foreign_call.h"

#include "base/stats.h"
#include "jit/asm/convention.h"
#include "jit/code/print.h"

STAT(foreign_stubs, "code", "stubs for foreign calls");

static Mutex stubs_lock = MUTEX(COMPILATION);

enum { STORAGE_TEXT_BYTES = sizeof " 0:4294967295" };

static char *write_storages(char *out, const Storage *storages, uint32_t count) {
  for (const Storage *it = storages; it < storages + count; it++)
    out += snprintf(out, STORAGE_TEXT_BYTES, " %u:%u", it->kind, it->place);
  return out;
}

/* A text that differs between any two calls that need different stubs. */
static Symbol *key_of(const ForeignCall *call) {
  uint32_t parameter_count = signature_of(call->descriptor)->parameter_count;
  char *text =
      checked_calloc(call->descriptor->length + sizeof "!" +
                         (size_t)(parameter_count + call->result_count) * STORAGE_TEXT_BYTES,
                     1);
  char *end = stpcpy(stpcpy(text, call->descriptor->text), call->is_critical ? "!" : "");
  end = write_storages(end, call->parameters, parameter_count);
  end = write_storages(end, call->results, call->result_count);
  Symbol *key = symbol_intern(text, (size_t)(end - text));
  free(text);
  return key;
}

const Code *foreign_stub_for(const ForeignCall *call, Map *stubs_made, StubCompiler *compile,
                             const void *context) {
  DOES_NOT_COLLECT;
  Symbol *key = key_of(call);
  mutex_lock(&stubs_lock);
  Code *code = map_get(stubs_made, key);
  if (!code && (code = compile(call, context))) {
    map_put(stubs_made, &immortal_arena, key, code);
    stat_add(&foreign_stubs, 1);
    print_code(code, "");
  }
  mutex_unlock(&stubs_lock);
  return code;
}

void emit_return_buffer(Masm *m, const ForeignCall *call, Address buffer, bool is_load) {
  for (uint32_t i = 0; i < call->result_count; i++) {
    Reg reg = (Reg)call->results[i].place;
    emit_transfer(m, is_load, reg_is_float(reg) ? TYPE_DOUBLE : TYPE_WORD, reg, buffer);
    buffer.offset += reg_is_float(reg) ? VECTOR_STORAGE_BYTES : WORD_BYTES;
  }
}
