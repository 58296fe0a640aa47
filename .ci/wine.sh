# shellcheck shell=bash
# Sourced by the scripts that run Windows programs. After `use_wine`, `wine PROGRAM.exe` works.

# shellcheck source=/dev/null
source "$(dirname "${BASH_SOURCE[0]}")/../release/toolchain.sh"

# Rust's library imports `ProcessPrng`, which wine has had only since version 8.14.
install_process_prng() {
	local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll build
	[[ -f $library ]] && return
	build=$(mktemp -d)
	cat >"$build/prng.c" <<-'END'
		unsigned char SystemFunction036(void *bytes, unsigned long count);
		__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
			return SystemFunction036(bytes, (unsigned long)count);
		}
		int _DllMainCRTStartup(void) { return 1; }
	END
	(use_toolchain)
	"${toolchain:?}/zig/bin/python3" -m ziglang cc -target x86_64-windows-gnu -O2 -shared -nostdlib \
		-o "$build/bcryptprimitives.dll" "$build/prng.c" -ladvapi32
	mv "$build/bcryptprimitives.dll" "$library"
	rm -r "$build"
}

use_wine() {
	install_debian wine:wine /usr/lib/wine/wine64:wine64
	export WINEPREFIX=${toolchain:?}/wine WINEDEBUG=-all LC_ALL=C.UTF-8
	# No offers to install .NET or a browser, no menu entries, and no debugger that waits after a crash.
	export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d'
	mkdir -p "$WINEPREFIX"
	(
		flock 9
		# The first program starts wine's services, which keep its streams open. They end two minutes after the last.
		{ wineserver -p120 || true; } </dev/null &>/dev/null 9>&-
		wine wineboot </dev/null &>/dev/null 9>&-
		install_process_prng
	) 9>"$toolchain/lock-wine"
}
