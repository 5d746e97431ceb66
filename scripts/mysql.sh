#!/usr/bin/env bash
# Runs a command beside throw-away MySQL and MariaDB servers, and exits with its status.
#
#   scripts/mysql.sh go test ./...
#
# The command finds the URLs of their root users in SCANT_TEST_MYSQL and SCANT_TEST_MARIADB.
# To start one of its own, it finds the program and an empty data folder in those names with _PROGRAM and _EMPTY.
# MYSQLD names another release of MySQL's server to run.
set -euo pipefail

build=$(cd "$(dirname "$0")/.." && pwd)/.build/mysql
PATH=$PATH:/usr/sbin

fail() {
	echo "mysql.sh: $*" >&2
	exit 1
}

# Prints the path of MySQL's server. MariaDB installs a mysqld too.
find_mysql() {
	local server
	for server in "${MYSQLD:-}" "$build/bin/mysqld" "$(command -v mysqld)"; do
		if [[ -x $server && $("$server" --version) != *MariaDB* ]]; then
			echo "$server"
			return
		fi
	done
	command -v micromamba >/dev/null || fail "MySQL's server is missing: put mysqld on PATH, or install micromamba"
	micromamba create -y -q -p "$build" -c conda-forge mysql-server >&2 || fail "MySQL's server could not be installed"
	echo "$build/bin/mysqld"
}

# Prints the path of MariaDB's server. The core packages have no system service.
find_mariadb() {
	if ! command -v my_print_defaults >/dev/null || ! command -v mariadbd; then
		{ ((EUID == 0)) && command -v apt-get >/dev/null; } ||
			fail "MariaDB's server is missing: put mariadbd on PATH (Debian has mariadb-server-core and -client-core)"
		apt-get update -qq >&2
		DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends mariadb-server-core mariadb-client-core >&2
		command -v mariadbd
	fi
}

# The zone is not UTC, and all users but root start with odd settings, so that code which
# relies on a default fails its tests. internal/mysqltest reads the log.
odd="SET NAMES latin1, sql_mode = 'ANSI,TRADITIONAL,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH',
	sql_select_limit = 1, max_join_size = 100, autocommit = OFF, sql_auto_is_null = ON, completion_type = CHAIN"
common=(--init-connect="$odd" --transaction-isolation=READ-COMMITTED
	--bind-address=127.0.0.1 --skip-name-resolve --default-time-zone=-08:00 --character-set-server=utf8mb4
	--general-log --log-output=TABLE --skip-log-bin --skip-performance-schema --max-connections=500
	--innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0 --innodb-flush-method=nosync)
mysql_options=(--mysqlx=OFF --innodb-redo-log-capacity=32M)
mariadb_options=(--innodb-log-file-size=32M)
# Neither server runs as root unless told to.
user=(--user="$(id -un)")

initialize_mysql() {
	"$mysql" --no-defaults "${user[@]}" --initialize-insecure --datadir="$1" --innodb-redo-log-capacity=8M --innodb-flush-method=nosync
}

initialize_mariadb() {
	mariadb-install-db --no-defaults "${user[@]}" --datadir="$1" --auth-root-authentication-method=normal \
		--skip-test-db --skip-name-resolve --innodb-log-file-size=32M
}

# Copies an empty data folder. Making one takes seconds, so it is kept for the server's version.
copy_empty_data() {
	local kind=$1 server=$2 empty
	empty=$build/empty-$kind-$("$server" --version | cksum | cut -d ' ' -f 1)
	local variable
	variable=SCANT_TEST_$(tr '[:lower:]' '[:upper:]' <<<"$kind")
	export "${variable}_PROGRAM=$server" "${variable}_EMPTY=$empty"
	if [[ -d $empty ]]; then
		cp -R "$empty" "$dir/$kind"
		return
	fi
	if ! "initialize_$kind" "$dir/$kind" >"$dir/$kind.log" 2>&1; then
		tail -n 5 "$dir/$kind.log" >&2
		fail "$server could not make its data folder"
	fi
	mkdir -p "$build"
	cp -R "$dir/$kind" "$empty.$$"
	mv -T "$empty.$$" "$empty" 2>/dev/null || rm -rf "$empty.$$" # Another run may have been first.
}

# Sets port. Binding is the only test of a free port that has no race.
start() {
	local kind=$1 server=$2
	shift 2
	copy_empty_data "$kind" "$server"
	cat >"$dir/$kind.sql" <<-SQL
		ALTER USER root@localhost IDENTIFIED BY '$password';
		DROP USER IF EXISTS root@'127.0.0.1';
		CREATE USER root@'127.0.0.1' IDENTIFIED BY '$password';
		GRANT ALL ON *.* TO root@'127.0.0.1' WITH GRANT OPTION;
	SQL
	for _ in {1..5}; do
		port=$((20000 + RANDOM % 12000))
		: >"$dir/$kind.log"
		"$server" --no-defaults "${user[@]}" --datadir="$dir/$kind" --tmpdir="$dir" --socket="$dir/$kind.sock" --port="$port" \
			--init-file="$dir/$kind.sql" "${common[@]}" "$@" </dev/null >>"$dir/$kind.log" 2>&1 &
		servers+=($!)
		while kill -0 $! 2>/dev/null; do
			if grep -q 'ready for connections' "$dir/$kind.log"; then
				return
			fi
			sleep 0.05
		done
		unset 'servers[-1]'
	done
	tail -n 5 "$dir/$kind.log" >&2
	fail "$server did not start"
}

clean_up() {
	if ((${#servers[@]} > 0)); then
		{
			kill -KILL "${servers[@]}" || true
			wait "${servers[@]}" || true
		} 2>/dev/null
	fi
	rm -rf "$dir"
}

(($# > 0)) || fail "usage: scripts/mysql.sh COMMAND..."
mysql=$(find_mysql)
mariadb=$(find_mariadb)

servers=()
dir=$(mktemp -d "${TMPDIR:-/tmp}/scant-mysql.XXXXXX")
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
start mysql "$mysql" "${mysql_options[@]}"
export SCANT_TEST_MYSQL="mysql://root:$password@127.0.0.1:$port/"
start mariadb "$mariadb" "${mariadb_options[@]}"
export SCANT_TEST_MARIADB="mariadb://root:$password@127.0.0.1:$port/"
"$@"
