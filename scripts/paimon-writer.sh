#!/bin/sh
# Writes Paimon tables with Java Paimon. Needs Maven and JDK 17 or later.
#
#   scripts/paimon-writer.sh bench DIR ROWS   the benchmark table
#   scripts/paimon-writer.sh demo DIR         examples/paimon/orders
#   scripts/paimon-writer.sh testdata DIR     sources/paimon/testdata
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
project=$root/tools/paimon-writer
build=$root/.build/paimon-writer

if [ ! -f "$build/built" ] || [ -n "$(find "$project" -type f -newer "$build/built")" ]; then
	mvn --quiet --batch-mode --file "$project/pom.xml" compile dependency:build-classpath >&2
	touch "$build/built"
fi

# The locale and the zone decide the names of partition folders.
LC_ALL=C.UTF-8 exec java -Xmx4g -Duser.timezone=UTC \
	-cp "$build/classes:$(cat "$build/classpath")" scant.paimon.Main "$@"
