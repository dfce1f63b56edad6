#!/usr/bin/env bats
# What setup_suite.bash installed.
# shellcheck disable=SC2154 # the variables are from there and from the helpers

load ../cli/helpers

assert_converts() {
    cp "$testdata/demo-stripped.pftrace" trace
    cp -r "$testdata/symbols" .
    env -i "$1" profile --symbols symbols -o profile.pb.gz trace
    run -0 pprof -top -symbolize=none profile.pb.gz
    contains "$output" "demo::"
}

# Installs into a system of its own, which lacks the dependencies that the real one has.
private_dpkg() {
    mkdir -p system/var/lib/dpkg
    PATH=$PATH:/usr/sbin:/sbin dpkg --root="$PWD/system" --log=/dev/null --force-not-root \
        --force-depends "$@"
}

declared_functions() {
    grep -oE '\bt2p_[a-z_]+\(' "$installs/clone/include/trace_to_text.h" | tr -d '(' |
        grep -v '_fn$' | sort -u
}

# The Nth block of code in the installed page's examples.
example() {
    sed -n '/^\.Sh EXAMPLES/,$p' "$installs/clone/share/man/man3/libtrace_to_text.3" |
        awk -v wanted="$1" '/^\.Ed/ { inside = 0 } inside && n == wanted; /^\.Bd/ { inside = ++n }' |
        sed 's/\\e/\\/g'
}

# assert_example_works BLOCK COMPILER...: links as that block of the page says.
assert_example_works() {
    local block=$1
    shift
    example 1 >example.c
    PKG_CONFIG_PATH=$installs/clone/lib/pkgconfig \
        sh -ec "$(example "$block" | sed "s/^cc /$* -Wall -Wextra -Wpedantic -Werror /")"
    rm -rf got right
    mkdir got
    run -0 ./example got <"$testdata/two-processes.pftrace"
    [ "${#lines[@]}" = 2 ]
    "$installs/clone/bin/trace_to_text" profile --alloc --dump last --output-dir right \
        "$testdata/two-processes.pftrace"
    diff -r got right
}

@test "the program from a clone converts a trace" {
    assert_converts "$installs/clone/bin/trace_to_text"
}

@test "the program from the tarball converts a trace" {
    assert_converts "$installs/tarball/bin/trace_to_text"
}

@test "the package installs, converts a trace and goes without a trace" {
    private_dpkg --install "$installs/package.deb"
    assert_converts system/usr/bin/trace_to_text
    [ -z "$(private_dpkg --verify trace-to-text)" ]
    private_dpkg --purge trace-to-text
    [ ! -e system/usr ]
}

@test "the package depends on the libraries that it uses, and apt can meet that" {
    run -0 dpkg-deb --field "$installs/package.deb" Depends
    contains "$output" libsqlite3
    contains "$output" libdw1
    apt-get --simulate install "$installs/package.deb"
}

@test "building and packing change nothing that git sees" {
    diff /dev/null "$installs/changes-in-clone"
}

@test "every page of the manual is installed" {
    for page in "$root"/man/*.[1-9]; do
        cmp "$page" "$installs/clone/share/man/man${page##*.}/${page##*/}"
    done
}

@test "DESTDIR holds the same files, and shows in none of them" {
    diff <(cd "$installs/clone" && find . | sort) <(cd "$installs/staged here/opt/a b" && find . | sort)
    run -1 grep -r "staged here" "$installs/staged here"
    [ -z "$(find "$installs/staged here" -lname '/*' -o -xtype l)" ]
    run -0 env PKG_CONFIG_PATH="$installs/staged here/opt/a b/lib/pkgconfig" \
        pkg-config --cflags trace_to_text
    contains "$output" '-I/opt/a\ b/include'
}

@test "uninstall removes all of ours and nothing else" {
    [ "$(find "$installs/uninstalled" ! -type d -printf '%f\n')" = other ]
}

