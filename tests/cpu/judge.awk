# SPDX-License-Identifier: LGPL-2.1-or-later
# Judges the last table by those before it. Their lines are "GROUP TRIALS PROBES OUTCOMES".
# Another seed, or another release of Zydis, makes other probes than the stored hashes are of.
#
# The quick plan must pass on any machine, so there a group passes when any reference agrees. In
# the whole plan, this processor has the last word on what it runs.

/^#/ { next }

FILENAME != ARGV[ARGC - 1] {
    source = FILENAME == "host.table" ? "host" : FILENAME == "manual.table" ? "manual" : "stored"
    known[$1, $3, source] = 1
    agrees[$0, source] = 1
    next
}

{
    trials += $2
    by_host_alone = plan == "whole" && ($1, $3, "host") in known
    if (($0, "host") in agrees)
        passed["host"]++
    else if (!by_host_alone && ($0, "stored") in agrees)
        passed["stored"]++
    else if (!by_host_alone && ($0, "manual") in agrees)
        passed["manual"]++
    else if (($1, $3, "host") in known || ($1, $3, "stored") in known || ($1, $3, "manual") in known)
        different = different " " $1
    else
        unchecked = unchecked " " $1
}

END {
    printf "%s: %d trials; %d groups equal this processor, %d stored hashes, %d the manual\n",
        model, trials, passed["host"], passed["stored"], passed["manual"]
    if (unchecked)
        print model ": nothing to compare with:" unchecked
    if (different)
        print model ": DIFFERENT:" different
    exit different != "" || !trials
}
