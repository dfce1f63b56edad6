# Bash completion for trace_to_text. The commands and options come from its --help.

# Sets COMPREPLY for the value of an option. Where it stays empty, bash completes a file name.
_trace_to_text_value() {
    local option=$1 placeholder=$2 word=$3 choices=
    case $option in
    --by) choices='site function library thread process object' ;;
    --dump | --base) choices='first last peak' ;;
    --sort) choices='self total' ;;
    --format) choices='pprof folded' ;;
    --sample-names) choices='perfetto go' ;;
    --truncate) choices='start end' ;;
    esac
    case $placeholder in
    *FILE) ;;
    DIR*) compopt +o default -o dirnames ;;
    *)
        compopt +o default
        mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
        ;;
    esac
}

_trace_to_text() {
    local program=${1/#\~\//$HOME/} word=$2 before=$3 commands command='' typed
    COMPREPLY=()
    commands=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p')
    for typed in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $command && $'\n'$commands$'\n' == *$'\n'"$typed"$'\n'* ]]; then
            command=$typed
        fi
    done

    # Bash splits --name=value into three words.
    if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    local line options=() option_line='^  ((-.), )?(--[a-z-]+) ([^ ]*)'
    while IFS= read -r line; do
        [[ $line =~ $option_line ]] || continue
        local letter=${BASH_REMATCH[2]} option=${BASH_REMATCH[3]} placeholder=${BASH_REMATCH[4]}
        if [[ -n $placeholder && ($before == "$option" || $before == "$letter") ]]; then
            _trace_to_text_value "$option" "$placeholder" "$word"
            return
        fi
        options+=("$option")
    done < <("$program" ${command:+"$command"} --help 2>/dev/null)

    if [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "${options[*]}" -- "$word")
    elif [[ -z $command ]]; then
        compopt +o default
        mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$word")
    fi
}

complete -o default -F _trace_to_text trace_to_text
