# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: LGPL-2.1-or-later
# For tests in a fresh Debian, which comes from DEBIAN_MIRROR or from this machine's own mirror.

load ../expect

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")

own_mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p | grep .
}

# make_chroot SUITE: makes ./root, with make and the least that apt needs
make_chroot() {
    ((EUID == 0)) || skip 'needs root'
    command -v debootstrap >/dev/null || skip 'needs debootstrap'
    debootstrap --variant=minbase --include=make "$1" root "${DEBIAN_MIRROR:-$(own_mirror)}"
    # So that apt there reaches the mirror as it does here.
    apt-config dump | sed -nE '/^Acquire::(https?::|Check-)/p' >root/etc/apt/apt.conf.d/90host
    mkdir root/work
}

# inside COMMAND...: in root/work
inside() {
    unshare --mount sh -c 'mount --rbind /proc root/proc && mount --rbind /dev root/dev && exec "$@"' - \
        chroot root env -i -C /work HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"
}
