//! A report as one screen of a terminal, which the next one replaces.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use terminal_size::{Height, Width, terminal_size};

use super::{CLEAR_LINE, FAINT, Palette, Printable, Stream, print};

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";
const TAB_COLUMNS: usize = 8;

/// The report's first lines, as many as fit, then its summary. The cursor stays on the last line.
pub fn fitted(report: &str, folder: &Path) -> String {
    let (Width(columns), Height(rows)) = terminal_size().unwrap_or((Width(80), Height(24)));
    let rows_of = |line: &str| width(line).div_ceil(columns.max(1).into()).max(1);
    let palette = Palette::of(Stream::Output);
    let footer = format!("Watching {} for changes. Ctrl+C stops.", Printable(&folder.to_string_lossy()));
    let mut lines: Vec<&str> = report.lines().collect();
    let summary = lines.pop().unwrap_or_default();
    let mut room = usize::from(rows).saturating_sub(rows_of(summary) + rows_of(&footer) + 2);
    let fits = |line: &&&str| room.checked_sub(rows_of(line)).map(|left| room = left).is_some();
    let shown = lines.iter().take_while(fits).count();
    let mut screen = CLEAR_SCREEN.to_owned();
    screen.extend(lines[..shown].iter().flat_map(|line| [line, "\n"]));
    if shown < lines.len() {
        let rest = format!("... {} more lines; `strict test` shows all", lines.len() - shown);
        screen += &format!("{}\n", palette.paint(FAINT, rest));
    }
    screen + &format!("{summary}\n\n{}", palette.paint(FAINT, footer))
}

/// If the work takes longer than `patience`, says on the last line that the verdict above it is out of date.
pub fn showing_work_after<T>(patience: Duration, work: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            if done.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                _ = print(&format!("{CLEAR_LINE}Testing..."));
            }
        });
        work()
    })
}

/// The most columns that the line can take. Colours take none.
fn width(line: &str) -> usize {
    let mut pieces = line.split('\x1b');
    let plain = pieces.next().into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once('m')?.1)));
    let columns = |character| match character {
        '\t' => TAB_COLUMNS,
        '\u{1100}'.. => 2,
        _ => 1,
    };
    plain.flat_map(str::chars).map(columns).sum()
}
