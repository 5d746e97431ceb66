#!/usr/bin/env bash
# Installs Scant from a copy of the checkout in both of the ways that docs/install.md
# gives, deletes the copy, and uses each program from another folder.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$PWD/.build/venv/bin/python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/clone" "$work/release" "$work/elsewhere"

git ls-files -z --cached --others --exclude-standard -- ':!.build' ':!:*/testdata/*' |
	tar --null --ignore-failed-read -T - -cf - | tar -C "$work/clone" -xf -
(cd "$work/clone" && GOBIN=$work/bin go install ./cmd/scant && TRIMPATH=false make dist VERSION=v0.0.0-test)
mv "$work"/clone/dist/* "$work/release"
rm -rf "$work/clone"

cd "$work/release"
sha256sum -c scant-*.tar.gz.sha256
tar -xzf scant-*.tar.gz
release=$(echo "$PWD"/scant-*/)
"$python" -m venv --without-pip "$work/no-pyarrow"

# prints PATTERN COMMAND... runs a command that must succeed, and print a line that matches.
prints() {
	local output
	if ! output=$("${@:2}" 2>&1) || ! grep -Eq -e "$1" <<<"$output"; then
		printf '%s\ndoes not give %s:\n%s\n' "${*:2}" "$1" "$output" >&2
		exit 1
	fi
}

cd "$work/elsewhere"
export HOME=$PWD XDG_CONFIG_HOME= SCANT_PYTHON= AWS_EC2_METADATA_DISABLED=true
for scant in "$work/bin/scant" "${release}scant"; do
	prints '^scant version ' "$scant" --version
	prints 'HTTP requests +16 ' env SCANT_PYTHON="$python" "$scant" demo
	prints 'Skipped: .*pyarrow' env PATH="$work/no-pyarrow/bin" "$scant" demo
	prints '<b>5 rows</b>' "$scant" explain --analyze --format html --attach "p=paimon:${release}examples/paimon/orders" 'FROM p.orders LIMIT 5'
done
prints '^scant version v0.0.0-test ' "${release}scant" --version
prints 'Apache License' cat "${release}LICENSE"
prints '===== github.com/duckdb/duckdb-go/v2: LICENSE' cat "${release}THIRD_PARTY_LICENSES"
prints '__start_scant' bash -c 'source "$0" && complete -p scant' "${release}completions/scant.bash"
prints '#compdef scant' cat "${release}completions/_scant"
prints 'complete -c scant' cat "${release}completions/scant.fish"

"$python" -m pip install --quiet --disable-pip-version-check --no-deps --no-index --target "$work/site" "$work"/release/scant-*-py3-none-*.whl
prints "^$work/site/pyspark_scant/scant$" env PYTHONPATH="$work/site" "$python" -c 'from pyspark_scant import _binary; print(_binary.find())'
prints '^scant version v0.0.0-test ' "$work/site/pyspark_scant/scant" --version
echo "Both ways to install work."
