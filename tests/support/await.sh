# shellcheck shell=bash
# await COMMAND...: the command succeeds within 30 s.
await() {
    local deadline=$((SECONDS + 30))
    until "$@" >/dev/null 2>&1; do
        [ $SECONDS -lt $deadline ] || fail "never true: $*"
        sleep 0.02
    done
}
