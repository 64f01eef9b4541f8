#!/bin/bash
# Runs a job array on a private one-node Slurm on loopback, kills one task midway, resubmits it, merges, and
# compares with a single render. Needs root, and the packages slurmctld, slurmd, slurm-client and munge.
#
#   benchmarks/slurm.sh build/clview MODEL SCRATCH_DIRECTORY
set -euo pipefail
clview=$(realpath "$1") model=$(realpath "$2")
mkdir -p "$3"/{state,spool}
cd "$3"
export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<END
ClusterName=clview
SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmctldPort=16817
SlurmdPort=16818
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
END
[ -f munge.key ] || mungekey --keyfile munge.key
trap 'kill $(jobs -p)' EXIT
munged -F -f --socket "$PWD/munge.socket" --key-file munge.key --pid-file munge.pid --seed-file munge.seed 2>munge.log &
until [ -S munge.socket ]; do sleep 0.1; done
slurmctld -D -c 2>slurmctld.log &
slurmd -D -N localhost 2>slurmd.log &

job="$clview render $model --size 160x90 --samples 1024 --set trace.learn=off --set render.checkpoint=0.3"
$job -o single.exr
rm -rf part-* slurm-*.out
printf '#!/bin/sh\nexec %s "$@" -o part-{shard}.film\n' "$job" >shard.sh
array=$(sbatch --parsable --array=1-4 shard.sh)
until [ -e part-3.film.checkpoint/frame-0.tile-0 ]; do sleep 0.05; done
scancel --signal=KILL --batch "${array}_3"
until [ -z "$(squeue -h)" ]; do sleep 0.5; done
"$clview" merge part-*.film -o incomplete.exr

retry=$(sbatch --parsable --array=3 shard.sh --shard auto/4)
sbatch --wait --dependency="afterok:$retry" --wrap "$clview merge part-*.film -o merged.exr"
tail slurm-*.out
ffmpeg -hide_banner -i merged.exr -i single.exr -lavfi psnr -f null - 2>&1 | grep PSNR
