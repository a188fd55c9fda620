/* Builds a NullPointerException's message (JEP 358). It says what failed and, where the instruction
 * that pushed the operand is known, rebuilds the expression that was null. Programs and their tests
 * match on these, so the wording is the stock JVM's to the letter, oddities included. */
#include "classfile/analysis/null_message.h"

#include "classfile/analysis/origins.h"

/* An expression shows this many steps of a chain of fields and arrays. Indices don't count as
 * steps, so their nesting has a limit of its own. */
enum { MAX_STEPS = 5, MAX_NESTING = 64 };

typedef struct Writer {
  FILE *out;
  const Bytecode *code;
  Origins **states; /* by bci: which instruction pushed each slot of the stack */
  uint32_t nesting;
} Writer;

/* ---- Names ---- */

#define JAVA_LANG "java/lang/"

static void write_dotted(FILE *out, const char *name, const char *end) {
  for (; name < end; name++) fputc(*name == '/' ? '.' : *name, out);
}

/* The stock JVM shortens a parameter's type if it merely starts like one of these. */
static const char *shorten(const char *name) {
  bool is_common = starts_with(name, JAVA_LANG "Object") || starts_with(name, JAVA_LANG "String");
  return is_common ? name + strlen(JAVA_LANG) : name;
}

static void write_parameter(FILE *out, const char *descriptor) {
  size_t dimensions = strspn(descriptor, "[");
  const char *element = descriptor + dimensions;
  if (*element == 'L') {
    write_dotted(out, shorten(element + 1), strchr(element, ';'));
  } else {
    fputs(type_name(type_from_letter(*element)), out);
  }
  while (dimensions-- > 0) fputs("[]", out);
}

/* "java.util.List.size" */
static void write_member(const Writer *w, uint32_t index) {
  const ClassFile *file = w->code->file;
  const Symbol *class = pool_class_name(file, pool_first(file, index));
  bool is_common = class == SYMBOL(JAVA_LANG "Object") || class == SYMBOL(JAVA_LANG "String");
  write_dotted(w->out, is_common ? shorten(class->text) : class->text, class->text + class->length);
  fprintf(w->out, ".%s", pool_member_name(file, index)->text);
}

static void write_method(const Writer *w, uint32_t index) {
  write_member(w, index);
  fputc('(', w->out);
  const char *first = pool_member_descriptor(w->code->file, index)->text + 1;
  for (const char *at = first; *at != ')'; at = descriptor_skip(at)) {
    if (at != first) fputs(", ", w->out);
    write_parameter(w->out, at);
  }
  fputc(')', w->out);
}

/* ---- Locals ---- */

static const Symbol *declared_name(const Bytecode *code, uint32_t bci, uint32_t local) {
  enum { ENTRY_BYTES = 10 }; /* start, length, name, descriptor, local */
  Attribute table = classfile_attribute(code->file, code->attributes, "LocalVariableTable");
  for (uint32_t at = 2; table.bytes && at + ENTRY_BYTES <= table.length; at += ENTRY_BYTES) {
    const uint8_t *entry = table.bytes + at;
    uint32_t name = read_u16(entry + 4);
    if (read_u16(entry + 8) == local && bci - read_u16(entry) <= read_u16(entry + 2) &&
        pool_tag(code->file, name) == CONSTANT_Utf8)
      return pool_utf8(code->file, name);
  }
  return NULL;
}

/* Counted from 1, the receiver being 0; -1 for a local that starts as neither. */
static int32_t parameter_number(const Bytecode *code, uint32_t local) {
  uint32_t end = member_method_access(code->file, code->method) & ACC_STATIC ? 0 : 1;
  const Signature *signature = signature_of(member_descriptor(code->file, code->method));
  int32_t number = 0;
  while (local >= end && number < signature->parameter_count)
    end += type_slots(signature->parameters[number++]);
  return local < end ? number : -1;
}

static void write_local(const Writer *w, uint32_t bci, const Origins *at_use) {
  uint32_t local = instruction_local(w->code->bytes, bci);
  const Symbol *name = declared_name(w->code, bci, local);
  bool is_written = local >= 64 || (at_use->written_locals >> local & 1);
  int32_t number = is_written ? -1 : parameter_number(w->code, local);
  if (name || number == 0) {
    fputs(name ? name->text : "this", w->out);
  } else if (number > 0) {
    fprintf(w->out, "<parameter%d>", number);
  } else {
    fprintf(w->out, "<local%u>", local);
  }
}

/* ---- Expressions ---- */

/* The bci that pushed the slot `depth` below the top of the stack, as it is before `bci`. */
static uint32_t origin_of(const Writer *w, uint32_t bci, uint32_t depth) {
  const Origins *state = w->states[bci];
  return state && depth < state->depth ? state->bcis[state->depth - 1 - depth] : ORIGIN_UNKNOWN;
}

static bool is_method_call(Opcode opcode) {
  return (opcode_flags(opcode) & OPCODE_INVOKES) && opcode != OP_invokedynamic;
}

static bool write_constant(FILE *out, const uint8_t *bytes, uint32_t bci) {
  Opcode opcode = bytes[bci];
  bool is_int = (opcode >= OP_iconst_m1 && opcode <= OP_iconst_5) || opcode == OP_bipush ||
                opcode == OP_sipush;
  if (is_int) fprintf(out, "%d", (int)instruction_constant(bytes, bci));
  if (opcode == OP_aconst_null) fputs("null", out);
  return is_int || opcode == OP_aconst_null;
}

