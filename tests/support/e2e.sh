# shellcheck shell=bash
# Sourced by every script test. Runs it in a scratch folder, with DROPBENCH naming the program.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
DATA=$ROOT/../shared/data
DROPBENCH=${DROPBENCH:-$ROOT/build/dropbench}
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"

fail() { echo "FAIL: $*" >&2 && exit 1; }
skip() { echo "SKIP: $*" >&2 && exit 77; }
need_root() { [ "$(id -u)" = 0 ] || skip "needs root"; }
need_data() { [ -d "$DATA" ] || skip "needs ../shared/data"; }
dropbench() { "$DROPBENCH" "$@"; }

# expect STATUS PATTERN COMMAND...: the command ends with that status and prints a matching line.
expect() {
    local wanted=$1 pattern=$2 status=0
    shift 2
    "$@" >"$SCRATCH/output" 2>&1 || status=$?
    if [ "$status" != "$wanted" ] || ! grep -Eq -- "$pattern" "$SCRATCH/output"; then
        cat "$SCRATCH/output" >&2
        fail "$*: wanted status $wanted and /$pattern/, got status $status"
    fi
}

# holds FILE FILTER: the jq filter is true of the JSON file.
holds() {
    jq -e "$2" "$1" >/dev/null || {
        jq -c 'del(..|.samples?)' "$1" | head -c 6000 >&2
        fail "$1: not true: $2"
    }
}
