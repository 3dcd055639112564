#!/bin/sh
# Makes three hosts on a bridge, and runs programs across them. It must start in network, mount and process
# namespaces of its own, so that nothing leaves it and nothing outlasts it.
set -e
mount -t tmpfs none /run
ip link set lo up
ip link add switch type bridge
ip address add 10.0.0.254/24 dev switch
ip link set switch up
for host in 1 2 3; do
  ip netns add 10.0.0.$host
  ip link add port$host master switch up type veth peer name eth0 netns 10.0.0.$host
  ip -n 10.0.0.$host address add 10.0.0.$host/24 dev eth0
  ip -n 10.0.0.$host link set eth0 up
  ip -n 10.0.0.$host link set lo up
done

# In the place of ssh. Each host has a name and a temporary folder of its own.
cat >enter <<'END'
#!/bin/sh
host=$1 && shift && export TMPDIR="$TMPDIR/$host" && mkdir -p "$TMPDIR"
exec ip netns exec "$host" unshare --uts sh -c "hostname host${host##*.}; $*"
END
chmod +x enter
export OMPI_MCA_plm_rsh_agent="$PWD/enter" OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_btl=self,tcp
export OMPI_MCA_oob_tcp_if_include=10.0.0.0/24 OMPI_MCA_btl_tcp_if_include=10.0.0.0/24 OMPI_MCA_mpi_yield_when_idle=1
run() { pcc run -n 5 --hosts 10.0.0.1,10.0.0.2,10.0.0.3 "$@"; }

# shellcheck disable=SC2016
echo "hosts $(run sh -c 'echo $OMPI_COMM_WORLD_RANK $(hostname)' | sort | sed 's/.*host//' | xargs)"
run gather
mkdir one many
(cd one && ../serial >output)
(cd many && run ../binary >output)
diff -r one many && echo same files
for host in 1 2 3; do
  test "$(ip netns exec 10.0.0.$host cat /sys/class/net/eth0/statistics/tx_bytes)" -gt 100000
done
echo each link was used

# The watchdog's report shows that all ranks have started. The job would end by itself with 124.
# shellcheck disable=SC2016
run --timeout 5 sh -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK; exec ./gather forever' 2>report &
until grep -q 'rank 2' report; do sleep 0.1; done
kill -KILL "$(cat pid2)"
wait $! || test $? = 124 || echo the job has failed
