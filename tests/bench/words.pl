# SPDX-License-Identifier: LGPL-2.1-or-later
# words.pl FILE [PASSES]: its ten commonest words.
use strict;
use warnings;

my ($path, $passes) = @ARGV;
my %counts;
for (1 .. $passes // 1) {
    open my $file, '<', $path or die "$path: $!\n";
    while (<$file>) {
        $counts{$_}++ for split;
    }
}
print "$_ $counts{$_}\n" for (sort { $counts{$b} <=> $counts{$a} || $a cmp $b } keys %counts)[ 0 .. 9 ];
