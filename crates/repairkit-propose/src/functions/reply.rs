//! From the functions in a reply to a patch.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::{iter, mem};

use repairkit_core::{FrontEnd, Node, ParsedFile, Role, SourceFile, Span};
use repairkit_patch::Patch;
use strsim::sorensen_dice;

use super::FunctionRequest;
use super::parts::{self, function_name};
use crate::request::adds_control;
use crate::{Filter, Fingerprint, Mask};

/// Methods parse only within a class or an object.
const WRAPPERS: [[&str; 2]; 3] = [["", ""], ["class Reply {\n", "\n}"], ["({\n", "\n})"]];
/// Code without a name stands for a statement only if they have this share of their letter pairs in common.
const SIMILAR: f64 = 0.5;
const MOST_LINES_ABOVE: usize = 40;
const DECLARATIONS: [&str; 4] = ["const", "let", "var", "import"];

/// What a reply does to one file.
#[derive(Default)]
struct Changes {
    /// A model may quote the old code too, so the last version that differs counts.
    replaced: BTreeMap<Span, String>,
    /// Helpers, constants and imports.
    added: Vec<String>,
}

struct Block {
    /// The prose since the block before.
    heading: String,
    code: String,
}

type Files<'a> = BTreeMap<&'a Path, (&'a ParsedFile, Changes)>;

impl FunctionRequest {
    /// The patch that a reply describes, or none if it changes no function of the request. The
    /// error tells a model why its code cannot be used.
    pub fn patch<'a>(
        &self,
        reply: &str,
        mask: &Mask,
        front_end: impl Fn(&Path) -> Option<&'a dyn FrontEnd>,
    ) -> Result<Option<Patch>, String> {
        let sources: String = self
            .functions
            .iter()
            .map(|function| function.file.source().text())
            .collect();
        let blocks = code_blocks(&mask.restore(reply, &sources));
        let requests = Vec::from_iter(blocks.iter().map(|block| self.named_first(block)));
        let (mut files, mut syntax_error) = (Files::new(), None);
        for (Block { code: block, .. }, request) in blocks.iter().zip(&requests) {
            // The file whose functions are most like the block gives the dialect, and takes what is new.
            let Some(nearest) =
                most_like(block, &request.functions, |function| function.text.clone())
            else {
                break;
            };
            let Some(language) = front_end(nearest.file.path()) else {
                continue;
            };
            match pieces(block, nearest.file.path(), language) {
                Ok(pieces) => {
                    for (piece, parsed) in pieces {
                        request.read(piece, &parsed, &nearest.file, &mut files);
                    }
                }
                Err(cause) if sorensen_dice(block, &nearest.text) >= SIMILAR => {
                    syntax_error = Some(cause)
                }
                Err(_) => {}
            }
        }
        let mut places = Vec::new();
        for (file, changes) in files.values() {
            let Some(front_end) = front_end(file.path()) else {
                continue;
            };
            let own = changes.places(file, front_end);
            let Some(patch) = Patch::combine(&own).map_err(|error| error.to_string())? else {
                continue;
            };
            let is_usable = !adds_control(file, &patch.edit().replacement)
                && Filter::new(file, front_end).allows(patch.edit());
            match Fingerprint::after(file, patch.edit(), front_end).filter(|_| is_usable) {
                Some(code) if code == Fingerprint::of(file) => {}
                Some(_) => places.extend(own),
                None => syntax_error = Some("its file no longer parses with it".into()),
            }
        }
        match syntax_error.filter(|_| places.is_empty()) {
            Some(cause) => Err(format!("The code is not complete and valid: {cause}")),
            None => Patch::combine(&places).map_err(|error| error.to_string()),
        }
    }

    /// Only the path beside a block tells apart functions that two files have alike.
    fn named_first(&self, block: &Block) -> Self {
        let label = [
            &block.heading,
            block.code.lines().next().unwrap_or_default(),
        ]
        .concat();
        let mut request = self.clone();
        (request.functions).sort_by_key(|function| {
            Reverse(
                label
                    .rfind(&function.path)
                    .map(|at| (at + function.path.len(), function.path.len())),
            )
        });
        request
    }

    /// Notes what the parts of a block replace or add.
    fn read<'s>(
        &'s self,
        block: &str,
        parsed: &ParsedFile,
        nearest: &'s ParsedFile,
        files: &mut Files<'s>,
    ) {
        let parts = parts::of(parsed.root(), usize::MAX);
        let targets: Vec<_> = parts.iter().map(|part| self.target(*part)).collect();
        // A statement may come back as several, such as a guard and itself.
        let mut found = targets.iter().flatten();
        let is_all_new = parts.iter().all(|part| is_new(*part, nearest));
        let only =
            (found.next().copied()).or_else(|| self.statement_like(block).filter(|_| !is_all_new));
        let is_alone = |old: &Node| {
            function_name(*old).is_none() && found.all(|other| other.span() == old.span())
        };
        if let Some(old) = only.filter(is_alone) {
            let found = indentation(block.trim_start_matches('\n'));
            return Changes::of(old.file(), files).replace(old, block.trim(), found);
        }
        for (part, target) in parts.into_iter().zip(targets) {
            let lines = parts::lines(part).1;
            match target {
                Some(old) => {
                    Changes::of(old.file(), files).replace(old, &part.text(), indentation(lines))
                }
                None if is_new(part, nearest) => {
                    Changes::of(nearest, files).added.push(lines.into())
                }
                None => {}
            }
        }
    }

    /// What a part of a reply is a new version of.
    fn target(&self, part: Node) -> Option<Node<'_>> {
        let (code, name) = (part.text(), function_name(part));
        if name.is_none() {
            let module = |node: Node| Some(node.text().rsplit_once(" from ")?.1.to_owned());
            let is_same_import = |old| module(part).is_some() && module(part) == module(old);
            return (self.statement_like(&code))
                .filter(|old| !is_new(part, old.file()) || is_same_import(*old));
        }
        let namesakes = self
            .shown()
            .flat_map(Node::subtree)
            .filter(|node| function_name(*node) == name);
        most_like(&code, namesakes, |node| node.text().into())
    }

    fn statement_like(&self, code: &str) -> Option<Node<'_>> {
        let statements = self.shown().filter(|node| function_name(*node).is_none());
        most_like(code, statements, |node| node.text().into())
            .filter(|node| sorensen_dice(code, &node.text()) >= SIMILAR)
    }

    fn shown(&self) -> impl Iterator<Item = Node<'_>> {
        (self.functions.iter()).filter_map(|function| function.file.node(function.node))
    }
}

