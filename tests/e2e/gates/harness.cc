/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* With an argument, Google Benchmark runs a fixed number of iterations, not for a fixed time. */
#include <benchmark/benchmark.h>

#include "burn.h"

static void burning(benchmark::State &state)
{
    while (state.KeepRunning())
        burn();
}

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    auto *added = benchmark::RegisterBenchmark("burning", burning);
    if (argc > 1)
        added->Iterations(20000);
    benchmark::RunSpecifiedBenchmarks();
}
