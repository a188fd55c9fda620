# The front door to CMake and the test runners. docs/development.md describes the targets.

PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
# Another processor to build for, and to test under qemu: see docs/internals/porting.md.
TARGET =
TARGETS = aarch64 sparcv9
# With CHECKED=1, build/checked gets a VM that asserts what its comments promise.
CHECKED =
FUZZ ?= parser verifier refmap
FUZZ_SECONDS ?= 1200

CONFIGURE = cmake -S . -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
CTEST = ctest --parallel $(JOBS) --output-on-failure

# The groups of tools/packages.txt that the goals need. All are installed before CMake looks.
groups_demo = demo
groups_fuzz = fuzz
groups_package = package
groups_test = test cross package workloads
groups_test-long = $(groups_test)
groups_lint = lint test cross workloads
GROUPS = build $(if $(TARGET),cross) $(foreach goal,$(MAKECMDGOALS),$(groups_$(goal)))

.PHONY: all checked thread-sanitized packages jdks demo test test-sanitized test-threads test-long fuzz lint install package clean
.NOTPARALLEL:

all: packages $(if $(filter 1,$(CHECKED)),checked)
	$(CONFIGURE) -B build
	cmake --build build
ifneq ($(TARGET),)
	$(if $(filter $(TARGET),$(TARGETS)),,$(error TARGET is one of: $(TARGETS)))
	$(CONFIGURE) -B build/$(TARGET) --toolchain cmake/Cross.cmake -DTALLY_TARGET=$(TARGET)
	cmake --build build/$(TARGET)
endif

checked: packages
	$(CONFIGURE) -B build/checked -DTALLY_CHECKED=ON
	cmake --build build/checked --target jvm tally tally-report

thread-sanitized: packages
	$(CONFIGURE) -B build/thread-sanitized -DTALLY_SANITIZE_THREADS=ON
	cmake --build build/thread-sanitized --target jvm tally

packages:
	@tools/install-packages $(GROUPS)

# The later JDKs that the tests run on.
jdks:
	@tools/find-jdk --install 21 >/dev/null
	@tools/find-jdk --install 25 >/dev/null

demo: all
	@examples/demo/run build/bin/tally build/demo.html

test: all $(if $(TARGET),,checked)
ifeq ($(TARGET),)
	@tools/run-all "make jdks" "$(CTEST) --test-dir build --label-exclude long" \
	    "tests/run --jobs $(JOBS)"
else
	@tools/run-all "$(CTEST) --test-dir build --tests-regex ^$(TARGET)_" \
	    "tests/run --jobs $(JOBS) --build build/$(TARGET) --plan tests/cross/$(TARGET)"
endif

test-sanitized: packages
	$(CONFIGURE) -B build/sanitized -DTALLY_SANITIZE=ON
	cmake --build build/sanitized --target unit_tests
	$(CTEST) --test-dir build/sanitized --label-regex unit --label-exclude long

test-threads: all thread-sanitized
	tests/run --jobs $(JOBS) --long -c thread-sanitized -c thread-sanitized-stress \
	    -c thread-sanitized-marking

test-long: all checked thread-sanitized jdks
	@tools/run-all "$(CTEST) --test-dir build --label-regex long" "tests/run --jobs $(JOBS) --long" \
	    $(foreach target,$(TARGETS),"make test TARGET=$(target)")

fuzz: packages
	$(CONFIGURE) -B build/fuzz -DCMAKE_C_COMPILER=clang -DTALLY_SANITIZE=ON -DTALLY_FUZZ=ON
	cmake --build build/fuzz --target fuzzers
	tests/fuzz/run build/fuzz $(FUZZ_SECONDS) $(FUZZ)

lint: all
	tools/lint --jobs $(JOBS)

install: all
	cmake --install build --prefix "$(PREFIX)"

package: all
	cd build && cpack

clean:
	rm -rf build
