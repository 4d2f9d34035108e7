//! The paper's tables, with ours beside them.

use super::cells::{NOT_RUN, grouped, mark};
use super::correlation::spearman;
use super::data::{Run, Scores};

pub const BUGS: [(&str, &str); 3] = [
    ("swapped-arguments", "Arguments"),
    ("wrong-operator", "Operator"),
    ("swapped-operands", "Operands"),
];
const REAL_BUGS: [f64; 3] = [23.0, 37.0, 35.0];
/// Table 4: each setting, as the study's rows name it, and the paper's choice.
const TUNED: [(&str, &str); 7] = [
    ("embedding_size", "512"),
    ("encoder_layers", "2"),
    ("decoder_layers", "2"),
    ("units", "512"),
    ("learning_rate", "0.001"),
    ("dropout", "0.1"),
    ("vocabulary_size", "30000"),
];

pub fn hyperparameters(run: &Run) -> String {
    let row = |(setting, theirs): (&str, &str)| {
        let tried = run.scores.iter().filter_map(|line| {
            let value = line.row.strip_prefix(setting)?.strip_prefix('=')?;
            Some(format!("{value}: {}", percent(line.validation?)))
        });
        let tried = Some(Vec::from_iter(tried).join("; ")).filter(|all| !all.is_empty())?;
        Some(vec![format!("`{setting}`"), theirs.into(), tried])
    };
    let base = run.scores.iter().filter(|line| line.row == "base");
    let base = base.map(|line| vec!["None".into(), "".into(), cell(line.validation, percent)]);
    let header = "| Change | Paper's choice | Our validation accuracy, by value |\n|---|--:|---|";
    table(header, base.chain(TUNED.into_iter().filter_map(row)))
}

pub fn scores(run: &Run, bug: &str) -> String {
    let row = |line: &Scores| {
        vec![
            line.title(),
            cell(line.paper_accuracy, percent),
            accuracy(line),
            cell(run.coverage(line), |it| percent(it.covered)),
            percent(line.top_1),
            cell(line.paper_bleu, tenths),
            cell(line.bleu, tenths),
            cell(line.paper_position, tenths),
            cell(line.position, tenths),
        ]
    };
    let header = "| Row | Accuracy: paper | Ours | Covered | Top-1 | BLEU: paper | Ours | Position: paper | Ours |\n\
        |---|--:|--:|--:|--:|--:|--:|--:|--:|";
    let lines = run.scores.iter().filter(|line| line.bug == bug);
    table(header, lines.map(row))
}

pub fn order(run: &Run) -> String {
    let correlation = |lines: &[Scores], bug: &str, last: u32| {
        let is_counted = |line: &&Scores| line.bug == bug && line.experiment() <= Some(last);
        let both = |line: &Scores| Some([line.paper_accuracy?, line.in_beam]);
        let pairs = Vec::from_iter(lines.iter().filter(is_counted).filter_map(both));
        Some(format!("{:.2} ({} rows)", spearman(&pairs)?, pairs.len()))
    };
    let row = |(bug, title): (&str, &str)| {
        Some(vec![
            title.into(),
            correlation(&run.scores, bug, 13)?,
            correlation(&run.scores, bug, 21)?,
            correlation(&run.real_bugs, bug, 21).unwrap_or_default(),
        ])
    };
    let header = "| Bug | E1 to E13 | All rows | All rows, on real bugs |\n|---|--:|--:|--:|";
    table(header, BUGS.into_iter().filter_map(row))
}

pub fn full_size(small: &Run, full: &Run) -> String {
    let row = |name: &str| {
        let is_it = |line: &&Scores| line.bug == BUGS[0].0 && line.row == name;
        let reduced = small.scores.iter().find(is_it)?;
        let theirs = cell(reduced.paper_accuracy, percent);
        let mut row = vec![reduced.title(), theirs, accuracy(reduced)];
        row.extend(match full.scores.iter().find(is_it) {
            None => [NOT_RUN, "", "", ""].map(String::from),
            Some(line) => [
                accuracy(line),
                cell(full.coverage(line), |it| percent(it.covered)),
                cell(full.coverage(line), |it| grouped(it.tokens)),
                cell(full.real_bugs.iter().find(is_it), |it| {
                    fixed(it, REAL_BUGS[0])
                }),
            ],
        });
        Some(row)
    };
    let header = "| Row | Paper | Ours, `small` | Ours, `reptory` | Covered | Vocabulary | Real bugs, of 23 |\n\
        |---|--:|--:|--:|--:|--:|--:|";
    let rows = ["E1", "E2", "E10", "E11"];
    table(header, rows.into_iter().filter_map(row))
}

