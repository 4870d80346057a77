# shellcheck shell=bash
# Sourced in place of e2e.sh by the tests that boot a guest. KERNEL names an image; the default is
# Debian 12's.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "${BASH_SOURCE[0]}")/e2e.sh"

command -v qemu-system-x86_64 >/dev/null || skip "needs QEMU: packaging/deps matrix"
KERNEL=${KERNEL:-$("$ROOT/bench/fetch-kernels" bookworm)}
