# SPDX-License-Identifier: LGPL-2.1-or-later
# wander.pl SEED [NPATHS]: a random description for mktrace, in many chunks. Its threads mostly call,
# loop and return as programs do, and often repeat themselves. The seed decides how often they do
# anything else that the format allows. First come NPATHS paths that never repeat.
use strict;
use warnings;

my ($seed, $nunique) = @ARGV;
srand $seed;
my $wildness = (0, 0.03, 0.1, 0.3)[$seed % 4];
sub any { return $_[rand @_] }

my @functions = qw(f g h lib);
my @nameless = qw(anon1 anon2);
my @oddities = qw(stub lazy resolver label spill target libanon innercall innertarget);
my @marks = qw(begina enda beginb endb toggle start stop zero ssc=0x111 ssc=0x222 ssc=7 event=x);

sub define_function {
    my ($name, $at) = @_;
    printf "function $name %d 64\n", $at;
    printf "code $name%d %d 90 7500:branch\n", $_, $at + 8 * $_ for 0 .. 3;
    printf "code ${name}call%d %d 90 ffd0:call-indirect\n", $_, $at + 32 + 8 * $_ for 0, 1;
    printf "code ${name}ret %d c3:return\n", $at + 56;
    printf "function $name.cold %d 8\ncode ${name}cold %d eb00:jump\n", $at + 128, $at + 128;
    return;
}

print "process 1 0x1000 /prog target\nmodule /lib.so 0x70000\n";
define_function('lib', 0x100);
print "code libanon 0x900 eb00:jump\nfunction resolver 0x800 8\ncode resolver 0x800 ffe0:jump-indirect\n";
print "module /prog 0\n";
define_function($functions[$_], 0x100 * ($_ + 1)) for 0 .. 2;
print <<'END';
stub lib@plt 0x500 16
code stub 0x500 ff2500000000:jump-indirect
code lazy 0x506 6800000000 e900000000:jump
label loose 0x600 8
code label 0x600 eb00:jump
function before 0xfe 2
code spill 0xfe 90 90 90
code anon1 0x900 eb00:jump
code anon2 0x910 7500:branch
code anoncall 0x920 e8db000000:call
code target 0xa00 eb00:jump
code innercall 0x130 e800000000:call
code innertarget 0x135 90
mark begina begin a
mark enda end a
mark beginb begin b
mark endb end b
mark event event
END
print "mark $_ $_\n" for qw(toggle start stop zero ssc);

my %stacks = map { $_ => [[any(@functions)]] } 1 .. 1 + $seed % 3;
my %suspended;
my $thread = 1;

sub call {
    my ($frames, $how) = @_;
    push @$frames, any(@functions);
    return "$how $frames->[-1]0";
}

sub usual_steps {
    my ($frames) = @_;
    my ($name, $roll) = ($frames->[-1], rand 100);
    return $name . any(1 .. 3) if $roll < 50;
    return call($frames, $name . any(qw(call0 call1)) . ':call') if $roll < 60;
    return call($frames, "${name}call0:call stub") if $roll < 62;
    return call($frames, "${name}call1:call stub gap=3 enter") . ' ' . pop(@$frames) . 'ret:return gap=2 leave=1' if $roll < 65;
    return call($frames, 'gap=2 enter') if $roll < 66;
    return call($frames, any(@nameless) . ' anoncall:call') if $roll < 67 && $name ne 'lib';
    return any("${name}cold", $name eq 'lib' ? 'libanon' : @nameless) if $roll < 72;
    return any(@marks) if $roll < 84;
    return 'reps=2' if @$frames == 1;
    pop @$frames;
    return "${name}ret:return";
}

sub wild_steps {
    my ($frames) = @_;
    my @runs = (@oddities, @nameless, map { ($frames->[-1] . $_, any(@functions) . $_) } 0, 1, 2, 'ret', 'cold');
    my ($run, $other, $roll) = (any(@runs), any(@runs), rand 100);
    return $run if $roll < 10;
    return "$run $other $run" if $roll < 25;
    return "$frames->[-1]1 $run $other $frames->[-1]1" if $roll < 40;
    return "innercall:call innertarget $run $other $run" . any('', ' chunk') . ' leave=1' if $roll < 50;
    return ($frames->[-1] = any(@functions)) . '0' if $roll < 60;
    return any(qw(divert gap=5 gap=0 leave=0)) if $roll < 70;
    if ($roll < 90) {
        push @$frames, $frames->[-1];
        return any("enter $run", "innercall:call innertarget", "fcall0:call $run", 'gcall1:call gap=1');
    }
    my $npopped = any(1 .. 3);
    pop @$frames for 1 .. (@$frames > $npopped ? $npopped : $#$frames);
    return "leave=$npopped";
}

sub next_steps {
    my ($stacks, $roll) = ($stacks{$thread}, rand 1000);
    if ($roll < 8) {
        push @$stacks, [any(@functions)];
        return "signal $stacks->[-1][0]0";
    }
    if ($roll < 60 && @$stacks > 1) {
        pop @$stacks;
        return 'sigreturn=' . any(0, 1, 1);
    }
    if ($roll >= 980 && $roll < 999 && $seed % 2) {
        my ($from, $to) = (any(1 .. 3), any(1 .. 3));
        $suspended{$from} = $stacks;
        my $resumed = delete $suspended{$to};
        $stacks{$thread} = $resumed // [[any(@functions)]];
        return any('', '', 'keep=1 ') . "suspend=$from" . ($resumed ? " resume=$to" : any('', '', ' lost'));
    }
    if ($roll >= 999) {
        @$stacks = (['f']);
        return 'exec f0';
    }
    return usual_steps($stacks->[-1]) if rand() >= $wildness;
    return wild_steps($stacks->[-1]) . any('', '', ' chunk');
}

print "do 1 reps=$_", " reps=1" x 7, "\n" for 1 .. $nunique // 0;
my $chunk_length = any(10, 40, 150);
my @recent;
for (1 .. 400) {
    print 'thread ', $thread = any(sort keys %stacks), "\n" if rand() < 0.03;
    print "chunk\n" if rand($chunk_length) < 1;
    for my $step (split ' ', next_steps()) {
        print $step eq 'chunk' ? "chunk\n" : "do 1 $step\n";
        push @recent, $step if $step ne 'chunk' && !grep { $_ eq $step } @marks;
        shift @recent if @recent > 7;
        print 'do ', any(3, 30), " @recent[rand(@recent) .. $#recent]\n" if @recent && rand() < 0.1;
        print "chunk\n" if rand(4 * $chunk_length) < 1;
    }
}
