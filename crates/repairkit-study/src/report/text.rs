//! Tables for a terminal.

use super::table::{Table, Unit, legend};
use super::{Report, Section};

/// Where notes are wrapped.
const WIDTH: usize = 100;

pub fn render(report: &Report, sections: &[Section]) -> String {
    let about = &report.about;
    let mut lines = wrap(&format!("{}. {}", about.title, about.description));
    lines.extend(wrap(&about.summary));
    for failure in &about.failed {
        lines.extend(wrap(&format!("{} failed: {}", failure.row, failure.error)));
    }
    for &section in sections {
        let tables = report.tables(section);
        for table in &tables {
            let heading = format!("{}: {}", section.title(), table.title());
            lines.push(String::new());
            lines.push(match table.caption.as_str() {
                "" => heading,
                caption => format!("{heading}, {caption}"),
            });
            lines.extend(grid(table));
            let footnotes = table.footnotes().into_iter();
            lines
                .extend(footnotes.flat_map(|note| wrap(&format!("({}) {}", note.mark, note.text))));
            lines.extend(table.notes.iter().flat_map(|note| wrap(note)));
        }
        lines.extend((!tables.is_empty()).then(String::new));
        for (title, meaning) in legend(&tables) {
            lines.extend(wrap(&format!("{title}: {meaning}.")));
        }
    }
    // Names come from study files and file names, and a terminal would obey their control characters.
    let visible = |line: &String| line.replace(char::is_control, "\u{fffd}") + "\n";
    lines.iter().map(visible).collect()
}

fn grid(table: &Table) -> Vec<String> {
    let mut lines = vec![String::new(); table.lines.len() + 2];
    let mut add = |heading: [&str; 2], cells: Vec<String>, is_left: bool| {
        let cells = || heading.into_iter().chain(cells.iter().map(String::as_str));
        let width = cells().map(|cell| cell.chars().count()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells()).filter(|_| width > 0) {
            *line += &match is_left {
                true => format!("{cell:<width$}  "),
                false => format!("{cell:>width$}  "),
            };
        }
    };
    for column in table.shown_columns() {
        let shown: Vec<_> = table.lines.iter().map(|line| line.show(&column)).collect();
        let marks = |marks: &str| match marks {
            "" => String::new(),
            marks => format!("({marks}) "),
        };
        let cells = shown.iter().map(|cell| marks(&cell.marks) + &cell.text);
        // Headings take two lines, so that a table fits more terminals.
        let heading = column.heading();
        let halves = heading.split_once(' ').unwrap_or(("", &heading));
        add(halves.into(), cells.collect(), column.unit == Unit::Text);
        if Some(column) == table.headline {
            let intervals = shown.iter().map(|interval| interval.interval.as_ref());
            let intervals =
                intervals.map(|interval| interval.map(|[low, high]| format!("[{low}, {high}]")));
            let intervals = intervals.map(Option::unwrap_or_default);
            add(["", ""], intervals.collect(), true);
        }
    }
    let lines = lines.iter().map(|line| line.trim_end().to_owned());
    lines.filter(|line| !line.is_empty()).collect()
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            Some(_) => lines.push(format!("  {word}")),
            None => lines.push(word.into()),
        }
    }
    lines
}
