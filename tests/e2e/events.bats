# SPDX-License-Identifier: LGPL-2.1-or-later
load common
load marks/helpers

@test "the example's events come in order, and its timeline holds them" {
    gcc -O2 "$EXAMPLES/events.c" -o events
    trrecord ./events
    expect "$(rows events .name,.value)" \
        'event round 1; square 1; event round 2; square 4; event round 3; square 9'
    trfilter trace.gz --export chrome -o timeline.json
    expect "$(jq -c '[.traceEvents[] | select(.cat == "region" or .ph == "i" or .name == "main")
        | .name]' timeline.json)" '["round","round","round","main","round 1","round 2","round 3"]'
}

@test "a million events lose none, and come at even intervals" {
    gcc -O1 "$SOURCES/million.c" -o million
    trrecord ./million
    trfilter trace.gz --report events --format csv -o events.csv
    expect "$(awk -F, 'NR == 3 { step = $1 - at } NR > 2 && $1 - at != step { bad++ }
        NR > 1 { bad += $4 + 0 != NR - 2; at = $1 } END { print NR - 1, bad }' events.csv)" '1000000 0'
    # The region began long before the part that is read.
    expect "$(rows regions .entries --skip 2000000 --limit 1000)" 1
}

@test "Java logs strings through JNI" {
    jdk=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")
    javac -J-Xshare:auto -J-XX:TieredStopAtLevel=1 -d . "$EXAMPLES/jni/Events.java"
    gcc -O2 -shared -fPIC -I"$jdk/include" -I"$jdk/include/linux" "$EXAMPLES/jni/events.c" \
        -o libevents.so
    trrecord java -Xint -XX:+UseSerialGC -Xmx16m -Djava.library.path=. Events one 'and two'
    expect "$(rows events .name,.value)" 'event argument one; java 3; event argument and two; java 7'
    expect_empty "$(show switches)"
}
