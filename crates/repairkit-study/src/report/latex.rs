//! Tables for a paper.

use super::Report;
use super::table::{Column, Line, Table, Unit, legend};

pub fn render(report: &Report) -> String {
    let head = r"% Needs \usepackage{booktabs,graphicx}.".to_owned();
    let floats = report.tables.iter().map(float);
    Vec::from_iter([head].into_iter().chain(floats)).join("\n")
}

pub fn float(table: &Table) -> String {
    let columns = table.shown_columns();
    let alignments: String = (columns.iter())
        .map(|column| if column.unit == Unit::Text { 'l' } else { 'r' })
        .collect();
    let row = |cell: &dyn Fn(&Column) -> String| {
        columns.iter().map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n"
    };
    let headings = row(&|column| {
        let heading = escape(&column.heading());
        format!(r"\shortstack{{\strut {}}}", heading.replacen(' ', r"\\", 1))
    });
    let body = |is_baseline| -> String {
        let lines = table.lines.iter();
        let lines = lines.filter(|line| line.is_baseline == is_baseline);
        (lines.map(|line| row(&|column| cell(table, line, column)))).collect()
    };
    let parts = [headings, body(false), body(true)];
    let tabular =
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\\midrule\n");

    let footnotes = table.footnotes().into_iter();
    let footnotes =
        footnotes.map(|note| format!(r"\textsuperscript{{{}}}{}", note.mark, escape(note.text)));
    let meanings = legend(&[table]).into_iter();
    let meanings = meanings
        .map(|(title, meaning)| format!(r"\emph{{{}}}: {}.", escape(title), escape(meaning)));
    let notes = footnotes.chain(table.notes.iter().map(|note| escape(note)));
    let notes = notes.chain(meanings).collect::<Vec<_>>().join("\n");
    let mut caption = format!("{}: {}", table.section.title(), table.title());
    if !table.caption.is_empty() {
        caption += &format!(", {}", table.caption);
    }
    let (caption, label) = (escape(&caption), table.slug());
    format!(
        r"
\begin{{table}}[htbp]
\centering\small\setlength{{\tabcolsep}}{{3pt}}\renewcommand{{\arraystretch}}{{1.1}}
\caption{{{caption}.}}\label{{tab:{label}}}\smallskip
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{alignments}}}
\toprule
{tabular}\bottomrule
\end{{tabular}}}}
\par\smallskip\raggedright\scriptsize
{notes}
\end{{table}}
"
    )
}

fn cell(table: &Table, line: &Line, column: &Column) -> String {
    let shown = line.show(column);
    let mut text = escape(&shown.text);
    if !shown.marks.is_empty() {
        text.insert_str(0, &format!(r"\textsuperscript{{{}}}", shown.marks));
    }
    if let Some([low, high]) = shown.interval.filter(|_| Some(*column) == table.headline) {
        text += &format!(r" {{\scriptsize[{low}, {high}]}}");
    }
    text
}

fn escape(text: &str) -> String {
    let escape = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{character}"),
        // The end of the line before would take these as its arguments, and hyphens would join.
        '[' | '*' => format!("{{{character}}}"),
        '-' if text.contains("--") => "-{}".into(),
        '\\' => r"\textbackslash{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '→' => r"$\rightarrow$".into(),
        _ if character.is_control() => " ".into(),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}
