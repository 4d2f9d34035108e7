//! What a patch at one place can be made of: the values in scope, and code from elsewhere in the file.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use repairkit_core::semantic::{Kind, Library, Name, Scope};
use repairkit_core::{Edit, Node, ParsedFile, Role, Site, Span, TokenKind, TokenRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::types::fits;
use crate::rules::{is_call, operator};
use crate::words::{self, PREFIX, PRIMARY, at_least};
use crate::{Evidence, Request};

/// A longer site gets no edits, since their number grows with its length.
const MOST_TOKENS: usize = 120;
const LONGEST_VALUE: usize = 12;
const MOST_VALUES: usize = 60;
/// Code is borrowed from this many lines on either side.
const REACH: u32 = 1000;
/// How many of the place's variables are tried for one of borrowed code.
const RENAMINGS: usize = 4;

/// A piece of code, and where it comes from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ingredient {
    pub text: String,
    /// `line`, `function`, `file`, `failure` or `library`.
    pub origin: &'static str,
    /// The library's pattern, or how the code was adapted.
    pub form: &'static str,
    /// In lines, to its nearest use. For an idiom, it is the rank of the value in it.
    pub distance: u32,
    pub uses: u32,
    /// The share of words that the code around it has in common with the place, if that was compared.
    pub similarity: Option<f32>,
    pub family: String,
    pub is_negated: bool,
}

/// The lines of a request, with all that is in reach of them.
pub(super) struct Place<'a> {
    pub file: &'a ParsedFile,
    pub lines: Range<u32>,
    pub span: Span,
    pub scope: Scope,
    pub library: Library,
    pub evidence: &'a Evidence,
    /// Whether every variable has a written type, and every condition is a boolean.
    pub is_typed: bool,
    pub tokens: Vec<TokenRef<'a>>,
    /// The innermost node around it.
    pub around: Node<'a>,
    /// Those that lie wholly within it, outer ones first.
    pub nodes: Vec<Node<'a>>,
    /// The file's short expressions and statements, with their distance in lines, nearest first.
    pub donors: Vec<(u32, Node<'a>)>,
    pub function: Span,
    pub function_words: Vec<&'a str>,
    values: OnceCell<Vec<Rc<Ingredient>>>,
}

impl<'a> Place<'a> {
    pub fn new(hunk: &'a Site, request: &'a Request) -> Option<Self> {
        let (file, span, around) = (hunk.file()?, hunk.span()?, hunk.node()?);
        let tokens = Vec::from_iter(hunk.tokens().filter(|all| all.len() <= MOST_TOKENS)?);
        let functions = around.upwards().filter(|node| node.has(Role::FUNCTION));
        let function = functions.take(2).last().unwrap_or(file.root());
        let lines = request.lines();
        let distance = |node: Node| {
            let line = file.position(node.span().start).line;
            let below = (line + 1).saturating_sub(lines.end);
            lines.start.saturating_sub(line).max(below)
        };
        let usable = (file.root().subtree()).filter(|node| {
            node.span().len() <= 200 && (node.has(Role::STATEMENT) || is_value(*node))
        });
        let mut donors = Vec::from_iter(usable.map(|node| (distance(node), node)));
        donors.retain(|donor| donor.0 <= REACH);
        donors.sort_by_key(|donor| donor.0);
        let inside = around
            .subtree()
            .take_while(|node| node.span().start < span.end);
        Some(Self {
            nodes: inside.filter(|node| span.contains(node.span())).collect(),
            scope: Scope::of(hunk)?,
            library: file.semantics().library(),
            is_typed: !file.semantics().has_token("==="),
            evidence: &request.evidence,
            function: function.span(),
            function_words: function.tokens().texts().take(5000).collect(),
            values: OnceCell::new(),
            file,
            lines,
            span,
            tokens,
            around,
            donors,
        })
    }

