// SPDX-License-Identifier: LGPL-2.1-or-later

fn main() {
    let text = trmark::opaque(String::from("size/10 and more"));
    for end in [6, 7, 6] {
        trmark::region(&text[..end], || unsafe { std::arch::asm!(".fill 1000, 1, 0x90") });
    }
    trmark::push("");
    trmark::pop();
    trmark::event(&text[8..11]);
    trmark::value(&text[..4], -5 << 32);
    trmark::unsigned_value("wide", 7 << 32);
}
