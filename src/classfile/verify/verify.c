/* Verifies a class method by method, checks exception handlers, and reports errors. */
#include "base/stats.h"
#include "classfile/analysis/flow.h"
#include "classfile/format.h"
#include "classfile/verify/verifier.h"

STAT(classes_verified, "verifier", "classes type-checked");
STAT(bytecode_bytes, "verifier", "bytes of bytecode");

enum { MAX_STEPS = 16 << 20, MAX_BYTES = 128 << 20, MAX_HEADLINE_BYTES = 256 };

/* ---- Errors ---- */

bool verify_fail(Verifier *v, const char *format, ...) {
  if (v->verdict != VERDICT_ACCEPTED) return false; /* the first failure stands */
  v->verdict = VERDICT_REJECTED;
  char headline[MAX_HEADLINE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(headline, sizeof headline, format, arguments);
  va_end(arguments);
  const MethodCheck *m = &v->method;
  return classfile_fail(
      &v->request->error, VERIFY_ERROR,
      "%s\nException Details:\n  Location:\n    " BYTECODE_NAME_FORMAT " @%u: %s\n%s%s%s", headline,
      BYTECODE_NAME(&m->code), m->bci, opcode_name(m->code.bytes[m->bci]),
      v->reason ? "  Reason:\n    " : "", v->reason ? v->reason : "", v->reason ? "\n" : "");
}

bool verify_fail_format(Verifier *v, const char *fault) {
  v->verdict = VERDICT_REJECTED;
  return classfile_fail(&v->request->error, CLASS_FORMAT_ERROR,
                        "%s in method " BYTECODE_NAME_FORMAT, fault,
                        BYTECODE_NAME(&v->method.code));
}

bool verify_is_within_limit(Verifier *v) {
  const MethodCheck *m = &v->method;
  return (m->space.steps <= MAX_STEPS && m->arena.total_bytes <= MAX_BYTES) ||
         verify_fail(v, "Method is too complex: verifying it takes more than %u steps or %u MB",
                     MAX_STEPS, MAX_BYTES >> 20);
}

/* ---- The method's layout ---- */

static bool find_instructions(Verifier *v) {
  MethodCheck *m = &v->method;
  const Bytecode *code = &m->code;
  m->bci_info = ARENA_NEW(&m->arena, BciInfo, code->length + 1);
  for (m->bci = 0; m->bci < code->length; m->bci += instruction_length(code->bytes, m->bci)) {
    if (!instruction_fits(code->bytes, code->length, m->bci))
      return verify_fail(v, "Bad instruction");
    m->bci_info[m->bci].is_instruction = true;
  }
  m->bci = 0;
  return true;
}

static bool check_start(Verifier *v, uint32_t bci, const char *what) {
  const MethodCheck *m = &v->method;
  return (bci < m->code.length && m->bci_info[bci].is_instruction) ||
         verify_fail_format(v, arena_format(&v->arena, "Illegal %s %u", what, bci));
}

static bool check_end(Verifier *v, uint32_t bci, const char *what) {
  return bci == v->method.code.length || check_start(v, bci, what);
}

static bool check_variable_tables(Verifier *v) {
  const Bytecode *code = &v->method.code;
  AttributeCursor cursor = classfile_attributes(v->file, code->attributes);
  for (Attribute table;
       (table = classfile_next_attribute(v->file, &cursor, "LocalVariableTable")).bytes;) {
    for (const uint8_t *row = table.bytes + 2; row < table.bytes + table.length; row += 10) {
      if (!check_start(v, read_u16(row), "local variable table start_pc") ||
          !check_end(v, read_u16(row) + read_u16(row + 2), "local variable table length"))
        return false;
    }
  }
  return true;
}

/* ---- Handlers ---- */

static VType caught_type(const Verifier *v, Handler handler) {
  return handler.catch_type ? vtype_of_class(v, handler.catch_type)
                            : vtype_named(SYMBOL("java/lang/Throwable"));
}

static bool check_exception_table(Verifier *v) {
  MethodCheck *m = &v->method;
  m->next_handlers = ARENA_NEW(&m->arena, uint16_t, m->code.handler_count);
  for (uint32_t row = 0; row < m->code.handler_count; row++) {
    Handler handler = bytecode_handler(&m->code, row);
    if (!check_start(v, handler.start, "exception table start_pc") ||
        !check_end(v, handler.end, "exception table end_pc") ||
        !check_start(v, handler.target, "exception table handler_pc"))
      return false;
    if (!vtype_accepts(v, vtype_named(SYMBOL("java/lang/Throwable")), caught_type(v, handler))) {
      m->bci = handler.target;
      return verify_fail(v, "Catch type is not a subclass of Throwable in exception handler %u",
                         handler.target);
    }
  }
  for (uint32_t row = m->code.handler_count; row-- > 0;) {
    BciInfo *start = &m->bci_info[bytecode_handler(&m->code, row).start];
    m->next_handlers[row] = start->first_handler;
    start->first_handler = (uint16_t)(row + 1); /* a list of the rows that start here; 0 ends it */
  }
  return true;
}

static bool check_handler(Verifier *v, Handler handler) {
  const TypeFrame *target = stack_map_at_target(v, handler.target);
  VType exception = caught_type(v, handler);
  TypeFrame thrown = v->method.checked; /* the locals that verify_handlers is checking */
  thrown.stack = &exception;
  thrown.depth = 1;
  if (v->method.code.max_stack == 0) return verify_fail(v, "Operand stack overflow");
  return target && (stack_map_accepts(v, target, &thrown) ||
                    verify_fail(v, "Stack map does not match the one at exception handler %u",
                                handler.target));
}

/* A handler is checked when its range starts, and again only when the locals have changed. */
bool verify_handlers(Verifier *v, bool is_this_uninitialized) {
  MethodCheck *m = &v->method;
  if (m->open_handlers.count == 0) return true;
  if (m->frame.locals != m->checked.locals ||
      is_this_uninitialized != m->checked.is_this_uninitialized) {
    m->checked = (TypeFrame){m->frame.locals, .is_this_uninitialized = is_this_uninitialized};
    m->checked_handler_count = 0;
    locals_freeze(&m->space);
  }
  uint32_t kept = m->checked_handler_count;
  for (uint32_t i = kept; i < m->open_handlers.count; i++) {
    Handler handler = bytecode_handler(&m->code, m->open_handlers.items[i]);
    if (handler.end <= m->bci) continue;
    if (!check_handler(v, handler)) return false;
    m->open_handlers.items[kept++] = m->open_handlers.items[i];
  }
  m->open_handlers.count = m->checked_handler_count = kept;
  return true;
}

/* ---- Methods ---- */

/* Applies what the stack map and the exception table say of the current instruction. */
static bool enter_instruction(Verifier *v, bool falls_through) {
  MethodCheck *m = &v->method;
  const BciInfo *info = &m->bci_info[m->bci];
  for (uint32_t next = info->first_handler; next; next = m->next_handlers[next - 1])
    LIST_PUSH(&m->arena, &m->open_handlers, (uint16_t)(next - 1));
  const TypeFrame *given = info->frame;
  if (!given) return falls_through || verify_fail(v, "Expecting a stack map frame");
  if (falls_through && !stack_map_accepts(v, given, &m->frame))
    return verify_fail(v, "Instruction type does not match stack map");
  VType *stack = m->frame.stack;
  m->frame = *given;
  m->frame.stack = given->depth ? memcpy(stack, given->stack, given->depth * sizeof *stack) : stack;
  return true;
}

static bool check_instructions(Verifier *v) {
  MethodCheck *m = &v->method;
  const uint8_t *bytes = m->code.bytes;
  bool falls_through = true;
  for (uint32_t bci = 0; bci < m->code.length; bci += instruction_length(bytes, bci)) {
    m->bci = bci;
    Opcode opcode = instruction_opcode(bytes, bci);
    if (!enter_instruction(v, falls_through)) return false;
    /* Handlers see the locals as they are before a store. A constructor call checks its own. */
    bool is_store = opcode_flags(opcode) & OPCODE_WRITES;
    if (is_store && !verify_handlers(v, m->frame.is_this_uninitialized)) return false;
    if (!verify_instruction(v, opcode) || !verify_is_within_limit(v)) return false;
    if (!is_store && !verify_handlers(v, m->frame.is_this_uninitialized)) return false;
    falls_through = !(opcode_flags(opcode) & OPCODE_ENDS_FLOW);
  }
  return !falls_through || verify_fail(v, "Control flow falls through code end");
}

static bool verify_method(Verifier *v, Member method) {
  MethodCheck *m = &v->method;
  *m = (MethodCheck){0};
  if (!classfile_bytecode(v->file, method, &m->code)) return true;
  m->descriptor = vtypes_of_descriptor(v, read_u16(v->file->bytes + method.offset + 4));
  m->space = locals_space(&m->arena, m->code.max_locals);
  bool is_sound = find_instructions(v) && check_exception_table(v) && check_variable_tables(v) &&
                  stack_map_read(v) && check_instructions(v);
  stat_add(&bytecode_bytes, m->code.length);
  arena_free(&m->arena);
  return is_sound;
}

Verdict verify_class(const ClassFile *file, Verification *verification) {
  Verifier v = {.file = file, .request = verification, .verdict = VERDICT_ACCEPTED};
  vtypes_init(&v);
  for (uint32_t i = 0; i < file->method_count; i++)
    if (!verify_method(&v, file->methods[i])) break;
  arena_free(&v.arena);
  stat_add(&classes_verified, 1);
  return v.verdict;
}
