/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Templates, inline functions, operator new, a static constructor and a throw. */
#include <map>
#include <stdexcept>
#include <string>

static std::map<std::string, int> counts{ { "first", 1 } };

__attribute__((noinline)) std::string key(int number)
{
    return std::to_string(number * number % 37);
}

int main()
{
    for (int i = 0; i < 100; i++)
        counts[key(i)]++;
    try {
        return counts.at("missing");
    } catch (const std::out_of_range &) {
        return 0;
    }
}
