/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Marks for trrecord, for C and C++ under gcc or clang on 32-bit and 64-bit x86. Each is one
 * no-op instruction, so a marked program runs anywhere. docs/marks.md gives the bytes.
 *
 *   TR_BEGIN("name"), TR_END("name")   bound a region; the name is a string literal
 *   TR_PUSH(string), TR_POP()          the same, with a name that may be built at run time
 *   TR_EVENT(string)                   logs a string, which may be built at run time
 *   TR_VALUE("name", integer)          logs a number
 *   TR_KEEP(value)                     makes the compiler compute a result that nothing uses
 *   TR_OPAQUE(variable)                makes it forget what a variable holds
 *   TR_FIXED_WORK()                    says that time did not choose the work now being timed
 */
#ifndef TRMARK_H
#define TRMARK_H

#define TR_BEGIN(name) TR_NAMED_MARK_("0xe0", name)
#define TR_END(name) TR_NAMED_MARK_("0xe1", name)

#define TR_PUSH(string)                                                                            \
    __extension__({                                                                                \
        __asm__ __volatile__(TR_NOP_("0xe6") ".long 0"                                             \
                             :                                                                     \
                             : "c"(TR_STRING_(string)), "D"(-1L)                                   \
                             : "memory");                                                          \
    })
#define TR_POP() TR_BARE_MARK_("0xe7")
#define TR_FIXED_WORK() TR_BARE_MARK_("0xeb")

#define TR_EVENT(string)                                                                           \
    __extension__({                                                                                \
        __asm__ __volatile__(TR_NOP_("0xe2") ".long 0" : : "a"(TR_STRING_(string)) : "memory");    \
    })

#define TR_VALUE(name, integer)                                                                    \
    __extension__({                                                                                \
        __asm__ __volatile__(TR_NOP_("0xe3 + %c2") ".long " TR_LITERAL_ " - . - 4"                 \
                             :                                                                     \
                             : TR_LITERAL_CONSTRAINT_("" name),                                    \
                               TR_WIDE_AX_(TR_CAST_(__UINT64_TYPE__, integer)),                    \
                               "n"(TR_IS_UNSIGNED_(integer))                                       \
                             : "memory");                                                          \
    })

#define TR_KEEP(value) __extension__({ __asm__ __volatile__("" : : TR_IN_(value) : "memory"); })
#define TR_OPAQUE(variable)                                                                        \
    __extension__({ __asm__ __volatile__("" : TR_IN_OUT_(variable) : : "memory"); })

/* The rest is private. Nothing is a do-while, for which clang -O0 would emit a jump. */

/* Directives alone, so that -masm=intel reads them too. */
#define TR_NOP_(type) ".byte 0x0f, 0x1f, 0x84, " type "\n\t"

#define TR_BARE_MARK_(type)                                                                        \
    __extension__({ __asm__ __volatile__(TR_NOP_(type) ".long 0" : : : "memory"); })

#define TR_NAMED_MARK_(type, name)                                                                 \
    __extension__({                                                                                \
        __asm__ __volatile__(TR_NOP_(type) ".long " TR_LITERAL_ " - . - 4"                         \
                             :                                                                     \
                             : TR_LITERAL_CONSTRAINT_("" name)                                     \
                             : "memory");                                                          \
    })

/* A literal's own label, even in position-independent code, and operands left where they are. */
#ifdef __clang__
#define TR_LITERAL_CONSTRAINT_ "s"
#define TR_LITERAL_ "%c0"
#define TR_IN_ "r,m"
#define TR_IN_OUT_ "+r,m"
#else
#define TR_LITERAL_CONSTRAINT_ "X"
#define TR_LITERAL_ "%p0"
#define TR_IN_ "gx"
#define TR_IN_OUT_ "+rxm"
#endif

#ifdef __x86_64__
#define TR_WIDE_AX_ "a"
#else
#define TR_WIDE_AX_ "A"
#endif

#ifdef __cplusplus
#define TR_CAST_(type, value) static_cast<type>(value)
#define TR_STRING_(string) static_cast<const char *>(string)
#else
#define TR_CAST_(type, value) ((type)(value))
#define TR_STRING_(string) ((const char *){ (string) })
#endif

#define TR_IS_UNSIGNED_(integer) (TR_CAST_(__typeof__((integer) + 0), -1) > 0 ? 1 : 0)

#endif