    /// The expressions on the lines that could be other ones.
    pub fn targets(&self) -> impl Iterator<Item = Node<'a>> {
        self.nodes.iter().copied().filter(|node| is_value(*node))
    }

    /// Variables, members and calls that can be evaluated here, those that are used nearest first.
    pub fn values(&self) -> &[Rc<Ingredient>] {
        self.values.get_or_init(|| {
            let is_usable = |node: &Node| {
                let is_near =
                    self.function.contains(node.span()) || node.text().starts_with("this.");
                let is_receiver_only = node.field() == "object" && !self.is_variable(*node);
                is_path(*node)
                    && node.tokens().len() <= LONGEST_VALUE
                    && is_near
                    && !is_receiver_only
            };
            let used = self.donors.iter().filter(|(_, node)| is_usable(node));
            let used =
                used.filter(|(_, node)| self.variables(*node).is_some_and(|all| self.sees(&all)));
            let mut all = Vec::from_iter(
                used.take(500)
                    .map(|&(distance, node)| (distance, node.text().into_owned(), Some(node))),
            );
            let is_visible = |name: &&Name| {
                name.kind.is_variable() && self.scope.visible(&name.text) == Some(name)
            };
            for name in self.scope.declared().iter().filter(is_visible) {
                let line = self.file.position(name.span.start).line;
                all.push((line.abs_diff(self.lines.start), name.text.clone(), None));
            }
            all.sort_by_key(|value| value.0);
            let mut uses = FxHashMap::<&str, u32>::default();
            all.iter()
                .for_each(|value| *uses.entry(&value.1).or_default() += 1);
            let first_uses = all.iter().filter_map(|(distance, text, node)| {
                Some(Rc::new(Ingredient {
                    uses: uses.remove(&**text)?,
                    origin: if *distance == 0 { "line" } else { "function" },
                    form: if node.is_some_and(is_call) {
                        "call"
                    } else {
                        "value"
                    },
                    family: node
                        .map_or_else(|| self.family_of_variable(text), |node| self.family(node)),
                    distance: *distance,
                    text: text.clone(),
                    ..Ingredient::default()
                }))
            });
            first_uses.take(MOST_VALUES).collect()
        })
    }

    fn is_variable(&self, node: Node) -> bool {
        let is_declared = || {
            self.scope
                .visible(&node.text())
                .is_some_and(|name| name.kind.is_variable())
        };
        !node.is_leaf() || is_declared()
    }

    /// The library's constants that fit a family, with the file's quotes.
    pub fn constants(&self, wanted: &str) -> Vec<Rc<Ingredient>> {
        let all = self.idioms(|_, gives| fits(wanted, gives));
        let constant = |(_, gives, form): (_, &str, &'static str)| {
            Rc::new(Ingredient {
                text: self.quoted_alike(form),
                origin: "library",
                family: gives.into(),
                form,
                ..Ingredient::default()
            })
        };
        all.filter(|idiom| !idiom.2.contains('$'))
            .map(constant)
            .collect()
    }

    /// The library's idioms with a value in them, where `accepts` takes the family of their result.
    /// A second hole gets each of `others` values.
    pub fn applied(
        &self,
        value: &Ingredient,
        others: usize,
        accepts: impl Fn(&str) -> bool,
    ) -> Vec<Ingredient> {
        let mut all = Vec::new();
        let idioms = self.idioms(|takes, gives| fits(takes, &value.family) && accepts(gives));
        for (takes, gives, form) in idioms.filter(|idiom| idiom.2.contains('$')) {
            let is_alike = form.contains(" #")
                || form.starts_with("# -")
                || matches!(takes, "string" | "number");
            let fitting = (self.values().iter())
                .filter(|other| {
                    other.text != value.text && (!is_alike || fits(&value.family, &other.family))
                })
                .filter(|other| takes != "number" || fits(takes, &other.family));
            let seconds = match form.contains('#') {
                true => Vec::from_iter(fitting.take(others).map(|other| &*other.text)),
                false => vec![""],
            };
            all.extend((0..).zip(seconds).map(|(rank, second)| Ingredient {
                text: fill(&self.quoted_alike(form), &value.text, second),
                origin: if takes == value.family {
                    "typed"
                } else {
                    "library"
                },
                distance: value.distance + rank,
                family: gives.into(),
                form,
                ..value.clone()
            }));
        }
        all
    }

    fn idioms(
        &self,
        accepts: impl Fn(&str, &str) -> bool,
    ) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
        let rows = self
            .library
            .idioms
            .iter()
            .filter(move |row| accepts(row.0, row.1));
        rows.flat_map(|&(takes, gives, all)| {
            all.split(';').map(move |form| (takes, gives, form.trim()))
        })
    }

    /// Code with single quotes, in those that the file prefers.
    pub fn quoted_alike(&self, code: &str) -> String {
        struct PrefersDouble(bool);
        let prefers = |file: &ParsedFile| {
            let strings = file
                .root()
                .tokens()
                .filter(|token| token.kind == TokenKind::String);
            let votes = strings.map(|token| if token.text.starts_with('"') { 1 } else { -1 });
            PrefersDouble(votes.sum::<i32>() > 0)
        };
        match code.contains('\'') && (self.is_typed || self.file.memo(prefers).0) {
            true => code.replace('\'', "\""),
            false => code.into(),
        }
    }

    /// The local variables that some code reads and does not declare. `None` if it needs another name that is out of reach.
    pub fn variables(&self, donor: Node<'a>) -> Option<Vec<&'a str>> {
        let mut all = Vec::new();
        for node in donor
            .subtree()
            .filter(|node| node.is_leaf() && node.is_use())
        {
            let text = node.tokens().next()?.text;
            let around = self
                .scope
                .named(text)
                .filter(|name| name.reach.contains(node.span()));
            match around.min_by_key(|name| name.reach.len()) {
                Some(name) if donor.span().contains(name.span) => {}
                Some(name) if matches!(name.kind, Kind::Local | Kind::Parameter | Kind::Field) => {
                    all.extend((!all.contains(&text)).then_some(text));
                }
                Some(_) => _ = self.scope.visible(text)?,
                None => {}
            }
        }
        Some(all)
    }

    pub fn sees(&self, variables: &[&str]) -> bool {
        variables
            .iter()
            .all(|name| self.scope.visible(name).is_some())
    }

    /// Borrowed code as it could stand here: unchanged, and with a variable or two renamed.
    pub fn adapted(&self, distance: u32, donor: Node<'a>) -> Vec<Ingredient> {
        let Some(variables) = self.variables(donor) else {
            return Vec::new();
        };
        let own = Scope::at(self.file, donor.span());
        let stand_ins = |name: &'a str, count: usize| {
            let family = own
                .type_of(name)
                .map_or("", |written| self.library.family(written));
            let is_same = |value: &&Rc<Ingredient>| {
                family.is_empty() || value.family.is_empty() || family == value.family
            };
            let is_new = |value: &&Rc<Ingredient>| {
                value.form == "value" && !variables.contains(&&*value.text)
            };
            let fitting = self.values().iter().filter(is_same).filter(is_new);
            Vec::from_iter(fitting.take(count).map(|value| (name, &*value.text)))
        };
        let foreign = Vec::from_iter(variables.iter().copied().filter(|name| !self.sees(&[name])));
        let mut ways: Vec<(&str, Vec<_>)> = Vec::new();
        match foreign[..] {
            [] => {
                ways.push(("as-is", Vec::new()));
                let count = if distance <= 3 { RENAMINGS } else { 2 };
                let others = variables
                    .iter()
                    .take(3)
                    .flat_map(|name| stand_ins(name, count));
                ways.extend(others.map(|pair| ("varied", vec![pair])));
            }
            [name] => ways.extend(
                stand_ins(name, RENAMINGS)
                    .into_iter()
                    .map(|pair| ("renamed", vec![pair])),
            ),
            [first, second] => {
                for first in stand_ins(first, 2) {
                    let seconds = stand_ins(second, 2)
                        .into_iter()
                        .filter(|pair| pair.1 != first.1);
                    ways.extend(seconds.map(|second| ("renamed-twice", vec![first, second])));
                }
            }
            _ => {}
        }
        let family = if donor.has(Role::STATEMENT) || ways.is_empty() {
            String::new()
        } else {
            self.family(donor)
        };
        let ingredient = |(form, pairs): (&'static str, Vec<_>)| Ingredient {
            text: renamed(donor, &pairs),
            family: family.clone(),
            ..self.borrowed(distance, donor, form)
        };
        ways.into_iter().map(ingredient).collect()
    }

    /// A node as it is.
    pub fn borrowed(&self, distance: u32, donor: Node, form: &'static str) -> Ingredient {
        let origin = match distance {
            0 => "line",
            _ if self.function.contains(donor.span()) => "function",
            _ => "file",
        };
        Ingredient {
            text: donor.text().into(),
            origin,
            form,
            distance,
            uses: 1,
            ..Ingredient::default()
        }
    }

    /// The share of words that two lines have in common.
    pub fn similarity(&self, lines: [u32; 2]) -> f32 {
        let [first, second] = lines.map(|line| {
            let span = self.file.source().line_span(line).unwrap_or_default();
            let tokens = self
                .file
                .tokens(span)
                .filter(|token| token.kind != TokenKind::Punctuation);
            FxHashSet::from_iter(tokens.map(|token| token.text))
        });
        first.intersection(&second).count() as f32 / first.union(&second).count().max(1) as f32
    }
}