impl Changes {
    fn of<'s, 'f>(file: &'s ParsedFile, files: &'f mut Files<'s>) -> &'f mut Self {
        &mut files
            .entry(file.path())
            .or_insert((file, Self::default()))
            .1
    }

    /// `code` stood in a line with the indentation `found`.
    fn replace(&mut self, old: Node, code: &str, found: &str) {
        let wanted = indentation_at(old.file().source(), old.span().start);
        // Trimming a reply takes the indentation from its first line alone.
        let is_in_place = found.is_empty()
            && code
                .lines()
                .last()
                .is_some_and(|last| indentation(last) == wanted);
        let found = if is_in_place { wanted } else { found };
        let text = old.text();
        let code = reindented(
            code,
            [found, wanted],
            step(code, found).zip(step(&text, wanted)),
        );
        if !text.split_whitespace().eq(code.split_whitespace()) {
            self.replaced.insert(old.span(), code.trim_start().into());
        }
    }

    fn places(&self, file: &ParsedFile, front_end: &dyn FrontEnd) -> Vec<Patch> {
        let (source, mut text) = (file.source(), file.source().text().to_owned());
        let mut limit = u32::MAX;
        for (span, code) in self.replaced.iter().rev() {
            if span.end <= limit {
                text.replace_range(span.range(), code);
                limit = span.start;
            }
        }
        let mut places = Patch::between(source, &text, str::trim_end);
        let Some(first) = self.replaced.keys().next() else {
            return places;
        };
        let filter = Filter::new(file, front_end);
        for code in &self.added {
            // An import goes beside the others, and a declaration after the first function that changed.
            let is_package = |node: &Node| {
                node.tokens()
                    .next()
                    .is_some_and(|token| token.text == "package")
            };
            let top = file
                .root()
                .children()
                .find(|node| !is_package(node))
                .map_or(0, |node| node.span().start);
            let after = |span: Span| {
                let indents = [indentation(code), indentation_at(source, span.start)];
                let line = source.position(span.end).line + 1;
                (line, format!("\n{}", reindented(code, indents, None)))
            };
            // What cannot stand in a class or an object goes after the statement that holds it.
            let around = file.covering(*first).upwards();
            let spots = match code.trim_start().starts_with("import ") {
                true => vec![(source.position(top).line, code.trim_start().into())],
                false => {
                    Vec::from_iter(iter::once(*first).chain(around.map(Node::span)).map(after))
                }
            };
            let edit = (spots.iter())
                .filter_map(|(line, code)| source.replace_lines(*line..*line, code).ok())
                .find(|edit| filter.allows(edit));
            places.extend(edit.and_then(|edit| Patch::new(source, edit).ok()));
        }
        places
    }
}

/// A reply's code blocks after its reasoning, or all of it if it has none.
fn code_blocks(reply: &str) -> Vec<Block> {
    let answer = reply.split_once("</think>").filter(|(thoughts, _)| {
        thoughts.trim_start().starts_with("<think>") || !thoughts.contains("<think>")
    });
    let answer = answer.map_or(reply, |(_, answer)| answer);
    let (mut blocks, mut heading, mut fence) = (Vec::<Block>::new(), String::new(), None);
    for line in answer.lines() {
        let marks = line.trim().len() - line.trim().trim_start_matches('`').len();
        match (fence, blocks.last_mut()) {
            (Some(opening), _) if marks >= opening && marks == line.trim().len() => fence = None,
            (Some(_), Some(block)) => block.code.extend([line, "\n"]),
            _ if marks >= 3 => {
                fence = Some(marks);
                let (heading, code) = (mem::take(&mut heading) + line, String::new());
                blocks.push(Block { heading, code });
            }
            _ => heading.extend([line, "\n"]),
        }
    }
    if blocks.is_empty() {
        let (heading, code) = (String::new(), answer.into());
        blocks.push(Block { heading, code });
    }
    blocks
}

/// A block, parsed whole or else in two: methods do not parse together with the imports above them.
fn pieces<'b>(
    block: &'b str,
    path: &Path,
    front_end: &dyn FrontEnd,
) -> Result<Vec<(&'b str, ParsedFile)>, String> {
    let piece = |code| parse(code, path, front_end).map(|parsed| (code, parsed));
    piece(block).map(|whole| vec![whole]).or_else(|cause| {
        let ends = block.match_indices('\n').take(MOST_LINES_ABOVE);
        ends.map(|(end, _)| block.split_at(end + 1))
            .find_map(|(head, tail)| Some(vec![piece(head).ok()?, piece(tail).ok()?]))
            .ok_or(cause)
    })
}

