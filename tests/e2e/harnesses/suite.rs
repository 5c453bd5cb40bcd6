// SPDX-License-Identifier: LGPL-2.1-or-later
//! Each of Criterion's loops, around a known number of nops. None has a mark.

use criterion::{async_executor::AsyncExecutor, *};
use std::future::Future;
use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker};
use std::time::{Duration, Instant};

/// Takes 1,002 instructions a time.
#[inline(always)]
fn work(times: usize) {
    unsafe { std::arch::asm!("2: .fill 1000, 1, 0x90", "dec {0}", "jnz 2b", inout(reg) times => _) }
}

struct Dear;

impl Drop for Dear {
    fn drop(&mut self) {
        work(100);
    }
}

fn set_up() -> Dear {
    work(100);
    Dear
}

struct PollOnce;

impl AsyncExecutor for PollOnce {
    fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        static TABLE: RawWakerVTable =
            RawWakerVTable::new(|data| RawWaker::new(data, &TABLE), drop, drop, drop);
        let waker = unsafe { Waker::from_raw(RawWaker::new(std::ptr::null(), &TABLE)) };
        match Box::pin(future).as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(result) => result,
            Poll::Pending => unreachable!(),
        }
    }
}

fn loops(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("loops");
    group.sample_size(10).throughput(Throughput::Bytes(1));
    for size in [1, 10] {
        group.bench_with_input(BenchmarkId::new("iter", size), &size, |b, &size| {
            b.iter(|| work(size))
        });
    }
    group.bench_function("batched", |b| {
        b.iter_batched(set_up, |dear| (work(2), dear), BatchSize::SmallInput)
    });
    group.bench_function("batched_ref", |b| {
        b.iter_batched_ref(set_up, |_| work(3), BatchSize::LargeInput)
    });
    group
        .bench_function(String::from("large_drop"), |b| b.iter_with_large_drop(|| (work(4), Dear)));
    group.bench_function(BenchmarkId::from_parameter("a b"), |b| {
        b.iter_custom(|times| {
            let start = Instant::now();
            work(5 * times as usize);
            start.elapsed()
        })
    });
    group.bench_function("async", |b| {
        b.to_async(PollOnce).iter_batched(
            set_up,
            |dear| async { (work(6), dear) },
            BatchSize::PerIteration,
        )
    });
}

fn alone(criterion: &mut Criterion) {
    let mut times = 500;
    criterion.bench_function("sets up once", |b| b.iter(|| work(std::mem::replace(&mut times, 7))));
    criterion.bench_with_input(BenchmarkId::new("input", 8), &8, |b, &size| b.iter(|| work(size)));
}

criterion_group!(first, loops);
criterion_group! { name = second; config = Criterion::default().warm_up_time(Duration::from_millis(10)); targets = alone }
criterion_main!(first, second);
