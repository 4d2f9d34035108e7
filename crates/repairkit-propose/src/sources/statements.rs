//! Statements to insert.

use repairkit_core::{Edit, Node, Role};

use super::Draft;
use super::ingredients::{Ingredient, Place, distinct};

const LONGEST: usize = 30;
const BORROWED: usize = 400;

/// A place between two statements, and the style of the code around it.
pub(super) struct Insertion<'p, 'a> {
    place: &'p Place<'a>,
    indentation: String,
    /// One level more.
    step: String,
    /// `;`, unless the file does without.
    end: &'static str,
    has_braces: bool,
}

pub(super) fn drafts(place: &Place) -> Vec<Draft> {
    let Some(insertion) = Insertion::at(place) else {
        return Vec::new();
    };
    let is_plain = |node: &Node| {
        let kind = node.kind().to_lowercase();
        ["expression", "if", "return", "throw"]
            .iter()
            .any(|start| kind.starts_with(start))
            && node.has(Role::STATEMENT)
            && node.tokens().len() <= LONGEST
            && node.text().lines().count() <= 3
    };
    let line = place.lines.start;
    let compared = |&(distance, node): &(u32, Node<'_>)| {
        let [first, last] =
            [node.span().start, node.span().end].map(|at| place.file.position(at).line);
        // A neighbour is as like the place as can be, and yet is seldom wanted again.
        let is_neighbour = last + 1 == line || first == line;
        let sides = [[first - 1, line - 1], [last + 1, line]].map(|lines| place.similarity(lines));
        (
            if is_neighbour {
                0.0
            } else {
                sides[0].max(sides[1])
            },
            distance,
            node.id(),
        )
    };
    let mut donors = Vec::from_iter(
        place
            .donors
            .iter()
            .filter(|donor| is_plain(&donor.1))
            .take(600)
            .map(compared),
    );
    let promise =
        |&(similarity, distance, _): &(f32, u32, _)| 4.0 * similarity - (distance as f32).ln_1p();
    donors.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    let borrowed = donors.into_iter().flat_map(|(similarity, distance, id)| {
        let adapted = place
            .file
            .node(id)
            .map(|node| place.adapted(distance, node));
        (adapted.into_iter().flatten()).map(move |found| Ingredient {
            similarity: Some(similarity),
            ..found
        })
    });
    let mut drafts = Vec::new();
    for statement in distinct(borrowed, BORROWED) {
        drafts.push(Draft::new(
            "statement",
            insertion.of(&statement.text),
            &statement,
        ));
    }
    let end = insertion.end;
    let variables = place
        .values()
        .iter()
        .filter(|value| value.form == "value" && value.text != "this");
    for variable in variables
        .filter(|variable| !place.scope.is_constant(&variable.text))
        .take(8)
    {
        let others = place
            .values()
            .iter()
            .filter(|other| other.text != variable.text && other.family == variable.family);
        for value in place
            .constants(&variable.family)
            .iter()
            .chain(others.take(6))
        {
            drafts.push(Draft::new(
                "assign",
                insertion.of(&format!("{} = {}{end}", variable.text, value.text)),
                value,
            ));
        }
        for operator in ["++", "--"].iter().filter(|_| variable.family == "number") {
            drafts.push(Draft::new(
                "count",
                insertion.of(&format!("{}{operator}{end}", variable.text)),
                variable,
            ));
        }
    }
    drafts.extend(
        insertion
            .exits()
            .iter()
            .map(|exit| Draft::plain("leave", insertion.of(exit))),
    );
    drafts
}

