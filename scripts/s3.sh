#!/usr/bin/env bash
# Runs a command beside a throw-away S3 server, SeaweedFS, and exits with its status.
#
#   scripts/s3.sh go test ./sources/paimon/...
#
# The command finds http://KEY:SECRET@HOST:PORT in SCANT_TEST_S3. That key may do
# anything. The key "outsider", with the same secret, may read no bucket, and anyone
# may read the bucket "public".
set -euo pipefail

conda_prefix=$(cd "$(dirname "$0")/.." && pwd)/.build/seaweedfs
export AWS_EC2_METADATA_DISABLED=true

fail() {
	echo "s3.sh: $*" >&2
	exit 1
}

write_identities() {
	cat >"$dir/s3.json" <<-JSON
		{"identities": [
		  {"name": "admin", "credentials": [{"accessKey": "admin", "secretKey": "$secret"}],
		   "actions": ["Admin", "Read", "List", "Write"]},
		  {"name": "outsider", "credentials": [{"accessKey": "outsider", "secretKey": "$secret"}],
		   "actions": ["Read:elsewhere"]},
		  {"name": "anonymous", "actions": ["Read:public", "List:public"]}
		]}
	JSON
}

# launch starts the server on eight ports from $port on. Each bucket takes seven volumes.
launch() {
	rm -rf "$dir/data"
	mkdir "$dir/data"
	(cd "$dir/data" && exec "$weed" -logdir=. server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 \
		-master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=256 \
		-volume.max=2000 -volume.minFreeSpace=0 -filer -filer.localSocket="$dir/filer.sock" \
		-s3 -s3.config="$dir/s3.json" -s3.iam=false -s3.port.iceberg=0 -s3.localSocket="$dir/s3.sock" \
		-s3.port="$port" -s3.port.grpc=$((port + 1)) -master.port=$((port + 2)) -master.port.grpc=$((port + 3)) \
		-volume.port=$((port + 4)) -volume.port.grpc=$((port + 5)) -filer.port=$((port + 6)) -filer.port.grpc=$((port + 7)) \
		>"$dir/server.log" 2>&1) &
	server=$!
}

# Sets port. Binding is the only test of a free port that has no race.
start_server() {
	for _ in {1..5}; do
		port=$((20000 + RANDOM % 12000))
		launch
		for _ in {1..600}; do
			kill -0 "$server" 2>/dev/null || break
			if grep -qs 'Start Seaweed S3 API Server' "$dir/server.log"; then
				return
			fi
			sleep 0.1
		done
		stop_server
	done
	tail -n 5 "$dir/server.log" >&2
	fail "the server did not start"
}

stop_server() {
	if [[ -n $server ]]; then
		kill -KILL "$server" 2>/dev/null || true
		wait "$server" 2>/dev/null || true
		server=
		# No flag moves these.
		rm -f /tmp/seaweedfs-{s3-grpc-$((port + 1)),master-grpc-$((port + 3)),volume-grpc-$((port + 5)),filer-grpc-$((port + 7))}.sock
	fi
}

(($# > 0)) || fail "usage: scripts/s3.sh COMMAND..."
weed=$conda_prefix/bin/weed
if [[ ! -x $weed ]]; then
	if command -v micromamba >/dev/null; then
		micromamba create -y -q -p "$conda_prefix" -c conda-forge seaweedfs=4.18 >&2
	else
		weed=$(command -v weed) || fail "SeaweedFS is missing: install it so that weed is on PATH, or install micromamba"
	fi
fi

server=
dir=$(mktemp -d "${TMPDIR:-/tmp}/scant-s3.XXXXXX")
trap 'stop_server; rm -rf "$dir"' EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

secret=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
write_identities
start_server
SCANT_TEST_S3="http://admin:$secret@127.0.0.1:$port" "$@"
