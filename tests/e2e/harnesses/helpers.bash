# SPDX-License-Identifier: LGPL-2.1-or-later

SOURCES=$ROOT/tests/e2e/harnesses
export SOURCES HARNESSES=$ROOT/guest/harnesses GOCACHE=$ROOT/build/go-cache GOFLAGS=-buildvcs=false GOPROXY=off
export CARGO_NET_OFFLINE=true CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER=trrecord

# Each region's name and its units of work, of 1,002 instructions. A harness adds less than one.
units() {
    query regions 'map("\(.region) \(.instructions / 1002 | floor)") | sort | join("; ")'
}

# instructions_of REGION
instructions_of() {
    query summary .total --region "$1"
}

# rust_suite SOURCE DEPENDENCY: makes this folder a package, whose criterion is as TOML says
rust_suite() {
    mkdir -p benches
    cp "$1" benches/suite.rs
    sed "s|^criterion = .*|criterion = $2|" "$ROOT/guest/examples/criterion/Cargo.toml" >Cargo.toml
}

# adapted_rust_suite SOURCE [MORE_TOML]
adapted_rust_suite() {
    rust_suite "$1" "{ package = 'trmark-criterion', path = '$HARNESSES/rust/criterion'${2-} }"
}
