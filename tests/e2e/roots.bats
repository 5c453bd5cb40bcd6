#!/usr/bin/env bats
# SPDX-License-Identifier: LGPL-2.1-or-later
# trrecord --root.

load common
load systems

setup_file() {
    make_system "$BATS_FILE_TMPDIR/root"
    echo mine >"$BATS_FILE_TMPDIR/root/etc/name"
}

copy_system() {
    cp -a "$BATS_FILE_TMPDIR/root" ../root
}

# A cache of the test's own, with the snapshots of the shared one.
use_own_cache() {
    trrecord true
    mkdir ../cache
    ln -s "$TRFILTER_CACHE"/snapshot-* ../cache
    TRFILTER_CACHE=$(realpath ../cache)
}

# blob DIR: stores standard input in an OCI layout, and prints its descriptor
blob() {
    mkdir -p "$1/blobs/sha256"
    local hash file=$1/new.$BASHPID
    cat >"$file"
    hash=$(sha256sum <"$file" | cut -c 1-64)
    mv "$file" "$1/blobs/sha256/$hash"
    echo "{\"digest\": \"sha256:$hash\"}"
}

# Makes ../lower.tar and ../upper.tar, which give ../root.
make_layers() {
    copy_system
    mkdir -p ../root/{gone/deep,emptied/old,was-folder} ../upper/{emptied,lib}
    touch ../root/{gone/deep,emptied/old,was-folder,etc}/file
    tar -cf ../lower.tar -C ../root .
    mkdir ../upper/etc
    touch ../upper/{.wh.gone,etc/.wh.file,emptied/.wh..wh..opq}
    echo new | tee ../upper/{emptied/new,was-folder,lib/added} >../upper/etc/name
    ln ../upper/etc/{name,same}
    tar -cf ../upper.tar -C ../upper emptied/{new,.wh..wh..opq} .wh.gone etc was-folder lib/added
    rm -r ../root/{gone,emptied/old,was-folder,etc/file}
    echo new | tee ../root/{emptied/new,was-folder,usr/lib/added,etc/same} >../root/etc/name
}

# record_with ROOT NAME
record_with() {
    trrecord --root "$1" -o "../$2.gz" --children --range all \
        sh -c 'ls -lR /etc /emptied /usr; cat /was-folder /etc/same' >"../$2.out" </dev/null
}

# refused ROOT TEXT
refused() {
    run -125 trrecord --root "$1" sh
    contains "$output" "trrecord: --root $1: "
    contains "$output" "$2"
}

# shellcheck disable=SC2016
@test "the guest has the root's files, and the host's only in its writable folders" {
    copy_system
    mkdir ../extra ../unseen
    echo here >input
    before=$(find ../root -printf '%p %s %T@\n')
    run -0 --separate-stderr trrecord --root ../root --writable ../extra --children sh -c \
        'cat /etc/name input "$1/input"; ls /usr/bin ..; echo out | cat >output; echo far >../extra/far
        echo changed >/etc/name; echo new >/usr/new; cat /etc/name; echo a >/tmp/a' sh "$PWD"
    expect "${lines[*]}" 'mine here here ..: extra work /usr/bin: cat ls sh changed'
    expect "$(cat output ../extra/far)" $'out\nfar'
    # shellcheck disable=SC2154
    contains "$stderr" 'changes to /etc/name, /usr/new, /tmp/a stayed'
    expect "$(find ../root -printf '%p %s %T@\n')" "$before"
}

@test "the program and its interpreter are looked up in the root" {
    copy_system
    run -127 trrecord --root ../root perl
    contains "$output" "not found in the root's /usr/local/bin:/usr/bin:/bin"
    run -127 trrecord --root ../root /usr/bin/perl
    printf '#!/usr/bin/perl\n' >script
    chmod +x script
    run -126 trrecord --root ../root ./script
    contains "$output" 'its interpreter /usr/bin/perl: No such file'
    install -D /usr/bin/echo ../root/opt/only-here
    ln -s /opt/only-here ../root/usr/bin/greet
    expect "$(PATH=$(dirname "$(command -v trrecord)") trrecord --root ../root greet hello)" hello
    expect "$(query functions '[.[].module] | index("only-here") != null' --top all)" true
}

@test "a folder, a tar file and each kind of image give one digest and one trace" {
    make_layers
    record_with ../root folder
    tar -caf ../root.tar.zst -C ../root .
    record_with ../root.tar.zst tar
    mkdir -p ../docker/{a,b}
    cp ../lower.tar ../docker/a/layer.tar
    cp ../upper.tar ../docker/upper.tar
    ln -s ../upper.tar ../docker/b/layer.tar
    echo '[{"Config": "c.json", "Layers": ["a/layer.tar", "b/layer.tar"]}]' >../docker/manifest.json
    tar -czf ../docker.tgz -C ../docker .
    record_with ../docker.tgz docker
    image=$(echo "{\"layers\": [$(gzip <../lower.tar | blob ../oci), $(zstd <../upper.tar | blob ../oci)]}" |
        blob ../oci)
    index=$(jq '{manifests: [{digest: "sha256:0", platform: {os: "linux", architecture: "arm64"}},
        . + {platform: {os: "linux", architecture: "amd64"}}]}' <<<"$image" | blob ../oci)
    echo "{\"manifests\": [$index, $index]}" >../oci/index.json
    echo '{"imageLayoutVersion": "1.0.0"}' >../oci/oci-layout
    record_with ../oci oci
    tar -cf ../oci.tar -C ../oci .
    record_with ../oci.tar oci-tar
    expect "$(tail -n 2 ../folder.out)" $'new\nnew'
    for name in tar docker oci oci-tar; do
        same_bytes "../$name.out" ../folder.out
        same_bytes "../$name.gz" ../folder.gz
    done
}

