#!/bin/bash
# Realistic rules over real attacks: each rule alone and all together, in every layout.
# shellcheck source=../support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
need_root

# With a capture of its own making: what check writes, and what it says of each rule.
printf 'pass udp src port 123\nudp\nudp src port 53\ntcp port 1\n' >some.rules
dropbench check --file some.rules --write-dropped dropped.pcap --write-passed passed.pcap --json >some.json
holds some.json '.rules[2] | .hits > 0 and .decided == 0 and .shadowed_by == 2'
holds some.json '.rules[3].hits == 0 and .dropped == .rules[1].decided'
dropbench check --file some.rules --pcap passed.pcap --benign dropped.pcap --json >split.json
holds split.json ".dropped == 0 and .benign.dropped == $(jq .dropped some.json) and .packets + .benign.packets == 4096"
holds split.json '[.rules[].benign_hits > 0] == [false, true, true, false]'

need_data
attacks=("$DATA"/attacks/*.pcap)
dropbench check --file "$DATA/rules/ddos.rules" --rulesets 7 --pcap "${attacks[@]}" --json >all.json
holds all.json '.mismatches == 0 and .packets > 50000 and .dropped > 0 and (.cases | all(.status == "ok"))'

# Behind a first ruleset that matches nothing, so that the tail call is made.
echo 'ether[12:2] = 1' >first.rules
dropbench gen --file "$DATA/rules/ddos.rules" --print-rules | while IFS= read -r rule; do
    echo "$rule" >one.rules
    dropbench check --file first.rules one.rules --layouts merged,tail,indexed --pcap "${attacks[@]}" >one.txt ||
        fail "$rule: $(cat one.txt)"
done
