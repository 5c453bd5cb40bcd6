#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# trrecord --bundle and --replay.

load common

# Replays ../run.tar in an empty directory, with the first one gone, and compares the traces.
replays_alone() {
    mv trace.gz ../first.gz
    cd ..
    rm -rf work data
    mkdir elsewhere
    cd elsewhere || return
    trrecord --replay ../run.tar >../output 2>../messages
    grep -q "^trrecord: the trace is identical.*$(gzip -d <trace.gz | sha256sum | cut -c 1-64)" \
        ../messages
    same_bytes trace.gz ../first.gz
    expect "$(ls -A)" trace.gz
    [[ ! -e ../work && ! -e ../data ]]
}

# Leaves the members of a small bundle in ../tree.
unpacked_bundle() {
    echo first >input
    trrecord --bundle ../run.tar cat input >/dev/null 2>&1
    mkdir ../tree
    tar -xf ../run.tar -C ../tree
}

# repack [TAR_OPTION...]: makes ../run.tar from ../tree
repack() {
    tar -cf ../run.tar -C ../tree "$@" .
}

# refused TEXT [BUNDLE]
refused() {
    echo earlier >trace.gz
    run -125 trrecord --replay "${2:-../run.tar}"
    [[ ${#lines[@]} = 1 && $output == trrecord:*"$1"* ]]
    expect "$(cat trace.gz)" earlier
}

@test "a replay needs none of the files that the run read, listed, missed or changed" {
    mkdir ../data dir
    echo old | tee log gone moved ../data/far $'odd %name\n\xff' "dir/$(printf '%0200d' 0)" >linked
    head -c 5000 /dev/zero >only-sized
    ln linked linked-too
    ln -s ../data/far link
    chmod 751 log
    cat >script <<'SCRIPT'
echo new >>log; cat log link odd* "$1/dir/"*
echo more >>linked; cat linked-too
stat -c '%a %s' log only-sized; stat -c %Y /usr/bin/stat
test -e later || echo made >later; cat later
cat gone; rm gone; mv moved gone; cat gone
echo outside >/tmp/outside; mv /tmp/outside inside; cat inside
echo kept >../data/kept; mkdir new; ln -s nowhere new/link; rmdir new 2>&1; ls -R . ../data
cat trace.gz 2>&1; (: >trace.gz) 2>&1; echo "$WORD"; od -An -N8 /dev/urandom
exit 3
SCRIPT
    WORD='a b' run -3 --separate-stderr trrecord --bundle ../run.tar --children --range all \
        --env WORD --seed 7 --writable ../data sh script "$PWD"
    expect "${lines[*]:0:9}" 'old new old old old old more 751 8 644 5000'
    replays_alone
    expect "$(cat ../output)" "$output"
}

@test "a replay leaves the originals as they are" {
    echo old >log
    trrecord --bundle ../run.tar sh -c 'read -r line <log; echo new >log; echo new >made' 2>/dev/null
    echo mine | tee log >made
    trrecord --replay ../run.tar -o /dev/null
    expect "$(cat log made)" $'mine\nmine'
}

@test "standard input from a pipe" {
    seq 3000 | trrecord --bundle ../run.tar tail -n 1 >/dev/null 2>&1
    replays_alone <<<other
    expect "$(cat ../output)" 3000
}

@test "standard input from the middle of a file" {
    seq 3 >numbers
    { read -r; trrecord --bundle ../run.tar cat; } <numbers >/dev/null 2>&1
    replays_alone
    expect "$(cat ../output)" $'2\n3'
}

@test "a reader that went away" {
    leave_out_of_ledger
    run -141 bash -o pipefail -c 'trrecord --bundle ../run.tar yes 2>/dev/null | head -n 1'
    expect "$output" y
    replays_alone
}

@test "a run that stopped at --max-instructions" {
    run -124 trrecord --bundle ../run.tar --max-instructions 1e6 sh -c 'while :; do :; done'
    replays_alone
}

@test "the options that choose what is logged" {
    printf '%s\n' '3 0' '1 1' >points
    trrecord --bundle ../run.tar --range all --mem --simpoints points --interval 1000 --warmup 10 \
        true 2>/dev/null
    replays_alone
}

@test "the kernel and the firmware come from the bundle" {
    trrecord --bundle ../run.tar true 2>/dev/null
    installed=$(dirname "$(command -v trrecord)")/..
    mkdir -p ../bare/{bin,lib/trfilter}
    cp "$installed"/bin/{trrecord,trbochs} ../bare/bin
    cp "$installed/lib/trfilter/bochs.id" ../bare/lib/trfilter
    run -125 ../bare/bin/trrecord -o other.gz true
    PATH=$(realpath ../bare/bin):$PATH TRFILTER_CACHE=$BATS_TEST_TMPDIR/cache replays_alone
}

@test "a bundle is a tar with the same bytes each time, compressed as its name says" {
    echo words >input
    trrecord --bundle a.tar.gz cat input >/dev/null 2>&1
    touch -d 2001-01-01 input
    trrecord --bundle b.TGZ -o other.gz cat input >/dev/null 2>&1
    same_bytes a.tar.gz b.TGZ
    expect "$(od -An -tx1 -N8 a.tar.gz)" ' 1f 8b 08 00 00 00 00 00'
    expect "$(tar -xzOf a.tar.gz "files$PWD/input")" words
    trrecord --bundle c.tar.zst cat input >/dev/null 2>&1
    expect "$(od -An -tx1 -N4 c.tar.zst)" ' 28 b5 2f fd'
    expect "$(trrecord --replay <(cat c.tar.zst))" words
}

@test "making one lists its members, and warns of what is private" {
    echo text | tee secret unread overwritten >public
    chmod 600 secret unread overwritten
    run -0 trrecord --bundle run.tar sh -c \
        'read -r a <secret; read -r b <public; test -s unread && echo >overwritten'
    expect "$(sed -n 's/^trrecord: *[0-9]\+  //p' <<<"$output")" "$(tar -tf run.tar)"
    expect "$(tar -tf run.tar | grep "$PWD")" "files$PWD/secret"$'\n'"files$PWD/public"
    expect "$(grep warning <<<"$output")" \
        "trrecord: warning: the bundle holds $PWD/secret, which is not world-readable"
    expect "$(stat -c %a run.tar)" 600
}

@test "a file that another process changes gets a warning" {
    echo first >growing
    # shellcheck disable=SC2094
    trrecord --bundle run.tar sh -c 'read -r line <growing; echo second' >>growing 2>messages
    grep -q "warning: another process changed $PWD/growing" messages
}

@test "a run that cannot be repeated leaves an earlier bundle" {
    echo earlier >run.tar
    run -124 trrecord --bundle run.tar --timeout 1 sh -c 'while :; do :; done'
    [[ $output == *'run.tar was not written'* ]]
    expect "$(cat run.tar) $(find . -name '*.partial-*')" 'earlier '
}

@test "a difference is reported with its likely causes" {
    unpacked_bundle
    repack
    trrecord --replay ../run.tar
    sed -i 's/^trace ..../trace ffff/' ../tree/manifest
    repack
    run -1 trrecord --replay ../run.tar
    [[ $output == *'trace differs'*"trace's hash differs"* && $output != *digest* ]]
    echo other >"../tree/files$PWD/input"
    sed -i 's/^emulator .*/emulator 0123/' ../tree/manifest
    repack
    run -1 trrecord --replay ../run.tar
    [[ $output == *"files$PWD/input was altered"*'trace differs'*"emulator's build differs: it was 0123"* ]]
    sed -i '\|^host stat .*/input |d' ../tree/manifest
    repack
    run -1 trrecord --replay ../run.tar
    [[ $output == *"no answer to: stat $PWD/input"*'it was 0 and is 1'* ]]
}

@test "members that lead outside are refused" {
    unpacked_bundle
    for name in ../escaped "$PWD/escaped" files/../../escaped; do
        repack --absolute-names --transform "s|^./stdin|$name|"
        refused 'leads outside'
    done
    ln -s "$PWD" ../tree/link
    repack
    refused 'is a link'
    rm ../tree/link
    ln ../tree/stdin ../tree/link
    repack
    refused 'is a link'
    expect_empty "$(find "$BATS_TEST_TMPDIR" -name escaped)"
}

@test "what is no whole bundle is refused" {
    unpacked_bundle
    refused 'No such file' absent
    refused 'not a whole tar' /bin/true
    truncate -s 1M ../run.tar
    refused 'not a whole tar'
    repack --exclude manifest
    refused 'no manifest'
    repack --exclude kernel
    refused 'machine/kernel is missing'
    truncate -s 17G ../tree/bomb
    repack --sparse
    refused 'at most 16 GiB'
}

@test "a manifest is checked, and cannot reach the host's files" {
    unpacked_bundle
    cp ../tree/manifest original
    edit() {
        sed "$1" original >../tree/manifest
        repack
    }
    for line in "option output $PWD/input" "option writable $PWD" 'option cpu list' 'option seed' \
        'option memory 1' 'directory /again' 'hidden relative' 'file 99 0 /x' 'argv0 %00' 'other'; do
        edit "2i $line"
        refused 'of its manifest is wrong'
    done
    edit '1s/2$/1/'
    refused 'wrong: execution'
    edit '/^execution/d'
    refused 'no line "execution"'
    edit '1s/2$/3/'
    refused 'needs a later trrecord'
    edit '/^end/d'
    refused 'no line "end"'
    edit "s|^command .*|command cat $PWD/original|; 2i writable $PWD"
    run -1 trrecord --replay ../run.tar
    [[ $output == *'original: No such file'* ]]
}

# stored_bundle FORMAT: puts today's kernel and program.s under the stored manifest.
stored_bundle() {
    mkdir -p ../tree/{files/study,machine}
    gcc -nostdlib -static -Wl,-Ttext=0x401000 "$ROOT/tests/bundles/program.s" \
        -o ../tree/files/study/program
    truncate -s 65536 ../tree/files/study/program
    cp "$(dirname "$(command -v trrecord)")"/../lib/trfilter/{kernel,initrd,bios,vgabios,boot.img} \
        ../tree/machine
    echo 'from the bundle' >../tree/files/study/'my data'
    : >../tree/stdin
    (cd ../tree && sha256sum machine/* files/study/program) |
        sed -E 's/(\S+)  (.*)/s|^member .* \2$|member \1 \2|/' |
        sed -f - "$ROOT/tests/bundles/manifest-$1" >../tree/manifest
    repack
}

# shellcheck disable=SC2154
@test "a bundle of format 1 replays, and all but the trace's bytes is checked" {
    stored_bundle 1
    run -0 --separate-stderr trrecord --replay ../run.tar
    expect "$output" 'from the bundle'
    [[ $stderr == *'exit status agree'*'bytes were not compared'*'this run has 17 instructions'* ]]
    [[ $stderr != *'no answer'* && $stderr != *altered* ]]
    expect "$(query summary '[.total, .exit_status]')" '[17,5]'
    trrecord -o fresh.gz --range all --seed 7 true
    contains "$(trfilter fresh.gz --diff trace.gz)" 'the old run is of release 0.1.0'
    cp ../tree/manifest original
    differs() {
        sed -E "$1" original >../tree/manifest
        repack
        run -1 trrecord --replay ../run.tar
        contains "$output" "$2"
    }
    differs '\|^host stat /study/link|{h; d}; \|^host read /study/my|G' 'in its turn for: stat /study/link'
    differs 's|^end|host stat /study/absent 1 -2\nend|' 'in its turn for: stat /study/absent'
    differs 's/^status 5/status 4/' 'exit status differs'
}

@test "a bundle of format 2 from another build runs the same instructions" {
    stored_bundle 2
    run -0 --separate-stderr trrecord --replay ../run.tar
    expect "$output" 'from the bundle'
    contains "$stderr" "same instructions as in the bundle (execution $(query summary .execution))"
}

@test "from another build, each part of the result counts, and so do the files" {
    stored_bundle 2
    cp ../tree/manifest original
    differs() {
        sed -E "$1" original >../tree/manifest
        repack
        run -1 trrecord --replay ../run.tar
        [[ $output == *'trace differs'* && $output == *"$2"* ]]
    }
    differs 's/^execution \S+/execution 1/' 'digest differs: it was 0000000000000001'
    differs 's/ 17 0$/ 18 0/' 'instructions differs: it was 18 and is 17'
    differs 's/ 17 0$/ 17 1/' 'REP iterations differs'
    differs 's/^status 5/status 4/' 'exit status differs'
    echo 'FROM THE BUNDLE' >../tree/files/study/'my data'
    differs '' 'my data was altered'
}

@test "options that do not go together" {
    run -125 trrecord --replay run.tar --seed 1
    [[ $output == *'--seed does not go with --replay'* ]]
    run -125 trrecord --replay run.tar true
    [[ $output == *'takes no program'* ]]
    run -125 trrecord --bundle run.zip true
    [[ $output == *.tar.gz* ]]
    run -125 trrecord --bundle trace.gz true
    [[ $output == *'it is the trace' ]]
    trrecord --bundle run.tar true 2>/dev/null
    run -125 trrecord --replay run.tar -o run.tar
    [[ $output == *'bundle to run' ]]
}

@test "a bundle's guest sees none of the host's files as it boots" {
    unpacked_bundle
    gcc -static -D_GNU_SOURCE -I"$ROOT" "$BATS_TEST_DIRNAME/bundles/prying_init.c" \
        "$ROOT/guest/init/hypercall.c" -o init
    echo init | cpio --quiet --create --format=newc >../tree/machine/initrd
    sed -Ei "s|^member .* machine/initrd$|member $(cd ../tree && sha256sum machine/initrd | tr -s ' ')|" \
        ../tree/manifest
    repack
    refused 'cannot find /etc beside /proc: No such file or directory'
}
