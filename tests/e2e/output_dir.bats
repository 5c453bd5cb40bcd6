# SPDX-License-Identifier: LGPL-2.1-or-later
# trrecord --output-dir, alone and as the runner of cargo, go and CTest.
# shellcheck disable=SC2154 # bats's `run` sets stderr
load common
load harnesses/helpers

# names DIR
names() {
    find "$1" -type f -printf '%f\n' | LC_ALL=C sort | xargs -d '\n'
}

@test "a trace is named after its command, and is the one that -o writes" {
    trrecord --output-dir a/b true -n --size=10 in.txt
    trrecord --out trace.gz true -n --size=10 in.txt
    same_bytes a/b/true+-n+--size=10+in.txt.gz trace.gz
}

@test "commands that a file's name cannot spell still get names of their own, at any length" {
    local long
    long=$(printf 'x%.0s' {1..300})
    for word in 'a b' a_b a/b a+b ../.. $'\n\xff' "${long}1" "${long}2"; do
        run -0 --separate-stderr trrecord --output-dir traces true "$word"
        expect_empty "$stderr"
    done
    trrecord --output-dir traces true a b
    expect "$(find traces -type f -printf '%f\n' | grep -cE '^true\+[-+%._a-z0-9]+\.gz$')" 9
}

@test "runs of one name, at once or later, replace nothing, and say so" {
    local pids=()
    for seed in 1 2 3; do
        trrecord --output-dir traces --seed $seed true 2>>said &
        pids+=($!)
    done
    wait "${pids[@]}"
    trrecord --output-dir traces --seed 4 true 2>>said
    expect "$(names traces)" 'true.gz true~2.gz true~3.gz true~4.gz'
    expect "$(trfilter traces/* --report summary --format json | jq -r 'map(.seed) | sort | add')" 1234
    expect "$(grep -c 'true.gz exists' said)" 3
}

@test "a run that cannot start leaves no file, and a wrong folder is named" {
    run -127 trrecord --output-dir traces ./absent
    run -124 env TRFILTER_CACHE="$PWD/cache" trrecord --output-dir traces --timeout 0.01 true
    expect_empty "$(ls -A traces)"
    touch file
    run -125 trrecord --output-dir file true
    contains "$output" 'cannot make the folder file: Not a directory'
    run -125 trrecord --output-dir traces -o trace.gz true
    contains "$output" 'give one'
}

@test "cargo's tests have the same names in two builds" {
    mkdir -p src tests
    printf '[package]\nname = "my-tool"\nversion = "0.1.0"\n[lib]\ndoctest = false\n' >Cargo.toml
    echo '#[test] fn passes() {}' | tee src/lib.rs src/main.rs >tests/whole.rs
    echo '#[allow(dead_code)] fn main() {}' >>src/main.rs
    for build in 1 2; do
        sed -i "s/^version = .*/version = '0.$build.0'/" Cargo.toml
        CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER="trrecord --output-dir $PWD/$build" cargo test
        expect "$(names $build)" 'my_tool.gz my_tool.main.gz whole.gz'
    done
    expect "$(trfilter {1,2}/whole.gz --report summary --format json | jq 'map(.command) | unique | length')" 2
}

@test "go's tests have the same names in two checkouts, though packages share theirs" {
    mkdir -p old/{a,b}/util
    echo 'module example' >old/go.mod
    printf 'package util\nimport "testing"\nfunc TestIt(*testing.T) {}\n' | tee old/{a,b}/util/it_test.go
    cp -r old new
    for checkout in old new; do
        (cd $checkout && go test -vet=off -exec "trrecord --output-dir $OLDPWD/$checkout-traces" ./...)
        expect "$(names $checkout-traces)" 'util.test@a+util.gz util.test@b+util.gz'
    done
}

@test "CTest's have the same names in two checkouts, though their paths are absolute" {
    mkdir -p old/{.git,a,b}
    echo 'int main(int argc, char **argv) { return argc == 1; }' >old/check.c
    cat >old/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.17)
project(example C)
enable_testing()
add_executable(check check.c)
add_test(NAME a COMMAND check ${CMAKE_SOURCE_DIR}/a/input)
add_test(NAME b COMMAND check ${CMAKE_SOURCE_DIR}/b/input)
add_test(NAME out COMMAND check --to=${CMAKE_BINARY_DIR}/out)
add_test(NAME fails COMMAND check)
set_tests_properties(fails PROPERTIES WILL_FAIL true)
END
    cp -r old new
    for checkout in old new; do
        cmake -G Ninja -S $checkout -B $checkout-build \
            -DCMAKE_CROSSCOMPILING_EMULATOR="trrecord;--output-dir;$PWD/$checkout-traces"
        ninja -C $checkout-build
        ctest --test-dir $checkout-build -j2
    done
    expect "$(names new-traces)" "$(names old-traces)"
    expect "$(names new-traces | sed 's/%[0-9a-f]*//g')" 'check+--to=out.gz check+a_input.gz check+b_input.gz check.gz'

    # The manual's way for tests that are given by their paths.
    sed -i '/fails/d; s|COMMAND check|COMMAND ./check|' new/CMakeLists.txt
    cmake -G Ninja -S new -B build && ninja -C build
    sed -n '/--show-only=json-v1/,/| sh -e/p' "$ROOT/docs/harnesses.md" | bash -e
    expect "$(names traces) check.gz" "$(names new-traces)"
}
