/* The optimizer's front door. It turns a method's bytecode and profile into a graph that is ready
 * for the back end. The folders of opt/, from the bottom: ir/ (the graph), fold/ (local rules),
 * passes/, loops/, build/ (tools for making a graph), intrinsics/ and parse/ (bytecode). */
#pragma once

#include "jit/opt/ir/compilation.h"

/* Builds and optimizes the graph, or sets `c->bailout`. It may let a collection in. */
void pipeline_make_graph(Compilation *c);
