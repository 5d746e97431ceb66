#!/usr/bin/env bash
# Runs a command beside a throw-away PostgreSQL server, and exits with its status.
#
#   scripts/postgres.sh [--tuned] [--keep DIR] COMMAND...
#
#   --tuned      give the server the memory and the statistics that the benchmarks need
#   --keep DIR   keep the server's data in DIR, to start from it the next time
#
# The command finds a superuser's URL in SCANT_TEST_POSTGRES, and the folder of the
# server's programs in SCANT_TEST_POSTGRES_BIN.
set -euo pipefail

conda_prefix=$(cd "$(dirname "$0")/.." && pwd)/.build/postgres

fail() {
	echo "postgres.sh: $*" >&2
	exit 1
}

# Sets bin to a folder that holds the server's programs.
find_server() {
	local initdb
	for initdb in "$(command -v initdb)" /usr/lib/postgresql/*/bin/initdb "$conda_prefix/bin/initdb"; do
		bin=$(dirname "$(readlink -f "$initdb")")
		if [[ -x $initdb && -x $bin/pg_ctl && -x $bin/postgres ]]; then
			return 0
		fi
	done
	return 1
}

install_server() {
	if ((EUID == 0)) && command -v apt-get >/dev/null; then
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql
	elif command -v micromamba >/dev/null; then
		micromamba create -y -q -p "$conda_prefix" -c conda-forge postgresql
	else
		fail "PostgreSQL's server is missing: install it so that initdb is on PATH, or install micromamba"
	fi
}

# PostgreSQL will not run as root, so root runs it as nobody.
as_owner() (
	cd "$dir"
	if ((EUID == 0)); then
		exec setpriv --reuid="$(id -u nobody)" --regid="$(id -g nobody)" --clear-groups "$@"
	fi
	exec "$@"
)

create_cluster() {
	(umask 077 && od -An -N12 -tx1 /dev/urandom | tr -d ' \n' >"$dir/password")
	if ((EUID == 0)); then
		chown -R nobody "$dir"
	fi
	as_owner "$bin/initdb" --pgdata="$dir/data" --username=postgres --pwfile="$dir/password" \
		--auth=scram-sha-256 --encoding=UTF8 --locale=C --no-sync >/dev/null
	# The zone is not UTC, so that code which assumes UTC fails its tests.
	# internal/pgtest reads server.log and relies on the prefix.
	cat >>"$dir/data/postgresql.conf" <<-CONF
		listen_addresses = '127.0.0.1'
		unix_socket_directories = ''
		timezone = 'America/Los_Angeles'
		log_line_prefix = '[%d] '
		fsync = off
		synchronous_commit = off
		full_page_writes = off
	CONF
}

# Sets port. Binding is the only test of a free port that has no race.
start_server() {
	for _ in {1..10}; do
		port=$((20000 + RANDOM % 12000))
		if as_owner "$bin/pg_ctl" start --pgdata="$dir/data" --log="$dir/data/server.log" \
			--options="-p $port $settings" --wait --silent 2>/dev/null; then
			return
		fi
	done
	tail -n 5 "$dir/data/server.log" >&2
	fail "the server did not start"
}

clean_up() {
	local mode=immediate
	[[ -z $kept ]] || mode=fast
	if [[ -f $dir/data/postmaster.pid ]]; then
		as_owner "$bin/pg_ctl" stop --pgdata="$dir/data" --mode=$mode --wait --silent || true
	fi
	[[ -n $kept ]] || rm -rf "$dir"
}

usage="usage: scripts/postgres.sh [--tuned] [--keep DIR] COMMAND..."
settings='' kept=''
while [[ ${1-} == --* ]]; do
	case $1 in
	--tuned)
		settings="-c shared_buffers=2GB -c effective_cache_size=6GB -c work_mem=128MB -c maintenance_work_mem=512MB"
		settings+=" -c random_page_cost=1.1 -c max_wal_size=4GB -c jit=off -c shared_preload_libraries=pg_stat_statements"
		;;
	--keep) kept=${2:?$usage} && shift ;;
	*) fail "$usage" ;;
	esac
	shift
done
(($# > 0)) || fail "$usage"
if ! find_server; then
	install_server >&2
	find_server || fail "the installed package has no initdb"
fi

if [[ -n $kept ]]; then
	[[ -f $kept/password || -z $(ls -A "$kept" 2>/dev/null) ]] || fail "$kept holds other files; name a new folder"
	mkdir -p "$kept"
	dir=$(cd "$kept" && pwd -P)
	if as_owner "$bin/pg_ctl" status --pgdata="$dir/data" &>/dev/null; then
		fail "a server is already running in $kept"
	fi
else
	dir=$(mktemp -d "${TMPDIR:-/tmp}/scant-postgres.XXXXXX")
fi
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

[[ -f $dir/data/PG_VERSION ]] || create_cluster
start_server
SCANT_TEST_POSTGRES_BIN=$bin SCANT_TEST_POSTGRES="postgres://postgres:$(<"$dir/password")@127.0.0.1:$port/postgres?sslmode=disable" "$@"
