# SPDX-License-Identifier: LGPL-2.1-or-later
# Pages in headless Chromium, which is started once for all the tests of a file.

browser_tool=$BATS_TEST_DIRNAME/../tools/browser.js

setup_file() {
    mkfifo "$BATS_FILE_TMPDIR/ready"
    node "$browser_tool" serve "$BATS_FILE_TMPDIR" >"$BATS_FILE_TMPDIR/ready" \
        2>"$BATS_FILE_TMPDIR/browser.log" 3>&- &
    browser_server=$!
    read -r <"$BATS_FILE_TMPDIR/ready"
}

teardown_file() {
    kill "$browser_server"
    wait "$browser_server"
}

# in_browser PAGE[#ADDRESS] <SCRIPT: prints what the script passes to say(), and any error that is
# thrown. The script may use:
#   all(SELECTOR), find(SELECTOR, TEXT)   elements, and the first that holds the text
#   texts(SELECTOR), focused()            their text, in which "|" separates a row's cells
#   inSight(ELEMENT)                      whether it is on the screen, and not covered
#   visit(ADDRESS)
#   await click(ELEMENT), press(KEY...), type(TEXT), back() or forward()
in_browser() {
    node "$browser_tool" run "$BATS_FILE_TMPDIR" "$1"
}
