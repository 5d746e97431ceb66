#!/bin/sh
# Installs the clients that scant serve is tested with. Running it again is cheap.
#
#   .build/venv-clients   psycopg, SQLAlchemy and pandas
#   .build/jdbc           PostgreSQL's JDBC driver
#
# psql comes with the server that scripts/postgres.sh finds or installs.
set -eu
cd "$(dirname "$0")/.."

scripts/python-env.sh clients

jdbc=42.7.15
if [ ! -f ".build/jdbc/postgresql-$jdbc.jar" ]; then
	echo "making .build/jdbc" >&2
	rm -rf .build/jdbc
	mvn --quiet --batch-mode dependency:copy "-Dartifact=org.postgresql:postgresql:$jdbc" -DoutputDirectory=.build/jdbc >&2
fi
