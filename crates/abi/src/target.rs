//! The systems that executables are built for.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Windows,
    MacOs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    X64,
    Arm64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    LinuxX64,
    LinuxArm64,
    WindowsX64,
    MacOsArm64,
    MacOsX64,
}

impl Target {
    pub const ALL: [Target; 5] =
        [Target::LinuxX64, Target::LinuxArm64, Target::WindowsX64, Target::MacOsArm64, Target::MacOsX64];

    /// The one that this code runs on.
    pub const HOST: Option<Target> = cfg_select! {
        any(target_endian = "big", not(target_pointer_width = "64")) => None,
        all(target_os = "linux", target_arch = "x86_64") => Some(Target::LinuxX64),
        all(target_os = "linux", target_arch = "aarch64") => Some(Target::LinuxArm64),
        all(target_os = "windows", target_arch = "x86_64") => Some(Target::WindowsX64),
        all(target_os = "macos", target_arch = "aarch64") => Some(Target::MacOsArm64),
        all(target_os = "macos", target_arch = "x86_64") => Some(Target::MacOsX64),
        _ => None,
    };

    pub fn name(self) -> &'static str {
        match self {
            Target::LinuxX64 => "linux-x64",
            Target::LinuxArm64 => "linux-arm64",
            Target::WindowsX64 => "windows-x64",
            Target::MacOsArm64 => "macos-arm64",
            Target::MacOsX64 => "macos-x64",
        }
    }

    pub fn named(name: &str) -> Option<Target> {
        Target::ALL.into_iter().find(|target| target.name() == name)
    }

    pub fn system(self) -> System {
        match self {
            Target::LinuxX64 | Target::LinuxArm64 => System::Linux,
            Target::WindowsX64 => System::Windows,
            Target::MacOsArm64 | Target::MacOsX64 => System::MacOs,
        }
    }

    pub fn architecture(self) -> Architecture {
        match self {
            Target::LinuxX64 | Target::WindowsX64 | Target::MacOsX64 => Architecture::X64,
            Target::LinuxArm64 | Target::MacOsArm64 => Architecture::Arm64,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
