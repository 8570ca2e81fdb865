# bash run-lines.bash [LABEL COMMAND]...: runs a test's RUN lines in one shell, and fails if any command in them does.
# Both `cargo test` and lit.cfg come through here, because lit's own `&&` between the lines turns `set -e` off.

# Refuses the forms in which bash ignores a failure, whatever its options.
refuse_blind_spots() {
    [[ $1 == *[\&\!]* || $1 == *'||'* || $1 == *wait* ]] || return 0
    local bare name why= compound=';|[<>]\('
    bare=$(LC_ALL=C sed -E "s/\\\\.|'[^']*'|\"([^\"\\\\]|\\\\.)*\"|\\[\\[ [^]]* \\]\\]/_/g" <<<"$1")
    while read -r _ _ name; do compound+="|(^|[ (])$name( |\$)"; done < <(declare -F)
    local negation='(^|[;&|({]|(^| )(do|then|else)) *! ' before_or='(; *(done|fi|esac|\})|;[^;()]*\))[^;]*\|\|'
    local bare_wait='(^|[ ;&(])wait *($|[;&|)])'
    if [[ $bare == *'&&'* && $bare =~ $compound ]]; then
        why='`&&` hides failures beside `;`, `<(...)` or a function; write `;` or another RUN line'
    elif [[ $bare =~ $before_or ]]; then
        why='`||` hides the failures inside the loop or group before it'
    elif [[ $bare =~ $bare_wait ]]; then
        why='a bare `wait` always succeeds; write `wait $!`'
    elif [[ $bare =~ $negation ]]; then
        why='`!` never stops a script; write `not`'
    fi
    [[ -z $why ]] || { echo "error: $why" >&2 && exit 1; }
}

set -o errexit -o errtrace -o pipefail
# Nothing reads the status of `<(...)`, or of `$(...)` in an argument, so a subshell tells the main one itself.
trap 'exit 1' USR1
trap 'echo "error: status $? from $BASH_COMMAND" >&2; kill -USR1 $$; exit 1' ERR

run_lines=("$@")
for ((run_line = 0; run_line < ${#run_lines[@]}; run_line += 2)); do
    printf '%s: %s\n' "${run_lines[@]:run_line:2}" >&2
    refuse_blind_spots "${run_lines[run_line + 1]}"
    eval "${run_lines[run_line + 1]}"
done
