#!/bin/bash
# Builds benchmark 2's lab by hand, from the files that dropbench itself uses.
# Usage: lab.sh up|down [NAME]. The namespaces are NAME-tx and NAME-rx; NAME defaults to "lab".
set -euo pipefail

here=$(dirname "$0")
name=${2:-lab}
declare -A peer=([tx]=rx [rx]=tx)
declare -A address=([tx]=198.18.0.1 [rx]=198.18.0.2)
declare -A mac=([tx]=02:00:00:00:00:01 [rx]=02:00:00:00:00:02)

# batch SIDE FILE [ADDRESS]
batch() {
    local other=${peer[$1]}
    sed -e "s/@DEVICE@/${1}0/; s/@PEER_DEVICE@/${other}0/; s/@PEER_NETNS@/$name-$other/" \
        -e "s/@MAC@/${mac[$1]}/; s/@PEER_MAC@/${mac[$other]}/" \
        -e "s/@ADDRESS@/${3:-}/; s/@MTU@/1500/; s/@FLAGS@//" "$here/$2" |
        ip -netns "$name-$1" -batch -
}

if ! [[ $name =~ ^[A-Za-z0-9][A-Za-z0-9_-]*$ && ${1:-} =~ ^(up|down)$ ]]; then
    echo "usage: $0 up|down [NAME], with a NAME of letters, digits, - and _" >&2
    exit 2
fi

if [ "$1" = down ]; then
    printf 'netns delete %s\n' "$name-tx" "$name-rx" | ip -force -batch -
    exit
fi

ip netns add "$name-tx"
ip netns add "$name-rx"
batch tx link.ip
for side in tx rx; do
    batch $side quiet.ip || true
    batch $side up.ip
    batch $side address.ip "${address[$side]}"
    batch $side peer.ip "${address[${peer[$side]}]}"
done
echo "$name-tx has tx0 at ${address[tx]}; $name-rx has rx0 at ${address[rx]}"
