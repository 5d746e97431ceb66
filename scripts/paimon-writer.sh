#!/bin/sh
# Runs a program of tools/paimon-writer, which writes and reads tables with Java
# Paimon. Needs Maven and JDK 17 or later.
#
#   scripts/paimon-writer.sh CLASS ARGUMENT...
#
# docs/paimon.md lists the classes. JAVA_OPTS adds options of the JVM.
set -eu

class=${1:?usage: scripts/paimon-writer.sh CLASS ARGUMENT...}
shift
root=$(cd "$(dirname "$0")/.." && pwd)
project=$root/tools/paimon-writer
build=$root/.build/paimon-writer

is_stale() { [ ! -f "$1" ] || [ -n "$(find "$2" -newer "$1")" ]; }

# Each product is renamed into place, so that several runs can build at once.
if is_stale "$build/writer.jar" "$project" || [ ! -f "$build/classpath" ]; then
	mkdir -p "$build"
	work=$(mktemp -d "$build/partial.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	if is_stale "$build/classpath" "$project/pom.xml"; then
		mvn --quiet --batch-mode --file "$project/pom.xml" dependency:build-classpath \
			"-Dmdep.outputFile=$work/classpath" >&2
		mv "$work/classpath" "$build/classpath"
	fi
	find "$project/src" -name '*.java' -exec javac -J-XX:TieredStopAtLevel=1 -proc:none -encoding UTF-8 \
		-cp "$(cat "$build/classpath")" -d "$work/classes" {} + >&2
	jar --create --file "$work/writer.jar" -C "$work/classes" .
	mv "$work/writer.jar" "$build/writer.jar"
	rm -r "$work"
fi

# The locale and the zone decide the names of partition folders.
# shellcheck disable=SC2086 # JAVA_OPTS holds several words.
LC_ALL=C.UTF-8 exec java -Xmx4g -Duser.timezone=UTC ${JAVA_OPTS:-} \
	-cp "$build/writer.jar:$(cat "$build/classpath")" "scant.paimon.$class" "$@"
