# SPDX-License-Identifier: LGPL-2.1-or-later
# Each line holds a trial twice, as the reference and the model ran it: instruction, inputs, changes.

# The changes of `these` that `those` lacks.
function only_in(these, those,    words, count, i, text) {
    count = split(these, words, " ")
    for (i = 1; i <= count; i++)
        if (!index(those " ", " " words[i] " "))
            text = text " " words[i]
    return text
}

BEGIN {
    FS = "\t"
    limit = "EXAMPLES" in ENVIRON ? ENVIRON["EXAMPLES"] : 2
}

$3 != $6 {
    split($1, words, " ")
    if (shown[words[1]]++ < limit)
        printf "%s\n  from%s\n  %s:%s\n  %s:%s\n", $1, $2, reference, only_in($3, $6), model, only_in($6, $3)
}
