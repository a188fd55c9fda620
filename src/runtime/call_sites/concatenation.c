/* Generates a string concatenation, in place of StringConcatFactory.makeConcatWithConstants. The
 * class joins java.lang, so as to take the JDK's own steps with StringConcatHelper: turn the
 * objects into strings, add up the length and the coder (Latin-1 or UTF-16), and fill one array
 * from its end. */
#include "runtime/call_sites/generator.h"
#include "runtime/objects/known_calls.h"

enum { TAG_ARGUMENT = 1, TAG_CONSTANT = 2, MAX_ARGUMENT_SLOTS = 200 };

/* The helper's "length and coder" is a long with the length in its low half. */
#define CODER_UTF16 ((int64_t)1 << 32)

typedef struct Part {
  const char *prefix; /* the text before the argument */
  Type type;
  uint32_t local;
} Part;

typedef struct Concatenation {
  SiteGenerator *generator;
  ClassWriter *writer;
  const Class *helper;
  Part *parts; /* one for each argument */
  int32_t count;
  const char *suffix;
  bool lacks_helper; /* this JDK has other methods than we know */
} Concatenation;

/* Cuts the recipe up in place. javac needs constants only for text that holds the tags. */
static bool parse_recipe(Concatenation *c, char *recipe) {
  if (strchr(recipe, TAG_CONSTANT)) return false;
  uint32_t local = 0;
  for (int32_t i = 0; i < c->count; i++) {
    char *tag = strchr(recipe, TAG_ARGUMENT);
    if (!tag) return false;
    *tag = '\0';
    c->parts[i] = (Part){recipe, c->generator->type.parameters[i]->type, local};
    local += type_slots(c->parts[i].type);
    recipe = tag + 1;
  }
  c->suffix = recipe;
  return !strchr(recipe, TAG_ARGUMENT);
}

static void call_helper(Concatenation *c, const char *name, const char *descriptor) {
  c->lacks_helper |=
      !class_declared_method(c->helper, symbol_from_text(name), symbol_from_text(descriptor));
  write_member_op(c->writer, OP_invokestatic, c->helper->name->text, name, descriptor);
}

/* Formats a descriptor around the type that the helper takes for `part`. */
static const char *descriptor_for(Concatenation *c, const char *before, Part part,
                                  const char *after) {
  Type type = part.type == TYPE_BYTE || part.type == TYPE_SHORT ? TYPE_INT : part.type;
  char letter[] = {type_letter(type), '\0'};
  return arena_format(&c->generator->arena, "%s%s%s", before,
                      type == TYPE_REFERENCE ? STRING : letter, after);
}

/* Pushes the argument as a String. An object goes through the helper's method `of_object`. */
static void push_as_string(Concatenation *c, Part part, const char *of_object) {
  write_load(c->writer, part.type, part.local);
  if (part.type == TYPE_REFERENCE) {
    call_helper(c, of_object, "(" OBJECT ")" STRING);
  } else {
    write_member_op(c->writer, OP_invokestatic, "java/lang/String", "valueOf",
                    descriptor_for(c, "(", part, ")" STRING));
  }
}

/* One piece, or two that are objects or text, have quicker ways. */
static bool write_simple(Concatenation *c) {
  int32_t pieces = c->count + (*c->suffix != '\0');
  bool has_primitive = false;
  for (int32_t i = 0; i < c->count; i++) {
    pieces += *c->parts[i].prefix != '\0';
    has_primitive |= c->parts[i].type != TYPE_REFERENCE;
  }
  if (pieces == 1) push_as_string(c, c->parts[0], "newStringOf");
  if (pieces != 2 || has_primitive) return pieces == 1;

  for (const Part *part = c->parts; part < c->parts + c->count; part++) {
    if (*part->prefix) write_string(c->writer, part->prefix);
    write_load(c->writer, TYPE_REFERENCE, part->local);
  }
  if (*c->suffix) write_string(c->writer, c->suffix);
  call_helper(c, "simpleConcat", "(" OBJECT OBJECT ")" STRING);
  return true;
}

