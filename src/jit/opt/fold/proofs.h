/* Proofs: what a node requires in order to be safe, and the PROOF node that vouches for it.
 *
 * A load may fault unless its object has passed a null check, a cast and a bounds check. Those
 * tests take many forms: a guard, one arm of a branch, a different test on each path to a join, or
 * the bytecode verifier's word. Folding removes them whenever other tests imply them. So a node
 * does not name the test itself. It names a PROOF, which marks the place where the test is known to
 * have been passed, and says what was tested. A PROOF makes no code and no rule folds it away.
 *
 *   - A node that has a claim depends on a PROOF of it, which dominates the node.
 *   - A pass may move a node to wherever its inputs and its dependence allow.
 *   - A PROOF may move only to a place where its claim has been tested anew: see proof_test.
 *
 * A cursor gives each node its dependence, and the last simplifying pass drops them all. */
#pragma once

#include "jit/opt/fold/cursor.h"

/* What must hold for a node to be safe. */
typedef struct Requirement {
  Claim claim;
  Node *subject, *index; /* either may be NULL */
} Requirement;

/* Its kind is CLAIM_NOTHING if the node is safe wherever its inputs are, and for a raw access. */
Requirement requirement_of(Graph *graph, const Node *node);
/* Whether `proof`, which may be NULL, shows all that the requirement asks. */
bool proof_meets(const Node *proof, Requirement requirement);
/* Sets the dependence of a node that is safe at the cursor, and is about to be put there. */
void proof_attach(Cursor *at, Node *node);
/* Notes the facts that follow from a PROOF in the cursor's block. */
void proof_learn(Cursor *at, const Node *proof);

/* Makes sure of a predicate at the cursor. Returns false if it declines to. */
typedef bool Tester(void *context, Predicate p);
/* Tests the claim of a PROOF at the cursor, where its own dependence must hold already. Returns
 * false if the claim can't be tested, or the tester has declined. */
bool proof_test(Cursor *at, const Node *proof, Tester *test, void *context);
