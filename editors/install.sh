# shellcheck shell=bash
# Sourced by the scripts of this folder, from this folder: how they get their tools.

# install_debian COMMAND:PACKAGE...
install_debian() {
	local missing=() tool as_root=()
	for tool in "$@"; do
		command -v "${tool%:*}" >/dev/null || missing+=("${tool#*:}")
	done
	((${#missing[@]})) || return 0
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

install_npm() {
	local folder
	for folder in . vscode; do
		cmp -s "$folder/package-lock.json" "$folder/node_modules/.installed" && continue
		(cd "$folder" && npm ci --ignore-scripts --loglevel error && cp package-lock.json node_modules/.installed)
	done
}

# install_conda FOLDER PACKAGE...
install_conda() {
	local folder=$1
	shift
	[[ -f $folder/.installed && $(<"$folder/.installed") == "$*" ]] && return
	if ! command -v micromamba >/dev/null; then
		echo "These tests need micromamba, to install $* from conda-forge." >&2
		return 2
	fi
	rm -rf "$folder"
	micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
	echo "$*" >"$folder/.installed"
}
