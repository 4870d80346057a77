#!/bin/bash
# Real guests from a build tree: one panics, and the next still runs, with its text and files intact.
# shellcheck source=tests/support/guest.sh
. "$(dirname "$0")/../support/guest.sh"

# The layout that a kernel build leaves, made from the unpacked package.
modules=$(echo "${KERNEL%/boot/*}"/lib/modules/*)
mkdir -p tree/arch/x86/boot "a b'c"
cp "$KERNEL" tree/arch/x86/boot/bzImage
cp "${KERNEL/vmlinuz/config}" tree/.config
touch tree/System.map
cp -rs "$modules"/kernel/* tree
cp "$modules"/modules.builtin* tree
sed -En 's,^kernel/(.*(9p|virtio|veth|netfs|fscache)),\1,p' "$modules/modules.order" \
    >tree/modules.order

cd "a b'c"
echo input >../file
cat >job <<'END'
#!/bin/sh -e
! grep -qw crash=1 /proc/cmdline || echo c >/proc/sysrq-trigger
cat ../file >'o,ut/copy'
ls /sys/class/net
ip link add name near type veth peer name far
touch ../file 2>/dev/null || printf '%s\n' "$1"
exit 4
END
chmod +x job
# shellcheck disable=SC2016 # it must arrive unexpanded
text='$(id) `id` "a" '\''b'\'' \n; *'
status=0
dropbench matrix --kernel ../tree --cmdline crash=1 --cmdline '' --out o,ut -- ./job "$text" \
    >printed 2>messages || status=$?
cat messages >&2

[ $status = 1 ] || fail "status $status is not that of the first failure"
grep -q 'Kernel panic' messages || fail "the panic was not reported"
grep -q 'tree: ended with status 4' messages || fail "the second guest's status was lost"
[ "$(cat printed)" = $'lo\n'"$text" ] || fail "the guest printed: $(cat printed)"
cmp ../file o,ut/copy
