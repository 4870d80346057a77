# shellcheck shell=bash
# await COMMAND...: the command succeeds within 30 s.
await() {
    for _ in {1..300}; do
        "$@" && return
        sleep 0.1
    done
    fail "never true: $*"
}
