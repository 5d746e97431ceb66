# Each target installs what it needs under .build/. See docs/development.md.

GOLANGCI_LINT := .build/bin/golangci-lint-2.15.0
VENV := .build/venv/bin
SERVERS := scripts/postgres.sh scripts/mysql.sh scripts/s3.sh

.PHONY: build demo dist test test-install test-race test-race-quick test-faults test-soak test-random test-tpc test-mutations test-paimon fuzz lint bench bench-data bench-page bench-quick bench-programs python-env clean

build:
	go build -o scant ./cmd/scant

demo: build python-env
	@SCANT_PYTHON=$(CURDIR)/$(VENV)/python ./scant demo

dist:
	scripts/dist.sh

test:
	scripts/python-env.sh pyspark
	scripts/clients-env.sh
	$(SERVERS) go test -timeout 30m ./...
	cd examples/files && go test ./...
	$(VENV)/pytest -q python
	.build/venv-pyspark/bin/pytest -q python

test-install: python-env
	scripts/test-install.sh

# One build serves both checks. The detector's own memory would spoil the tests of memory.
RACE := GOEXPERIMENT=cgocheck2 $(SERVERS) go test -race
test-race: python-env
	$(RACE) -timeout 2h -skip 'TestSoak|ManyManifestEntriesArePlannedInLittleMemory' ./...

CONCURRENT := Bridge|Cancel|FailingSource|BreakingOff|Together|SameTime|AFilesKeys|WaysToWrite|OneSourceStops|WorkerThatIsKilled|FaultsOfS3
CONCURRENT := $(CONCURRENT)|Stall|Watch|Deadlock|OneSnapshot|RangesComeInOrder|Hurried|PausedReads|RetainedColumns|LimitStopsTheMerge|WarehouseOnS3
# Building the rest for the detector takes ten minutes.
RACE_PACKAGES := ./sources/python ./sources/internal/sqldb ./sources/internal/stall ./sources/postgres ./internal/pgwire
test-race-quick: python-env
	$(RACE) -run '$(CONCURRENT)' $(RACE_PACKAGES)

# Long runs, of which `make test` has a quick form.
SEED := 0
QUERIES := 100000
test-random: python-env
	scripts/postgres.sh scripts/mysql.sh go test -v -timeout 0 -run TestRandomQueries . -random.seed $(SEED) -random.queries $(QUERIES)

test-tpc:
	scripts/postgres.sh go test -timeout 1h -run TestTPC . -tpc.stride 1

test-mutations: python-env
	scripts/postgres.sh scripts/mysql.sh go test -v -timeout 1h ./internal/mutation -mutate

OFFSETS := 300
test-faults:
	SCANT_FAULT_OFFSETS=$(OFFSETS) $(SERVERS) go test -v -timeout 2h -run '^TestFaults(OnS3)?$$' ./sources/postgres ./sources/mysql ./sources/paimon

SOAK := 10000
SOAKTIME := 10m
test-soak: python-env
	scripts/postgres.sh scripts/mysql.sh go test -v -timeout 0 -run TestSoak . -soak.queries $(SOAK)
	scripts/postgres.sh go test -v -timeout 0 -run TestSoakServer ./cmd/scant -soak.time $(SOAKTIME) -soak.think 4s

HISTORIES := 200:600
test-paimon:
	SCANT_PAIMON_HISTORIES=$(HISTORIES) go test ./sources/paimon -run HistoriesReadAsInJava -timeout 2h -v

FUZZTIME := 2m
fuzz:
	set -e; for package in $$(go list ./sources/paimon/...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test $$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME); \
		done; \
	done

lint: $(GOLANGCI_LINT) python-env
	$(GOLANGCI_LINT) run
	cd examples/files && $(CURDIR)/$(GOLANGCI_LINT) run
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy

# WORKLOAD=name,name runs only those.
BIN := .build/bin
TUNED := SCANT_PYTHON=$(CURDIR)/$(VENV)/python scripts/postgres.sh --tuned
KEPT := $(TUNED) --keep .build/bench/postgres
BENCH = $(BIN)/bench -bare $(BIN)/bare -workload '$(WORKLOAD)' $(BENCHFLAGS)

# The page is written even if a workload fails, since the others have been saved.
bench: bench-programs
	scripts/peers-env.sh
	$(KEPT) $(BENCH) -peers $(CURDIR)/.build/peers -results bench/results.json; status=$$?; $(MAKE) bench-page && exit $$status

bench-data: bench-programs
	scripts/peers-env.sh
	$(KEPT) $(BENCH) -data

bench-page:
	go run ./bench/publish

bench-quick: bench-programs
	rm -f $(BIN)/quick.json
	$(TUNED) $(BENCH) -quick -results $(BIN)/quick.json
	go run ./bench/publish -results $(BIN)/quick.json -to $(BIN)/quick

bench-programs: build python-env
	go build -o $(BIN)/ ./bench ./bench/bare

python-env:
	@scripts/python-env.sh

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/.build/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
	mv .build/bin/golangci-lint $@

clean:
	rm -rf scant dist .build
