#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# The tools that go by files' times work as on the host, and no other run sees those.

load common

unset PYTHONDONTWRITEBYTECODE

# write_module DIR TIME: a module that says which version ran, with a cache that is valid
write_module() {
    mkdir -p "$1"
    echo 'print("cache!")' >"$1/mine.py"
    touch -d "$2" "$1/mine.py"
    (cd "$1" && /usr/bin/python3 -m compileall -q mine.py)
    echo 'print("source")' >"$1/next.py"
    touch -r "$1/mine.py" "$1/next.py"
    mv "$1"/{next,mine}.py
}

import_in() {
    (cd "$1" && trrecord --range all "${@:2}" /usr/bin/python3 -Sc 'import mine' </dev/null)
}

# Runs each tool's commands natively and in the guest, in two copies of a project.
build_both() {
    local side
    for side in native guest; do
        (cd $side && eval "$1")
    done
    expect "$(cd guest && trrecord -o ../trace.gz --children "${@:2}" 2>&1)" "$(cd native && "${@:2}" 2>&1)"
}

write_projects() {
    mkdir -p native/out
    echo a >native/a.in
    echo b >native/b.in
    # shellcheck disable=SC2016
    printf '%b\n' 'all.txt: out/a.txt out/b.txt /usr/bin/sh\n\tcat out/*.txt >$@' \
        'out/%.txt: %.in\n\tcp $< $@' 'kept: a.in\n\tcp -p $< $@' 'by-ninja:\n\tninja' >native/Makefile
    # shellcheck disable=SC2016
    printf '%b\n' 'rule copy\n  command = cp $in $out && echo "$out: b.in" >$out.d' \
        '  depfile = $out.d\n  deps = gcc' 'rule join\n  command = cat $in >$out' \
        'build out/a.txt: copy a.in' 'build out/b.txt: join b.in' \
        'build all.txt: join out/a.txt out/b.txt' >native/build.ninja
    touch -d '1 hour ago' native/*.in
    cp -a native guest
}

@test "Python takes a valid cache, whatever the source's time, and the trace is the same" {
    write_module one '2020-02-02 02:02'
    write_module two '1 minute ago'
    expect "$(import_in one) $(import_in two)" 'cache! cache!'
    same_bytes {one,two}/trace.gz
    expect "$(import_in one --file-times)" 'cache!'
    import_in one --bundle ../run.tar
    expect "$(trrecord --replay run.tar)" 'cache!'
}

@test "Python takes no stale cache, even one with the guest's own time" {
    write_module one '2023-01-01 00:00 UTC'
    touch one/mine.py
    expect "$(import_in one)" source
    write_module ../outside yesterday
    echo 'print("moved!")' >../outside/other.py
    expect "$(trrecord sh -c 'cd ../outside; mv other.py mine.py; /usr/bin/python3 -Sc "import mine"')" 'moved!'
}

@test "Python takes a cache that an earlier run wrote, or that lies under a prefix" {
    mkdir one
    echo 'print("ran")' >one/mine.py
    touch -d yesterday one/mine.py
    (cd one && trrecord /usr/bin/python3 -S -m py_compile mine.py && import_in . &&
        expect "$(query summary '[.inputs[].path | select(test("mine"))[-3:]]')" '["pyc"]')
    PYTHONPYCACHEPREFIX=$PWD/prefix /usr/bin/python3 -Sc 'import json'
    trrecord --env "PYTHONPYCACHEPREFIX=$PWD/prefix" /usr/bin/python3 -Sc 'import json'
    expect "$(query summary '[.inputs[].path | select(test("/json/"))[-3:]] | unique')" '["pyc"]'
}

@test "Python takes the system's caches, and those behind a link" {
    write_module one yesterday
    mv one/mine.py target.py
    ln -s ../target.py one/mine.py
    expect "$(import_in one)" 'cache!'
    trrecord --children sh -c 'for i in 1 2; do /usr/bin/python3 -Sc "import json"; done'
    expect "$(query summary '[.inputs[].path | select(test("/json/"))[-3:]] | unique')" '["pyc"]'
}

@test "a cache that is copied keeps its bytes, before an import and after" {
    write_module one yesterday
    trrecord --children sh -c 'ls -lR one >/dev/null; cp -r one before
        cd one; /usr/bin/python3 -Sc "import mine"; cp -r . ../after' >said
    expect "$(cat said)" 'cache!'
    same_bytes {one,before}/__pycache__/*.pyc
    same_bytes {one,after}/__pycache__/*.pyc
    # shellcheck disable=SC2016
    trrecord perl -e '-f for @ARGV; open F, $ARGV[0]; print <F>' one/{__pycache__/*,mine.py} |
        same_bytes - one/__pycache__/*.pyc
}

@test "make rebuilds what it would on the host, and only that" {
    write_projects
    build_both : make
    build_both : make
    build_both 'echo new >b.in' make
    expect "$(cat guest/all.txt)" $'a\nnew'
    build_both 'touch a.in' sh -c 'ls -l out /usr/bin/sh >/dev/null; make; make'
    build_both 'touch -d 1990-01-01 out/a.txt; touch -d 1990-01-02 a.in' make
    build_both 'touch a.in' make kept
    expect "$(stat -c %y guest/kept)" "$(stat -c %y guest/a.in)"
    run -1 make -C guest -q
    build_both 'make -s' make
}

@test "make judges the dates that the run sets, and warns of copies that lost theirs" {
    write_projects
    build_both : make
    build_both : sh -c 'touch -d 2020-01-01 out/a.txt; make'
    build_both : sh -c 'touch -d 2020-01-01 a.in; make'
    build_both 'touch b.in; touch -r b.in -d -1min out/b.txt; tar -cf old.tar out' \
        sh -c 'tar --warning=no-timestamp -xf old.tar; make'
    cd guest
    touch a.in
    run -0 trrecord --children sh -c 'cp -a . /tmp/copy; make -C /tmp/copy'
    contains "$output" 'were copied before the build tool started'
    run -0 trrecord --children --file-times sh -c 'cp -a . /tmp/again; make -C /tmp/again'
    [[ $output == *'cp a.in'* && $output != *'cp b.in'* && $output != *'were copied'* ]]
}

@test "ninja sees the changes that stay in the guest" {
    write_projects
    cd native
    ninja
    mkdir ../here
    cd ../here
    run -0 trrecord --children --bundle ../run.tar sh -c 'cd ../native; ninja; echo new >b.in; ninja -j1; ninja; cat all.txt'
    expect "$(grep -o 'no work\|^\[./.\]\|^new' <<<"$output" | xargs)" 'no work [1/3] [2/3] [3/3] no work new'
    contains "$(trrecord --replay ../run.tar 2>&1)" identical
}

@test "make's trace depends only on the order of the times, and replays" {
    write_projects
    (cd native && make && touch b.in && trrecord --children --range all make)
    (cd guest && make && touch -d '9 minutes ago' out/* all.txt && touch b.in &&
        trrecord --children --range all --bundle ../run.tar make)
    same_bytes {native,guest}/trace.gz
    contains "$(trrecord --replay run.tar 2>&1)" identical
}

@test "ninja rebuilds what it would on the host, and its log serves there too" {
    write_projects
    build_both : ninja -j1
    expect "$(cd guest && ninja)" 'ninja: no work to do.'
    build_both 'touch a.in' ninja -j1
    build_both 'touch b.in; ninja >/dev/null' ninja
    build_both 'touch b.in' sh -c 'ninja -j1; ninja'
    build_both 'touch a.in' make by-ninja
    expect "$(cd guest && ninja)" 'ninja: no work to do.'
}

@test "other runs see the host's times only with --file-times" {
    touch -d '2021-03-04 05:06:07.89' file
    expect "$(trrecord stat -c %Y file /usr/bin/stat | uniq)" "$(date -ud 2023-01-01 +%s)"
    expect "$(trrecord --file-times stat -c %.9Y file /usr/bin/stat)" "$(stat -c %.9Y file /usr/bin/stat)"
}
