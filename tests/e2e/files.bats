#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# What a recorded program sees of the host's files, and what it can change.

load common

# Works in proj/, beside data/, which the guest may not change.
enter_project() {
    mkdir proj data
    echo alpha >data/a
    data=$(realpath data)
    cd proj || return
}

# Runs the shell script on standard input in the guest, with the given options.
guest() {
    run --separate-stderr trrecord "$@" -- sh -ec "$(cat)" </dev/null
    warnings=${stderr-}
    printf '%s\n' "$output" "$warnings"
    [ "$status" -eq 0 ]
}

@test "changes under the working directory happen on the host" {
    enter_project
    echo old >gone
    echo 'b a' >edited
    guest <<'END'
mkdir d
cat ../data/a >d/copy
echo more >>d/copy
ln d/copy hard
ln -s e/copy soft
mv d e
chmod 700 hard
rm gone
sed -i s/a/c/ edited
draft=$(mktemp)
echo moved >"$draft"
mv "$draft" result
END
    [[ $warnings != *--writable* ]]
    expect "$(cat soft)" $'alpha\nmore'
    [ hard -ef e/copy ]
    expect "$(stat -c %a hard)" 700
    expect "$(cat edited result)" $'b c\nmoved'
    expect "$(echo *)" "e edited hard result soft trace.gz"
}

@test "other changes stay in the guest, and a warning names them" {
    enter_project
    echo beta >../data/b
    guest <<'END'
echo more >>../data/a
rm ../data/b
echo new >/tmp/trfilter-test-out.txt
cat ../data/* /tmp/trfilter-test-out.txt
END
    [ "$output" = $'alpha\nmore\nnew' ]
    [[ $warnings == *../data/a*../data/b*/tmp/trfilter-test-out.txt*--writable* ]]
    expect "$(cat ../data/*)" $'alpha\nbeta'
    [ ! -e /tmp/trfilter-test-out.txt ]
}

@test "--writable brings changes back, by either name" {
    enter_project
    guest --writable ../data --env "data=$data" <<'END'
echo one >../data/relative
echo two >"$data/absolute"
cat "$data/relative" ../data/absolute
END
    [ "$output" = $'one\ntwo' ]
    expect "$(cat ../data/relative ../data/absolute)" $'one\ntwo'
    [[ $warnings != *--writable* ]]
}

@test "links and .. lead no change out of the working directory" {
    enter_project
    ln -s "$data" absolute
    guest <<'END'
ln -s ../data relative
echo x >absolute/a
echo x >relative/new
mkdir d
echo x >d/../../data/other
if ln ../data/a hard || mv ../proj ../moved; then exit 1; fi
mv ../data/a taken
END
    expect "$(echo ../* ../data/*)" "../data ../proj ../data/a"
    expect "$(cat ../data/a taken)" $'alpha\nx'
}

@test "a change by one name of a directory shows by the other" {
    enter_project
    guest --env "here=$(pwd -P)" <<'END'
mkdir -p d/sub
echo one >d/sub/f
mv "$here/d" "$here/e"
test ! -e d/sub/f
echo two >>"$here/e/sub/f"
cat e/sub/f
rm -r "$here/e"
test ! -e e
END
    [ "$output" = $'one\ntwo' ]
}

@test "a directory's mode, time and removal by one name show by the other" {
    enter_project
    mkdir changed filled removed
    guest --env "here=$(pwd -P)" <<'END'
stat changed filled removed "$here" >/dev/null
chmod 700 "$here/changed" .
: >"$here/filled/new"
rmdir "$here/removed"
test ! -e removed
stat -c %a changed "$here"
date -r filled +%Y
END
    [ "$output" = $'700\n700\n2024' ]
}

@test "the trace is hidden and cannot be replaced" {
    enter_project
    echo earlier >trace.gz
    touch visible
    guest <<'END'
ls -A
if (echo x >trace.gz) || mv visible trace.gz; then exit 1; fi
END
    [ "$output" = visible ]
    gzip -t trace.gz
}

@test "a FIFO of the host's is refused, and the guest's own works" {
    enter_project
    mkfifo hosts-pipe
    guest <<'END'
if cat hosts-pipe; then exit 1; fi
mkfifo /tmp/trfilter-test-pipe
echo through >/tmp/trfilter-test-pipe &
cat /tmp/trfilter-test-pipe
END
    [ "$output" = through ]
    [[ $warnings == *"cannot open"*hosts-pipe* ]]
}

@test "times are fixed" {
    enter_project
    guest <<'END'
stat -c '%Y %u' . ../data/a /usr/bin/env
cp -p ../data/a copy
END
    fixed=$(date -ud 2023-01-01 +%s)
    [ "$output" = "$fixed 0"$'\n'"$fixed 0"$'\n'"$fixed 0" ]
    [ ! copy -ot ../data/a ]
}

@test "the trace does not depend on the directory, file times or the order of creation" {
    mkdir -p one deeper/down/two
    touch one/{a,b,c}
    touch -d 2001-02-03 deeper/down/two/{c,a,b}
    chmod 700 deeper/down/two
    for dir in one deeper/down/two; do
        (cd "$dir" && trrecord --range all ls -lUia --full-time </dev/null >"$BATS_TEST_TMPDIR/${dir##*/}.txt")
    done
    same_bytes "$BATS_TEST_TMPDIR"/{one,two}.txt
    same_bytes one/trace.gz deeper/down/two/trace.gz
}

@test "a program written in the guest runs, and shared mappings reach the host" {
    enter_project
    cc -x c -o map - <<'END'
#include <fcntl.h>
#include <sys/mman.h>
int main(void)
{
    char *text = mmap(0, 5, PROT_READ | PROT_WRITE, MAP_SHARED, open("text", O_RDWR), 0);
    text[0] = 'j';
}
END
    echo hello >text
    guest <<'END'
cp map /tmp/trfilter-test-map
/tmp/trfilter-test-map
rm /tmp/trfilter-test-map
END
    expect "$(cat text)" jello
}
