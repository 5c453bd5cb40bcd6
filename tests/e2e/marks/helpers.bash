# SPDX-License-Identifier: LGPL-2.1-or-later

EXAMPLES=$ROOT/guest/examples
SOURCES=$ROOT/tests/e2e/marks
export EXAMPLES SOURCES CPATH=$ROOT/guest/include

# rows REPORT KEYS [TRFILTER_OPTION...]: as in "2 a; 1 b"
rows() {
    query "$1" "map([$2] | map(tostring) | join(\" \")) | join(\"; \")" "${@:3}"
}