/// The first of each text, with the uses of all.
pub(super) fn distinct(
    all: impl IntoIterator<Item = Ingredient>,
    most: usize,
) -> Vec<Rc<Ingredient>> {
    let (mut kept, mut places) = (
        Vec::<Ingredient>::new(),
        FxHashMap::<String, usize>::default(),
    );
    for ingredient in all.into_iter().take(4 * most) {
        match places.get(&ingredient.text) {
            Some(&place) => kept[place].uses += 1,
            None if kept.len() < most => {
                places.insert(ingredient.text.clone(), kept.len());
                kept.push(ingredient);
            }
            None => {}
        }
    }
    kept.into_iter().map(Rc::new).collect()
}

/// The edit that puts an expression in a node's place, in parentheses if it needs them there.
pub(super) fn replacing(node: Node, expression: &str) -> Edit {
    let parent = node.parent().unwrap_or(node);
    let needed = match (operator(parent), node.field()) {
        (Some(operator), "right") if !matches!(operator, "&&" | "||") => words::level(operator) + 1,
        (Some(operator), _) => words::level(operator),
        (_, "object" | "callee" | "array") => PRIMARY,
        _ if matches!(
            parent.kind(),
            "UnaryExpression" | "unary_expression" | "cast_expression"
        ) =>
        {
            PREFIX
        }
        (_, "test" | "condition") if is_choice(parent) => 1,
        _ => 0,
    };
    Edit::new(node.span(), at_least(needed, expression))
}

