/* Which classes have Java's `assert` switched on. The options are recorded before boot, and the JDK
 * then asks for them through the natives in assertions.c. */
#pragma once

/* Takes -ea, -da, -esa, -dsa or a long form, with any ":class" or ":package..." after it. */
void assertions_add_option(const char *text);