@test "the libraries show the header's functions and nothing else" {
    declared_functions | grep -qx t2p_converter_load
    for lib in "$installs"/{clone,tarball}/lib; do
        diff <(declared_functions) <(nm -D --defined-only "$lib/libtrace_to_text.so" |
            awk '$2 != "A" { print $3 }' | sed 's/@@TRACE_TO_TEXT_.*//' | sort)
        diff <(declared_functions) <(nm -g --defined-only "$lib/libtrace_to_text.a" |
            awk 'NF == 3 { print $3 }' | sort)
    done
}

@test "the library's page has every function" {
    diff <(declared_functions) \
        <(awk '/^\.Fn t2p_.* .*[^ .,]$/ { print $2 }' "$root/man/libtrace_to_text.3" | sort -u)
}

@test "the library calls nothing that prints, exits or handles signals" {
    nm -Du "$installs/clone/lib/libtrace_to_text.so" | sed 's/.* //; s/@.*//' >imports
    grep -qx malloc imports
    run -1 grep -xE 'std(out|err)|(__)?v?printf(_chk)?|puts|perror|_?exit|abort|__assert_fail' imports
    run -1 grep -xE 'sigaction|.*signal|raise|getenv|setlocale|umask|chdir' <(grep -v ^pthread imports)
}

@test "the library has no variables outside its converters" {
    nm --format=sysv "$installs/clone/lib/libtrace_to_text.a" >symbols
    grep -q '|\.text$' symbols
    # Tables of pointers are in .data.rel, though nothing writes to them.
    run -1 grep -E 'OBJECT.*\|\.(bss|data|tbss|tdata)$' symbols
}

@test "the page's second example prints a leak verdict, from C and C++" {
    example 2 >example.c
    local compiler
    for compiler in 'cc -std=c99' 'c++ -std=c++11 -x c++'; do
        PKG_CONFIG_PATH=$installs/clone/lib/pkgconfig \
            sh -ec "$(example 3 | sed "s/^cc /$compiler -Wall -Wextra -Wpedantic -Werror /")"
        run -1 env LD_LIBRARY_PATH="$installs/clone/lib" ./example <"$testdata/demo-continuous.pftrace"
        [[ ${lines[0]} == "leak: "* && ${lines[1]} == *" bytes/s in demo::cache::leak_session_cache(int)" ]]
        run -1 env LD_LIBRARY_PATH="$installs/clone/lib" ./example <"$testdata/demo-single.pftrace"
        [[ $output == "cannot tell: "* ]]
    done
    contains "$(readelf -V example)" TRACE_TO_TEXT_1.1
}

@test "a program built with the first release's header runs, and needs only that release" {
    example 1 >example.c
    cc -I "$testdata/release-1.0" -o example example.c -L "$installs/clone/lib" -ltrace_to_text
    run -0 env LD_LIBRARY_PATH="$installs/clone/lib" ./example <"$testdata/two-processes.pftrace"
    [ "${#lines[@]}" = 2 ]
    [ "$(readelf -V example | grep -o 'TRACE_TO_TEXT_[0-9.]*' | sort -u)" = TRACE_TO_TEXT_1.0 ]
}

@test "the page's example works with the shared library, from C and C++" {
    export LD_LIBRARY_PATH=$installs/clone/lib
    assert_example_works 3 cc -std=c99
    assert_example_works 3 c++ -std=c++11 -x c++
    contains "$(readelf -d example)" "[libtrace_to_text.so.1]"
}

@test "the page's example works with the static library, from C and C++" {
    assert_example_works 4 cc -std=c99
    assert_example_works 4 c++ -std=c++11 -x c++
    lacks "$(readelf -d example)" libtrace_to_text
}

@test "the program and pkg-config have one version" {
    run -0 env PKG_CONFIG_PATH="$installs/clone/lib/pkgconfig" pkg-config --modversion trace_to_text
    [ "$("$installs/clone/bin/trace_to_text" --version)" = "trace_to_text $output" ]
    [ "$(dpkg-deb --field "$installs/package.deb" Version)" = "$output" ]
}
