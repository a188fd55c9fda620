#include "generated_code.h"

#include "jit/backend/backend.h"
#include "jit/opt/passes/passes.h"

#include <setjmp.h>

#include <cmocka.h>

void generated_code_init(void) {
  ir_reader_init();
  execution_init();
  execution_bootstrap();
  execution_attach(current_thread);
}

const Code *compile_text(const char *text, void (*pass)(Graph *graph)) {
  Compilation *c = ir_read(text);
  if (pass) pass(&c->graph);
  simplify_and_lower(&c->graph);
  FOR_EACH_GRAPH_NODE(node, &c->graph) node->block->state = NULL;
  finish_graph(&c->graph);
  const char *failure = NULL;
  const Code *code = backend_compile(&c->graph, NULL, &failure);
  if (!code) fail_msg("%s", failure);
  ir_free(c);
  return code;
}

int64_t run_code(const Code *code, int64_t first, int64_t second, int64_t third) {
  test_class.method->entry = code->instructions;
  CallImage image = {.method = test_class.method,
                     .registers.general = {(uintptr_t)first, (uintptr_t)second, (uintptr_t)third}};
  stubs.call_java(current_thread, &image);
  return (int64_t)image.registers.general[0];
}
