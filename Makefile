# `make demo` and `make test` work on a fresh Debian 12 with Rust: each installs what it lacks.

PREFIX ?= /usr/local
MANUAL ?= $(PREFIX)/share/doc/pcc
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
LLVM := /usr/lib/llvm-22
PCC := $(TARGET)/release/pcc
SHARE := $(DESTDIR)$(PREFIX)/share
PYTHON_TOOLS := $(TARGET)/python-tools

BUILD_PACKAGES := build-essential ccache gfortran clang-22 libclang-22-dev flang-22 libflang-22-dev \
	llvm-22-dev libmlir-22-dev mlir-22-tools libpolly-22-dev libomp-22-dev libzstd-dev \
	zlib1g-dev libopenmpi-dev openmpi-bin
TEST_PACKAGES := llvm-22-tools mpich libmpich-dev cmake clang-format-22 shellcheck python3-venv bsdutils \
	libclang-rt-22-dev libsimgrid-dev gdb iproute2 chromium $(if $(shell command -v npm),,npm)

# The project's own C, C++ and Python. Programs that tests and examples feed to pcc keep their authors' styles.
GLUE := $(shell find dialects driver frontends/fortran passes runtime/include \
	-name tests -prune -o \( -name '*.c' -o -name '*.cpp' -o -name '*.h' \) -print)
PYTHON := $(shell find examples lit-tests scripts -name '*.py')
WEB := driver/src/report/page test/browser eslint.config.js

.PHONY: build demo install deb test lint format rust-tests lit browser random bench packages test-packages clean
.NOTPARALLEL:

build: packages
	cargo build --release --locked

demo: build
	mkdir -p $(TARGET)/demo
	$(PCC) -O3 examples/heat.f90 --report --emit=source -o $(TARGET)/demo/
	@echo "The MPI source is in $(TARGET)/demo/heat.f90. Now the serial program against 2 ranks:"
	cd examples && $(PCC) verify -O3 heat.f90 --widths 2 </dev/null

# This does not rebuild, so that `make && sudo make install` needs no Rust as root.
install: $(PCC)
	install -D $(PCC) $(DESTDIR)$(PREFIX)/bin/pcc
	install -d $(addprefix $(SHARE)/,bash-completion/completions fish/vendor_completions.d zsh/site-functions)
	$(PCC) completions bash >$(SHARE)/bash-completion/completions/pcc
	$(PCC) completions fish >$(SHARE)/fish/vendor_completions.d/pcc.fish
	$(PCC) completions zsh >$(SHARE)/zsh/site-functions/_pcc
	$(PCC) man $(SHARE)/man/man1
	install -d $(DESTDIR)$(MANUAL)
	cp -R README.md docs examples $(DESTDIR)$(MANUAL)

deb: build
	scripts/build-deb $(PCC) $(TARGET)

$(PCC):
	$(MAKE) build

test: lint rust-tests lit browser

lint: test-packages $(PYTHON_TOOLS) node_modules
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	clang-format-22 --dry-run --Werror $(GLUE)
	mpicc.openmpi -fsyntax-only -Wall -Wextra -Werror -Iruntime/include $(filter-out %/simulation.c,$(filter %.c,$(GLUE)))
	smpicc -fsyntax-only -Wall -Wno-unused-value -Werror driver/src/backend/simulation.c
	shellcheck .ci/run scripts/build-deb scripts/install-packages test/environment/hosts.sh
	$(PYTHON_TOOLS)/bin/ruff format --no-cache --line-length 110 --check $(PYTHON)
	$(PYTHON_TOOLS)/bin/ruff check --no-cache $(PYTHON)
	for file in $(PYTHON); do \
		$(PYTHON_TOOLS)/bin/mypy --cache-dir=$(TARGET)/mypy --ignore-missing-imports --scripts-are-modules $$file || exit; \
	done
	npx prettier --check $(WEB)
	npx eslint --max-warnings 0 $(WEB)

format: test-packages $(PYTHON_TOOLS) node_modules
	cargo fmt --all
	clang-format-22 -i $(GLUE)
	$(PYTHON_TOOLS)/bin/ruff format --no-cache --line-length 110 $(PYTHON)
	npx prettier --write $(WEB)

# Unit tests, snapshots of printed source, the command line, and whole programs under mpirun.
rust-tests: test-packages
	cargo test --workspace --locked --no-fail-fast

lit: test-packages
	cargo build --workspace --locked
	$(LLVM)/bin/lit --succinct --verbose --param pcc=$(TARGET)/debug/pcc lit-tests
	PATH=$(TARGET)/debug:$(LLVM)/bin:$$PATH lit --succinct --verbose examples/plugin/test

# The HTML report, in headless Chromium. It leaves screenshots in $(TARGET)/screenshots.
browser: test-packages node_modules
	cargo build --workspace --locked
	PCC=$(TARGET)/debug/pcc SCREENSHOTS=$(TARGET)/screenshots node --test test/browser/report.test.js

# For example: make random COUNT=5000 OPTIONS='--seed 1000 --language c'
COUNT ?= 1000
random: build
	cargo run --release --locked -p pcc-test --bin pcc-random -- \
		--pcc $(PCC) --failures $(TARGET)/random --count $(COUNT) $(OPTIONS)

bench: build
	cargo run --release --locked -p pcc-test --bin pcc-bench -- --chart target/speed.svg test/programs/workloads/*
	cargo bench --workspace --locked --bench '*'

packages:
	@scripts/install-packages $(BUILD_PACKAGES)

test-packages:
	@scripts/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)

$(PYTHON_TOOLS): | test-packages
	python3 -m venv $@
	$@/bin/pip install --quiet --disable-pip-version-check ruff==0.12.0 mypy==1.16.1 || { rm -r $@; false; }

node_modules: package-lock.json | test-packages
	npm ci --no-audit --no-fund
	touch $@

clean:
	cargo clean
