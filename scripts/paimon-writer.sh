#!/bin/sh
# Runs a program of tools/paimon-writer, which writes and reads tables with Java
# Paimon. Needs Maven and JDK 17 or later.
#
#   scripts/paimon-writer.sh CLASS ARGUMENT...
#
# docs/development.md lists the classes.
set -eu

class=${1:?usage: scripts/paimon-writer.sh CLASS ARGUMENT...}
shift
root=$(cd "$(dirname "$0")/.." && pwd)
project=$root/tools/paimon-writer
build=$root/.build/paimon-writer

if [ ! -f "$build/built" ] || [ -n "$(find "$project" -type f -newer "$build/built")" ]; then
	mvn --quiet --batch-mode --file "$project/pom.xml" compile dependency:build-classpath >&2
	touch "$build/built"
fi

# The locale and the zone decide the names of partition folders.
LC_ALL=C.UTF-8 exec java -Xmx4g -Duser.timezone=UTC \
	-cp "$build/classes:$(cat "$build/classpath")" "scant.paimon.$class" "$@"
