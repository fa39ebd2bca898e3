# PKG is a service, or "provider" for all that is not one.
PKG ?=
TESTS ?=
CLI ?= terraform
VERSION ?=
SWEEPERS ?=
PARTS ?= cycle|crowd|export
BENCH ?= Workload/($(PARTS))|AccessPolicy
DURATION ?= 3m
SEED ?= 0

# Property tests draw the same cases on every run, unless this is set to 0.
export RAPID_SEED ?= 1

BINARY := bin/terraform-provider-datatier
TOOL := go run ./internal/sandbox/cmd/tool

ifeq ($(PKG),)
PACKAGES = ./...
else ifeq ($(PKG),provider)
PACKAGES = $(shell go list ./... | grep -v /internal/service/)
else
PACKAGES = ./internal/service/$(PKG) ./internal/client/$(PKG)
SERVER_VERSION = $(if $(VERSION),DATATIER_TEST_$(shell echo $(PKG) | tr a-z A-Z)_VERSION=$(VERSION))
endif

# The CLI hides what its provider prints, so a race there must end the process.
ifdef RACE
RACE_SETTINGS = GORACE='halt_on_error=1 atexit_sleep_ms=0' DATATIER_TEST_PARALLELISM=50
endif

.PHONY: help build demo test testacc soak sandbox sweep bench fmt vet lint gen docs check-generated install dist changelog changelog-check release

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the provider into bin/
	go build -o $(BINARY) .

demo: build ## Apply a shop's data tier to servers on loopback, and show the promises
	go run ./internal/sandbox/cmd/demo $(BINARY)

test: ## Run the tests that need no server
	TF_ACC= go test $(PACKAGES) $(if $(TESTS),-run '$(TESTS)')

testacc: ## Run all tests, on real servers [PKG= TESTS= VERSION= CLI=tofu RACE=1]
	TF_ACC=1 DATATIER_TEST_CLI=$(CLI) $(SERVER_VERSION) $(RACE_SETTINGS) go test -count=1 -timeout=60m $(if $(RACE),-race) $(PACKAGES) $(if $(TESTS),-v -run '$(TESTS)')

soak: ## Apply random edits to each service for a while, from a fresh seed [PKG= DURATION=3m SEED= VERSION= CLI=tofu]
	TF_ACC=1 DATATIER_TEST_CLI=$(CLI) $(SERVER_VERSION) DATATIER_TEST_SOAK=$(DURATION) RAPID_SEED=$(SEED) \
		go test -count=1 -p=1 -timeout=0 -v -run '_conformance/^model$$' ./internal/service/$(or $(PKG),...)

sandbox: ## Keep servers up, and print the variables that point tests at them [PKG= VERSION=]
	@go build -o bin/sandbox ./internal/sandbox/cmd/sandbox
	@$(SERVER_VERSION) exec bin/sandbox $(PKG)

sweep: ## Remove leaked test objects from those servers [PKG= SWEEPERS=]
	go test -count=1 ./internal/sweep -v -sweep=$(or $(PKG),all) -sweep-run='$(SWEEPERS)'

bench: build ## Time apply, plan and destroy against the last release [PKG= PARTS=large BENCH=]
	TF_ACC=1 $(SERVER_VERSION) DATATIER_TEST_PROVIDER=$(CURDIR)/$(BINARY) go test -p=1 -timeout=2h -run '^$$' -benchtime=1x \
		-bench '$(BENCH)' ./internal/service/$(or $(PKG),...)

fmt: ## Format Go code and examples
	$(TOOL) golangci-lint fmt
	$(TOOL) terraform fmt -recursive examples

vet: ## Run go vet
	go vet ./...

lint: ## Check formatting, and run golangci-lint and actionlint
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	$(TOOL) terraform fmt -recursive -check examples
	$(TOOL) golangci-lint run
	$(TOOL) actionlint

gen: ## Write the registries from the annotations, and list the models' fields
	go run ./internal/generate/registry

docs: build ## Write docs/ and the schema snapshot from the provider, examples/ and templates/
	go run ./internal/generate/docs $(BINARY) $(TOOL) tfplugindocs

check-generated: gen docs ## Fail if generated files were not current
	go mod tidy -diff
	@stale=$$(git status --porcelain -- docs '*_gen.go' internal/provider/testdata); test -z "$$stale" || { echo "run make gen docs, and commit:"; echo "$$stale"; exit 1; }

install: ## Install the provider where Terraform and OpenTofu find it
	go run ./internal/generate/install

dist: ## Build the registry's zips, checksums and manifest into dist/
	$(TOOL) goreleaser release --snapshot --clean

changelog: ## Show the notes of the next release
	@go run ./internal/generate/changelog pending

changelog-check: ## Validate the entries in .changelog/
	go run ./internal/generate/changelog check

release: ## Write CHANGELOG.md, commit and tag the next version
	go run ./internal/generate/changelog release
