#!/bin/bash
# Benchmark 2 when it, or a tool under it, is stopped, and when it is short of CPUs.
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
# shellcheck source=tests/support/await.sh
. "$ROOT/tests/support/await.sh"
need_root

small=(bench2 --rules 1 --rulesets 2 --layouts 'merged,tail' --json)
trap 'jobs -p | xargs -r kill; rm -rf "$SCRATCH"' EXIT

swapped() {
    local now
    now=$(nsenter -t "$server" -n ip link | grep -Po 'prog/xdp id \K\d+') &&
        [ "$now" != "$program" ] && program=$now
}

gone() { ! ps -o stat= -p "$children" | grep -qv Z; }
unloaded() { ! bpftool prog show id "$program"; }

# start SWAPS: starts a run in the background, and waits until it has swapped that many programs.
start() {
    "$DROPBENCH" "${small[@]}" --rounds 500 >run.json 2>run.log &
    run=$!
    await pgrep -P $run -f 'iperf3 .*--client'
    client=$(pgrep -P $run -f 'iperf3 .*--client')
    server=$(pgrep -P $run -f 'iperf3 --server')
    tracer=$(pgrep -P $run -x bpftrace)
    children=$client,$server,$tracer
    program=
    for _ in $(seq "$1"); do await swapped; done
}

# ends STATUS [PATTERN]: so does the run, and neither a child nor a program outlives it.
ends() {
    local status=0
    wait $run || status=$?
    if [ $status != "$1" ] || ! [[ $(<run.log) =~ ${2:-} ]]; then
        fail "wanted status $1 and /${2:-}/, got $status: $(<run.log)"
    fi
    await gone
    await unloaded
}

start 2
kill -KILL "$client"
ends 1 'iperf3'

start 2
kill -KILL "$server"
ends 1 'iperf3'

start 2
kill -KILL "$tracer"
ends 1 'bpftrace was ended by signal 9'

start 12
kill -INT $run
ends 130 'interrupted'
holds run.json '.stopped == "interrupted" and .rounds >= 2 and .cases[2].metrics.ns_per_packet'

start 2
kill -KILL $run
ends 137

# A chain's table is emptied when its owner dies, and TCP cannot even close.
chain_attached() { swapped && bpftool -j prog show id "$program" | jq -e .map_ids; }
for _ in 1 2 3; do
    start 1
    await chain_attached
    kill -KILL $run
    ends 137
done

# Two runs at once, one of them with a single CPU: each probe counts its own device alone.
cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
taskset -c "$cpu" "$DROPBENCH" "${small[@]}" --rounds 5 >one.json &
dropbench "${small[@]}" --rounds 5 >two.json
wait $!
for result in one.json two.json; do
    holds $result '.cases | all(.status == "ok") and (.[:-1] | all(.params.probe_packets > 0))'
done

# The lab by hand, in a mount namespace of its own so that its names stay private.
expect 0 '198.18.0.2 dev tx0' unshare --mount bash -ec 'mount -t tmpfs none /run
    "$0" up >/dev/null; ip -netns lab-tx route; "$0" down; [ -z "$(ip netns list)" ]' \
    "$ROOT/netns/lab.sh"
