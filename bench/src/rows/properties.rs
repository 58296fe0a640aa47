//! The cases that a property checks in a second, against QuickCheck.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::measure::{Timing, interleaved, run};
use crate::peers::GHC;
use crate::table::{Row, Verdict};
use crate::workbench::Workbench;

const CASES: u32 = 500_000;

pub fn measure(workbench: &Workbench) -> Result<Vec<Row>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("property");
    let (twin, objects) = (workbench.scratch().join("quickcheck"), workbench.scratch().join("haskell"));
    let mut ghc = GHC.command()?;
    ghc.args(["-O2", "-Wall", "-Werror", "-outputdir"]).arg(objects).arg("-o").arg(&twin);
    run(ghc.arg(folder.join("Twin.hs")))?;
    let mut commands = [workbench.fresh_test(&folder, "Reversal.strict"), Command::new(twin)];
    commands[0].arg("--cases");
    commands.iter_mut().for_each(|command| _ = command.arg(CASES.to_string()));
    let [strict, quickcheck] = interleaved(commands, workbench.rounds_or(5))?;
    super::ensure_fresh_passes(&strict, 1)?;
    ensure!(strict.printed.contains(&format!("{CASES} cases, 0 discarded")), "strict printed {}", strict.printed);
    let passed = format!("+++ OK, passed {CASES} tests.");
    ensure!(quickcheck.printed.starts_with(&passed), "QuickCheck printed {}", quickcheck.printed);
    let rate = |timing: &Timing| format!("{:.0} a second", f64::from(CASES) / timing.median.as_secs_f64());
    Ok(vec![Row {
        what: "Property cases: about 50 numbers reversed twice".into(),
        strict: rate(&strict),
        peers: format!("QuickCheck {}", rate(&quickcheck)),
        must: Verdict::at_least(4.0, quickcheck.ratio_to(&strict), "x QuickCheck's speed"),
        goal: Verdict::at_least(10.0, quickcheck.ratio_to(&strict), "x QuickCheck's speed"),
    }])
}
