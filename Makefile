# Every target compiles as a release does, so that each library is compiled once.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

GO_BUILD := go build -ldflags='-s -w'
LINTER_VERSION := v2.15.0
LINTER := .cache/golangci-lint-$(LINTER_VERSION)/golangci-lint
NODE_MODULES := tools/typescript/node_modules/.package-lock.json
# Where the lab cannot boot it says so and is skipped, except in CI.
LAB_READY := [ "$$(id -u)" = 0 ] && command -v mmdebstrap >/dev/null && command -v systemd-nspawn >/dev/null
SKIP_LAB := { echo "skipped: the lab needs Linux, root, mmdebstrap and systemd-nspawn"; exit 0; }
IF_LAB := $(if $(GUARDIAN_TEST_NO_SKIP),,$(LAB_READY) || $(SKIP_LAB);)
IN_LAB := $(IF_LAB) go run ./tools/lab run
IN_OWN_LAB = $(IF_LAB) GUARDIAN_LAB=$(GUARDIAN_LAB)$(1) go run ./tools/lab run
FUZZTIME ?= 10s
PACKAGES ?= ./...

.PHONY: build generate test lab-test outages eval lint cross snapshot fuzz bench

build:
	$(GO_BUILD) -o bin/guardian ./cmd/guardian

generate:
	go generate ./...

# PACKAGES names the packages to test, if not all. Without npm, the specs that need the TypeScript SDK skip and say so.
test: $(if $(shell command -v npm),$(NODE_MODULES))
	$(if $(filter -race,$(TESTFLAGS)),CGO_ENABLED=1) go test -count=1 $(TESTFLAGS) $(PACKAGES)

# The lab's specs mostly wait, so they come in two halves, which make -j2 runs side by side. Each half has a lab of its own.
# The seed fixes their order, so that a failure can be repeated.
CHANGING_SPECS := '/(actions|audit|control|database_cancel|edit|gate|harms|outcomes|recipes|silence)_test.go'
LAB_SPECS := env GUARDIAN_LAB_REQUIRED=1 lab.test -test.v -ginkgo.label-filter=lab -ginkgo.no-color -ginkgo.seed=1

.PHONY: lab-specs lab-test-changes lab-test-reads
lab-test: lab-test-changes lab-test-reads

