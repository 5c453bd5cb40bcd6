#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# What `make portable` and --bundle-emulator write, on a host that has nothing else.

load common
load systems

make_portable() {
    make -s -C "$ROOT" -o all portable PACKAGE_DIR="$1" XZ_LEVEL=0
}

setup_file() {
    make_portable "$BATS_FILE_TMPDIR/made"
    tar -xf "$BATS_FILE_TMPDIR"/made/trfilter-*-x86_64.tar.xz -C "$BATS_FILE_TMPDIR"
    PORTABLE=$(echo "$BATS_FILE_TMPDIR"/trfilter-*-x86_64)
    export PORTABLE
}

make_empty_root() {
    NAMESPACE=(unshare --mount) VARIABLES=(TRFILTER_CACHE=/tmp/cache)
    ((EUID == 0)) || NAMESPACE+=(--map-root-user)
    "${NAMESPACE[@]}" true || skip 'cannot make a mount namespace'
    mkdir -p root/{proc,dev,tmp/work}
    chmod -R a+rwX root/tmp
}

# in_empty_root COMMAND...: with only VARIABLES, and if possible as a user with no name
in_empty_root() {
    local user=()
    ((EUID != 0)) || user=(--setuid 54321 --setgid 54321)
    "${NAMESPACE[@]}" sh -c 'mount --rbind /proc root/proc && mount --rbind /dev root/dev && exec "$@"' - \
        env -i "${VARIABLES[@]}" "$(command -v unshare)" --root root --wd /tmp/work "${user[@]}" "$@"
}

@test "the portable build records and reports in an empty root, from an odd place and through a link" {
    make_empty_root
    cp -al "$PORTABLE" 'root/an odd: place'
    ln -s '/an odd: place/bin/trrecord' root/record
    build_case rep_pages
    cp rep_pages root/tmp/work
    run -100 in_empty_root /record ./rep_pages
    expect_empty "$output"
    expect "$(in_empty_root '/an odd: place/bin/trfilter' trace.gz --format json | jq .total)" \
        "$(case_header rep_pages instructions)"
}

@test "it writes the trace that the ordinary build does" {
    printf 'pear\napple\n' >words
    "$ROOT/build/bin/trrecord" --range all -o ../ordinary.gz sort words >../ordinary.out
    "$PORTABLE/bin/trrecord" --range all -o ../portable.gz sort words >../portable.out
    same_bytes ../ordinary.gz ../portable.gz
    same_bytes ../portable.out <(sort words)
}

@test "it loads none of the host's libraries, not even on request" {
    echo '#include <unistd.h>
        __attribute__((constructor)) static void intrude(void) { _exit(77); }' >intruder.c
    gcc -shared -fPIC intruder.c -o libz.so.1
    for request in LD_PRELOAD="$PWD/libz.so.1" LD_LIBRARY_PATH="$PWD"; do
        run -77 env "$request" "$ROOT/build/bin/trfilter" --version
        run -0 env "$request" "$PORTABLE/bin/trfilter" --version
    done
    # The host has this in its usual place.
    [ -f "$(gcc -print-file-name=libnss_compat.so.2)" ]
    run -0 env LD_PRELOAD=libnss_compat.so.2 "$PORTABLE/bin/trfilter" --version
    contains "$output" 'cannot be preloaded'
}

