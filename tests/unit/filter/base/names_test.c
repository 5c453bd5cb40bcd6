/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "common/demangle.h"
#include "common/name_match.h"
#include "common/name_syntax.h"
#include "filter/base/short_name.h"

/* app::inner::<u8>, <app::Sq>::grow and <app::Sq as app::Shape>::area */
#define RUST_GENERIC "_RINvCs1_3app5innerhEB2_"
#define RUST_METHOD "_RNvMCs1_3appNtB2_2Sq4grow"
#define RUST_TRAIT "_RNvXCs1_3appNtB2_2SqNtB2_5Shape4area"
/* app::inner::{closure#0} */
#define RUST_CLOSURE "_RNCNvCs1_3app5inner0B3_"
/* std::vector<int, std::allocator<int> >::push_back(int const&) */
#define PUSH_BACK "_ZNSt6vectorIiSaIiEE9push_backERKi"
/* std::vector<int, std::allocator<int> > make<int>() */
#define MAKE "_Z4makeIiESt6vectorIT_SaIS1_EEv"

static const struct {
    const char *symbol, *typed;
    bool fits;
} matches[] = {
    { RUST_GENERIC, "app::inner", true },
    { RUST_GENERIC, "app::inner<u8>", true },
    { RUST_GENERIC, "app::inner::<u8>", true },
    { RUST_GENERIC, "app::inner::", true },
    { RUST_GENERIC, "app::inner<u32>", false },
    { RUST_GENERIC, "app::inne", false },
    { RUST_GENERIC, "app", false },
    { RUST_GENERIC ".llvm.123", "app::inner", true },
    { RUST_CLOSURE, "app::inner", false },
    { RUST_CLOSURE, "app::inner*", true },
    { RUST_METHOD, "app::Sq::grow", true },
    { RUST_METHOD, "<app::Sq>::grow", true },
    { RUST_METHOD, "app::*", true },
    { RUST_METHOD, "app::Sq", false },
    { RUST_TRAIT, "app::Sq::area", true },
    { RUST_TRAIT, "app::Shape::area", true },
    { RUST_TRAIT, "<* as app::Shape>::*", true },
    { RUST_TRAIT, "<app::Sq as *>::area", true },
    { RUST_TRAIT, "*Shape*", true },
    { RUST_TRAIT, "*::Shape", false },
    { PUSH_BACK, "std::vector::push_back", true },
    { PUSH_BACK, "std::vector<int,std::allocator<int>>::push_back(int const &)", true },
    { PUSH_BACK, "std::vector<*>::push_back(*)", true },
    { PUSH_BACK, "std::vector<...>::push_back(...)", true },
    { PUSH_BACK, "std::vector<long>::push_back", false },
    { PUSH_BACK, "std::vector", false },
    { PUSH_BACK, "*::push_back", true },
    { PUSH_BACK, "*allocator*", true },
    { PUSH_BACK, "*::allocator", false },
    { PUSH_BACK, "_ZNSt6vector*", true },
    { MAKE, "make", true },
    { MAKE, "ma*", true },
    { MAKE, "std::*", false },
    { "_ZN12_GLOBAL__N_11fEv", "f", true },
    { "_Z1fPc", "f(char*)", true },
    { "_Z1fPc", "f(char *)", true },
    { "_Z1fci", "f(char*)", false },
    { "_ZN1AmlEi", "A::operator*", true },
    { "_ZN1AplEi", "A::operator*", false },
    { "_ZN1AplEi", "A::oper*", true },
    { "_ZN1AlsEi", "A::operator<<", true },
    { "_ZN1AlsEi", "A::operator<", false },
    { "json_parse", "json_*", true },
    { "json_parse", "*_p*se", true },
    { "json_parse", "json_parse**", true },
    { "json_parse", "*json", false },
    { "json_parse", "parse*", false },
    { "json_parse.part.0", "*parse", true },
    { "strlen@plt", "*len", true },
    { "main.(*T).Add", "main.(*T).*", true },
    { "main.(*BigT).Add", "main.(*T).Add", false },
    { "main.List[int].Len", "main.List", false },
    { "JS:~fib", "JS:*fib", false },
};

