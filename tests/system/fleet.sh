#!/bin/bash
# The playbook against two hosts over SSH. One builds from the sources; the other installs the .deb
# and lacks a working iperf3. A third does not answer. The checkout is hidden from all of them.
if [ "$(id -u)" = 0 ] && [ $$ != 1 ]; then
    # No route out, and every process and mount ends with the test.
    exec unshare --net --pid --mount-proc --kill-child bash "$0"
fi
# shellcheck source=tests/support/e2e.sh
. "$(dirname "$0")/../support/e2e.sh"
# shellcheck source=tests/support/await.sh
. "$ROOT/tests/support/await.sh"

need_root
for tool in ansible-playbook dropbear help2man; do
    command -v $tool >/dev/null || skip "needs $tool: packaging/deps test"
done

# Runs in the host's own namespaces. Its root is a throw-away layer over this machine's.
boot_host() {
    local name=$1 subnet=$2
    hostname "$name"
    ip link add name eth0 type veth peer name "$name" netns 1
    ip address add "$subnet.2/24" dev eth0
    ip link set eth0 up
    nsenter --net=/proc/1/ns/net sh -c "ip address add $subnet.1/24 dev $name; ip link set $name up"
    mount -t tmpfs layer layer
    mkdir layer/{upper,work,root}
    mount -t overlay -o lowerdir=/,upperdir=layer/upper,workdir=layer/work root layer/root
    for folder in dev proc sys; do mount --rbind /$folder layer/root/$folder; done
    for folder in /root /run "$ROOT"; do mount -m -t tmpfs -o mode=755 empty "layer/root$folder"; done
    install -D -m 600 key.pub layer/root/root/.ssh/authorized_keys
    [ "$name" = sound ] || ln -sf false layer/root/usr/bin/iperf3
    cd layer/root
    pivot_root . mnt
    dropbearkey -t ed25519 -f /run/host-key
    exec dropbear -F -E -s -r /run/host-key -p "$subnet.2:22"
}

mkdir layer
ssh-keygen -q -t ed25519 -N '' -f key
export ROOT
export -f boot_host
unshare --net --mount --uts bash -ec 'boot_host sound 192.0.2' >sound.log 2>&1 &
unshare --net --mount --uts bash -ec 'boot_host faulty 198.51.100' >faulty.log 2>&1 &
cpack --config "$(dirname "$DROPBENCH")/CPackConfig.cmake" -B . >log 2>&1 || fail "$(cat log)"
for host in sound faulty; do
    await grep -q 'Not backgrounding' $host.log
done

cat >inventory <<END
silent ansible_host=192.0.2.2 ansible_port=23
faulty ansible_host=198.51.100.2 deb=$(echo dropbench_*.deb)
sound ansible_host=192.0.2.2
END
printf '%s\n' 'bench2 --rules 1 --time 3' 'bench1 --rules 1 --time 1' >suite
export ANSIBLE_HOME=$SCRATCH/ansible ANSIBLE_SSH_TRANSFER_METHOD=piped ANSIBLE_PIPELINING=1 \
    ANSIBLE_SSH_ARGS="-F none -o UserKnownHostsFile=known -o StrictHostKeyChecking=accept-new \
        -o IdentitiesOnly=yes -o IdentityAgent=none" LC_ALL=C.UTF-8
ansible-playbook -i inventory -u root --private-key key "$ROOT/bench/fleet.yml" -e suite=suite \
    -e "dropbench='$DROPBENCH'" -e ansible_python_interpreter=/usr/bin/python3 </dev/null 2>&1 |
    tee log | cut -c -2000 && fail "the playbook hid the failures"

expect 0 '^silent .* unreachable=1' cat log
expect 0 '^faulty .* failed=1' cat log
expect 0 '^sound .* unreachable=0 +failed=0' cat log
expect 0 'faulty.*failed: bench2 --rules 1 --time 3 .status' cat log
jq -s 'map(select(all(.cases[]; .status != "failed")) | "\(.context.host) \(.benchmark)") | sort' \
    results/*.json >runs
holds runs '. == ["faulty bench1", "sound bench1", "sound bench2"]'
for host in sound faulty; do
    grep -rq --include='*.html' $host report || fail "the report lacks $host"
done
