#!/usr/bin/perl
# SPDX-License-Identifier: LGPL-2.1-or-later
# Prints a ChampSim trace from standard input, with the branch kinds that the simulator infers:
# ADDRESS KIND TAKEN REGISTERS_WRITTEN REGISTERS_READ ADDRESSES_WRITTEN ADDRESSES_READ
use strict;
use warnings;

# By whether it reads the stack pointer, IP, flags and another register, and writes the first.
my @kinds = (
    [ jump => '0.00.' ], [ 'jump-indirect' => '0001.' ], [ conditional => '01(1.|.1)0' ],
    [ call => '11001' ], [ 'call-indirect' => '11011' ], [ return => '10..1' ], [ other => '' ],
);

sub has { my $number = shift; return (grep { $_ == $number } @_) ? 1 : 0 }
sub list { my $format = shift; return join(',', map { sprintf $format, $_ } @_) || '-' }
sub used { return sort { $a <=> $b } grep { $_ } @_ }

sub kind {
    my ($written, $read) = @_;
    return '-' unless has(26, @$written);
    my $other = (grep { !has($_, 6, 25, 26) } @$read) ? 1 : 0;
    my $facts = join '', (map { has($_, @$read) } 6, 26, 25), $other, has(6, @$written);
    return (grep { $facts =~ /^$_->[1]/ } @kinds)[0][0];
}

binmode STDIN;
while (my $nbytes = read STDIN, my $record, 64) {
    die "a record is cut short\n" if $nbytes != 64;
    my ($address, $is_branch, $taken, @rest) = unpack 'Q< C C C2 C4 (Q<)6', $record;
    my @written = used(@rest[ 0, 1 ]);
    my @read = used(@rest[ 2 .. 5 ]);
    my $kind = kind(\@written, \@read);
    die "the branch flag disagrees with the registers\n" if $is_branch != ($kind ne '-');
    print join(' ', sprintf('%x', $address), $kind, $taken, list('%d', @written), list('%d', @read),
        list('%x', used(@rest[ 6, 7 ])), list('%x', used(@rest[ 8 .. 11 ]))), "\n";
}