@test "the digest is as specified, follows a change, and --diff says when it differs" {
    mkdir -p ../root/{bin,proc/1}
    install -m 4751 /bin/busybox ../root/bin/true
    ln -s true ../root/bin/link
    mkfifo ../root/fifo
    chmod 555 ../root/bin
    trrecord --root ../root true
    chmod 755 ../root/bin
    expect "$(query summary .root)" "$(printf '%s\0' '' '' /bin 40755 /bin/link '120777 true' /bin/true \
        "100751 $(sha256sum </bin/busybox | cut -c 1-64)" | sha256sum | cut -c 1-64)"
    trrecord --root ../root -o same.gz true
    expect_empty "$(trfilter same.gz --diff trace.gz --format json | jq -c .warnings)" '[]'
    echo more >>../root/bin/true
    trrecord --root ../root -o new.gz true
    contains "$(trfilter new.gz --diff trace.gz)" 'roots (--root) differ'
}

@test "an archive is unpacked once, and again when it changes" {
    use_own_cache
    copy_system
    tar -cf ../root.tar -C ../root .
    sleep 0.1
    trrecord --root ../root.tar cat /etc/name
    echo marked | tee ../cache/root-*/etc/name
    expect "$(trrecord --root ../root.tar cat /etc/name)" marked
    echo next >../root/etc/name
    tar -cf ../root.tar -C ../root .
    expect "$(trrecord --root ../root.tar cat /etc/name)" next
    touch -d @1234567890 ../root/etc/name
    tar -cf ../root.tar -C ../root .
    contains "$(trrecord --root ../root.tar --file-times ls -l --time-style=+%s /etc/name)" 1234567890
    expect_empty "$(find ../cache -maxdepth 1 -name 'root-*.new-*')"
}

@test "no member of an archive reaches outside it" {
    copy_system
    mkdir ../outside ../upper
    echo safe >../outside/file
    ln -s "$(realpath ../outside)" ../root/absolute
    ln -s "../../../../../../../../..$(realpath ../outside)" ../root/relative
    tar -cf ../root.tar -C ../root .
    echo inside >../upper/file
    for name in absolute/file relative/other "$(realpath ../outside)/third"; do
        tar -rPf ../root.tar -C ../upper --transform "s|^file|$name|" file
    done
    expect "$(trrecord --root ../root.tar cat /absolute/{file,other,third} | uniq -c | xargs)" '3 inside'
    ln ../upper/{file,hard}
    tar -cPf ../hard.tar -C ../upper --transform "s|^file|$(realpath ../outside/file)|RSh" file hard
    refused ../hard.tar 'cannot unpack its member hard: No such file'
    tar -cPf ../up.tar -C ../upper --transform 's|^|../|' file
    refused ../up.tar 'its member ../file leads outside'
    expect "$(cat ../outside/*) $(stat -c %h ../outside/file)" 'safe 1'
}

@test "what is no whole root is refused" {
    refused ../absent 'No such file'
    refused / "the host's own root"
    refused /dev/null 'neither a folder nor a file'
    refused /usr/bin/true 'not a whole tar file'
    tar -c -C "$BATS_FILE_TMPDIR/root" . >../cut.tar
    truncate -s 1M ../cut.tar
    refused ../cut.tar 'not a whole tar file'
    tar -b 1 -cf ../cut.tar -C "$BATS_FILE_TMPDIR/root" etc
    truncate -s -1024 ../cut.tar
    refused ../cut.tar 'cut short'
    tar -czf ../bad.tgz -C "$BATS_FILE_TMPDIR/root" etc
    printf '\0\0\0\0' | dd of=../bad.tgz bs=1 seek=$(($(stat -c %s ../bad.tgz) - 8)) conv=notrunc
    refused ../bad.tgz 'damaged'
    mkdir ../image
    truncate -s 33G ../image/huge
    tar -cSf ../huge.tar -C ../image huge
    refused ../huge.tar '32 GiB'
    echo '[{"Layers": ["../cut.tar"]}]' >../image/manifest.json
    refused ../image 'lacks its layer ../cut.tar'
    echo '[{"Layers": ["a"]}, {"Layers": ["b"]}]' >../image/manifest.json
    refused ../image 'holds 2 images'
    rm ../image/manifest.json
    echo '{}' >../image/oci-layout
    refused ../image 'index.json is missing or damaged'
    echo "{\"layers\": [$(blob ../image <../cut.tar)]}" >../image/index.json
    echo more | tee -a ../image/blobs/sha256/*
    refused ../image 'layer blobs/sha256/'
    run -125 trrecord --root "$BATS_FILE_TMPDIR/root" --writable / sh
    contains "$output" 'would not show'
}
