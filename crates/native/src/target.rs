//! The processor that code is made for, and Cranelift's settings.

use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable, Flags};
use strict_runtime::native::IS_SUPPORTED;

use crate::{Processor, Unsupported};

/// That of `extern "C"`.
pub(crate) const RUNTIME_CONVENTION: CallConv = if cfg!(all(windows, target_arch = "x86_64")) {
    CallConv::WindowsFastcall
} else if cfg!(all(target_vendor = "apple", target_arch = "aarch64")) {
    CallConv::AppleAarch64
} else {
    CallConv::SystemV
};

/// Cranelift's optimiser and its better allocator of registers take more than linear time, which shows from here on.
const MOST_BLOCKS_TO_OPTIMISE: usize = 8_000;
const MOST_INSTRUCTIONS_TO_OPTIMISE: usize = 30_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// For code that takes far longer to compile than it will ever run.
    Quick,
    Thorough,
}

pub(crate) struct Target {
    thorough: OwnedTargetIsa,
    quick: OwnedTargetIsa,
}

impl Target {
    pub fn new(processor: Processor) -> Result<Target, Unsupported> {
        let features = features(processor).filter(|_| IS_SUPPORTED).ok_or(Unsupported::Computer)?;
        let mut isa = isa::lookup_by_name(std::env::consts::ARCH).map_err(|_| Unsupported::Computer)?;
        for feature in features {
            isa.enable(feature).expect("Cranelift knows the feature");
        }
        let finish = |own: &[(&str, &str)]| {
            let mut flags = settings::builder();
            for (name, value) in SETTINGS.iter().chain(own) {
                flags.set(name, value).expect("Cranelift knows the setting");
            }
            isa.finish(Flags::new(flags)).map_err(|_| Unsupported::Computer)
        };
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        Ok(Target {
            thorough: finish(&[("opt_level", "speed"), ("enable_verifier", verifies)])?,
            quick: finish(&[
                ("opt_level", "none"),
                ("regalloc_algorithm", "single_pass"),
                ("enable_verifier", "false"),
            ])?,
        })
    }

    pub fn for_function(&self, function: &Function, effort: Effort) -> &dyn TargetIsa {
        let is_huge = function.dfg.num_blocks() > MOST_BLOCKS_TO_OPTIMISE
            || function.dfg.num_insts() > MOST_INSTRUCTIONS_TO_OPTIMISE;
        if is_huge || effort == Effort::Quick { &*self.quick } else { &*self.thorough }
    }
}

const SETTINGS: &[(&str, &str)] = &[
    // The optimiser knows that values never change, and has already dealt with loads.
    ("enable_alias_analysis", "false"),
    ("enable_pinned_reg", "true"),
    ("enable_multi_ret_implicit_sret", "true"),
    ("unwind_info", "false"),
    // Windows commits a stack page by page.
    ("enable_probestack", "true"),
    ("probestack_strategy", "inline"),
];

#[cfg(target_arch = "x86_64")]
pub(crate) fn features(processor: Processor) -> Option<Vec<&'static str>> {
    use std::arch::is_x86_feature_detected as has;
    let mut features = vec!["has_sse3", "has_ssse3", "has_sse41"];
    if processor == Processor::This {
        let newer = [
            ("has_sse42", has!("sse4.2")),
            ("has_avx", has!("avx")),
            ("has_bmi1", has!("bmi1")),
            ("has_bmi2", has!("bmi2")),
        ];
        features.extend(newer.into_iter().filter_map(|(feature, is_there)| is_there.then_some(feature)));
    }
    has!("sse4.1").then_some(features)
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn features(_processor: Processor) -> Option<Vec<&'static str>> {
    Some(Vec::new())
}
