# shellcheck shell=bash
# Bash completion. It asks the program for its subcommands and options, so it cannot fall behind.

_dropbench() {
    local program=${1/#\~\//$HOME/} word=$2 subcommand='' choices i

    for ((i = 1; i < COMP_CWORD; i++)); do
        if [ "${COMP_WORDS[i]}" = -- ]; then
            subcommand= # matrix takes another one here
        elif [[ ! $subcommand && ${COMP_WORDS[i]} != -* ]]; then
            subcommand=${COMP_WORDS[i]}
        fi
    done
    if [[ $word == -* ]]; then
        choices=$("$program" ${subcommand:+"$subcommand"} --usage 2>/dev/null |
            grep -oE -- '\[--[a-z0-9-]+' | tr -d '[')
    elif [ ! "$subcommand" ]; then
        choices=$("$program" --help | sed -nE '/^ Subcommands:/,/^ *-/s/^  ([a-z0-9]+) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _dropbench dropbench
