# SPDX-License-Identifier: LGPL-2.1-or-later
# Counts pairs of neighbouring words, and sums over the pairs that come again.
{
    for (i = 1; i < NF; i++)
        pairs[$i " " $(i + 1)]++
    vowels += gsub(/[aeiou]+/, "_")
}

END {
    for (pair in pairs)
        if (pairs[pair] > 1)
            repeats += pairs[pair]
    printf "%d repeats, %d runs of vowels\n", repeats, vowels
}
