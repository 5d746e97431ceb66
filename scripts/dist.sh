#!/usr/bin/env bash
# Builds dist/scant-VERSION-OS-ARCH.tar.gz for this machine's platform, with its checksum, and a wheel
# of the Python packages that holds the same program.
# VERSION is git's description of the commit unless it is set.
# The program holds no paths of this machine, unless TRIMPATH=false, which spares building every library again.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
if [[ ! $version =~ ^[A-Za-z0-9._+-]+$ ]]; then
	echo "dist.sh: set VERSION to letters, digits and . _ + -" >&2
	exit 1
fi
name=scant-$version-$(go env GOOS)-$(go env GOARCH)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
folder=$stage/$name
mkdir -p "$folder/completions" "$folder/examples/paimon" dist

go build -trimpath="${TRIMPATH:-true}" -ldflags "-s -w -X main.release=$version" -o "$folder/scant" ./cmd/scant
"$folder/scant" completion bash >"$folder/completions/scant.bash"
"$folder/scant" completion zsh >"$folder/completions/_scant"
"$folder/scant" completion fish >"$folder/completions/scant.fish"
cp -R LICENSE README.md docs "$folder"
cp -R examples/paimon/orders "$folder/examples/paimon"

# The program holds its libraries, whose licences must go with it.
{
	echo "go $(go env GOROOT)"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/scant | sort -u
} | while read -r module dir; do
	files=$(find -H "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort)
	if [[ -z $files ]]; then
		echo "dist.sh: warning: $module has no licence file" >&2
		continue
	fi
	while read -r file; do
		printf '===== %s: %s =====\n\n%s\n\n' "$module" "${file##*/}" "$(cat "$file")"
	done <<<"$files"
done >"$folder/THIRD_PARTY_LICENSES"

tar --numeric-owner -C "$stage" -czf "$stage/$name.tar.gz" "$name"
(cd "$stage" && { sha256sum "$name.tar.gz" 2>/dev/null || shasum -a 256 "$name.tar.gz"; } >"$name.tar.gz.sha256")
mv "$stage/$name.tar.gz" "$stage/$name.tar.gz.sha256" dist
echo "dist/$name.tar.gz"

cp -R python "$stage/python"
cp "$folder"/{scant,LICENSE,THIRD_PARTY_LICENSES} "$stage/python/pyspark_scant"
# A wheel's version must be a number, so any other leaves it as pyproject.toml has it.
if [[ $version =~ ^v([0-9]+(\.[0-9]+)*)$ ]]; then
	sed "s/^version = .*/version = \"${BASH_REMATCH[1]}\"/" python/pyproject.toml >"$stage/python/pyproject.toml"
fi
python3 -m venv "$stage/venv"
"$stage/venv/bin/python" -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$stage/wheel" "$stage/python"
echo "dist/$(ls "$stage/wheel")"
mv "$stage"/wheel/*.whl dist
