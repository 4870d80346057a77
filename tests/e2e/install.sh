#!/bin/bash
# The .deb holds a program that needs no checkout, and a manual and completion that match it.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"

for tool in help2man dpkg-shlibdeps man; do
    command -v $tool >/dev/null || skip "needs $tool: packaging/deps test"
done
cpack --config "$(dirname "$DROPBENCH")/CPackConfig.cmake" -B . >log 2>&1 || fail "$(cat log)"
for package in libbpf1 libxdp1 libpcap libglib bpftrace iperf3 iproute2 gnuplot; do
    expect 0 "$package" dpkg-deb --field dropbench_*.deb Depends
done
dpkg-deb --extract dropbench_*.deb root
DROPBENCH=$SCRATCH/root/usr/bin/dropbench
! grep -qF "$ROOT" "$DROPBENCH" || fail "the program names the checkout"
rulesets=(root/usr/share/dropbench/rulesets/*.rules)
dropbench gen --file "${rulesets[0]}" --layout merged -o filter.o
[ -s filter.o ] || fail "the installed program made no object"

# shellcheck source=packaging/dropbench.bash
. root/usr/share/bash-completion/completions/dropbench
completions() {
    COMP_WORDS=(dropbench "$@") COMP_CWORD=$#
    _dropbench "$DROPBENCH" "${!#}"
    echo "${COMPREPLY[*]}"
}
expect 0 '^bench1 bench2$' completions ben
expect 0 '^--kernel$' completions matrix --ke
expect 0 '^chain$' completions matrix --kernel image -- cha
expect 0 '^--lengths$' completions matrix --kernel image -- chain --len

manual() { MANWIDTH=300 LC_ALL=C man --warnings -l "root/usr/share/man/man1/$1.1.gz" 2>&1; }
sources=("$ROOT"/src/cli/cmd_*.c)
[ "$(completions '' | wc -w)" = ${#sources[@]} ] || fail "completion lacks a subcommand"
for subcommand in $(completions ''); do
    expect 0 "dropbench-$subcommand\(1\)" manual dropbench
    page=$(manual "dropbench-$subcommand")
    [[ $page != *warning:* ]] || fail "$page"
    for word in $(completions "$subcommand" --) EXAMPLE; do
        [[ $page == *"$word"* ]] || fail "the page of $subcommand lacks $word"
    done
done
