//! The instruction set that code is made for, and Cranelift's settings.

use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable, Flags};
use strict_runtime::native::{Architecture, IS_SUPPORTED, System, Target};

use crate::{Processor, Unsupported};

/// What all code for x86-64 may use.
const X64_FEATURES: [&str; 3] = ["has_sse3", "has_ssse3", "has_sse41"];

/// Cranelift's optimiser and its better allocator of registers take more than linear time, which shows from here on.
const MOST_BLOCKS_TO_OPTIMISE: usize = 8_000;
const MOST_INSTRUCTIONS_TO_OPTIMISE: usize = 30_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// For code that takes far longer to compile than it will ever run.
    Quick,
    Thorough,
}

pub(crate) struct Isa {
    pub architecture: Architecture,
    /// That of `extern "C"`. Calls within an image follow the same conventions on every system.
    pub runtime_convention: CallConv,
    thorough: OwnedTargetIsa,
    quick: OwnedTargetIsa,
}

impl Isa {
    pub fn new(processor: Processor) -> Result<Isa, Unsupported> {
        let features = features(processor).filter(|_| IS_SUPPORTED).ok_or(Unsupported::Computer)?;
        let architecture = architecture(processor);
        let name = match architecture {
            Architecture::X64 => "x86_64",
            Architecture::Arm64 => "aarch64",
        };
        let mut isa = isa::lookup_by_name(name).expect("Cranelift is built with both back ends");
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
        Ok(Isa {
            architecture,
            runtime_convention: runtime_convention(processor),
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

fn architecture(processor: Processor) -> Architecture {
    match processor {
        Processor::Any(target) => target.architecture(),
        Processor::This if cfg!(target_arch = "x86_64") => Architecture::X64,
        Processor::This => Architecture::Arm64,
    }
}

fn runtime_convention(processor: Processor) -> CallConv {
    let target = match processor {
        Processor::Any(target) => Some(target),
        Processor::This => Target::HOST,
    };
    match (target.map(Target::system), architecture(processor)) {
        (Some(System::Windows), Architecture::X64) => CallConv::WindowsFastcall,
        (Some(System::MacOs), Architecture::Arm64) => CallConv::AppleAarch64,
        _ => CallConv::SystemV,
    }
}

/// Gives nothing if this processor is too old.
pub(crate) fn features(processor: Processor) -> Option<Vec<&'static str>> {
    match (processor, architecture(processor)) {
        #[cfg(target_arch = "x86_64")]
        (Processor::This, _) => features_of_this_processor(),
        (_, Architecture::X64) => Some(X64_FEATURES.into()),
        (_, Architecture::Arm64) => Some(Vec::new()),
    }
}

#[cfg(target_arch = "x86_64")]
fn features_of_this_processor() -> Option<Vec<&'static str>> {
    use std::arch::is_x86_feature_detected as has;
    let newer = [
        ("has_sse42", has!("sse4.2")),
        ("has_avx", has!("avx")),
        ("has_bmi1", has!("bmi1")),
        ("has_bmi2", has!("bmi2")),
    ];
    let present = newer.into_iter().filter_map(|(feature, is_there)| is_there.then_some(feature));
    has!("sse4.1").then(|| X64_FEATURES.into_iter().chain(present).collect())
}
