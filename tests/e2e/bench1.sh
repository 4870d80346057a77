#!/bin/bash
# Benchmark 1, chain and doctor: what they report, not how fast this host is.
# shellcheck source=../support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"

expect 2 'no subcommand "bench"' dropbench bench
expect 2 'bench1 --help' dropbench bench1 --rulez 1
expect 2 'whole number from 1' dropbench bench1 --rules 0
expect 2 'from 0 to 33' dropbench chain --lengths 34
need_root
cp "$DROPBENCH" copy && chmod a+rx . copy
expect 3 'needs root' setpriv --reuid 65534 ./copy bench1
expect 2 '33 tail calls' dropbench bench1 --rulesets 35
expect 0 'single ruleset has no tail call.*--rulesets' dropbench bench1 --rulesets 1 --rounds 2

named() { echo ".cases[] | select(.name == \"$1\")"; }
dropbench bench1 --rules 1 --rounds 12 --pps 10M --out saved --json >r.json
cmp r.json saved/*.json || fail "the saved result is not the printed one"
holds r.json '.format == 1 and .benchmark == "bench1" and .context.emulated == false and .rounds == 12'
holds r.json '[.cases[].name] == ["empty", "one-ruleset", "merged", "tail", "indexed", "control", "yardstick"]'
holds r.json "$(named tail)"' | .params.hops == 19 and .distributions.loads.count == 12 and .distributions.packets.count > 500'
# The figures follow from the samples as the method says.
holds r.json '(.cases | map({(.name): .metrics}) | add) as $m
    | (.findings[] | select(.name == "tail_call_ns")) as $call
    | (($m.tail.gross_ns.estimate - $m.merged.gross_ns.estimate) / 19 - $call.estimate | fabs) < 0.001
    and ($m.merged.gross_ns.estimate - $m.empty.gross_ns.estimate - $m.merged.ns_per_packet.estimate | fabs) < 0.001
    and $call.low < $call.estimate and $call.resolved == ($call.low > 0 or $call.high < 0)'
holds r.json '(.findings | any(.name == "control_ns")) and (.summary | any(test("merged takes .* CPU cores")))'

dropbench bench1 --rulesets 4 --layouts all --traffic stream --rounds 3 --json >stream.json
holds stream.json "$(named merged)"' | .distributions.runs.p99 > 0 and .metrics.repeat_ns'
holds stream.json '.findings | any(.name == "stream_extra_ns") and any(.name == "hop_ns" and .case == "calls")'
holds stream.json "$(named tail-indirect)"' | .params.direct_jumps != true'
holds stream.json "$(named dispatcher)"' | .status == "ok" or (.reason | test("dispatcher"))'

dropbench bench1 --layouts merged --repeat 10000 --rounds 2 --packets 5 --json >paper.json
holds paper.json '.title == "20x1 mixed, only merged, synthetic, repeat 10000, 5 packets"
    and .inputs.packets == 5 and .cases[1].params.repeat == 10000'

printf 'udp dst port 1\nip\nip6\n' >all.rules
dropbench bench1 --file all.rules --rulesets 3 --rounds 3 --breakdown --json >dropped.json
holds dropped.json "$(named tail)"' | .metrics.dropped_ns and (.metrics.ns_per_packet | not)'
holds dropped.json '(.findings | any(.name == "tail_call_ns") | not) and (.summary[-1] | test("Every packet"))'
holds dropped.json "$(named reordered)"' | .params.moved_first == ["all.rules:2", "all.rules:3"]'
dropbench bench1 --rules 2 --rulesets 3 --rounds 3 --breakdown --json >parts.json
holds parts.json '[.findings[] | select(.name == "ruleset_ns").case] == ["ruleset/1", "ruleset/2", "ruleset/3"]'

# A stop in the middle of a timed call must not show in any sample.
"$DROPBENCH" bench1 --layouts merged --repeat 200000 --packets 2 --rounds 25 --json >stopped.json &
for _ in 1 2 3 4 5 6; do
    sleep 0.15
    kill -STOP $! 2>/dev/null || break
    sleep 0.3
    kill -CONT $!
done
wait $!
holds stopped.json '[.cases[:3][].metrics.gross_ns.samples | sort | .[-1] / .[12]] | max < 10'

# Ctrl-C keeps the rounds that are whole.
expect 130 'interrupted' timeout --preserve-status -s INT 3 "$DROPBENCH" bench1 --rounds 100000 --out cut
holds cut/*.json '.stopped == "interrupted" and .rounds >= 2'

dropbench chain --lengths 0,1,33 --rounds 3 --json >chain.json
holds chain.json '[.cases[] | select(.params.role == "layout") | .status] == [range(9) | "ok"]'
holds chain.json '.findings | any(.name == "tail_call_ns" and .case == "tail/33") and any(.name == "next_hop_ns")'

dropbench doctor --json >doctor.json
holds doctor.json '.commands | any(.name == "bench1, chain" and .ok)'
mkdir no-tools
expect 3 'ip is not installed' env PATH="$PWD/no-tools" "$DROPBENCH" bench1
expect 0 'bench2 +no +lacks' env PATH="$PWD/no-tools" "$DROPBENCH" doctor
