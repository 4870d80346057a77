#!/usr/bin/env bash
# Rule files and lists through `gen` and `check`.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"

show() { dropbench gen --print-rules --file "$@"; }
rules_of() { show "$@" | grep -v '^#'; }

for file in "$ROOT"/rulesets/*.rules; do
    rules_of "$file" >printed
    [ "$(wc -l <printed)" -ge 5 ] || fail "$file has too few rules"
    rules_of printed | diff printed - || fail "$file does not read back"
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$file"; } | gzip | rules_of - | diff printed - ||
        fail "a BOM, CRLF, gzip or a pipe changes $file"
done

refused() {
    printf '# ours\nudp\n%s\n' "$1" >bad.rules
    expect 2 "bad.rules:3: .*$2" show bad.rules
}
refused 'ip6 protochain 17' 'jumps backward'
refused 'ip6 and tcp[tcpflags] & tcp-syn != 0' 'never match'
refused 'tcp.flags.syn == 1' 'tcpdump syntax'
refused 'host localhost' 'never looked up'
refused '192.0.2.0/33' 'prefix length'
refused '2,6 0 0 1' 'announces 2'
expect 2 'cannot read absent' show absent
truncate -s 1G huge.rules
expect 2 'larger than 512 MiB' show huge.rules
seq 100000 | sed 's/^/len = /' | gzip | head -c 5000 >cut.gz || true
expect 2 'breaks off' show cut.gz

need_root
for file in "$ROOT"/rulesets/*.rules; do
    dropbench check --json --layouts merged --file "$file" >result.json
    holds result.json '.mismatches == 0 and .packets == 4096'
done

need_data
for list in "$DATA"/lists/*; do
    [[ $list == *LICENSE ]] || rules_of "$list"
done >listed
[ "$(wc -l <listed)" = 120453 ] || fail "the lists have 120453 entries, not $(wc -l <listed)"

# Each form of rule beside the expression that means the same.
capture=$DATA/attacks/amp.dns.RRSIG.fragmented.pcap
count() { tcpdump -n --count -r "$capture" "$1" 2>/dev/null | cut -d' ' -f1; }
bytecode() {
    tcpdump -n -ddd -r "$DATA/formats/LINKTYPE_IPV4.pcap" "$1" 2>/dev/null | paste -sd,
}
cat >forms.rules <<END
pass 45.0.0.0/8
36.0.0.0-37.255.255.255
$(bytecode 'udp src port 53 and udp[10] & 0x80 != 0')
iptables -A INPUT -p tcp -m bpf --bytecode "$(bytecode 'len = 40')" -j DROP
END
same=('ip src net 45.0.0.0/8' 'ip src net 36.0.0.0/7' 'udp src port 53 and udp[10] & 0x80 != 0'
    'tcp and ip[2:2] = 40')
dropbench check --json --file forms.rules --pcap "$capture" >forms.json
for i in "${!same[@]}"; do
    holds forms.json ".rules[$i].hits | . > 0 and . == $(count "${same[i]}")"
done
dropped=$(count "not ${same[0]} and (${same[1]} or (${same[2]}) or (${same[3]}))")
holds forms.json ".mismatches == 0 and .dropped == $dropped"
