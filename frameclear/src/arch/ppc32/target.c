#include "target.h"

const Target frameclear_target = {.decoder = &frameclear_ppc32};
