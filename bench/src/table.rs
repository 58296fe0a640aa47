//! The rows of results with their verdicts, printed as a Markdown table.

pub struct Row {
    pub what: String,
    pub strict: String,
    pub peers: String,
    pub must: Option<Verdict>,
    pub goal: Option<Verdict>,
}

/// A figure held against its target. The unit follows the figure, as in `x Lua 5.4's time`.
pub struct Verdict(String);

impl Verdict {
    pub fn at_most(limit: f64, figure: f64, unit: &str) -> Option<Verdict> {
        Some(Verdict(format!("{}: {figure:.2}{unit} (at most {limit})", Self::word(figure <= limit))))
    }

    pub fn at_least(limit: f64, figure: f64, unit: &str) -> Option<Verdict> {
        Some(Verdict(format!("{}: {figure:.2}{unit} (at least {limit})", Self::word(figure >= limit))))
    }

    fn word(is_met: bool) -> &'static str {
        if is_met { "met" } else { "MISSED" }
    }
}

pub fn render(rows: &[Row]) -> String {
    fn shown(verdict: &Option<Verdict>) -> &str {
        verdict.as_ref().map_or("", |verdict| &verdict.0)
    }
    let mut lines = vec![["What", "Strict", "Peers", "Must", "Goal"]];
    lines.extend(rows.iter().map(|row| [&row.what, &row.strict, &row.peers, shown(&row.must), shown(&row.goal)]));
    let widths: [usize; 5] =
        std::array::from_fn(|column| lines.iter().map(|line| line[column].len()).max().unwrap_or_default());
    let rules = widths.map(|width| "-".repeat(width));
    lines.insert(1, rules.each_ref().map(String::as_str));
    let mut table = String::new();
    for line in lines {
        table.extend(line.iter().zip(widths).map(|(cell, width)| format!("| {cell:width$} ")));
        table += "|\n";
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_shows_what_was_met_and_what_was_missed() {
        let (must, goal) = (Verdict::at_most(2.0, 1.5, "x"), Verdict::at_least(3.0, 1.5, "x"));
        let row = Row { what: "Run".into(), strict: "3 ms".into(), peers: "2 ms".into(), must, goal };
        let expected = "| Run  | 3 ms   | 2 ms  | met: 1.50x (at most 2) | MISSED: 1.50x (at least 3) |";
        assert_eq!(render(&[row]).lines().last(), Some(expected));
    }
}