pub fn paired(run: &Run, questions: &[&str]) -> String {
    let asked = (run.paired.iter()).filter(|line| questions.contains(&&*line.question));
    by_bug(
        "Row, and what it is tested against",
        asked.map(|line| {
            let title = format!("{} against {}", line.model, line.against_model);
            let sign = match &*line.result {
                "better" => " ▲",
                "worse" => " ▼",
                _ => "",
            };
            // Adding zero drops the sign of a difference that rounds to none.
            let points = (1000.0 * line.difference).round() / 10.0 + 0.0;
            (title, &*line.bug, format!("{points:+.1}{sign}"))
        }),
    )
}

pub fn targets(run: &Run) -> String {
    by_bug(
        "Target",
        run.targets.iter().map(|line| {
            let kind = if line.patchable { "patch" } else { "hint" };
            let (ours, theirs) = (line.edit_distance, line.paper_edit_distance);
            let (far, usefulness) = (mark(ours, theirs), line.paper_usefulness);
            let cell = format!("{ours:.1}{far} ({theirs:.1}); {usefulness:.1}");
            (
                format!("{}, a {kind}", line.representation),
                &*line.bug,
                cell,
            )
        }),
    )
}

pub fn real_bugs(run: &Run) -> String {
    by_bug(
        "Row",
        run.real_bugs.iter().filter_map(|line| {
            let bugs = REAL_BUGS[BUGS.iter().position(|bug| bug.0 == line.bug)?];
            // What these read and write is chosen for each bug.
            let title = match line.experiment() {
                Some(15 | 16 | 19..) => line.row.clone(),
                _ => line.title(),
            };
            Some((title, &*line.bug, fixed(line, bugs)))
        }),
    )
}

/// A column for each bug, and a row for each title, in the order of their first cells.
fn by_bug<'a>(corner: &str, cells: impl Iterator<Item = (String, &'a str, String)>) -> String {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for (title, bug, cell) in cells {
        let at = rows.iter().position(|row| row[0] == title);
        let at = at.unwrap_or_else(|| {
            rows.push(vec![title, "".into(), "".into(), "".into()]);
            rows.len() - 1
        });
        if let Some(column) = BUGS.iter().position(|known| known.0 == bug) {
            rows[at][1 + column] = cell;
        }
    }
    let titles = BUGS.map(|bug| bug.1).join(" | ");
    table(&format!("| {corner} | {titles} |\n|---|--:|--:|--:|"), rows)
}

fn table(header: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("\n| {} |", cells.join(" | "));
    match String::from_iter(rows.into_iter().map(line)) {
        rows if rows.is_empty() => format!("Ours: {NOT_RUN}."),
        rows => header.to_owned() + &rows,
    }
}

fn accuracy(line: &Scores) -> String {
    let far = line.paper_accuracy.map(|theirs| mark(line.in_beam, theirs));
    percent(line.in_beam) + far.unwrap_or_default()
}

/// How many of the real bugs are fixed, and in parentheses by the paper.
fn fixed(line: &Scores, bugs: f64) -> String {
    let theirs = |share: f64| format!(" ({})", grouped(share * bugs));
    grouped(line.in_beam * bugs) + &cell(line.paper_accuracy, theirs)
}

fn cell<T>(value: Option<T>, show: impl Fn(T) -> String) -> String {
    value.map(show).unwrap_or_default()
}

fn percent(share: f64) -> String {
    tenths(100.0 * share)
}

fn tenths(value: f64) -> String {
    format!("{value:.1}")
}
