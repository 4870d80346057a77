#!/bin/bash
# Objects from gen, under other loaders, and the limits of each layout.
# shellcheck source=../support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"

# A rule's instructions are the same in every linear layout; only the jumps' targets move.
rule_code() {
    dropbench gen --rules 7 --rulesets 5 --layout "$1" --listing |
        awk '/^; rule/ { rule = $3 } /^; shared|^[a-z]/ { rule = "" }
             rule && /^ / { $1 = ""; sub(/goto [0-9]+/, "goto"); print rule $0 }' | sort -s -n -k1,1
}
rule_code merged >merged.txt
[ "$(wc -l <merged.txt)" -gt 500 ] || fail "the listing is short"
for layout in tail tail-indirect calls dispatcher; do
    rule_code $layout | cmp merged.txt || fail "$layout has other instructions than merged"
done
expect 0 '# (switch|table) on ether\[' dropbench gen --rules 300 --explain
expect 2 'cannot hold 35 rulesets: the kernel allows 33 tail calls' dropbench gen --rulesets 35 --layout tail -o x.o
expect 2 'dispatcher takes 10' dropbench gen --rulesets 11 --layout dispatcher -o x.o
expect 2 'no layout "fast": choose from merged' dropbench gen --layout fast -o x.o
seq 0 199999 | awk '{ print "10." int($1 / 32768) "." int($1 / 128) % 256 "." $1 % 128 * 2 }' >long.txt
expect 2 '1,000,000 instructions; use the .indexed. layout' dropbench gen --file long.txt -o x.o
[ ! -e x.o ] || fail "a refusal left an object"

# An output that is a link, as /dev/stdout is, gets the bytes and stays a link.
dropbench gen -o plain.elf
ln -s /proc/self/fd/1 piped && ln -s target.elf dangling && ln -s plain.elf linked
dropbench gen -o piped | cmp - plain.elf
dropbench gen -o dangling && cmp target.elf plain.elf
dropbench gen --rules 2 -o linked
! cmp -s target.elf plain.elf || fail "the link's target was not written"
for link in piped dangling linked; do [ -L $link ] || fail "$link was replaced"; done

need_root
for count in 20 33 34; do
    { seq 2 $count | sed 's/^/udp dst port /' && echo 'ether[12:2] = 0x88b5'; } >$count.rules
    dropbench gen --file $count.rules --rulesets $count --layout tail -o tail-$count.o
done
for layout in merged tail-indirect calls indexed; do
    dropbench gen --file 20.rules --rulesets 20 --layout $layout -o $layout.o
done
{ head -c 12 /dev/zero && printf '\x88\xb5' && head -c 46 /dev/zero; } >last.bin
head -c 60 /dev/zero >none.bin

# Only the last ruleset matches, and it still does after the loader has gone.
cat >load.sh <<'END'
mount -t bpf bpf /sys/fs/bpf
ip link add in type veth peer name out
verdict() { bpftool -j prog run "${@:2}" data_in "$1" | jq .retval; }
for object in *.o; do
    case $object in
    tail*)
        bpftool prog load "$object" "/sys/fs/bpf/${object%.o}"
        ip -force link set dev in xdp pinned "/sys/fs/bpf/${object%.o}"
        ;;
    *)
        bpftool prog load "$object" "/sys/fs/bpf/${object%.o}"
        ip -force link set dev in xdp obj "$object" sec xdp
        ;;
    esac
    rm "/sys/fs/bpf/${object%.o}"
    sleep 0.1 # a program array is emptied in the background
    id=$(ip -j link show in | jq '.[0].xdp.prog.id')
    echo "$object $(verdict last.bin id "$id") $(verdict none.bin id "$id")"
done
END
unshare -mn bash -eu load.sh >verdicts.txt 2>said.txt || fail "$(cat said.txt)"
[ ! -s said.txt ] || fail "a loader complained: $(head -3 said.txt)"
[ "$(grep -c ' 1 2$' verdicts.txt)" = 7 ] || fail "wanted DROP and PASS of all seven: $(cat verdicts.txt)"

# The verifier removes no rule as dead code.
dropbench check --rules 300 --json >600.json
holds 600.json '.mismatches == 0 and (.rules | length == 600 and all(.hits >= 1))'
written=$(dropbench gen --rules 300 --listing | grep -c '^ ')
holds 600.json ".cases[0].params.instructions >= $written * 0.99"
dropbench check --rules 1000 --layouts merged,indexed --json >2000.json
holds 2000.json '.mismatches == 0 and (.cases | all(.status == "ok"))'
