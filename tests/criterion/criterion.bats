# SPDX-License-Identifier: LGPL-2.1-or-later
# The stand-in for Criterion beside Debian's real one.
load ../e2e/common
load ../e2e/harnesses/helpers

export BATS_TEST_TIMEOUT=1800

use_debian_crates() {
    mkdir .cargo
    printf '[source]\ncrates-io.replace-with = "debian"\ndebian.directory = "/usr/share/cargo/registry"\n' \
        >.cargo/config.toml
}

@test "Criterion builds the same suites, gives the same names, and is warned of" {
    use_debian_crates
    for suite in "$SOURCES/suite.rs" "$ROOT/guest/examples/criterion/benches/suite.rs"; do
        adapted_rust_suite "$suite"
        cargo bench
        query regions '.[].region' | sort >ours
        rust_suite "$suite" "{ version = '*', features = ['async'] }"
        cargo bench -- --list | sed -n 's/: bench\(mark\)\?$//p' | sort | same_bytes - ours
    done
    cargo bench -- --noplot --warm-up-time 1 --measurement-time 1 --nresamples 1001 sort
    contains "$(query summary .warnings)" 'the clock seems to have steered'
}

@test "the executors of tokio, futures and smol are taken" {
    use_debian_crates
    cat >suite.rs <<'END'
use criterion::{async_executor::*, *};
async fn work() { unsafe { std::arch::asm!(".fill 2004, 1, 0x90") } }
fn all(criterion: &mut Criterion) {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    criterion.bench_function("tokio", |b| b.to_async(&runtime).iter(work));
    criterion.bench_function("futures", |b| b.to_async(FuturesExecutor).iter(work));
    criterion.bench_function("smol", |b| b.to_async(SmolExecutor).iter(work));
}
criterion_group!(benches, all);
criterion_main!(benches);
END
    adapted_rust_suite suite.rs ", features = ['async_tokio', 'async_futures', 'async_smol']"
    sed -i 's/^\[dev-dependencies\]/&\ntokio = "1"/' Cargo.toml
    cargo bench
    expect "$(units)" 'futures 2; smol 2; tokio 2'
}
