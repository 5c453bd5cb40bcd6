# shellcheck shell=sh disable=SC2034
# SPDX-License-Identifier: LGPL-2.1-or-later
# The Debian packages that the project needs, and how to install them.

filter_packages='gcc libc6-dev make pkg-config zlib1g-dev libglib2.0-dev libelf-dev libdw-dev
    libjansson-dev nettle-dev libiberty-dev libzydis-dev liblzma-dev libdebuginfod-dev
    libzstd-dev debian-archive-keyring'
recorder_packages='g++ patch xz-utils cpio libarchive-dev'
test_packages='llvm llvm-dev bats jq libcmocka-dev gcc-multilib g++-multilib binutils perl python3 nodejs
    busybox-static procps valgrind time clang clang-format clang-tidy libclang-rt-dev shellcheck
    mandoc parallel syslinux mtools strace lcov chromium graphviz eslint sqlite3
    golang-go golang-github-google-pprof-dev default-jdk-headless libbenchmark-dev
    libc6-dbg lld mold libboost-context-dev libdatetime-perl libcapture-tiny-perl libtimedate-perl
    ninja-build qemu-user bzip2 zstd mawk lua5.4 cmark-gfm
    flake8 mypy python3-numpy python3-pandas python3-matplotlib python3-pip python3-wheel rustc cargo cmake'

criterion_packages='bats jq cargo librust-criterion-dev'

install_packages() {
    command -v apt-get >/dev/null || {
        echo "installing packages needs apt; plain ./configure names what is missing" >&2
        return 1
    }
    absent=''
    for package in $1; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            absent="$absent $package"
    done
    if [ -z "$absent" ]; then
        echo "all packages are installed already"
        return
    fi
    echo "installing with apt-get:$absent"
    as_root=''
    [ "$(id -u)" = 0 ] || as_root=sudo
    # One unreachable third-party source fails the update, though Debian's own lists arrived.
    $as_root apt-get -q update || echo "some package lists did not update; trying with the rest"
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qy install --no-install-recommends $absent
}
