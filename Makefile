# `make run` and `make test` need only Go.

TOOLS := $(CURDIR)/.cache/bin
STACK := $(TOOLS)/stack
FAULTS := $(TOOLS)/faults

# The linter is kept in the user's cache folder, which outlives a clone.
LINT_VERSION := 2.12.2
LINT_HOME := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/linklog/golangci-lint-$(LINT_VERSION)
LINT := $(LINT_HOME)/bin/golangci-lint

# Flags for `linklog serve`, for `go test` (such as -race) and for the benchmark, and more build tags for the tests.
ARGS ?=
TESTFLAGS ?=
BENCHFLAGS ?=
TAGS ?=

# The seed of the fault tests, and the time that each fuzz target gets.
SEED ?= 1
FUZZTIME ?= 20s

# There are two ways to build, since each costs a compilation of every dependency: plain, and with the race detector.
# The detector needs cgo. It leaves out SQLite and its C library, which would be many times slower.
# Leave out no package that uses sync.Map, as SQLite's driver does: the linker may take its copy for all, and the detector then reports false races.
export CGO_ENABLED := 0
ifneq ($(filter -race,$(TESTFLAGS)),)
RACE := -race -gcflags=all=-dwarf=false $(foreach c,libc/... memory sqlite/lib,'-gcflags=modernc.org/$(c)=-dwarf=false -race=false')
GO := CGO_ENABLED=1 go
BINARY := bin/linklog-race
else
GO := go
BINARY := bin/linklog
endif

# The stories and the tools are modules of their own, so that the product does not depend on what they need.
E2E := internal/testing/e2e
MODULES := . $(E2E) internal/tools internal/tools/stack internal/tools/deploycheck

# The linter runs go vet. Tests spend much of their time waiting, so more run at once than there are cores.
TEST := -vet=off -timeout 20m -p 4 -parallel 4 $(filter-out -race,$(TESTFLAGS))
STORIES = E2E_BINARY=$(CURDIR)/$(BINARY) go test -C $(E2E) -count=1 $(TEST)

# What `make dist` builds.
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build dist docs tidy run fuzz lint lint-console
.PHONY: test test-packages test-stories test-long test-shortcuts test-plain test-browser test-browser-cluster test-edge test-deploy test-api test-compat
.PHONY: stack-tool stack-up stack-down run-cluster test-cluster
.PHONY: faults-tool faults faults-election faults-scylla-member faults-etcd-member faults-short soak bench bench-redirects bench-targets

build:
	$(GO) build $(RACE) -o $(BINARY) ./cmd/linklog

dist:
	rm -rf dist
	go build -C internal/tools -o $(TOOLS)/dist ./dist
	$(TOOLS)/dist -version "$(VERSION)" -out dist $(PLATFORMS)

# Writes the generated pages of docs/reference.
docs:
	go test -vet=off -count=1 -run FlagReference ./cmd/linklog -args -update
	go test -vet=off -count=1 -run MetricReference ./internal/ops/metrics -args -update
	go test -C $(E2E) -vet=off -count=1 -run APIReference . -args -update

# Run it after a change to go.mod, whose versions the stories and the tools follow.
tidy:
	for module in $(MODULES); do go mod tidy -C $$module || exit; done

# The compiler spends less time on garbage if it may keep more of it.
run:
	@test -x $(BINARY) || echo 'Building linklog. The first build takes two to three minutes on two cores, and later ones a few seconds.'
	@GOGC=300 GOMEMLIMIT=2GiB $(MAKE) --no-print-directory build
	@$(BINARY) serve $(ARGS)

test: test-packages test-stories

test-packages:
	$(GO) test $(RACE) $(TEST) -tags '$(TAGS)' ./...
	go test -C internal/tools $(TEST) -tags '$(TAGS)' ./...

test-stories: build
	$(STORIES) -tags '$(TAGS)'

# Everything again, with the long and wall-clock tests. Needs an idle machine and a stack.
test-long: test-shortcuts test-plain
	$(MAKE) TAGS=long test test-cluster

# Plants each known shortcut in the write protocol, and expects the simulation to catch it.
test-shortcuts:
	go test $(TEST) -tags planted -count=1 -run Shortcut ./internal/testing/simulation

# Runs the stories without Linux's front, as macOS and Windows serve.
test-plain: BINARY = bin/linklog-plain
test-plain:
	go build -tags plain -o $(BINARY) ./cmd/linklog
	$(STORIES) -tags '$(TAGS)'

# Needs Chromium.
test-browser: build
	$(STORIES) -tags 'browser $(TAGS)' -run Browser

# Needs Chromium and a stack.
test-browser-cluster: build
	$(WITH_STACK) $(STORIES) -tags 'browser cluster $(TAGS)' -run BrowserOverHTTPS

# Needs nginx. With a stack, it takes in the separate pools and the rolling restart.
test-edge: build
	$(WITH_STACK) $(STORIES) -tags "edge $${LINKLOG_KAFKA:+cluster} $(TAGS)" -run TestEdge