static bool write_operand(Writer *w, uint32_t bci, uint32_t depth, uint32_t steps);

static void write_element(Writer *w, uint32_t bci, uint32_t steps) {
  w->nesting++;
  if (!write_operand(w, bci, 1, steps - 1)) fputs("<array>", w->out);
  fputc('[', w->out);
  if (!write_operand(w, bci, 0, steps)) fputs("...", w->out);
  fputc(']', w->out);
  w->nesting--;
}

/* False, with nothing written, if the operand is no simple expression. */
static bool write_operand(Writer *w, uint32_t bci, uint32_t depth, uint32_t steps) {
  uint32_t origin = origin_of(w, bci, depth);
  if (origin == ORIGIN_UNKNOWN || steps == 0 || w->nesting > MAX_NESTING) return false;
  const uint8_t *bytes = w->code->bytes;
  Opcode opcode = instruction_opcode(bytes, origin);
  if (opcode_flags(opcode) & OPCODE_READS) {
    write_local(w, origin, w->states[bci]);
  } else if (opcode == OP_iaload || opcode == OP_aaload) {
    write_element(w, origin, steps);
  } else if (opcode == OP_getstatic) {
    write_member(w, instruction_pool_index(bytes, origin));
  } else if (opcode == OP_getfield) {
    if (write_operand(w, origin, 0, steps - 1)) fputc('.', w->out);
    fputs(pool_member_name(w->code->file, instruction_pool_index(bytes, origin))->text, w->out);
  } else if (is_method_call(opcode)) {
    write_method(w, instruction_pool_index(bytes, origin));
  } else {
    return write_constant(w->out, bytes, origin);
  }
  return true;
}

static void write_cause(Writer *w, uint32_t bci, uint32_t depth) {
  uint32_t origin = origin_of(w, bci, depth);
  if (origin == ORIGIN_UNKNOWN) return;
  bool is_result = is_method_call(w->code->bytes[origin]);
  fputs(is_result ? " because the return value of \"" : " because \"", w->out);
  if (write_operand(w, bci, depth, MAX_STEPS)) fputs("\" is null", w->out);
}

/* ---- What failed ---- */

enum { NO_NULL_OPERAND = -1 };

/* How deep in the stack the operand that was null lies. */
static int32_t null_depth(const Bytecode *code, uint32_t bci) {
  Opcode opcode = code->bytes[bci];
  if ((opcode >= OP_iaload && opcode <= OP_saload) ||
      (opcode >= OP_iastore && opcode <= OP_sastore))
    return opcode_table[opcode].pop_count - 1;
  switch (opcode) {
  case OP_getfield:
  case OP_arraylength:
  case OP_athrow:
  case OP_monitorenter:
  case OP_monitorexit: return 0;
  case OP_invokevirtual:
  case OP_invokespecial:
  case OP_invokeinterface:
    /* At a constructor's call the program was making the exception itself. */
    if (pool_member_name(code->file, instruction_pool_index(code->bytes, bci)) == SYMBOL("<init>"))
      return NO_NULL_OPERAND;
    __attribute__((fallthrough));
  case OP_putfield: return (int32_t)bytecode_stack_effect(code, bci).pop_count - 1;
  default: return NO_NULL_OPERAND;
  }
}

static void write_action(const Writer *w, uint32_t bci) {
  static const char *const elements[] = {"int",    "long",         "float", "double",
                                         "object", "byte/boolean", "char",  "short"};
  const uint8_t *bytes = w->code->bytes;
  Opcode opcode = bytes[bci];
  if (opcode <= OP_saload) {
    fprintf(w->out, "Cannot load from %s array", elements[opcode - OP_iaload]);
  } else if (opcode <= OP_sastore) {
    fprintf(w->out, "Cannot store to %s array", elements[opcode - OP_iastore]);
  } else if (opcode == OP_getfield || opcode == OP_putfield) {
    fprintf(w->out, "Cannot %s field \"%s\"", opcode == OP_getfield ? "read" : "assign",
            pool_member_name(w->code->file, instruction_pool_index(bytes, bci))->text);
  } else if (opcode == OP_monitorenter || opcode == OP_monitorexit) {
    fprintf(w->out, "Cannot %s synchronized block", opcode == OP_monitorenter ? "enter" : "exit");
  } else if (is_method_call(opcode)) {
    fputs("Cannot invoke \"", w->out);
    write_method(w, instruction_pool_index(bytes, bci));
    fputc('"', w->out);
  } else {
    fputs(opcode == OP_athrow ? "Cannot throw exception" : "Cannot read the array length", w->out);
  }
}

char *null_message(const Bytecode *code, uint32_t bci) {
  int32_t depth = null_depth(code, bci);
  char *text = NULL;
  size_t length = 0;
  FILE *out = depth == NO_NULL_OPERAND ? NULL : open_memstream(&text, &length);
  if (!out) return NULL;
  Arena arena = {0};
  Writer writer = {.out = out, .code = code, .states = origins_find(&arena, code, bci)};
  write_action(&writer, bci);
  write_cause(&writer, bci, (uint32_t)depth);
  arena_free(&arena);
  fclose(out);
  return text;
}
