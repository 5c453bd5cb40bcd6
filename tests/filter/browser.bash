# SPDX-License-Identifier: LGPL-2.1-or-later
# Pages in headless Chromium.

# in_browser PAGE <SCRIPT: prints what the script passes to say(), and any error that is thrown.
# It may use visit(HASH), and texts(SELECTOR), in which "|" separates a row's cells.
in_browser() {
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update "--window-size=1400,900")
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    cat "$1" - >probe.html <<END
<pre id="said"></pre>
<script>
const say = (text) => document.getElementById('said').append(encodeURIComponent(text + '\n'));
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) =>
    node.cells ? [...node.cells].map((cell) => cell.textContent).join('|') : node.textContent).join('; ');
const visit = (hash) => { location.hash = hash; dispatchEvent(new Event('hashchange')); };
onerror = say;
</script>
<script>$(cat)</script>
END
    local said
    said=$(timeout 120 chromium "${flags[@]}" "--user-data-dir=$PWD/browser" \
        --dump-dom "file://$PWD/probe.html" 2>browser.log |
        sed -n 's|.*<pre id="said">\(.*\)</pre>.*|\1|p')
    printf '%b' "${said//%/\\x}"
}
