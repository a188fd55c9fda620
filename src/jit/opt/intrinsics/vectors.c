/* The intrinsics of the Vector API. Each method of VectorSupport takes constants that say what to
 * do, the operands, and a lambda that does it in Java. That lambda is left to run if the constants
 * are not known here, or if the target has no way. */
#include "base/jdk_version.h"
#include "jit/opt/intrinsics/vector_call.h"
#include "jit/opt/vectors/boxes.h"

/* `parameters` has a letter for each. The JDKs' forms of a method differ in their number.
 *
 *     o   the operator        c   the operands' class                     v   an operand
 *     x   a scalar            k   the mask's class                        m   a mask, or null
 *     _   nothing needed      s   the class of a shuffle or of indices    i   those
 *                             r   the result's class, and the mask's, if it is not c */
typedef struct Form {
  const char *name, *parameters;
  VectorBuilder *build;
} Form;

static const Form forms[] = {
    {"fromBitsCoerced", "c__xx__", vector_from_bits},
    {"broadcastCoerced", "c__x__", vector_from_bits},
    {"unaryOp", "ock__vm_", vector_unary},
    {"unaryOp", "oc__v_", vector_unary},
    {"binaryOp", "ock__vvm_", vector_binary},
    {"binaryOp", "oc__vv_", vector_binary},
    {"ternaryOp", "ock__vvvm_", vector_ternary},
    {"ternaryOp", "oc__vvv_", vector_ternary},
    {"libraryUnaryOp", "xc___v_", vector_library_call},
    {"libraryBinaryOp", "xc___vv_", vector_library_call},
    {"broadcastInt", "ock__vxm_", vector_shift},
    {"broadcastInt", "oc__vx_", vector_shift},
    {"compare", "ocr__vvm_", vector_compare},
    {"compare", "ocr__vv_", vector_compare},
    {"blend", "ck__vvm_", vector_blend},
    {"indexVector", "c__vx__", vector_add_index},
    {"convert", "oc__r__v__", vector_convert},
    {"shuffleToVector", "r_cv__", vector_convert},
    {"reductionCoerced", "ock__vm_", vector_reduce},
    {"reductionCoerced", "oc__v_", vector_reduce},
    {"extract", "c__vx_", vector_extract},
    {"insert", "c__vxx_", vector_insert},
    {"rearrangeOp", "csk__vim_", vector_rearrange},
    {"rearrangeOp", "cs__vi_", vector_rearrange},
    {"selectFromOp", "ck__vvm_", vector_select},
    {"selectFromTwoVectorOp", "c__vvv_", vector_select_of_two},
    {"compressExpandOp", "ock__vm_", vector_compress},
    {"shuffleIota", "_c__xxx_", vector_iota_shuffle},
    {"test", "oc__v__", vector_test},
    {"maskReductionCoerced", "oc__v_", vector_reduce_mask},
    {"indexPartiallyInUpperRange", "c__xx_", vector_upper_range},
    {"load", "c__xx_____", vector_load},
    {"load", "c__xx____", vector_load},
    {"loadMasked", "ck__xx_mx____", vector_load},
    {"loadMasked", "ck__xxmx____", vector_load},
    {"store", "c__xx_v___", vector_store},
    {"store", "c__xxv___", vector_store},
    {"storeMasked", "ck__xx_vm___", vector_store},
    {"storeMasked", "ck__xxvm___", vector_store},
    {"loadWithMap", "ck__sxxim______", vector_gather},
    {"loadWithMap", "c__sxxi______", vector_gather},
    {"storeWithMap", "ck__sxxivm_____", vector_scatter},
    {"storeWithMap", "c__sxxiv_____", vector_scatter},
};

static const Form *form_of(const Invocation *call) {
  for (const Form *form = forms; form < forms + COUNT_OF(forms); form++) {
    if (strlen(form->parameters) == call->count &&
        strcmp(form->name, call->method->name->text) == 0)
      return form;
  }
  return NULL;
}

static Species species_named_by(const Node *mirror) {
  return species_of(mirror->op == IR_OBJECT ? mirror_class(constant_object(mirror)) : NULL);
}

static Node *unbox(Builder *b, Species species, Node *object) {
  if (!species.kind) return NULL;
  if (exact_vector_class(facts_at(b->at.block, object)) != species.class) {
    if (!may_guard(b)) return NULL;
    require_object(b, object);
    require(b, predicate(put_class_of(&b->at, object), IF_EQUAL, ir_word(b->graph, species.class)));
  }
  return put_vector_unbox(&b->at, species.class, object);
}

/* JDK 17 has no unsigned cast, so its later operators are one less. */
static int32_t operator_of(const Form *form, const Node *constant) {
  bool is_later = form->build == vector_convert || form->build == vector_reduce_mask;
  return (int32_t)constant->bits + (jdk_is(JDK_17) && is_later && constant->bits >= VECTOR_UCAST);
}

/* Each class comes before its objects. A null operand is one that the operator does not have. */
static bool read_arguments(VectorCall *c, const Form *form, Node *const *arguments) {
  Species of_mask = {0};
  Node **operand = c->operands, **scalar = c->scalars;
  for (uint32_t i = 0; form->parameters[i]; i++) {
    Node *argument = arguments[i];
    bool is_read = true, is_null = ir_is_value(argument, 0);
    switch (form->parameters[i]) {
    case 'o':
      is_read = ir_is_constant(argument);
      c->opcode = operator_of(form, argument);
      break;
    case 'c': is_read = (c->species = species_named_by(argument)).kind; break;
    case 'r': is_read = (c->result = of_mask = species_named_by(argument)).kind; break;
    case 'k': of_mask = species_named_by(argument); break;
    case 's': c->index = species_named_by(argument); break;
    case 'v':
      is_read = is_null || (*operand = unbox(c->b, c->species, argument));
      operand++;
      break;
    case 'm': is_read = is_null || (c->mask = unbox(c->b, of_mask, argument)); break;
    case 'i': is_read = (c->indices = unbox(c->b, c->index, argument)); break;
    case 'x': *scalar++ = argument; break;
    default: break;
    }
    if (!is_read) return false;
  }
  if (!c->result.kind) c->result = c->opcode == VECTOR_MASK_COMPRESS ? of_mask : c->species;
  c->lanes = (Lanes){&c->b->at, c->species.lane, c->species.lane_count};
  return true;
}

Node *lane_as_long(Cursor *at, Node *lane) {
  if (lane && type_is_floating(lane->type))
    lane = put_unary(at, IR_REINTERPRET, integer_like(lane->type), lane);
  return lane && lane->type == TYPE_INT ? put_unary(at, IR_CONVERT, TYPE_LONG, lane) : lane;
}

Node *intrinsic_vector(Builder *b, const Invocation *call) {
  const Form *form = vector_api_unit() ? form_of(call) : NULL;
  VectorCall c = {.b = b, .opcode = VECTOR_CAST};
  if (!form || !read_arguments(&c, form, call->arguments)) return NULL;
  b->graph->has_vectors = true;
  Node *result = form->build(&c);
  if (!result || call->result == TYPE_VOID) return result;
  if (call->result == TYPE_REFERENCE)
    return put_vector_box(&b->at, c.result.class, result, state_before(b));
  return result->type == call->result ? result
                                      : put_unary(&b->at, IR_CONVERT, call->result, result);
}
