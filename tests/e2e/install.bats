#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# What `make install` and `make dist` leave.

load common

@test "an installed tree works from anywhere, and opens nothing in the checkout" {
    make -s -C "$ROOT" -o all install DESTDIR="$PWD/stage" PREFIX=/opt/tr
    mv stage/opt/tr 'moved here'
    build_case rep_pages
    run -100 env TRFILTER_CACHE="$PWD/cache" PATH=/usr/bin:/bin \
        strace -f --seccomp-bpf -e trace=openat,execve -o opened './moved here/bin/trrecord' ./rep_pages
    grep -q 'moved here/lib/trfilter' opened
    run -1 grep -F "$ROOT/build/" opened
    expect "$('./moved here/bin/trfilter' trace.gz --format json | jq .total)" 40
    for program in 'moved here'/bin/*; do
        [ -s "moved here/share/man/man1/${program##*/}.1" ]
    done
}

@test "uninstall removes every file that install made" {
    make -s -C "$ROOT" -o all install DESTDIR="$PWD/stage" PREFIX=/opt/tr
    [ -x stage/opt/tr/bin/trrecord ]
    make -s -C "$ROOT" uninstall DESTDIR="$PWD/stage" PREFIX=/opt/tr
    expect_empty "$(find stage ! -type d)"
}

@test "the tarball holds every tracked file" {
    git -C "$ROOT" ls-files >tracked 2>/dev/null && [ -s tracked ] || skip "not a git checkout"
    (cd "$ROOT" && xargs -d '\n' cp --parents -t "$OLDPWD" <"$OLDPWD/tracked")
    make -s dist
    tar -tzf trfilter-*.tar.gz | grep -v '/$' | cut -d / -f 2- | sort | same_bytes - <(sort tracked)
}
