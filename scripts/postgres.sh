#!/usr/bin/env bash
# Runs a command beside a throw-away PostgreSQL server, and exits with its status.
#
#   scripts/postgres.sh go test ./...
#
# The command finds a superuser's URL in SCANT_TEST_POSTGRES.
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
		bin=${initdb%/*}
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
	echo "$password" >"$dir/password"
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
			--options="-p $port" --wait --silent 2>/dev/null; then
			return
		fi
	done
	tail -n 5 "$dir/data/server.log" >&2
	fail "the server did not start"
}

clean_up() {
	if [[ -f $dir/data/postmaster.pid ]]; then
		as_owner "$bin/pg_ctl" stop --pgdata="$dir/data" --mode=immediate --wait --silent || true
	fi
	rm -rf "$dir"
}

(($# > 0)) || fail "usage: scripts/postgres.sh COMMAND..."
if ! find_server; then
	install_server >&2
	find_server || fail "the installed package has no initdb"
fi

dir=$(mktemp -d "${TMPDIR:-/tmp}/scant-postgres.XXXXXX")
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
create_cluster
start_server
SCANT_TEST_POSTGRES="postgres://postgres:$password@127.0.0.1:$port/postgres?sslmode=disable" "$@"
