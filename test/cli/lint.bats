#!/usr/bin/env bats
# The project's own lint scripts.
# shellcheck disable=SC2154 # the variables are from the helpers

load helpers

@test "an include that the table does not allow fails the lint" {
    mkdir -p src/{store,cli,import/a,import/b}
    cp "$root/src/README" src
    echo '#include "store/rows.h"' | tee src/cli/main.c >src/import/a/read.c
    python3 "$root/test/lint/check_includes.py" src

    echo '#include "cli/call.h"' >src/store/rows.h
    echo '#include "import/a/read.h"' >src/import/b/read.c
    echo '#include "../cli/call.h"' >src/store/store.c
    run -1 python3 "$root/test/lint/check_includes.py" src
    contains "$output" "rows.h:1: store/ may not use cli/"
    contains "$output" "store.c:1: name the header by its path"
    contains "$output" "import/b/ may not use import/a/"
}

@test "clang-tidy gets the files that include a changed one, or all if git cannot tell" {
    command -v git >/dev/null || skip "needs git"
    echo '#include "outer.h"' >user.c
    echo '#include "inner.h"' >outer.h
    touch inner.h other.c
    git init --quiet
    git add .
    git -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet -m test
    affected() { "$root/test/lint/affected-files" "$1" user.c other.c -- -I. | xargs; }

    [ "$(affected HEAD)" = "" ]
    echo "int x;" >inner.h
    [ "$(affected HEAD)" = user.c ]
    [ "$(affected no-such-commit)" = "user.c other.c" ]
    touch .clang-tidy
    [ "$(affected HEAD)" = "user.c other.c" ]
}
