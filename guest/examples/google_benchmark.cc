/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An ordinary Google Benchmark suite. docs/harnesses.md counts it as it is. */
#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

static void BM_Parse(benchmark::State &state)
{
    std::string digits(state.range(0), '7');
    for (auto _ : state)
        benchmark::DoNotOptimize(std::stod(digits));
}
BENCHMARK(BM_Parse)->Arg(10)->Arg(100);

static void BM_Sort(benchmark::State &state)
{
    std::vector<int> items(1000);
    for (auto _ : state) {
        state.PauseTiming();
        std::iota(items.rbegin(), items.rend(), 0);
        state.ResumeTiming();
        std::sort(items.begin(), items.end());
    }
}
BENCHMARK(BM_Sort);

BENCHMARK_MAIN();
