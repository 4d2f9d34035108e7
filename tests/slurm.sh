#!/bin/bash
# Runs a tiny study on a one-node Slurm on loopback, and checks that its results equal a local run's.
#
#     bash tests/slurm.sh target/release/repairkit
#
# It needs Debian's slurm-wlm and munge, and root. It starts its own daemons with their own
# configuration and key in a temporary folder, and stops them at the end.
set -euo pipefail

program=$(realpath "$1")
work=$(mktemp -d)
daemons=()
stop() {
    if ((${#daemons[@]})); then kill "${daemons[@]}" 2>/dev/null || true; fi
    wait
    rm -rf "$work"
}
trap stop EXIT
fail() {
    tail -n 20 "$work"/*.log "$work"/cluster/slurm/logs/* >&2 2>/dev/null || true
    echo "error: $1" >&2
    exit 1
}
# Waits so many seconds for a command to succeed.
within() {
    local end=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < end)) || fail "timed out waiting for ${*:2}"
        sleep 1
    done
}
chmod 755 "$work"
cd "$work"

for project in a b c d e f; do
    mkdir -p "corpus/$project"
    for n in {1..40}; do
        echo "if ($project$n < size) poll($project$n, 100);"
    done >"corpus/$project/index.js"
done
cat >tiny.toml <<'END'
corpus = "corpus"
bugs = ["swapped-arguments", "wrong-operator"]
rows = [
    { name = "words", representation = "WT1" },
    { name = "renamed", representation = "TF1" },
    { name = "mixed", source = "#1", target = "#2", among = ["words", "renamed"] },
    { name = "glove", representation = "#1", embedding = "glove", among = ["words..mixed"] },
]
base = { embedding = "cbow", steps = 60, batch_size = 16, warmup_steps = 10, beam = 3, max_target_tokens = 12 }
END

# With NoInAddrAny, the daemons listen only on the address that the host's name resolves to.
host=$(hostname -s)
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
[[ $address == 127.* ]] || fail "this host's name must resolve to a loopback address, not $address"
export SLURM_CONF=$work/slurm.conf
cat >slurm.conf <<END
ClusterName=loopback
SlurmctldHost=$host($address)
SlurmctldPort=${SLURM_TEST_PORT:=16817}
SlurmdPort=$((SLURM_TEST_PORT + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=$address CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
mkdir state spool
mungekey --create --keyfile=munge.key
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
    --pid-file="$work/munged.pid" --seed-file="$work/munge.seed" &>munged.log &
daemons+=($!)
within 10 test -S munge.socket
slurmctld -D &>slurmctld.log &
daemons+=($!)
slurmd -D &>slurmd.log &
daemons+=($!)
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
within 60 node_is_idle

"$program" study slurm tiny.toml --device cpu --out cluster
bash cluster/slurm/submit.sh
queue_is_empty() { queue=$(squeue --noheader) && [[ -z $queue ]]; }
within 300 queue_is_empty
completed=$(squeue --noheader --array --states=COMPLETED | wc -l)
((completed == 9)) || fail "$completed of 9 jobs completed"

"$program" study run tiny.toml --device cpu --out local >local.log 2>&1 || fail "the local run failed"

# Times and thread counts differ. Everything else must be the same, down to the weights.
diff --recursive --ignore-matching-lines='^ *"\(seconds\|device\)": ' local/rows cluster/rows ||
    fail "the results differ"
rows=$(grep -l '"status": "done"' cluster/rows/*/row.json | wc -l)
((rows == 8)) || fail "$rows of 8 rows are done"
echo "$(sinfo --version): all $rows rows equal the local run's"
