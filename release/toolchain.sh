#!/bin/bash
# Cross compilers for the five targets, on Linux on x86-64. It needs micromamba and Python, and installs the rest.
#
#   release/toolchain.sh install [TARGET]...             installs now what would be installed on first use
#   release/toolchain.sh cargo TARGET COMMAND [ARGUMENT]...   runs `cargo COMMAND --target <triple> ARGUMENT...`
#   release/toolchain.sh triple TARGET                   prints Rust's name of a target
#
# A script can also source this file and call `use_toolchain TARGET...`. After that, plain `cargo --target` works.
# Zig is the C compiler and the linker, and brings each system's C library.

targets=(linux-x64 linux-arm64 windows-x64 macos-arm64 macos-x64)
toolchain=${STRICT_TOOLCHAIN:-${XDG_CACHE_HOME:-$HOME/.cache}/strict-toolchain}
crates=${CARGO_HOME:-$HOME/.cargo}/registry/src
release_folder=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# A folder of its own, since this Rust would evict the build scripts and macros of the ordinary one.
cross_builds=$(realpath -m "${CARGO_TARGET_DIR:-$release_folder/../target}")/cross
# shellcheck source=/dev/null
source "$release_folder/../editors/install.sh"

triple_of() {
	case $1 in
	linux-x64) echo x86_64-unknown-linux-musl ;;
	linux-arm64) echo aarch64-unknown-linux-musl ;;
	windows-x64) echo x86_64-pc-windows-gnullvm ;;
	macos-arm64) echo aarch64-apple-darwin ;;
	macos-x64) echo x86_64-apple-darwin ;;
	*) echo "There is no target '$1'. The targets are ${targets[*]}." >&2 && return 2 ;;
	esac
}

suffix_of() {
	[[ $1 != windows-* ]] || echo .exe
}

zig_target_of() {
	case $1 in
	linux-x64) echo x86_64-linux-musl ;;
	linux-arm64) echo aarch64-linux-musl ;;
	windows-x64) echo x86_64-windows-gnu ;;
	macos-arm64) echo aarch64-macos.11.0-none ;;
	macos-x64) echo x86_64-macos.11.0-none ;;
	esac
}

# install_python FOLDER PACKAGE...
install_python() {
	local folder=$1
	shift
	[[ -f $folder/.installed && $(<"$folder/.installed") == "$*" ]] && return
	python3 -m venv --clear "$folder"
	"$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
	echo "$*" >"$folder/.installed"
}

# conda-forge has Rust's library for few targets. The others are compiled once and put where rustup would put them, so
# that no later build needs an unstable flag or compiles the library again.
install_standard_library() {
	local triple=$1 libraries=$toolchain/rust/lib/rustlib builds=$toolchain/builds/$1
	[[ -d $libraries/$triple/lib ]] && return
	echo "Compiling Rust's library for $triple" >&2
	# Nothing links to it as a shared library.
	sed -i 's/^crate-type = .*/crate-type = ["rlib"]/' "$libraries/src/rust/library/std/Cargo.toml"
	local flags=(-Zforce-unstable-if-unmarked -Cembed-bitcode=yes --cap-lints=warn
		"--remap-path-prefix=$libraries/src/rust=/rust" "--remap-path-prefix=$crates=/crates")
	env -u CARGO_BUILD_BUILD_DIR -u RUSTFLAGS RUSTC_BOOTSTRAP=1 \
		CARGO_ENCODED_RUSTFLAGS="$(IFS=$'\x1f' && echo "${flags[*]}")" \
		cargo build --quiet --locked --release --manifest-path "$libraries/src/rust/library/sysroot/Cargo.toml" \
		--features backtrace --target "$triple" --target-dir "$builds"
	mkdir -p "$builds/lib" "$libraries/$triple"
	cp "$builds/$triple"/release/deps/*.{rlib,rmeta} "$builds/lib"
	mv "$builds/lib" "$libraries/$triple"
	rm -rf "$builds"
}

# cargo-zigbuild translates the arguments that rustc and build scripts give to a C compiler.
install_c_compiler() {
	local compiler=$toolchain/bin/$1-cc options=-fno-sanitize=all script
	# Zig ignores the `-static-pie` with which rustc asks for random addresses there.
	[[ $1 != linux-x64 ]] || options+=' -pie'
	script=$(printf '#!/bin/bash\nexec %q zig cc -- -target %s %s "$@"' \
		"$toolchain/zig/bin/cargo-zigbuild" "$(zig_target_of "$1")" "$options")
	[[ -x $compiler && $(<"$compiler") == "$script" ]] && return
	echo "$script" >"$compiler.new"
	chmod +x "$compiler.new"
	mv "$compiler.new" "$compiler"
}

flags_of() {
	case $1 in
	linux-*) echo -Clink-self-contained=no ;;
	# For Intel, Zig neither signs nor leaves room for the command that `strict build` adds when it signs.
	macos-*) echo "-Lframework=$release_folder/frameworks -Clink-arg=-Wl,-headerpad,0x100" ;;
	esac
}

# use_toolchain TARGET...
use_toolchain() {
	local target triple name
	if [[ $toolchain$crates$release_folder$cross_builds == *[[:space:]]* ]]; then
		echo "Cargo splits flags at spaces, so these may have none: $toolchain, $crates, $release_folder, $cross_builds" >&2
		return 2
	fi
	mkdir -p "$toolchain/bin"
	(
		flock 9
		install_conda "$toolchain/rust" rust{,-src,-std-aarch64-apple-darwin,-std-wasm32-unknown-unknown}=1.96.0
		install_python "$toolchain/zig" cargo-zigbuild==0.24.1 ziglang==0.15.2
	) 9>"$toolchain/lock"
	export PATH=$toolchain/rust/bin:$PATH CARGO_ZIGBUILD_PYTHON_PATH=$toolchain/zig/bin/python3
	export MACOSX_DEPLOYMENT_TARGET=11.0
	for target in "$@"; do
		triple=$(triple_of "$target")
		name=${triple//-/_}
		export "CARGO_TARGET_${name^^}_LINKER=$toolchain/bin/$target-cc" "CC_$name=$toolchain/bin/$target-cc"
		export "AR_$name=$toolchain/rust/lib/rustlib/x86_64-unknown-linux-gnu/bin/llvm-ar"
		export "CARGO_TARGET_${name^^}_RUSTFLAGS=$(flags_of "$target")"
		(
			flock 9
			install_c_compiler "$target"
			install_standard_library "$triple"
		) 9>"$toolchain/lock-$target"
	done
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
	set -euo pipefail
	case ${1:-}:$# in
	install:1) use_toolchain "${targets[@]}" ;;
	install:*) use_toolchain "${@:2}" ;;
	triple:2) triple_of "$2" ;;
	cargo:[12]) echo "Usage: $0 cargo TARGET COMMAND [ARGUMENT]..." >&2 && exit 2 ;;
	cargo:*)
		use_toolchain "$2"
		export CARGO_TARGET_DIR=$cross_builds
		exec cargo "$3" --target "$(triple_of "$2")" "${@:4}"
		;;
	*) sed -n '2,/^$/s/^# \?//p' "$0" >&2 && exit 2 ;;
	esac
fi
