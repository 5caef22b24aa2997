SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := policy.wasm
.DELETE_ON_ERROR:
.NOTPARALLEL:

# What this file installs goes here: a toolchain and a Helm that win over PATH, and programs that do not.
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/rust/bin:$(TOOLS)/helm/bin:$(PATH):$(TOOLS)/cluster/bin

WASM := wasm32-unknown-unknown
FOR_WASM := --locked --target $(WASM) --profile module
WASM_OUT := $(or $(CARGO_TARGET_DIR),target)/$(WASM)/module
# Cargo builds a dependency once for each set of features, which follows from the selected packages.
# Commands that select the same packages share their builds.
WORKSPACE := --locked --workspace --all-features
UNPUBLISHED := $(addprefix --exclude field-guard-,baselines e2e fuzz testkit)
E2E := --locked -p field-guard-e2e
FUZZ_SECONDS ?= 180

HAS_WASM_TARGET = test -d "$$(rustc --print target-libdir --target $(WASM) 2>/dev/null)"
CONDA = $(firstword $(shell command -v micromamba mamba conda))
# $(call conda-forge,FOLDER,PACKAGES)
conda-forge = { test -n "$(CONDA)" && "$(CONDA)" create --yes --quiet --prefix "$(TOOLS)/$(1)" \
	--override-channels --channel conda-forge $(2); }
needs = command -v $(1) >/dev/null || { echo "$@ needs $(1): $(2)" >&2; exit 1; }
needs-kwctl = $(call needs,kwctl,see https://docs.kubewarden.io)

.PHONY: help demo test lint fmt unit-tests e2e-tests cluster-tests bench fuzz schema examples lint-codes package \
	clean command wasm-target cluster-programs always

help: ## List the targets
	@sed -nE 's/^([a-z0-9.-]+):.*## /\1|/p' Makefile | awk -F'|' '{printf "%-23s%s\n", $$1, $$2}'

# The linker pads every index and address to five bytes, unless it is told to compress them.
policy.wasm: always wasm-target ## Build the module
	cargo rustc $(FOR_WASM) -p field-guard-policy --lib -- -C link-arg=--compress-relocations
	@cmp -s "$(WASM_OUT)/field_guard_policy.wasm" $@ || cp "$(WASM_OUT)/field_guard_policy.wasm" $@

annotated-policy.wasm: policy.wasm metadata.yml README.md ## Add the metadata that policy-server needs (kwctl)
	@$(needs-kwctl)
	kwctl annotate --metadata-path metadata.yml --usage-path README.md --output-path $@ policy.wasm

# kwctl always advises `kwctl scaffold manifest`, whose empty settings would crash policy-server's Pod.
artifacthub-pkg.yml: always ## Regenerate the Artifact Hub entry (kwctl)
	@$(needs-kwctl)
	kwctl scaffold artifacthub --metadata-path metadata.yml --questions-path questions-ui.yml | sed \
		-e 's|^  Then, generate the policy manifest.*|  Then write your rules in `settings.yaml`, and let the `field-guard` command from the same release print the policies:|' \
		-e 's|^  kwctl scaffold manifest .* \(registry://.*\)|  field-guard manifest settings.yaml --module \1 > policy.yaml|' > $@
	@grep -q '^  field-guard manifest ' $@ || { echo "kwctl's install text has changed: adapt the rule for $@" >&2; exit 1; }

schema: ## Regenerate settings.schema.json and test.schema.json
	UPDATE_SCHEMA=1 cargo test --locked --features schema --test schema the_file
	UPDATE_SCHEMA=1 cargo test --locked -p field-guard --test cli test_files::the_schema

examples: ## Regenerate the examples from examples/settings
	UPDATE_EXAMPLES=1 cargo test --locked -p field-guard --test cli examples::each_is

lint-codes: ## Regenerate docs/commands/lint-codes.md from the lints' source files
	UPDATE_LINT_CODES=1 cargo test --locked -p field-guard-analysis --lib lint::manual

demo: policy.wasm ## Show the module judging recorded requests
	@cargo run $(E2E) --bin demo

test: lint policy.wasm cluster-programs ## Run the lints and all tests
	cargo test $(WORKSPACE) --no-fail-fast

lint: wasm-target ## Check formatting and doc comments, and run clippy for both targets
	cargo fmt --all --check
	cargo clippy $(WORKSPACE) --all-targets -- -D warnings
	cargo clippy --locked --target $(WASM) -p field-guard-policy --lib -- -D warnings
	cargo clippy --locked --target $(WASM) -p field-guard-baselines --examples -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc $(WORKSPACE) --no-deps --document-private-items

fmt: ## Format the source
	cargo fmt --all

unit-tests: ## Run the tests that need neither the module nor a cluster
	cargo test $(WORKSPACE) --exclude field-guard-e2e --exclude field-guard-fuzz

e2e-tests: policy.wasm ## Test the module under a waPC host, and under kwctl if it is on PATH
	cargo test $(WORKSPACE) --test module --test kwctl

cluster-tests: policy.wasm command cluster-programs ## Test against a real API server; SCENARIO=text runs only some
	cargo test $(WORKSPACE) --test cluster -- -- "$${SCENARIO:-}"

bench: policy.wasm ## Measure the module; with policy-server and opa on PATH, also through the server
	cargo build $(FOR_WASM) -p field-guard-baselines --examples
	cargo build --locked --release -p field-guard
	cargo run $(E2E) --release --bin bench -- "$(WASM_OUT)/examples"

fuzz: ## Run each fuzzer for FUZZ_SECONDS (cargo-fuzz)
	@$(call needs,cargo-fuzz,cargo install cargo-fuzz)
	for target in $$(cargo fuzz list); do \
		mkdir -p fuzz/corpus/$$target; \
		cargo fuzz run --sanitizer none --debug-assertions $$target fuzz/corpus/$$target fuzz/seeds/$$target \
			-- -dict=fuzz/words.dict -timeout=2 -max_total_time=$(FUZZ_SECONDS); \
	done

package: ## Package the published crates, and check that the packages build
	cargo package --locked --workspace $(UNPUBLISHED)

clean: ## Remove what was built; .tools stays
	cargo clean
	rm -f policy.wasm annotated-policy.wasm

# The command that the cluster tests run. Naming a test gives its dependencies the tests' features.
command:
	cargo build $(WORKSPACE) --bin field-guard --test cluster

wasm-target:
	@$(HAS_WASM_TARGET) || { rustup target add $(WASM) && $(HAS_WASM_TARGET); } \
		|| $(call conda-forge,rust,rust=1.96.0 rust-std-$(WASM)=1.96.0) \
		|| { echo "Cannot install Rust's $(WASM) target. Install rustup or micromamba, and run make again." >&2; exit 1; }

# If this cannot install them, the tests say what is missing: they are ignored, or in CI they fail.
# With Helm 3, the tests of Helm would leave out every server-side apply.
cluster-programs:
	@{ command -v etcd && command -v kube-apiserver && command -v kubectl; } >/dev/null \
		|| $(call conda-forge,cluster,etcd "kubernetes-server=1.34" "kubernetes-client=1.34") || true
	@helm version --short 2>/dev/null | grep '^v4\.' >/dev/null || $(call conda-forge,helm,"kubernetes-helm=4") \
		|| test -z "$${CI:-}" || { echo "Cannot install Helm 4, which the cluster tests need in CI." >&2; exit 1; }
