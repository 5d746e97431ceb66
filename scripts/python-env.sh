#!/bin/sh
# Makes the Python environments that the tests use. Running it again is cheap.
#
#   scripts/python-env.sh           .build/venv: pyarrow and the development tools
#   scripts/python-env.sh pyspark   also .build/venv-pyspark, with the real pyspark, and
#                                   .build/python-sources, other people's data sources for both
#   scripts/python-env.sh clients   also .build/venv-clients, with PostgreSQL's clients for scant serve, and Spark Connect's
set -eu
cd "$(dirname "$0")/.."

pyarrow=pyarrow==27.0.0
pytest=pytest==9.2.0
pandas=pandas==3.1.2

# make_env DIR PACKAGE... leaves a finished environment with these packages alone.
make_env() {
	dir=$1
	shift
	if [ -x "$dir/bin/python" ] && [ "$(cat "$dir/packages" 2>/dev/null)" = "$*" ]; then
		return
	fi
	echo "making $dir" >&2
	python3 -m venv --clear "$dir"
	"$dir/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
	echo "$*" >"$dir/packages"
}

# make_sources DIR PACKAGE LIBRARY... leaves a folder for PYTHONPATH. The package comes
# without its declared needs, which include a documentation builder and end at Python 3.12.
make_sources() {
	dir=$1
	shift
	wanted=$*
	if [ "$(cat "$dir/packages" 2>/dev/null)" = "$wanted" ]; then
		return
	fi
	echo "making $dir" >&2
	rm -rf "$dir"
	install=".build/venv/bin/python -m pip install --quiet --disable-pip-version-check --target $dir"
	$install --no-deps --ignore-requires-python "$1"
	shift
	$install "$@"
	echo "$wanted" >"$dir/packages"
}

make_env .build/venv "$pyarrow" "$pytest" ruff==0.17.8 mypy==2.5.0
if [ "${1-}" = clients ]; then
	make_env .build/venv-clients "$pytest" 'psycopg[binary]==3.3.11' psycopg2-binary==2.9.13 sqlalchemy==2.1.10 "$pandas"
	make_env .build/venv-connect "$pyarrow" pyspark-client==4.3.0
elif [ $# -gt 0 ]; then
	make_env .build/venv-pyspark "$pyarrow" "$pytest" pyspark==4.3.0 "$pandas"
	make_sources .build/python-sources pyspark-data-sources==0.1.11 faker==23.3.0 requests==2.32.5
fi
