#!/usr/bin/env bash
# Real captures through `check`: hits equal tcpdump's, however the capture arrives.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
need_root
need_data

check() { dropbench check --layouts merged --file ddos.rules "$@"; }
counts() { check --json "$@" | jq -c '[.packets, .dropped, .rules[].hits]'; }
grep -v '^#' "$DATA/rules/ddos.rules" >ddos.rules

# These are all Ethernet with whole packets, so for tcpdump their records can follow one header.
isakmp=$DATA/attacks/amp.UDP.isakmp.pcap
captures=("$DATA"/attacks/*.pcap "$DATA"/formats/{802.1ad_QinQ,icmpv6,ntp-mode7,various_gre}.pcap)
options=()
for capture in "${captures[@]}"; do
    options+=(--pcap "$capture")
    tcpdump -n -r "$capture" -w - 'len <= 3520' 2>/dev/null | tail -c +25
done >records
{ tcpdump -n -r "$DATA/formats/empty.pcap" -w - 2>/dev/null && cat records; } >all.pcap

check --json "${options[@]}" >all.json
while read -r rule; do
    tcpdump -n --count -r all.pcap "$rule" 2>/dev/null | cut -d' ' -f1
done <ddos.rules >wanted
jq '.rules[].hits' all.json | diff wanted - || fail "hits differ from tcpdump's"
holds all.json '.packets > 50000 and .dropped > 0 and .mismatches == 0'

wanted=$(counts --pcap "$isakmp")
gzip -c "$isakmp" >misnamed.txt
[ "$(counts --pcap misnamed.txt)" = "$wanted" ] || fail "gzip changes the result"
[ "$(counts --pcap - <"$isakmp")" = "$wanted" ] || fail "standard input changes the result"
[ "$(gzip -c "$isakmp" | counts --pcap -)" = "$wanted" ] || fail "a pipe changes the result"

# Every other file is read, and its packets are all accounted for.
options=()
total=0
for capture in "$DATA"/formats/*.pcap*; do
    [[ $capture != */nflog.pcap ]] || continue
    options+=(--pcap "$capture")
    total=$((total + $(tcpdump -n --count -r "$capture" 2>/dev/null | cut -d' ' -f1)))
done
for capture in "$DATA"/pcapng/*.pcapng; do
    options+=(--pcap "$capture")
done
total=$((total + $(awk '/[ES]PB:/ { sum += $2 } END { print sum }' "$DATA"/pcapng/*.txt)))
check --json "${options[@]}" >formats.json
holds formats.json ".packets + .skipped == $total and .skipped == 2 and .mismatches == 0"

head -c 10000 "$isakmp" >cut.pcap
expect 0 'cut.pcap ends mid-packet.*: 38' check --pcap cut.pcap
expect 0 'longer than 3520 bytes' check --pcap cut.pcap --pcap "$DATA/formats/gso-ipv4.pcap"
expect 2 'nflog.pcap has the link type NFLOG' check --pcap "$DATA/formats/nflog.pcap"
expect 2 'ddos.rules is not a pcap' check --pcap ddos.rules
expect 2 'cannot read absent' check --pcap "$isakmp" --pcap absent
