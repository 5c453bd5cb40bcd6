# SPDX-License-Identifier: LGPL-2.1-or-later
# text.pl NBYTES: the same word-like text every time, with a few words common and many rare.
use strict;
use warnings;

my $state = 1;
sub fraction { return ($state = $state * 48271 % 2147483647) / 2147483647 }

my @letters = split //, 'etaoinshrdlcumwfgypbvk';
my @words = map { join '', map { $letters[ @letters * fraction()**2 ] } 0 .. 1 + 8 * fraction() } 1 .. 20000;
for (my $left = shift; $left > 0;) {
    my $line = join(' ', map { $words[ @words**fraction() ] } 1 .. 12) . "\n";
    print $line;
    $left -= length $line;
}