fn parse(block: &str, path: &Path, front_end: &dyn FrontEnd) -> Result<ParsedFile, String> {
    let wrapped = |[before, after]: [&str; 2]| {
        let source = SourceFile::new(path, [before, block, after].concat())
            .map_err(|cause| cause.to_string())?;
        let parsed = front_end.parse(source).map_err(|cause| cause.to_string())?;
        let is_sound = !parsed.root().subtree().any(|node| node.has(Role::ERROR));
        is_sound
            .then_some(parsed)
            .ok_or("it has a syntax error".to_owned())
    };
    let bare = wrapped(WRAPPERS[0]);
    bare.or_else(|cause| {
        WRAPPERS[1..]
            .iter()
            .find_map(|wrapper| wrapped(*wrapper).ok())
            .ok_or(cause)
    })
}

/// Whether a part declares something that a file lacks. Any other, such as an example of a call, is no part of the fix.
fn is_new(part: Node, file: &ParsedFile) -> bool {
    let keyword = part.tokens().next().map_or("", |token| token.text);
    let declared = part
        .subtree()
        .find(|node| node.has(Role::NAME))
        .map(Node::text);
    let is_known = match declared.filter(|_| keyword != "import") {
        Some(name) => file
            .root()
            .subtree()
            .any(|node| node.has(Role::NAME) && node.text() == name),
        None => file.source().text().contains(&*part.text()),
    };
    (part.has(Role::FUNCTION | Role::FIELD) || DECLARATIONS.contains(&keyword)) && !is_known
}

/// The first of those that are most alike.
fn most_like<T>(
    code: &str,
    items: impl IntoIterator<Item = T>,
    text: impl Fn(&T) -> String,
) -> Option<T> {
    let scored = items
        .into_iter()
        .map(|item| (sorensen_dice(code, &text(&item)), item));
    scored
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, item)| item)
}

/// Moves lines from one indentation to another. A model's own `steps` become the file's, or every line would differ.
fn reindented(code: &str, [from, to]: [&str; 2], steps: Option<(&str, &str)>) -> String {
    let shift = |line: &str| match line
        .strip_prefix(from)
        .filter(|rest| !rest.trim().is_empty())
    {
        Some(rest) => {
            let (depth, code) = rest.split_at(indentation(rest).len());
            let depth = steps.map_or(depth.into(), |(own, wanted)| depth.replace(own, wanted));
            [to, &depth, code].concat()
        }
        None => line.into(),
    };
    Vec::from_iter(code.lines().map(shift)).join("\n")
}

/// How much deeper than `base` the first line is that is deeper.
fn step<'a>(code: &'a str, base: &str) -> Option<&'a str> {
    let filled = code.lines().filter(|line| !line.trim().is_empty());
    filled
        .filter_map(|line| indentation(line).strip_prefix(base))
        .find(|step| !step.is_empty())
}

fn indentation_at(source: &SourceFile, offset: u32) -> &str {
    let line = source
        .line_span(source.position(offset).line)
        .unwrap_or_default();
    indentation(&source.text()[line.range()])
}

pub(crate) fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
