/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Inlined code of each kind that DWARF names differently. Built twice, it makes two units. */
namespace app
{
inline int mix(int a, int b)
{
    return a > b ? a * 31 + b : b / (a | 1);
}

namespace
{
template <typename Step> int fold(const int *values, int count, Step step)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        if (values[i] & 1)
            sum = step(sum, values[i]);
    return sum;
}
} // namespace
} // namespace app

int (*volatile POINTER)(int, int) = app::mix;

int ENTRY(const int *values, int count)
{
    return app::fold(values, count, [](int a, int b) { return app::mix(a, b) ^ (a >> 3); }) +
           app::fold(values, count / 2, [](int a, int b) { return b % (a + 7); });
}
