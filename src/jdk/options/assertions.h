/* Java's `assert`: which classes have it switched on. */
#pragma once

/* Takes -ea, -da, -esa, -dsa or a long form, with any ":class" or ":package..." after it. */
void assertions_add_option(const char *text);
