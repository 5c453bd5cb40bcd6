#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# What configure installs and refuses. apt-get is a mock, which only notes what it is asked for.

load common

copy_tree() {
    cp -r "$ROOT"/{Makefile,configure,mk,scripts} .
    mkdir mocks
    printf '#!/bin/sh\necho "$*" >>%q\n' "$PWD/asked" >mocks/apt-get
    printf '#!/bin/sh\nexit 1\n' >mocks/dpkg-query
    printf '#!/bin/sh\nexec "$@"\n' >mocks/sudo
    chmod +x mocks/*
    PATH=$PWD/mocks:$PATH
    export DEBIAN_MIRROR=file:///nowhere
}

# set_up GOAL: prints the packages that it would install. The goal itself is taken as made.
set_up() {
    : >asked
    make -s -o "$1" "$1" >/dev/null
    sed -n 's/.*--no-install-recommends\(.*\)/\1 /p' asked
}

# kernel_of RELEASE: the guest's kernel, under another version
kernel_of() {
    RELEASE=$1 perl -0777 -pe 'substr($_, 512 + unpack("v", substr $_, 526, 2), 32) = pack "Z32", $ENV{RELEASE}' \
        "$ROOT/build/lib/trfilter/kernel" >kernel
}

@test "make demo installs no test tools, and a later make check does" {
    copy_tree
    expect_empty "$(set_up filter)"
    packages=$(set_up demo)
    contains "$packages" ' libarchive-dev '
    run -1 grep -E 'llvm|clang|bats|chromium|jdk|golang' <<<"$packages"
    grep -qx 'FILTER_ONLY = no' config.mak
    expect_empty "$(set_up demo)$(set_up install)"

    unset DEBIAN_MIRROR
    packages=$(set_up check)
    contains "$packages" ' llvm-dev '
    contains "$packages" ' bats '
    grep -qx 'DEBIAN_MIRROR = file:///nowhere' config.mak
    expect_empty "$(set_up check)$(set_up demo)"
}

@test "make leaves the user's own configuration alone" {
    copy_tree
    ./configure --prefix=/opt/mine
    expect_empty "$(set_up check)"
    grep -qx 'PREFIX = /opt/mine' config.mak
}

@test "a kernel must be Linux 5.19 or later" {
    copy_tree
    kernel_of '5.18.19-3-amd64 (someone)'
    run -1 ./configure --with-kernel=kernel
    contains "$output" 'is Linux 5.18.19-3-amd64, and the guest needs 5.19 or later'
    kernel_of 5.9.0
    run -1 ./configure --with-kernel=kernel
    run -1 ./configure --with-kernel=Makefile
    contains "$output" 'is not an x86 Linux image'
    kernel_of 5.19.0
    ./configure --with-kernel=kernel
}

@test "on Ubuntu, configure asks for a Debian mirror before it installs anything" {
    unshare --map-root-user --mount true || skip 'cannot make a mount namespace'
    copy_tree
    echo ID=ubuntu >os-release
    on_ubuntu=(unshare --map-root-user --mount sh -c 'mount --bind os-release /etc/os-release && exec "$@"' -)
    DEBIAN_MIRROR='' run -1 "${on_ubuntu[@]}" ./configure --install-deps=demo
    contains "$output" 'Add DEBIAN_MIRROR=URL'
    run -1 grep install asked
    "${on_ubuntu[@]}" ./configure --install-deps=demo
    grep -q install asked
    run -1 ./configure DEBIAN_MIRROR=somewhere
    contains "$output" 'is not a URL'
}

@test "a mirror that Debian did not sign is refused" {
    command -v apt-get >/dev/null || skip 'needs apt'
    mkdir -p mirror/dists/trixie
    printf 'Codename: trixie\nComponents: main\nArchitectures: amd64\n' >mirror/dists/trixie/Release
    for part in bochs kernel; do
        DEBIAN_MIRROR=file://$PWD/mirror run -1 "$ROOT/scripts/fetch-part" $part parts
        contains "$output" 'is not signed'
    done
    expect_empty "$(ls parts)"
}