fn fill(pattern: &str, first: &str, second: &str) -> String {
    let mut text = String::new();
    for (at, character) in pattern.char_indices() {
        let Some(value) = [('$', first), ('#', second)]
            .iter()
            .find(|hole| hole.0 == character)
            .map(|hole| hole.1)
        else {
            text.push(character);
            continue;
        };
        let (before, after) = (pattern[..at].trim_end(), &pattern[at + 1..]);
        let next_to = [words::words(before).last(), words::words(after).next()];
        let needed = match next_to {
            [_, Some("." | "[" | "(")] => PRIMARY,
            [
                None | Some("(" | "," | "[" | "..."),
                None | Some(")" | "," | "]" | "}"),
            ] => 0,
            [None, Some(operator)] => words::level(operator),
            [Some(operator), _] if before != operator && operator != ")" => {
                words::level(operator) + 1
            }
            _ => PREFIX,
        };
        text += &at_least(needed, value);
    }
    text
}

/// A member that is spelt like a renamed variable follows it, as in `this.size = size`.
fn renamed(donor: Node, pairs: &[(&str, &str)]) -> String {
    let (file, mut text, mut copied) = (donor.file(), String::new(), donor.span().start);
    for token in donor.tokens() {
        let Some((_, new)) = pairs.iter().find(|pair| pair.0 == token.text) else {
            continue;
        };
        if file.covering(token.span).is_use() || words::words(new).count() == 1 {
            text += &file.slice(Span::new(copied, token.span.start));
            text += new;
            copied = token.span.end;
        }
    }
    text + &file.slice(Span::new(copied, donor.span().end))
}

pub(super) fn is_choice(node: Node) -> bool {
    matches!(node.kind(), "ConditionalExpression" | "ternary_expression")
}

/// A variable, or a chain of members, elements and calls.
pub(super) fn is_path(node: Node) -> bool {
    match node.kind() {
        "MemberExpression" | "CallExpression" | "ThisExpression" => true,
        "field_access" | "method_invocation" | "array_access" | "this" => true,
        _ => node.is_leaf() && node.is_use(),
    }
}

/// An expression that is read, on one line.
fn is_value(node: Node) -> bool {
    let kind = node.kind();
    let is_expression = is_path(node)
        || kind.ends_with("iteral")
        || matches!(kind, "true" | "false")
        || kind.ends_with("xpression") && !node.has(Role::FUNCTION | Role::STATEMENT | Role::CLASS);
    let is_assignment = |node: Node| {
        matches!(
            node.kind(),
            "AssignmentExpression" | "assignment_expression"
        )
    };
    let is_written = node.field() == "left" && node.parent().is_some_and(is_assignment);
    let is_frame = node.has(Role::PARENTHESES) && node.field() == "condition";
    let is_name = node.has(Role::NAME | Role::PARAMETER)
        || matches!(node.field(), "callee" | "name" | "key" | "id");
    let is_no_value = is_written || is_frame || is_assignment(node) || is_name;
    is_expression && !is_no_value && !node.text().contains('\n')
}