impl<'p, 'a> Insertion<'p, 'a> {
    /// `None` unless the place is empty, and in a list of statements.
    pub fn at(place: &'p Place<'a>) -> Option<Self> {
        let (file, kind) = (place.file, place.around.kind());
        let is_list = kind.to_lowercase().contains("block")
            || matches!(kind, "SwitchCase" | "SwitchStatement" | "constructor_body");
        if !place.lines.is_empty() || !is_list {
            return None;
        }
        let indentation_at = |offset: u32| {
            let line = file.slice(file.source().line_span(file.position(offset).line)?);
            Some(line[..line.len() - line.trim_start().len()].to_owned())
        };
        let (before, after) = (
            file.token_before(place.span.start)?,
            file.tokens_from(place.span.start).next()?,
        );
        let statements = place
            .donors
            .iter()
            .map(|donor| donor.1)
            .filter(|node| node.has(Role::STATEMENT));
        let step = place.around.upwards().find_map(|node| {
            let inner = node.children().find(|child| child.has(Role::STATEMENT))?;
            let (outer, inner) = (
                indentation_at(node.span().start)?,
                indentation_at(inner.span().start)?,
            );
            Some(
                inner
                    .strip_prefix(&outer)
                    .filter(|step| !step.is_empty())?
                    .to_owned(),
            )
        });
        let step = step.unwrap_or_else(|| "  ".into());
        let is_last = matches!(after.text, "}" | "case" | "default");
        let own = [
            indentation_at(after.span.start)?,
            step.repeat(usize::from(is_last)),
        ]
        .concat();
        let last_of = |start: &'static str| {
            let of_kind = statements
                .clone()
                .filter(move |node| node.kind().to_lowercase().starts_with(start));
            of_kind
                .filter_map(|node| Some(node.tokens().next_back()?.text))
                .take(9)
        };
        let is_usual = |start, token| {
            2 * last_of(start).filter(|last| *last == token).count() >= last_of(start).count()
        };
        Some(Self {
            indentation: if is_last && before.text == ";" {
                indentation_at(before.span.start)?
            } else {
                own
            },
            end: if is_usual("expression", ";") { ";" } else { "" },
            has_braces: is_usual("if", "}"),
            step,
            place,
        })
    }

    /// The edit that inserts a statement. Its further lines keep their depth below the last one.
    fn of(&self, statement: &str) -> Edit {
        let lines = Vec::from_iter(statement.lines().map(str::trim));
        let indented = lines.iter().enumerate().map(|(index, line)| {
            let is_inner = index > 0 && !line.starts_with(['}', ')']);
            [
                &*self.indentation,
                if is_inner { &*self.step } else { "" },
                line,
            ]
            .concat()
        });
        let text = Vec::from_iter(indented).join("\n");
        (self
            .place
            .file
            .source()
            .replace_lines(self.place.lines.clone(), &text))
        .unwrap_or_default()
    }

    pub fn guard(&self, condition: &str, exit: &str) -> Edit {
        self.of(&match self.has_braces {
            true => format!("if ({condition}) {{\n{exit}\n}}"),
            false => format!("if ({condition}) {exit}"),
        })
    }

    /// The statements that could leave the loop or the function from here, the likeliest first.
    pub fn exits(&self) -> Vec<String> {
        let (place, end) = (self.place, self.end);
        let Some(function) = place.around.enclosing(Role::FUNCTION) else {
            return Vec::new();
        };
        let starts = |node: Node, words: &[&str]| {
            node.has(Role::STATEMENT)
                && node
                    .tokens()
                    .next()
                    .is_some_and(|first| words.contains(&first.text))
        };
        let mut within = place
            .around
            .upwards()
            .take_while(|node| node.id() != function.id());
        let is_in_loop = within.any(|node| starts(node, &["for", "while", "do"]));
        let own = place.donors.iter().map(|donor| donor.1).filter(|node| {
            starts(*node, &["return", "throw"])
                && node
                    .enclosing(Role::FUNCTION)
                    .is_some_and(|around| around.id() == function.id())
        });
        let own = Vec::from_iter(own);
        let result = own.iter().find_map(|node| {
            node.children()
                .next()
                .filter(|_| starts(*node, &["return"]))
        });
        let written = function.child("type").map(|name| name.text());
        let family = match (&written, result) {
            (Some(written), _) => place
                .library
                .family(written.split('<').next().unwrap_or_default())
                .to_owned(),
            (_, result) => result.map_or("void".into(), |result| place.family(result)),
        };
        let mut exits = Vec::from_iter(is_in_loop.then(|| format!("continue{end}")));
        exits.extend((family == "void").then(|| format!("return{end}")));
        let is_usable = |node: &&Node<'a>| {
            node.tokens().len() <= 12
                && !node.text().contains('\n')
                && place.variables(**node).is_some_and(|all| place.sees(&all))
        };
        exits.extend(
            own.iter()
                .filter(is_usable)
                .take(3)
                .map(|node| node.text().into_owned()),
        );
        if family != "void" {
            let values = place
                .values()
                .iter()
                .filter(|value| value.form == "value" && value.family == family);
            let all = Vec::from_iter(
                place
                    .constants(&family)
                    .into_iter()
                    .chain(values.take(2).cloned()),
            );
            exits.extend(
                all.iter()
                    .map(|value| format!("return {}{end}", value.text)),
            );
        }
        exits.extend(is_in_loop.then(|| format!("break{end}")));
        let mut seen = Vec::new();
        exits.retain(|exit| {
            !seen.contains(exit) && {
                seen.push(exit.clone());
                true
            }
        });
        exits
    }
}
