#!/bin/bash
# The systemd units and the GitHub workflow pass their own checkers.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"

command -v systemd-analyze >/dev/null || skip "needs systemd-analyze"
systemd-analyze verify "$ROOT"/bench/dropbench-nightly.{service,timer} >complaints 2>&1 ||
    fail "$(cat complaints)"
# An unknown key is only a warning to systemd.
! grep dropbench-nightly complaints || fail "systemd-analyze warns of the units"

command -v actionlint >/dev/null || skip "the units pass; the workflow needs actionlint on PATH"
actionlint "$ROOT"/.github/workflows/*.yml
