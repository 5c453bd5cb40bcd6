/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Code whose functions, lines and branches seem to disagree on whether they ran. */
#include <map>
#include <string>

static volatile int sink;

int twice(int x)
{
    sink = 2 * x;
    return x;
}

static int overloaded(int x)
{
    sink = x + 1;
    return x;
}

static int overloaded(long x)
{
    sink = x - 1;
    return x;
}

int idle_before_initializer()
{
    return sink;
}

int initialized = sink;

int idle_before_lambda()
{
    return sink + 1;
}

int (*volatile global_lambda)() = [] { return sink + 2; };

int main(int argc, char **)
{
    int (*volatile idle_lambda)() = [] { return sink + 3; };
    if (argc > 1)
        sink = idle_lambda ? 1 : 0;
    std::map<int, std::string> names;
    names[1] = "a";
    for (volatile int i = 0; i < 7; i = i + 1)
        sink = twice(i) + overloaded(i) + overloaded(5L);
    sink = global_lambda();
    return 0;
}
