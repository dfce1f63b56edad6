#!/usr/bin/env bats
# The installed completion, in an interactive bash.
# shellcheck disable=SC2154 # the variables are from setup_suite.bash and the helpers

load ../cli/helpers

# Types its argument and a tab after the program's name, and prints the words that bash then has.
completed() {
    mkdir -p work/symbols
    touch work/symbols.txt "work/a trace"
    cat >rc <<END
PATH=$installs/clone/bin:\$PATH
. $installs/clone/share/bash-completion/completions/trace_to_text
cd work
END
    printf 'trace_to_text %s\t\001echo >../line \nexit\n' "$1" |
        HOME=$PWD INPUTRC=/dev/null TERM=dumb bash --rcfile rc -i >/dev/null 2>&1
    sed 's/^trace_to_text //' line
}

@test "commands" {
    [ "$(completed pro)" = profile ]
    [ "$(completed '--strict decom')" = '--strict decompress_packets' ]
    [ "$(completed symbols.)" = symbols. ]
}

@test "the options of the command, and no others" {
    [ "$(completed 'profile --no-an')" = 'profile --no-annotations' ]
    [ "$(completed 'decompress_packets --str')" = 'decompress_packets --strict' ]
    [ "$(completed 'decompress_packets --no-an')" = 'decompress_packets --no-an' ]
}

@test "values, after a space or an equals sign" {
    [ "$(completed 'profile --format f')" = 'profile --format folded' ]
    [ "$(completed 'profile --dump=p')" = 'profile --dump=peak' ]
    [ "$(completed 'profile --pid a')" = 'profile --pid a' ]
}

@test "files and folders" {
    [ "$(completed 'profile a')" = 'profile a trace' ]
    [ "$(completed 'profile --strict a')" = 'profile --strict a trace' ]
    [ "$(completed 'profile -o a')" = 'profile -o a trace' ]
    [ "$(completed 'profile --symbols sy')" = 'profile --symbols symbols/' ]
    [ "$(completed 'profile --symbols=sy')" = 'profile --symbols=symbols/' ]
}
