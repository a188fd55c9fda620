# Needs Debian's libgc-dev, and frameclear.pc where pkg-config finds it (see docs/frameclear.md).
CFLAGS ?= -O2
CASES = buffer spill struct vla

.PHONY: compare clean

compare: plain cleared
	@for program in $^; do echo "$$program:"; for case in $(CASES); do ./$$program $$case; done; done

plain: dropped_tree.c
	$(CC) $(CFLAGS) $< $$(pkg-config --cflags --libs bdw-gc) -o $@

cleared: dropped_tree.c
	$(CC) $(CFLAGS) $< $$(pkg-config --cflags --libs bdw-gc frameclear) -o $@

clean:
	rm -f plain cleared
