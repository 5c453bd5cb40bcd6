// SPDX-License-Identifier: LGPL-2.1-or-later
//! An ordinary Criterion suite. docs/harnesses.md counts it as it is.

use criterion::{black_box, criterion_group, criterion_main, BatchSize, BenchmarkId, Criterion};

fn parse(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("parse");
    for size in [10, 100] {
        group.bench_with_input(
            BenchmarkId::from_parameter(size),
            &"7".repeat(size),
            |bencher, digits| bencher.iter(|| black_box(digits).parse::<f64>()),
        );
    }
    group.finish();
}

fn sort(criterion: &mut Criterion) {
    let shuffled = || (0..1000).map(|i| i * 617 % 1000).collect::<Vec<u32>>();
    criterion.bench_function("sort", |bencher| {
        bencher.iter_batched_ref(shuffled, |items| items.sort_unstable(), BatchSize::SmallInput)
    });
}

criterion_group!(benches, parse, sort);
criterion_main!(benches);