@test "it fetches debug files with its own libraries" {
    make_empty_root
    cp -al "$PORTABLE" root/portable
    echo 'static int hidden(void) { return 0; } int main(void) { return hidden(); }' | gcc -g -x c - -o whole
    strip whole -o program
    trrecord -o root/tmp/work/trace.gz ./program
    install -D -m 644 whole "root/server/buildid/$(readelf -n whole | awk '/Build ID/ { print $3 }')/debuginfo"
    VARIABLES=(DEBUGINFOD_URLS=file:///server DEBUGINFOD_CACHE_PATH=/tmp/debug)
    contains "$(in_empty_root /portable/bin/trfilter trace.gz --report functions)" hidden
}

@test "the programs that it starts get the environment as it was" {
    trrecord --range all true
    mkdir ../tools
    printf '#!/bin/sh\ncp /proc/$$/environ %q\n' "$PWD/../seen" >../tools/dot
    chmod +x ../tools/dot
    env -i PATH="$PWD/../tools:/usr/bin:/bin" ODD='a b' "$PORTABLE/bin/trfilter" trace.gz --export html -o page.html
    same_bytes ../seen <(printf '%s\0' PATH="$PWD/../tools:/usr/bin:/bin" ODD='a b')
}

@test "a launcher that was taken out of its folder says what it lacks" {
    mkdir bin
    cp "$PORTABLE/bin/trrecord" bin
    run -125 bin/trrecord true
    expect "$output" "trrecord: cannot run $(realpath bin)/../loader/trrecord: No such file or directory"
}

@test "it has a licence and a source for all that it carries" {
    cd "$PORTABLE/share/trfilter/licences"
    for library in "$PORTABLE"/lib/trfilter/host/lib*; do
        grep -qrxF "File: $(basename "$(realpath "$(gcc -print-file-name="${library##*/}")")")" .
    done
    for notice in *; do
        [ "$notice" = common ] || contains "$(head -n 1 "$notice")" 'Source: '
    done
    contains "$(<kernel)" 'Source: linux '
    contains "$(<bochs)" 'Lesser General Public License'
    contains "$(<common/GPL-2)" 'GNU GENERAL PUBLIC LICENSE'
    contains "$(<"$PORTABLE/README")" 'apt-get source'
}

@test "the tarball has the same bytes each time, whatever the umask" {
    (umask 077 && make_portable "$PWD/again")
    same_bytes again/*.tar.xz "$BATS_FILE_TMPDIR"/made/*.tar.xz
    expect "$(tar -tvf again/*.tar.xz | awk '{ print $1, $2 }' | sort -u | xargs)" \
        '-rw-r--r-- 0/0 -rwxr-xr-x 0/0 drwxr-xr-x 0/0 lrwxr-xr-x 0/0'
}

@test "a bundle with the emulator replays alone in an empty root" {
    make_empty_root
    printf 'pear\napple\n' >words
    run -0 "$ROOT/build/bin/trrecord" --bundle root/run.tar --bundle-emulator sort words
    expect "$(grep portable <<<"$output" | awk '{ print $3 }')" portable/
    tar -xf root/run.tar -C root portable
    run -0 in_empty_root /portable/bin/trrecord --replay /run.tar
    contains "$output" $'apple\npear\ntrrecord: the trace is identical'
    same_bytes trace.gz root/tmp/work/trace.gz
}

@test "a replay warns of each change to the bundle's emulator, and of none when it is only repacked" {
    trrecord --bundle run.tar --bundle-emulator true
    mkdir run && tar -xf run.tar -C run
    tar -cf same.tar -C run .
    run -0 trrecord --replay same.tar
    [[ $output != *warning* ]]
    echo >>run/portable/bin/trbochs
    rm run/portable/README
    touch run/portable/added
    tar -cf other.tar -C run .
    run -0 trrecord --replay other.tar
    for part in 'emulator was altered' portable/{bin/trbochs,README,added}; do
        contains "$output" "$part"
    done
}

@test "a user with no name and no home hears nothing from GLib" {
    make_empty_root
    cp -al "$PORTABLE" root/portable
    build_case rep_pages
    cp rep_pages root/tmp/work
    VARIABLES=()
    run -124 in_empty_root /portable/bin/trrecord --timeout 0.2 ./rep_pages
    [[ $output == trrecord:* && $output != *GLib* ]]
}

@test "the build tree, an installation and the portable build write the same bundle, and leave nothing" {
    make -s -C "$ROOT" -o all install PREFIX="$PWD/../installed here"
    cp -al "$PORTABLE" ../portable
    echo private >../portable/bin/notes
    mkdir ../scratch
    for top in "$ROOT/build" '../installed here' ../portable; do
        TMPDIR=../scratch "$top/bin/trrecord" --bundle run.tar --bundle-emulator true 2>/dev/null
        mv run.tar "../${top##*/}.tar"
    done
    contains "$(tar -tf ../build.tar)" portable/lib/trfilter/host/trbochs
    same_bytes ../build.tar '../installed here.tar'
    same_bytes ../build.tar ../portable.tar
    expect_empty "$(ls -A ../scratch)"
}

@test "an installation that cannot give its emulator says so before the run" {
    make -s -C "$ROOT" -o all install PREFIX="$PWD/../installed"
    rm ../installed/libexec/trfilter/launcher
    run -125 ../installed/bin/trrecord --bundle run.tar --bundle-emulator echo ran
    expect "${#lines[@]}" 1
    contains "$output" 'libexec/trfilter/launcher'
    rm -r ../installed/libexec
    run -125 ../installed/bin/trrecord --bundle run.tar --bundle-emulator echo ran
    contains "$output" 'the build or installation is incomplete'
    expect_empty "$(ls -A)"
}

# A project with two benchmark programs, and stand-ins: docker's image is a small system with the
# host's compiler, and gh keeps the comment.
make_project() {
    cat >work.c <<'END'
#include <trmark.h>
int main(void)
{
    TR_BEGIN("spin");
    __asm__ volatile("mov %0, %%ecx; 1: loop 1b" : : "i"(ROUNDS) : "ecx");
    TR_END("spin");
}
END
    printf '%s\n' 'benchmarks:' $'\tmkdir -p out' $'\tgcc -O2 -DROUNDS=500 work.c -o out/steady' \
        $'\tgcc -O2 -DROUNDS=$(ROUNDS) work.c -o out/moving' >Makefile
    make_system ../image
    mkdir ../tools
    cat >../tools/docker <<'END'
#!/bin/bash
[ "$1" != save ] || exec tar -cf "$3" -C ../image .
while (($#)); do
    [ "$1" != -e ] || export "$2"
    [ "$1" != "$IMAGE" ] || exec "${@:2}"
    shift
done
exit 1
END
    cat >../tools/gh <<'END'
#!/bin/bash
cp "${@: -1}" ../posted.md
END
    chmod +x ../tools/*
    export IMAGE=small PULL_REQUEST=1 FROM_FORK=false
    TRFILTER_URL=file://$(echo "$BATS_FILE_TMPDIR"/made/*.tar.xz)
    export TRFILTER_URL
}

# run_job ROUNDS: the manual's steps, on a fresh runner with no trfilter. The last runs in any case.
run_job() {
    local steps step failure=0
    export ROUNDS=$1 RUNNER_TEMP=$PWD/../temp GITHUB_PATH=$PWD/../temp/path GITHUB_STEP_SUMMARY=$PWD/../summary.md
    rm -rf out "$RUNNER_TEMP" ../posted.md "$GITHUB_STEP_SUMMARY"
    mkdir "$RUNNER_TEMP"
    echo "$PWD/../tools" >"$GITHUB_PATH"
    awk -v to="$RUNNER_TEMP/step" '/^        run: \|$/ { file = to (++count); next }
        !/^          / { file = "" } file { print >file }' "$ROOT/docs/comparing.md"
    steps=("$RUNNER_TEMP"/step*)
    for step in "${steps[@]}"; do
        ((failure == 0)) || [ "$step" = "${steps[-1]}" ] || continue
        env PATH="$(tr '\n' : <"$GITHUB_PATH")/usr/bin:/bin" bash -e -o pipefail "$step" || failure=$?
    done
    return $failure
}

@test "the manual's CI job makes a baseline, passes the same code, and fails and explains a regression" {
    make_project
    run -1 run_job 1000
    contains "$output" 'baseline.json: No such file'
    cp ../temp/baseline.json .
    expect "$(jq '[.traces[].root | length] | add' baseline.json)" 128
    run -0 run_job 1000
    expect "$(head -n 1 ../posted.md)" '### Passed: 0 of 2 benchmarks moved'
    same_bytes ../temp/baseline.json baseline.json
    run -3 run_job 1100
    expect "$(head -n 1 ../posted.md)" '### Failed: 1 of 2 benchmarks over the limit'
    # shellcheck disable=SC2016 # Markdown's backticks
    contains "$(<../posted.md)" '| 1,001 | 1,101 | +100 | +9.99% | 2% | `over` | `moving/spin` |'
    same_bytes ../posted.md ../summary.md
}
