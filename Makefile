# Short forms of the usual commands. CMake does the building.
BUILD ?= build
OUT ?= results
DROPBENCH = $(BUILD)/dropbench

# The shell reads these from the environment, so that a file's name stays text.
export RULES RULESETS PCAP OUT
INPUTS = $${RULES:+--rules "$$RULES"} $${RULESETS:+--rulesets "$$RULESETS"} $${PCAP:+--pcap "$$PCAP"}

.PHONY: all deps bench1 bench2 chain egress check report nightly matrix perf test lint package clean
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all:
	@cmake -S . -B $(BUILD) --log-level=WARNING -DCMAKE_TARGET_MESSAGES=OFF >/dev/null
	@cmake --build $(BUILD) --target dropbench --parallel "$$(nproc)" >&2

deps:
	@packaging/deps $(filter test lint package matrix,$(MAKECMDGOALS))

bench1 bench2: all
	@$(DROPBENCH) $@ $(INPUTS) --out "$$OUT" $(ARGS)
	@$(DROPBENCH) report "$$OUT" -o "$$OUT/report" >&2

chain egress: all
	@$(DROPBENCH) $@ --out "$$OUT" $(ARGS)
	@$(DROPBENCH) report "$$OUT" -o "$$OUT/report" >&2

check: all
	@$(DROPBENCH) check $(INPUTS) $(ARGS)

report: all
	@$(DROPBENCH) report "$$OUT" -o "$$OUT/report"

nightly matrix perf: all
	@DROPBENCH=$(abspath $(DROPBENCH)) bench/$@ $(ARGS)

test:
	@tests/run $(ARGS)

lint:
	@tests/lint

package: all
	@cmake --build $(BUILD) --target package

clean:
	rm -rf $(BUILD) build-test build-sanitize build-fuzz build-lint
