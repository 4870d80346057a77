#!/bin/bash
# shellcheck source=tests/support/e2e.sh
source "$(dirname "$0")/../support/e2e.sh"

expect 2 'no filter "pf"; choose from none, .*ipset' dropbench egress --filters pf
expect 2 'from 1 to 2000000' dropbench egress --cidrs 10,2000001
expect 2 'leave out --cidrs' dropbench egress --cidrs 10 --file list
printf '10.0.0.0/8\nten\n' >bad.txt
expect 2 'bad.txt:2' dropbench egress --file bad.txt
echo 0.0.0.0/0 >all.txt
expect 2 'no traffic could pass' dropbench egress --file all.txt

need_root
run() { dropbench egress --json "$@" >result.json; }
all_ok() { holds result.json "[.cases[].status] | length == $1 and all(. == \"ok\")"; }

# Every filter, with every metric.
run --cidrs 300 --rounds 2
all_ok 11
holds result.json '[.cases[].metrics | .packets_per_second, .bits_per_second, .cpu_percent,
    .tcp_bits_per_second, .latency_ns] | all(.estimate > 0 and (.samples | length) == 2)'
holds result.json '[.cases[].metrics | .bits_per_second.estimate / .packets_per_second.estimate] |
    all(. > 1400 * 8 and . < 1449 * 8)'
holds result.json '[.cases[] | select(.params.role == "filter") | .metrics.setup_seconds.estimate] |
    length == 9 and all(. > 0)'
holds result.json '[.cases[].metrics | select(.lookup_ns and .lookup_hit_ns and .lookup_miss_ns and
    .memory_bytes.estimate > 0)] | length == 6'
holds result.json '[.findings[].name] | sort == ["control_ns"] + [range(9) | "filter_ns"]'
holds result.json '.context.iptables | test("nf_tables|legacy")'
holds result.json '.summary | any(test("tc-indexed/300 against ipset")) and
    any(test("lookup in tc-indexed/300 against tc-(lpm|hash)/300"))'

# A list as people keep them: overlaps, a range, both families, a /0 and the lab's usual addresses.
printf '%s\r\n' '# mine' 10.0.0.0/8 10.1.0.0/16 9.0.0.1-9.0.0.3 198.18.0.0/15 ::/0 >mixed.txt
run --file mixed.txt --rounds 2
all_ok 11
holds result.json '.cases[-1].params.prefixes == 5 and .inputs.allowed == "198.20.0.1"'

run --ipv6 --lengths two --cidrs 50 --rounds 2
all_ok 11
holds result.json '.inputs.allowed == "2001:2::2"'

run --cidrs 50 --filters tc-hash --rounds 2 --profile
holds result.json '[.cases[] | select(.profile.stacks | length > 0) | .name] ==
    ["none/0", "tc-hash/50"]'

# What the host lacks is a skipped case, and no failure.
mkdir bin
ln -s "$(command -v ip)" "$(command -v iperf3)" bin
PATH=$PWD/bin run --cidrs 10 --filters nft --rounds 2
holds result.json '.cases[-1] | .status == "skipped" and (.reason | test("nft is not installed"))'

# Nothing stays behind, however the run ends.
hierarchy=$(findmnt -n -t cgroup2 -o TARGET | head -1)
cgroups() { find "$hierarchy" -type d -name "dropbench-$1-*" 2>/dev/null; }
members() { cgroups "$1" | xargs -r -I{} cat {}/cgroup.procs 2>/dev/null; }
for signal in TERM KILL; do
    "$DROPBENCH" egress --cidrs 10 --filters cgroup-hash --rounds 1000 >/dev/null 2>&1 &
    pid=$!
    until members $pid | grep -qvx $pid; do
        kill -0 $pid || fail "the run ended before iperf3 joined its cgroup"
    done
    kill -$signal $pid
    wait $pid && fail "status 0 after SIG$signal"
    for _ in $(seq 300); do
        [ -z "$(cgroups $pid)" ] && break
        sleep 0.1
    done
    [ -z "$(cgroups $pid)" ] || fail "a cgroup is left after SIG$signal"
done
