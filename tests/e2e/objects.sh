#!/bin/bash
# Users' own objects through check and benchmark 1.
# shellcheck source=../support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
need_root
command -v clang >/dev/null || skip "needs clang"

compile() {
    clang -O2 -g -target bpf -I"/usr/include/$(gcc -print-multiarch)" -c "$ROOT/tests/objects/sample.c" "$@"
}
compile -o own.o
compile -DUNSAFE -o unsafe.o
printf '\xef\xbb\xbf# maps\r\nstages 1 by_source\r\n\r\ndenied 128.0.0.0/2 1 # a quarter\rdropped_protocol 6\r\n' >own.fill
echo 'ip and (ip[9] = 6 or src net 128.0.0.0/2)' >same.rules

expect 2 'several XDP programs \(by_source, entry, reflect, unchecked\)' dropbench check --object own.o
expect 2 'no program "nope"' dropbench check --object own.o:nope
expect 2 'not an XDP program' dropbench check --object own.o:other_hook
expect 2 'not an ELF object' dropbench check --object same.rules
expect 2 'missing.o' dropbench check --object missing.o
expect 2 'cannot load unsafe.o:entry: .*packet.*--verbose' dropbench check --object unsafe.o:entry
echo 'deneid 10.0.0.0/8 1' >typo.fill
expect 2 'typo.fill:1: no object has a map named "deneid"' dropbench check --object own.o:entry --fill typo.fill
echo 'denied 10.0.0.1 1' >short.fill
expect 2 'short.fill:1: .*4 bytes, and 8' dropbench check --object own.o:entry --fill short.fill

# Filled, it does what the rules do; unfilled, it does not, and the packets are listed.
dropbench check --file same.rules --object own.o:entry --fill own.fill --json >filled.json
holds filled.json '.mismatches == 0 and .dropped > 1000 and .cases[-1].params.verdicts.XDP_DROP == .dropped'
dropbench gen --file same.rules --layout indexed -o rules.o
expect 1 '^Packet [0-9]+ .*rules.o: XDP_DROP, own.o:entry: XDP_PASS' dropbench check --object rules.o --object own.o:entry

# A map of the same name that the user has pinned is neither read nor written.
export DROPBENCH
unshare -m bash -euc '
    mount -t bpf bpf /sys/fs/bpf
    bpftool map create /sys/fs/bpf/denied type lpm_trie key 8 value 4 entries 16 name denied flags 1
    "$DROPBENCH" check --object own.o:entry --fill own.fill >/dev/null
    bpftool -j map dump pinned /sys/fs/bpf/denied' >pinned.json
holds pinned.json '. == []'

dropbench bench1 --file same.rules --layouts merged --object own.o:entry --fill own.fill --rounds 3 --json >own.json
holds own.json '.findings | any(.name == "difference_ns" and .case == "own.o:entry")'
dropbench bench1 --object rules.o --object rules.o --rounds 3 --json >twice.json
holds twice.json '[.cases[] | select(.params.role == "object").name] == ["rules.o", "./rules.o"]'

dropbench bench1 --object own.o:reflect --rounds 3 --json >reflect.json
holds reflect.json '.inputs.traffic == "stream" and (.cases[1] | .params.verdicts == {XDP_TX: 4096}
    and .params.rewrites and .metrics.dropped_ns and (.metrics.repeat_ns | not))'