lab-specs: build
	mkdir -p bin/manual && cp docs/*.md bin/manual
	go test -c -o bin/lab.test ./tools/lab/specs

lab-test-changes: lab-specs
	@$(call IN_OWN_LAB,changes) $(LAB_SPECS) -ginkgo.focus-file=$(CHANGING_SPECS) $(LABFLAGS)

lab-test-reads: lab-specs
	@$(call IN_OWN_LAB,reads) $(LAB_SPECS) -ginkgo.skip-file=$(CHANGING_SPECS) $(LABFLAGS)

# OUTAGEFLAGS takes -only PATTERN, -v, -ssh and more: see go run ./tools/outages -h. With -guardian PATH, Guardian is not built.
outages: $(if $(filter -guardian -guardian=%,$(OUTAGEFLAGS)),,build)
	@$(IF_LAB) go run ./tools/outages $(OUTAGEFLAGS)

# The cases that need a kernel of their own, in the VM. It takes OUTAGEFLAGS too, and needs qemu.
.PHONY: kernel-test vm-image
kernel-test: build
	@$(IF_LAB) go run ./tools/outages -vm $(OUTAGEFLAGS)

vm-image:
	@$(IF_LAB) go run ./tools/lab vm build

.PHONY: dist test-packages package-test vm-package-test lint-workflows

# VERSION overrides the one from git. TARGETS, such as linux_amd64, builds fewer.
dist:
	tools/packaging/dist dist

# Two versions for this machine, so that one can upgrade the other, and the specs that install them.
test-packages:
	GITHUB_REPOSITORY=example/guardian VERSION=1.0.0 TARGETS=linux_$$(go env GOARCH) tools/packaging/dist bin/packages/1.0.0
	VERSION=1.0.1 TARGETS=linux_$$(go env GOARCH) tools/packaging/dist bin/packages/1.0.1
	cp docs/install.md bin/
	go test -c -o bin/package.test ./tools/packaging/specs

# PACKAGEFLAGS go to the specs in the lab.
package-test: test-packages
	$(GO_BUILD) -o bin/outages ./tools/outages
	rm -rf bin/scenarios && cp -r testdata/outages bin/scenarios
	GUARDIAN_BUILT=$(CURDIR)/bin bin/package.test -test.v -ginkgo.label-filter='!lab' -ginkgo.no-color
	@$(IN_LAB) env GUARDIAN_BUILT=/opt/guardian package.test -test.v -ginkgo.label-filter='lab && !vm && !everyday' -ginkgo.no-color -ginkgo.seed=1 $(PACKAGEFLAGS)
	@$(IN_LAB) env GUARDIAN_BUILT=/opt/guardian package.test -test.v -ginkgo.label-filter=everyday -ginkgo.no-color -ginkgo.seed=1 $(PACKAGEFLAGS)

# The same on Debian 13, in the VM, to which only the files that it needs are copied.
vm-package-test: test-packages
	rm -rf .cache/vm && mkdir -p .cache/vm && cd bin && cp --parents package.test *.md packages/*/*.deb ../.cache/vm
	@$(IF_LAB) GUARDIAN_LAB_FILES=.cache/vm go run ./tools/lab vm run env GUARDIAN_BUILT=/opt/guardian GUARDIAN_EMULATED=1 \
		package.test -test.v -ginkgo.label-filter='lab && !container' -ginkgo.no-color $(PACKAGEFLAGS)

lint-workflows:
	tools/packaging/pinned actionlint

# EVALFLAGS takes -provider, -model, -url, -key-env and -text.
eval:
	go run ./tools/eval $(EVALFLAGS)

lint: $(LINTER)
	go vet ./...
	$(LINTER) run

# It only has to compile, which is much quicker without optimisation.
cross:
	for target in linux/arm64 linux/386 darwin/arm64 windows/amd64; do \
		GOOS=$${target%/*} GOARCH=$${target#*/} $(GO_BUILD) -gcflags='all=-N -l -dwarf=false' -o /dev/null ./cmd/guardian || exit; \
	done

# Accepts a change to what clients see. Review the diff.
snapshot:
	go run ./cmd/guardian --config /dev/null tools --json > testdata/tools-list.json.new
	mv testdata/tools-list.json.new testdata/tools-list.json
	go run ./tools/surface .

# Open bin/site/index.html.
.PHONY: site
site:
	rm -rf bin/site
	hugo --config tools/site/hugo.toml

fuzz:
	grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' internal | while IFS=': ' read -r file _ name; do \
		go test ./$${file%/*} -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s || exit; \
	done

# BENCH names the parts to run, if not all: see tools/bench/main.go. A part that changes the host gets a fresh lab.
bench: build $(NODE_MODULES)
	$(GO_BUILD) -o bin/floor ./tools/bench/floor
	$(GO_BUILD) -o bin/passthrough ./tools/bench/passthrough
	$(GO_BUILD) -o bin/bench ./tools/bench
	rm -rf bin/scenarios && cp -r testdata/outages bin/scenarios
	bin/bench $(BENCH)
	$(if $(BENCH),,go test -run '^$$' -bench . ./internal/classify ./internal/mcpserver ./internal/llm)
	@$(IF_LAB) for part in $$(bin/bench -lab-parts $(BENCH)); do go run ./tools/lab run bench $$part || exit; done

$(NODE_MODULES): tools/typescript/package-lock.json
	cd tools/typescript && npm ci --ignore-scripts

$(LINTER):
	GOBIN=$(abspath $(dir $@)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
