#!/usr/bin/env bash
# Usage: slurm.sh BIN
# Tests oncoloom-sbatch on a Slurm of one node. That Slurm authenticates nobody, so it has a network of its own,
# with nothing but the loopback, and a process namespace, so that nothing outlives the test.
bin=$(realpath "$1")
if ((EUID != 0)); then
  echo "slurm.sh: Slurm's daemons and their namespaces need root" >&2
  exit 1
elif [[ $$ != 1 ]]; then
  exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" "$bin"
fi
# shellcheck source=tests/support/checks.sh
. "$(dirname "$0")/../support/checks.sh"
PATH=$bin:$source_dir/tools/cluster:$PATH:/usr/sbin
unset "${!SLURM_@}" "${!SBATCH_@}"

# Usage: await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + 90))
  until "${@:2}" >/dev/null 2>&1; do
    if ((SECONDS > deadline)); then
      squeue || true
      tail -n 12 ./*.log ./*/slurm/*.log || true
      fail "$1 did not happen"
    fi
    sleep 0.2
  done
}

start_slurm() {
  # Slurm binds to the address of the host's name. It resolves names only where there is an address besides 127.0.0.1.
  hostname localhost
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo
  export SLURM_CONF=$scratch/slurm.conf
  mkdir state spool
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
# A requeued job waits this long.
AuthInfo=cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=localhost Default=YES MaxTime=1-0
END
  slurmctld -D >slurmctld.log 2>&1 &
  slurmd -D -N localhost >slurmd.log 2>&1 &
  await "an idle node" sh -c 'sinfo -h -o %T | grep -x idle'
  [[ $(ss -Hltn | awk '{ sub(/:.*/, "", $4); print $4 }' | sort -u) == 127.0.0.1 ]] || fail "listening: $(ss -ltn)"
}

job_is() { [[ $(scontrol show job "$1") == *"$2"* ]]; }
ended() { [[ -z $(squeue -h -j "$1") ]]; }
frozen() { [[ $(ps -o state= -p "$(cat "task-$1.pid")") == T ]]; }

start_slurm
passed "Slurm runs on 127.0.0.1 alone"

oncoloom-cae simulate -q --dir cohort >/dev/null
printf '%s\n' "shards: 2" "expression: cohort/matrix.tsv" "studies: {cae: -k 5 --epochs 20}" >config.yaml
HOME=$scratch bash -c "snakemake --snakefile \"\$0\" --configfile config.yaml $(grep -e --cluster-cancel "$source_dir/docs/clusters.md")" \
  "$source_dir/tools/cluster/Snakefile" >snakemake.log 2>&1 &
snakemake=$!

# Runs a tool, but stops it in mid-work on the first try of tasks 2 to 4, which then cannot end before they are
# interrupted. Reading takes far less than these 20 ticks of CPU time, and a unit far more.
cat >freezing <<'END'
#!/bin/bash
if ((${SLURM_ARRAY_TASK_ID:-0} > 1 && ${SLURM_RESTART_COUNT:-0} == 0)); then
  echo $$ >"task-$SLURM_ARRAY_TASK_ID.pid"
  (while ticks=$(cut -d ' ' -f 14 /proc/$$/stat) && ((ticks < 20)); do sleep 0.02; done; kill -STOP $$) &
fi
exec oncoloom-cae "$@"
END
chmod +x freezing

# shellcheck disable=SC2016  # these characters must reach the tool as they are
matrix='a "b" '\''c'\'' $(touch run) `touch run` *;\ '$'\n''.tsv' dir='100%j $HOME; run'
cp cohort/matrix.tsv "$matrix"
command=(select --matrix "$matrix" -k 10 --runs 4 --epochs 400)
read -r array merge < <(oncoloom-sbatch --shards 4 --time=30 --merge=--cpus-per-task=2 -- \
  "$scratch/freezing" "${command[@]}" --dir "$dir" -o :)
log() { cat "$dir/slurm/shard-${array}_$1.log"; }
logged() { log "$1" | grep -F "$2"; }

for task in 2 3 4; do await "the start of task $task" frozen $task; done
scontrol update "JobId=${array}_4" TimeLimit=2
scancel "${array}_2"
scontrol requeue "${array}_3"
await "the cancelling of task 2" logged 2 "stopped by signal 15"
await "the second try of task 3" logged 3 "select finished"
expect "stopped by signal 15" log 3
passed "a cancelled task stops, and a requeued one goes on"

# Slurm looks at time limits every 30 seconds; these fill the wait.
oncoloom-cae "${command[@]}" -q -o single.tsv
bash -eu -c "$(block clusters sh 1)" >example.log 2>&1 || fail "the example: $(cat example.log)"
await "the example's table" test -s panel.tsv
oncoloom-cae select -q --matrix data/matrix.tsv -k 10 --runs 8 | cmp - panel.tsv
passed "the example in docs/clusters.md"

simple=(oncoloom-cae select --matrix cohort/matrix.tsv -k 10)
refuses 2 "--shards is required" oncoloom-sbatch -- "${simple[@]}" --dir bad
refuses 2 'found "0"' oncoloom-sbatch --shards 0 -- "${simple[@]}" --dir bad
refuses 2 "expected --" oncoloom-sbatch --shards 2 "${simple[@]}" --dir bad
refuses 2 "needs --dir" oncoloom-sbatch --shards 2 -- "${simple[@]}"
refuses 2 "may not have --shard" oncoloom-sbatch --shards 2 -- "${simple[@]}" --dir bad --shard=1/2
refuses 2 "pipes" oncoloom-sbatch --shards 2 -- "${simple[@]}" --dir bad --labels -
refuses 2 "pipes" oncoloom-sbatch --shards 2 -- "${simple[@]}" --dir bad --labels <(:)
refuses 2 "no such program" oncoloom-sbatch --shards 2 -- oncoloom-none select --dir bad
[[ ! -e bad ]] || fail "a refused command made its directory"
refuses 1 "array was cancelled" oncoloom-sbatch --shards=2 --hold -J orphan --merge=--partition=none -- "${simple[@]}" --dir bad
[[ -z $(squeue -h -n orphan) ]] || fail "an array outlived its refused merge"
passed "misuse is refused, and leaves no job"

await "the warning to task 4" logged 4 "time limit is near"
job_is "$merge" JobState=PENDING || fail "the merge did not wait"
kill -CONT "$(cat task-4.pid)"
await "the second try of task 4" logged 4 "select finished"
expect "stopped by signal 10" log 4
job_is "${array}_1" Restarts=0 || fail "another task's requeueing restarted task 1"
passed "a task near its time limit saves, requeues itself and goes on"

await "the merge" ended "$merge"
job_is "$merge" JobState=COMPLETED || fail "the merge: $(cat "$dir/slurm/merge-$merge.log")"
expect '"--threads": "'"$(($(nproc) > 1 ? 2 : 1))"'"' cat "$dir/run.json"
cmp single.tsv :
cmp single.tsv "$dir/panel.tsv"
passed "the merge's table is a single run's, byte for byte"

await "Snakemake's report" test -s results/cae.tsv
wait $snakemake || fail "Snakemake: $(cat snakemake.log)"
expect "Submitted job" cat snakemake.log
oncoloom-cae select -q --matrix cohort/matrix.tsv -k 5 --epochs 20 | cmp - results/cae.tsv
passed "Snakemake sends its jobs to Slurm"
