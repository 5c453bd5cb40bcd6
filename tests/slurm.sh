#!/bin/bash
# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs the example suite as a job array on a one-node Slurm of its own, and compares the traces
# with those from GNU parallel. It needs root and Debian's slurmctld, slurmd, slurm-client, munge
# and iproute2, so `make check` leaves it out.
set -euo pipefail

# The daemons get a network with nothing but loopback.
if [ "${1:-}" != --inside ]; then
    exec unshare --net "$0" --inside
fi
ip link set lo up
# With 127.0.0.1 alone, getaddrinfo() takes IPv4 for absent.
ip address add 127.0.0.2/8 dev lo

root=$(realpath "$(dirname "$0")/..")
recipe=$root/guest/examples/suite
scratch=$(mktemp -d)
daemons=()
export PATH=${TR_BIN:-$root/build/bin}:$PATH:/usr/sbin
export SLURM_CONF=$scratch/slurm.conf TRFILTER_CACHE=$scratch/cache

clean_up() {
    local status=$?
    [ "$status" = 0 ] || tail -n 20 "$scratch"/*.log "$scratch"/slurm/*.log >&2 || true
    [ "${#daemons[@]}" = 0 ] || kill "${daemons[@]}" || true
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

start() {
    "$@" >"$scratch/$1.log" 2>&1 &
    daemons+=($!)
}

wait_until() {
    for _ in $(seq 20); do
        "$@" && return
        sleep 0.5
    done
    echo "gave up waiting for: $*" >&2
    return 1
}

node_is_idle() {
    [ "$(timeout 2 sinfo --noheader --format=%t 2>/dev/null)" = idle ]
}

cd "$scratch"
chmod 755 .
mkdir state spool
cat >slurm.conf <<CONF
ClusterName=scratch
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthInfo=socket=$scratch/munge.socket
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=6144
PartitionName=all Nodes=node Default=YES
CONF

mungekey --create --keyfile="$scratch/munge.key"
start munged --foreground --socket="$scratch/munge.socket" --key-file="$scratch/munge.key" \
    --pid-file="$scratch/munged.pid" --seed-file="$scratch/munged.seed"
wait_until test -S munge.socket
start slurmctld -D
start slurmd -D -N node
wait_until node_is_idle

trrecord --no-trace true
chmod -R a-w cache
timeout 300 "$recipe/with-slurm" "$recipe/suite.txt" slurm
"$recipe/with-parallel" "$recipe/suite.txt" parallel
for name in $("$recipe/jobs" "$recipe/suite.txt" | awk '{ print $1 }'); do
    cmp "slurm/$name.gz" "parallel/$name.gz"
    echo "$name: identical"
done