# Checks the files in deploy against the API types of Kubernetes and Envoy, and against linklog's flags. Needs promtool.
test-deploy:
	go test -C internal/tools/deploycheck -count=1 $(TEST)
	promtool check rules deploy/prometheus/rules.yml
	promtool test rules deploy/prometheus/rules_test.yml

# These two compare this build with each release, and need Git's history.

test-api:
	go test -C internal/tools -count=1 $(TEST) -tags compat -run Release ./apicheck

test-compat: test-api build
	$(STORIES) -tags 'compat $(TAGS)' -run Release

fuzz:
	grep -rHo --include='*_test.go' --exclude-dir='.?*' '^func Fuzz[A-Za-z0-9]*' . | while IFS=': ' read -r file _ target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) "$$(dirname "$$file")" || exit; \
	done

lint: $(LINT)
	status=0; for module in $(MODULES); do (cd $$module && $(LINT) run ./...) || status=1; done; exit $$status

# conda-forge has it built, which saves some minutes.
$(LINT):
	{ command -v micromamba && micromamba create -qy -p $(LINT_HOME) -c conda-forge golangci-lint=$(LINT_VERSION); } || \
		GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)

# Needs npm.
lint-console:
	internal/tools/consolecheck/check

# The cluster's five servers, on loopback and without containers.

stack-tool:
	go build -C internal/tools/stack -o $(STACK) .

stack-up: stack-tool
	$(STACK) up --dir .stack

stack-down: stack-tool
	$(STACK) down --dir .stack

# Servers that the environment names come before the local stack.
WITH_STACK = if [ -z "$$LINKLOG_KAFKA" ] && [ -f .stack/env ]; then . ./.stack/env; fi;

run-cluster: build stack-up
	@. ./.stack/env && $(BINARY) serve $(ARGS)

# The packages that have tests for the real servers.
CLUSTER_PACKAGES = $(sort $(dir $(shell grep -rlE --include='*_test.go' --exclude-dir='.?*' --exclude-dir=e2e --exclude-dir=tools '^//go:build.*cluster' .)))

test-cluster: build
	go test -C internal/tools/stack $(TEST)
	$(WITH_STACK) $(GO) test $(RACE) $(TEST) -tags 'cluster $(TAGS)' -count=1 $(CLUSTER_PACKAGES)
	$(WITH_STACK) $(STORIES) -tags 'cluster compat $(TAGS)'

# The fault tests need Linux. They kill and empty servers, so the long ones have a stack of their own, with three brokers.

faults-tool: build stack-tool
	go build -C internal/tools -o $(FAULTS) ./faults

WITH_OWN_STACK = trap '$(STACK) down --dir $(OWN_STACK) --wipe $(OWN_SERVERS)' EXIT; $(STACK) up --dir $(OWN_STACK) $(OWN_SERVERS) &&
OWN_STACK = .stack-faults
OWN_SERVERS = kafka-1 kafka-2 kafka-3 cassandra redis etcd clickhouse

faults: faults-tool
	$(FAULTS) -commands 500 planted
	$(FAULTS) -seed $(SEED) -clocks -faults 60 -commands 70000 mixed
	$(WITH_OWN_STACK) $(FAULTS) -stack .stack-faults outages && \
		$(FAULTS) -stack .stack-faults -seed $(SEED) -clocks -faults 150 -commands 40000 -limit 40m mixed
	$(MAKE) --jobs=1 faults-election faults-scylla-member faults-etcd-member

# Each of these has three servers of one store. A stack's folder publishes every server that it has had, so they share none.
faults-scylla-member: OWN_SERVERS = kafka cassandra-1 cassandra-2 cassandra-3 redis etcd clickhouse
faults-etcd-member: OWN_SERVERS = kafka cassandra redis etcd-1 etcd-2 etcd-3 clickhouse
faults-election faults-scylla-member faults-etcd-member: OWN_STACK = .stack-faults/$@
faults-election faults-scylla-member faults-etcd-member: faults-tool
	$(WITH_OWN_STACK) $(FAULTS) -stack $(OWN_STACK) -commands 300 $(@:faults-%=%)

# This one uses the stack of `make stack-up`, if there is one.
faults-short: faults-tool
	$(FAULTS) -seed $(SEED) -faults 5 -commands 2000 mixed
	if [ -f .stack/env ]; then $(FAULTS) -stack .stack -seed $(SEED) -faults 12 -commands 2000 mixed; fi

soak: faults-tool
	$(FAULTS) soak
	$(WITH_OWN_STACK) $(FAULTS) -stack .stack-faults soak

# Speed and memory targets. They need two idle cores, wrk and nginx, and take in the cluster if there is one.

bench:
	$(MAKE) --keep-going --jobs=1 bench-redirects bench-targets

bench-redirects: build
	go build -C internal/tools -o $(TOOLS)/bench ./bench
	$(WITH_STACK) taskset -c 1 $(TOOLS)/bench $(BENCHFLAGS)

bench-targets:
	$(WITH_STACK) go test -p 1 -run '^$$' -bench Target -benchtime 1x -timeout 60m $${LINKLOG_KAFKA:+-tags cluster} \
		./internal/app ./internal/audit ./internal/ops/tlogserver ./internal/abuse/blocklist ./internal/stores/...
