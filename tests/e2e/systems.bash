# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Small systems for --root, in which a test can install what it likes.

# install_program ROOT PROGRAM...: with the libraries that they need, at the host's paths
install_program() {
    local file
    for file in $(ldd "${@:2}" | grep -o '/\S* (' | cut -d' ' -f1 | sort -u) "${@:2}"; do
        install -D "$file" "$1$file"
    done
}

# make_system ROOT: has sh, cat and ls, and a loader's cache
make_system() {
    mkdir -p "$1"/{etc,usr/{bin,lib,local/lib}}
    ln -s usr/lib "$1/lib"
    ln -s /usr/bin "$1/bin"
    install_program "$1" /usr/bin/{sh,cat,ls}
    printf '%s\n' /usr/local/lib /opt/vendor/lib /lib/x86_64-linux-gnu >"$1/etc/ld.so.conf"
    /sbin/ldconfig -r "$1"
}

# install_library ROOT PATH CODE [GCC_OPTION...]
install_library() {
    mkdir -p "$(dirname "$1$2")"
    gcc -shared -fPIC -Wl,-soname,"${2##*/}" -o "$1$2" -x c - -x none "${@:4}" <<<"$3"
    /sbin/ldconfig -r "$1"
}
