#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The package that `make deb` wrote, which DEB names.

load chroot

@test "lintian finds no error" {
    command -v lintian >/dev/null || skip 'needs lintian'
    lintian --fail-on error "$DEB"
}

@test "it installs on a bare system, works there as any user, and leaves nothing when purged" {
    make_chroot "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
    cp "$DEB" root/trfilter.deb
    inside apt-get -qy install --no-install-recommends /trfilter.deb
    expect_empty "$(inside dpkg --verify trfilter)"

    chmod 777 root/work
    inside setpriv --reuid nobody --regid nogroup --clear-groups env HOME=/work \
        trrecord --bundle run.tar --bundle-emulator echo hello
    (($(inside trfilter trace.gz --format json | jq .total) > 0))

    inside apt-get -qy purge --autoremove trfilter
    expect_empty "$(find root/usr root/etc -name '*trfilter*' -o -name 'trrecord*' -o -name 'trbochs*')"

    # The bundle outlives the package, and the unstripped build writes the same trace.
    inside tar -xf run.tar portable
    run -0 inside portable/bin/trrecord --replay run.tar
    contains "$output" 'the trace is identical'
    TRFILTER_CACHE=$PWD/cache run -0 "$ROOT/build/bin/trrecord" --replay root/work/run.tar
    contains "$output" 'the trace is identical'
}
