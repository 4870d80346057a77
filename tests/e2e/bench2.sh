#!/bin/bash
# Benchmark 2's results, and its choice of a flow.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
need_root

expect 2 'MTU limit .* 3506' dropbench bench2 --mtu 9000
expect 2 'auto, kprobe, fentry or tracepoint' dropbench bench2 --probe dtrace

dropbench bench2 --rules 1 --time 10 --pps 1e6 --json >tcp.json
holds tcp.json '.benchmark == "bench2" and .inputs.protocol == "tcp"'
holds tcp.json '.context | (.probe | IN("kprobe", "fentry", "tracepoint")) and .iperf3 and .bpftrace'
holds tcp.json '[.cases[] | select(.status == "ok").name] ==
    ["pass-all", "merged", "tail", "indexed", "control", "no-xdp"]'
holds tcp.json '.cases[-1].metrics | keys == ["bits_per_second"]'
holds tcp.json '.cases[:-1] | all(.metrics |
    [.ns_per_packet, .poll_ns, .packets_per_poll, .packets_per_second, .run_stats_ns] |
    all(.estimate > 0))'
holds tcp.json '.cases[:-1] | all(.params | .probe_packets / .device_packets | . > 0.8 and . < 1.25)'
holds tcp.json '.cases[:-1] | all(.histogram | length > 0 and all(.low_ns < .high_ns))'
holds tcp.json '.cases[:-1] | all(.metrics |
    .bits_per_second.estimate / 8 / .packets_per_second.estimate | . > 1000 and . <= 1514)'
holds tcp.json '["tail_call_ns", "control_ns", "run_stats_hop_ns", "probe_overhead_ns"] -
    [.findings[].name] == []'
holds tcp.json '.summary[-1] | test("tail call")'

# Rules in the way of the usual flow move it to other ports, then to IPv6.
printf 'port 5201\nsrc net 198.18.0.0/15\n' >ports.rules
dropbench bench2 --file ports.rules --layouts merged --udp --mtu 3506 --rounds 2 --json >udp.json
holds udp.json '.inputs | .protocol == "udp" and (.flow | test("^192.* port 45201$"))'
holds udp.json '.cases | all(.status == "ok" and (.metrics |
    .bits_per_second.estimate / 8 / .packets_per_second.estimate | . > 3400 and . < 3600))'

echo 'pass ip' >ipv4.rules
dropbench bench2 --file ipv4.rules --layouts merged --profile --rounds 2 --json >ipv6.json
holds ipv6.json '(.inputs.flow | test("::")) and (.cases | all(.status == "ok"))'
holds ipv6.json '.cases[:2] | all(.profile | .filter_share >= 0 and
    (.stacks | keys | any(test("veth_poll"))))'

# No rules at all: the baseline is still a program, and "no XDP" stands apart.
: >empty.rules
dropbench bench2 --file empty.rules --layouts merged --rounds 2 --json >empty.json
holds empty.json '[.cases[] | select(.metrics.ns_per_packet).name] == ["pass-all", "merged", "control"]'

printf '# all of it\nicmp\ntcp\n' >tcp.rules
expect 2 '"tcp" \(.*tcp.rules:3\).*--udp' dropbench bench2 --file tcp.rules

# A rule that matches only now and then is caught by the device's counters.
echo 'tcp and ip[4:2] & 0xff = 0' >rare.rules
expect 1 '[1-9][0-9]* dropped, 0 XDP_TX' dropbench bench2 --file rare.rules --layouts merged --rounds 2

# One that matches once in 32,768 packets only costs slices.
echo 'ip[4:2] & 0x7fff = 4321' >stray.rules
dropbench bench2 --file stray.rules --layouts merged --rounds 2 --profile --json >stray.json
holds stray.json '(.cases | all(.status == "ok")) and (.warnings | any(test("stray packets")))'

if [ -d "$DATA" ]; then
    dropbench bench2 --file "$DATA/lists/bogons.netset" --layouts indexed --rounds 2 --json >bogons.json
    holds bogons.json '(.inputs.flow | test("198.18") | not) and (.cases | all(.status == "ok"))'
else
    echo "SKIP: the list of bogons is absent" >&2
fi
