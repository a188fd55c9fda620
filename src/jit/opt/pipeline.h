#pragma once

#include "jit/opt/ir/compilation.h"

/* Builds and optimizes the graph, or sets `c->bailout`. It may let a collection in. */
void pipeline_make_graph(Compilation *c);
