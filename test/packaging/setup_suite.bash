# Installs the working tree in three ways, then deletes the sources, so that no test can lean on
# them. It compiles once, without optimizing. The clone gives the package and the tarball, which is
# linked with clang.

quietly() {
    "$@" >"$BATS_SUITE_TMPDIR/log" 2>&1 || { cat "$BATS_SUITE_TMPDIR/log" && false; }
}

# A repository whose one commit is the working tree.
commit_working_tree() {
    local git=(git --git-dir="$1" --work-tree="$2")
    git init --quiet --bare "$1"
    "${git[@]}" add --all
    "${git[@]}" -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet -m test
}

setup_suite() {
    local root
    root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
    unset MAKEFLAGS MAKELEVEL BUILD SANITIZE DESTDIR LD_LIBRARY_PATH
    local make=(quietly make "-j$(nproc)" CFLAGS=-O0 WERROR=-Werror LDCONFIG=true)

    cd "$BATS_SUITE_TMPDIR" || return
    export installs=$PWD
    mkdir sources
    commit_working_tree sources/origin "$root"
    git clone --quiet "file://$PWD/sources/origin" sources/clone

    "${make[@]}" -C sources/clone
    "${make[@]}" -C sources/clone install PREFIX="$PWD/clone"
    "${make[@]}" -C sources/clone install DESTDIR="$PWD/staged here" PREFIX="/opt/a b"
    cp -a "staged here" uninstalled
    echo "another program" >"uninstalled/opt/a b/bin/other"
    "${make[@]}" -C sources/clone uninstall DESTDIR="$PWD/uninstalled" PREFIX="/opt/a b"
    "${make[@]}" -C sources/clone dist deb
    git -C sources/clone status --porcelain >changes-in-clone
    cp sources/clone/build/*.deb package.deb

    tar -xf sources/clone/build/*.tar.gz -C sources
    mv sources/trace_to_text-* sources/tarball
    # The same sources would give the same objects.
    diff -r --exclude=.git --exclude=build sources/clone sources/tarball
    mkdir sources/tarball/build
    mv sources/clone/build/{generated,src} sources/tarball/build
    "${make[@]}" -C sources/tarball install CC=clang PREFIX="$PWD/tarball"
    rm -rf sources
}
