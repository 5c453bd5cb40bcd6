/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Boost.Context's ways to switch stacks, with calls that must land on the right one. */
#include <boost/context/fiber.hpp>

#include "burn.h"

using boost::context::fiber;

struct guard {
    KEEP ~guard()
    {
        burn();
        asm volatile("");
    }
};

extern "C" {

KEEP static void step(fiber &caller)
{
    burn();
    caller = std::move(caller).resume();
    burn();
    asm volatile("");
}

KEEP static fiber inner(fiber &&caller)
{
    step(caller);
    return std::move(caller);
}

KEEP static fiber outer(fiber &&caller)
{
    for (fiber child(inner); child; step(caller))
        child = std::move(child).resume();
    return std::move(caller);
}

KEEP static void nests()
{
    for (fiber task(outer); task; burn())
        task = std::move(task).resume();
}

KEEP static fiber unwound(fiber &&caller)
{
    guard guard;
    step(caller);
    return std::move(caller);
}

/* Destroying a fiber throws an exception on top of its stack. The next takes over its memory. */
KEEP static void destroys()
{
    for (int i = 0; i < 3; i++) {
        fiber task = fiber(unwound).resume();
        burn();
    }
}

KEEP static fiber intruder(fiber &&caller)
{
    burn();
    return std::move(caller);
}

KEEP static fiber visited(fiber &&caller)
{
    step(caller);
    return std::move(caller);
}

KEEP static void visits()
{
    fiber(visited).resume().resume_with(intruder);
    burn();
    asm volatile("");
}
}

int main()
{
    nests();
    destroys();
    visits();
}
