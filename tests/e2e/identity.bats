#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# Who the recorded program is: its user, and its machine's name.

load common

# as_nobody ROOTS_SCRIPT: runs that as root, then the script on standard input as user 65534.
as_nobody() {
    # shellcheck disable=SC2016
    run -0 --separate-stderr trrecord sh -ec "$1"'
        exec setpriv --reuid 65534 --regid 65534 --groups 77 sh -c "$0"' \
        'try() { if (eval "$1") >/dev/null 2>&1; then echo yes; else echo no; fi; }
        '"$(cat)" </dev/null
}

@test "after setuid, root's files keep their modes" {
    mkdir -m 700 private
    mkdir -m 1777 public
    echo text | tee secret private/inner public/roots grouped >readable
    cp /bin/true program
    chmod 700 program
    chmod 600 secret
    chmod 640 grouped
    as_nobody 'cat secret private/inner >/dev/null; chgrp 77 grouped' <<'END'
for act in 'cat secret' 'env test -r secret' 'cat private/inner' 'ls private' 'cd private' \
    ./program 'echo >>readable' 'env test -w readable' 'chmod 666 readable' 'rm -f readable' \
    'echo >new' 'mkdir new' 'rm -f public/roots' 'chown 65534 readable'; do
    try "$act"
done | uniq -c | xargs
for act in 'cat readable' 'cat grouped' 'env test -r grouped' 'echo >public/new'; do
    try "$act"
done | uniq -c | xargs
END
    expect "$output" $'14 no\n4 yes'
    expect "$(cat readable public/roots)" $'text\ntext'
}

@test "a user owns what it makes or is given" {
    mkdir -m 700 given
    mkdir shared
    as_nobody 'chown 65534 given; chgrp 77 shared; chmod 2775 shared' <<'END'
umask 077
for dir in given shared "$(mktemp -d)"; do
    mkdir "$dir/sub" && echo one >"$dir/sub/f" && echo two >>"$dir/sub/f" && chmod 400 "$dir/sub/f"
    echo $(cat "$dir/sub/f") $(stat -c '%u:%g %a' "$dir/sub" "$dir/sub/f") $(try "echo >$dir/sub/f")
done
END
    expect "${lines[0]}" 'one two 65534:65534 700 65534:65534 400 no'
    expect "${lines[1]}" 'one two 65534:77 2700 65534:77 400 no'
    expect "${lines[2]}" "${lines[0]}"
    expect "$(stat -c %u given given/sub/f | uniq)" "$(id -u)"
}

@test "a user can write in a working directory that is open to it" {
    as_nobody 'chmod 777 .' <<<'echo one >first'
    as_nobody : <<<'echo two >second'
    chmod 755 .
    as_nobody 'chown 65534 .' <<<'echo three >third'
    expect "$(cat first second third)" $'one\ntwo\nthree'
}

@test "the guest's own name resolves, from a file that is not the host's" {
    # shellcheck disable=SC2016
    run -0 --separate-stderr trrecord sh -ec \
        'getent ahostsv4 "$(uname -n)" | head -n 1; getent hosts 127.0.0.1; grep -c "" /etc/hosts'
    expect "$(xargs <<<"$output")" '127.0.1.1 STREAM trfilter 127.0.0.1 localhost 3'
}
