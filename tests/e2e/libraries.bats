#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The guest's loader finds what the host's would, at a cost that no other library moves.

load common
load systems

# Makes ./linked, which exits with answer(), and ./opener, which finds it in the library named.
build_users() {
    gcc -x c - -x none -o linked "$1" -Wl,--allow-shlib-undefined \
        <<<'int answer(void); int main(void) { return answer(); }'
    gcc -x c - -o opener <<'END'
#include <dlfcn.h>
int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW);
    return library ? ((int (*)(void))dlsym(library, "answer"))() : 1;
}
END
}

# A trace names its root, which each installation changes.
what_ran() {
    trrecord --root ../root --range all "$@" || query summary '[.exit_status, .total, .execution, .inputs]'
}

@test "installing other libraries changes nothing that runs" {
    make_system ../root
    install_library ../root /usr/local/lib/libmine.so.1 'int answer(void) { return 42; }'
    build_users ../root/usr/local/lib/libmine.so.1
    before=$(what_ran ./linked; what_ran ./opener libmine.so.1)
    expect "$(jq '.[0]' <<<"$before")" $'42\n42'
    cp ../root/etc/ld.so.cache ../first.cache
    for path in /usr/lib/x86_64-linux-gnu/{lib{a,c2,z},glibc-hwcaps/x86-64-v3/libfast}.so.1 \
        /usr/local/lib/lib{b,mine2}.so.1; do
        install_library ../root "$path" 'int other;'
    done
    # shellcheck disable=SC2016
    install_library ../root /opt/vendor/lib/libd.so.1 'int other;' -Wl,-rpath,'$ORIGIN:$ORIGIN/../lib'
    (($(stat -c %s ../root/etc/ld.so.cache) > $(stat -c %s ../first.cache)))
    expect "$(what_ran ./linked; what_ran ./opener libmine.so.1)" "$before"
}

@test "a configured folder comes before the system's, and a library finds its own folders" {
    make_system ../root
    install_library ../root /usr/lib/x86_64-linux-gnu/libmine.so.1 'int answer(void) { return 7; }'
    install_library ../root /usr/local/lib/libmine.so.1 'int answer(void) { return 42; }'
    build_users ../root/usr/local/lib/libmine.so.1
    run -42 trrecord --root ../root ./linked
    run -42 trrecord --root ../root ./opener libmine.so.1
    install_library ../root /opt/vendor/private/libinner.so 'int inner = 9;'
    # shellcheck disable=SC2016
    install_library ../root /opt/vendor/lib/libouter.so.1 'extern int inner; int answer(void) { return inner; }' \
        ../root/opt/vendor/private/libinner.so -Wl,-rpath,'$ORIGIN/../private'
    run -9 trrecord --root ../root --bundle ../run.tar ./opener libouter.so.1
    run -1 trrecord --root ../root ./opener libinner.so
    rm -r ../root
    trrecord --replay ../run.tar
}

# shellcheck disable=SC2016
@test "a library takes the one beside it, though another has that name or the cache has none" {
    make_system ../root
    install_library ../root /usr/local/lib/libinner.so.1 'int inner = 1;'
    for inner in libinner.so.1 helper.so; do
        install_library ../root "/opt/vendor/lib/$inner" 'int inner = 2;'
        install_library ../root /opt/vendor/lib/libouter.so.1 'extern int inner; int answer(void) { return inner; }' \
            "../root/opt/vendor/lib/$inner" -Wl,-rpath,'$ORIGIN'
        build_users ../root/opt/vendor/lib/libouter.so.1
        run -2 trrecord --root ../root ./linked
    done
}

@test "a 32-bit library is found in a configured folder, even if it needs no C library" {
    make_system ../root
    install_library ../root /usr/local/lib/libmine.so.1 'int answer(void) { return 42; }' -m32 -nostdlib
    gcc -m32 -x c - -x none -o linked ../root/usr/local/lib/libmine.so.1 \
        <<<'int answer(void); int main(void) { return answer(); }'
    install -D /lib/ld-linux.so.2 ../root/lib/ld-linux.so.2
    install -D /lib32/libc.so.6 ../root/lib32/libc.so.6
    echo /lib32 >>../root/etc/ld.so.conf
    /sbin/ldconfig -r ../root
    run -42 trrecord --root ../root ./linked
}

@test "the guest's cache is not the host's, but ldconfig lists all that is installed" {
    trrecord cat /etc/ld.so.cache >guests
    (($(/sbin/ldconfig -C guests -p | wc -l) * 10 < $(/sbin/ldconfig -p | wc -l)))
    trrecord --children sh -c '/sbin/ldconfig -p' | same_bytes - <(LC_ALL=C /sbin/ldconfig -p)
}
