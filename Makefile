# Every target sets up what it needs: .venv, the C++ toolchain and build/.
PYTHON ?= python3
# At most four are used, since a test may hold gigabytes of keys.
TEST_JOBS ?= $(shell nproc)
BIN := $(CURDIR)/.venv/bin
CONFIGURE = "$(BIN)/cmake" -S . -G Ninja -DCMAKE_MAKE_PROGRAM="$(BIN)/ninja" -DPython_EXECUTABLE="$(BIN)/python"
CXX_FILES = $(shell find cmake dialects passes runtime tests examples -name '*.c' -o -name '*.cpp' -o -name '*.cu' -o -name '*.h')
# Python compiles the modules that are used, once. Pip would compile them all.
unexport PYTHONDONTWRITEBYTECODE
# Ninja counts the cores itself, whatever --jobs says.
unexport MAKEFLAGS

NODE = $(shell "$(BIN)/python" cmake/provision.py javascript)
WITH_NODE = CONDA_PREFIX="$(NODE)" PATH="$(NODE)/bin:$$PATH"

.PHONY: gpu-check js test-arm build demo docs test-native test sanitize noise lint format bench benchmark clean

build: build/build.ninja .venv/installed
	"$(BIN)/cmake" --build build --target shipped

# The npm package, as dist/lutsmith-*.tgz.
js: build/build.ninja
	"$(BIN)/cmake" --build build --target web
	rm -rf build/npm && mkdir -p build/npm dist
	cp -r js/package.json js/README.md frontend/lutsmith/web/src build/npm
	$(WITH_NODE) tsc -p js/tsconfig.build.json
	$(WITH_NODE) npm pack --silent --pack-destination dist ./build/npm

demo: build
	"$(BIN)/python" examples/demo.py

docs: .venv/installed
	"$(BIN)/mkdocs" build --strict --quiet --site-dir build/site

test-native: build/build.ninja
	"$(BIN)/cmake" --build build --target all check

test: test-native .venv/installed
	$(MAKE) js
	"$(BIN)/lit" --succinct --verbose build/lit
	"$(BIN)/pytest" -q --numprocesses=$(TEST_JOBS) --maxprocesses=4 --dist=worksteal

# The runtime's tests on an emulated ARM processor.
test-arm: build/build.ninja
	"$(BIN)/cmake" --build build --target aarch64-linux
	"$(BIN)/cmake" --build build/aarch64-linux --target check

# All that `gpu-check` needs. Copy the folder with the source to a machine that has no network.
build/gpu-kit:
	$(MAKE) build
	"$(BIN)/cmake" --build build --target cuda-tests program-tests cuda-benchmark
	rm -rf $@.new && mkdir $@.new
	cp build/cuda-tests build/program-tests build/cuda-benchmark frontend/lutsmith/lib/liblutsmith-cuda.so $@.new
	cp $$(ldd build/cuda-tests | grep -oE '/\S*lib(gtest|gmock|stdc|gcc_s)\S*') $@.new
	strip $@.new/*
	"$(BIN)/python" tests/benchmarks/cuda/programs.py $@.new
	mv $@.new $@

gpu-check: SANITIZE_GPU = compute-sanitizer --error-exitcode 1
gpu-check: export LUTSMITH_DEVICE = cuda
gpu-check: export LD_LIBRARY_PATH := $(CURDIR)/build/gpu-kit:$(LD_LIBRARY_PATH)
# CUDA does not work in a fork, and racecheck takes too long for the large rings.
gpu-check: build/gpu-kit
	$</cuda-tests --gtest_brief=1
	$</program-tests --gtest_brief=1 --gtest_filter='-Memory.*:Wiping.*:*Forked*'
	$</cuda-benchmark $</*.program
	$(SANITIZE_GPU) --tool racecheck $</cuda-tests --gtest_brief=1 --gtest_filter='-*Noise*:*TooLarge*'
	for tool in memcheck synccheck initcheck; do \
	  $(SANITIZE_GPU) --tool $$tool $</cuda-tests --gtest_brief=1 --gtest_filter='-*Noise*' || exit; \
	done

# The runtime's tests, in a build of their own for each set of sanitizers.
sanitize: sanitize-memory sanitize-threads
sanitize-memory: SANITIZERS = address,undefined
# GCC 14 misaligns AVX-512 stores on the stack that this check keeps.
sanitize-memory: export ASAN_OPTIONS = detect_stack_use_after_return=0
sanitize-threads: SANITIZERS = thread
sanitize-threads: export TSAN_OPTIONS = die_after_fork=0

# GCC warns falsely of instrumented code, and truly that it cannot instrument Taskflow's fences.
sanitize-%: .venv/installed
	$(CONFIGURE) -B build/$@ \
	  -DCMAKE_CXX_FLAGS="-fsanitize=$(SANITIZERS) -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -g1 -w"
	cd build/$@ && "$(BIN)/ninja" crypto-tests program-tests && \
	  ./crypto-tests --gtest_brief=1 && ./program-tests --gtest_brief=1

noise: build/build.ninja
	"$(BIN)/cmake" --build build --target noise-charges
	build/noise-charges --gtest_brief=1

lint: .venv/installed
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	@"$(BIN)/clang-format" --dry-run --Werror $(CXX_FILES)
	$(WITH_NODE) biome ci --error-on-warnings
	$(WITH_NODE) tsc -p js

format: .venv/installed
	"$(BIN)/ruff" format
	@"$(BIN)/clang-format" -i $(CXX_FILES)
	$(WITH_NODE) biome check --write

# Whole programs, against the peers; `benchmark` times the primitives.
bench: build
	"$(BIN)/python" tests/benchmarks/resources.py
	"$(BIN)/python" tests/benchmarks/compare.py $(WORKLOADS); status=$$?; \
	  $(if $(WORKLOADS),,"$(BIN)/python" tests/benchmarks/compare_large_models.py &&) exit $$status

benchmark: build/build.ninja
	"$(BIN)/cmake" --build build --target benchmarks
	build/benchmarks

clean:
	rm -rf build $(addprefix frontend/lutsmith/,bin include lib targets web) frontend/lutsmith/_*.so

include tests/fuzz/Fuzz.mk

# These come first, so that `make --jobs=2` can build while the other packages install.
.venv/build-tools: cmake/requirements.txt
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --no-compile --requirement $<
	touch $@

# The editable install only points at frontend/, where the build puts its binaries.
.venv/installed: pyproject.toml .venv/build-tools
	"$(BIN)/pip" install --quiet --no-compile --editable '.[dev]' \
	  --config-settings=wheel.cmake=false --config-settings=wheel.py-api=py3 \
	  --config-settings=editable.mode=inplace
	touch $@

build/build.ninja: | .venv/build-tools
	$(CONFIGURE) -B build