static void names_fit_as_people_type_them(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(matches); i++) {
        g_autofree char *full = tr_demangle(matches[i].symbol);
        if (tr_name_answers_to(matches[i].symbol, full, matches[i].typed) != matches[i].fits)
            fail_msg("'%s' must %sfit %s", matches[i].typed, matches[i].fits ? "" : "not ", full);
    }
}

/* By backtracking, this would not end. */
static void many_wildcards_are_no_trouble(void **state G_GNUC_UNUSED)
{
    g_autofree char *name = g_strnfill(5000, 'a');
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (int i = 0; i < 50; i++)
        g_string_append(pattern, "*a");
    assert_true(tr_name_answers_to(name, name, pattern->str));
    assert_false(tr_name_answers_to(name, name, g_string_append(pattern, "*b")->str));
}

static const struct {
    const char *name;
    size_t width;
    const char *shorter, *shortest;
} foldings[] = {
    { "int f<int>(long)", 16, "int f<int>(long)", "int f<int>(long)" },
    { "int f<int>(long)", 15, "f<int>(long)", "f<int>(long)" },
    { "map<string, long>::at(string)+0x1a", 25, "map<...>::at(string)+0x1a",
      "map<...>::at(string)+0x1a" },
    { "outer::map<string, long>::at(string)", 15, "outer::map<...>::at(...)", "...::at(...)" },
    { "f(unsigned) [clone .isra.0]+0x5", 20, "f(...) [clone .isra.0]+0x5", "f(unsigned)+0x5" },
    { "A<long>::operator<<(ostream&)", 23, "A<...>::operator<<(...)", "A<...>::operator<<(...)" },
    { "A<long>::operator()(ostream&)", 23, "A<...>::operator()(...)", "A<...>::operator()(...)" },
    { "virtual thunk to A<long>::f(long)", 31, "virtual thunk to A<...>::f(...)",
      "virtual thunk to A<...>::f(...)" },
    { "(anonymous namespace)::f(long)", 29, "(anonymous namespace)::f(...)",
      "(anonymous namespace)::f(...)" },
    { "<Map<Iter<u8>, fn() -> u8> as Iterator>::fold::<usize>", 20,
      "<Map<...> as Iterator>::fold::<...>", "...::fold::<...>" },
};

static void long_names_fold_and_still_select(void **state G_GNUC_UNUSED)
{
    for (size_t i = 0; i < G_N_ELEMENTS(foldings); i++) {
        g_autofree char *shorter = tf_short_name(foldings[i].name, foldings[i].width);
        g_autofree char *shortest = tf_shortest_name(foldings[i].name, foldings[i].width);
        assert_string_equal(shorter, foldings[i].shorter);
        assert_string_equal(shortest, foldings[i].shortest);
        assert_true(tr_name_answers_to("_Z", foldings[i].name, shorter));
    }
}

static char *random_name(GRand *random)
{
    static const char *const pieces[] = { "<", ">",  "(",   ")",  "[",        "]",        "{",
                                          "}", "::", "...", "*",  " as ",     "operator", "->",
                                          " ", "a",  "\1",  "\2", "\xc3\xa9", " [clone " };
    GString *name = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, 12); left > 0; left--)
        g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(name, FALSE);
}

/* The sanitizers watch for the end of each string. */
static void any_name_is_safe(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        g_autofree char *made = random_name(random), *other = random_name(random);
        g_autofree char *name = g_strdup(made), *typed = g_strdup(other);
        g_autofree char *shortest = tf_shortest_name(name, 4), *own = tr_name_unqualified(name);
        assert_true(g_utf8_validate(shortest, -1, NULL));
        assert_non_null(strstr(name, own));
        assert_true(tr_name_answers_to("_Z", name, "*"));
        tr_name_answers_to("_Z", name, typed);
        tr_name_answers_to("_Z", name, shortest);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_fit_as_people_type_them),
        cmocka_unit_test(many_wildcards_are_no_trouble),
        cmocka_unit_test(long_names_fold_and_still_select),
        cmocka_unit_test(any_name_is_safe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