static int64_t mix_text(int64_t length_and_coder, const char *text) {
  enum { FIRST_BEYOND_LATIN1 = 0xc4 };
  for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
    length_and_coder += (*at & 0xc0) != 0x80;
    if (*at >= FIRST_BEYOND_LATIN1) length_and_coder |= CODER_UTF16;
  }
  return length_and_coder;
}

/* Pushes the length and coder of all but the suffix, of which only the coder counts. */
static void write_measuring(Concatenation *c) {
  int64_t of_text = mix_text(0, c->suffix) & CODER_UTF16;
  for (Part *part = c->parts; part < c->parts + c->count; part++) {
    of_text = mix_text(of_text, part->prefix);
    if (part->type != TYPE_REFERENCE && !type_is_floating(part->type)) continue;
    push_as_string(c, *part, "stringOf");
    part->type = TYPE_REFERENCE;
    write_store(c->writer, part->type, part->local);
  }
  write_long(c->writer, of_text);
  for (const Part *part = c->parts; part < c->parts + c->count; part++) {
    write_load(c->writer, part->type, part->local);
    call_helper(c, "mix", descriptor_for(c, "(J", *part, ")J"));
  }
}

static void write_general(Concatenation *c, uint32_t array_local, uint32_t length_local) {
  ClassWriter *w = c->writer;
  write_measuring(c);
  write_store(w, TYPE_LONG, length_local);
  if (*c->suffix) write_string(w, c->suffix);
  write_load(w, TYPE_LONG, length_local);
  call_helper(c, *c->suffix ? "newArrayWithSuffix" : "newArray",
              *c->suffix ? "(" STRING "J)[B" : "(J)[B");
  write_op(w, OP_dup);
  write_store(w, TYPE_REFERENCE, array_local);
  write_load(w, TYPE_LONG, length_local);
  for (int32_t i = c->count; i-- > 0;) {
    Part part = c->parts[i];
    write_load(w, TYPE_REFERENCE, array_local);
    write_load(w, part.type, part.local);
    if (*part.prefix || jdk_is(JDK_25)) { /* whose helper takes no null */
      write_string(w, part.prefix);
    } else {
      write_op(w, OP_aconst_null);
    }
    call_helper(c, "prepend", descriptor_for(c, "(J[B", part, STRING ")J"));
  }
  call_helper(c, "newString", "([BJ)" STRING);
}

void generate_concatenation(SiteGenerator *g) {
  enum { MAX_STACK = 7, OWN_LOCALS = 3 };
  uint32_t slot_count = signature_of(g->type.descriptor)->slot_count;
  char *recipe = generator_next_string(g);
  Concatenation c = {.generator = g,
                     .writer = &g->writer,
                     .helper = known_class(g->thread, KNOWN_StringConcatHelper),
                     .parts = ARENA_NEW(&g->arena, Part, g->type.count + 1),
                     .count = g->type.count};
  if (!c.helper || !recipe || !generator_is_at_end(g) || c.count == 0 ||
      slot_count > MAX_ARGUMENT_SLOTS || !known_is(g->type.result, KNOWN_String) ||
      !parse_recipe(&c, recipe))
    return;

  writer_begin_class(c.writer, "java/lang/String$$Concat", NULL, 0);
  generator_begin_entry(g, g->type.descriptor->text, ENTRY_UNCOUNTED); /* what the site calls */
  if (!write_simple(&c)) write_general(&c, slot_count, slot_count + 1);
  write_return(c.writer, TYPE_REFERENCE);
  writer_end_method(c.writer, MAX_STACK, slot_count + OWN_LOCALS);
  HiddenOptions hidden = {.is_strong = g->pool->lifetime->is_immortal}; /* never unloaded */
  if (!c.lacks_helper) generator_define(g, known_class_now(KNOWN_String), hidden);
}
