//! Rules that use another name in scope.

use repairkit_core::semantic::{Kind, Name};
use repairkit_core::{Edit, Span, TokenKind};
use rustc_hash::FxHashSet;

use super::expressions::{arguments as arguments_of, is_call};
use super::{Line, in_turn};

/// How many names are tried in one place.
const TRIED: usize = 10;

/// Another variable of the same type, where both types are known. A literal may become one too.
pub(super) fn variables(line: &Line<'_>) -> Vec<Edit> {
    let variables = nearest_variables(line);
    in_turn(line.tokens.iter().enumerate().map(|(place, token)| {
        let own = line.scope.visible(token.text);
        let is_variable = match token.kind {
            TokenKind::Identifier => {
                let is_used = |it: &Name| it.kind.is_variable() && it.span != token.span;
                let is_plain = !token.text.starts_with(char::is_uppercase);
                own.map_or(is_plain, is_used)
                    && !line.follows_dot(place)
                    && line.text(place, 1) != "("
            }
            kind => kind == TokenKind::Number || matches!(token.text, "null" | "true" | "false"),
        };
        let type_name = match (token.kind, token.text) {
            (TokenKind::Number, _) => Some("int"),
            (_, "true" | "false") => Some("boolean"),
            _ => own.and_then(|it| it.type_name.as_deref()),
        };
        let fitting = variables
            .iter()
            .filter(|it| is_variable && it.text != token.text && fits(type_name, it));
        fitting
            .take(TRIED)
            .map(|it| Edit::new(token.span, &it.text))
            .collect()
    }))
}

/// Another member of the receiver or another function, the most alike in spelling first.
pub(super) fn members(line: &Line<'_>) -> Vec<Edit> {
    let all: Vec<_> = line
        .file
        .tokens(line.file.span())
        .map(|it| it.text)
        .collect();
    let names = line
        .tokens
        .iter()
        .enumerate()
        .filter(|(_, it)| it.kind == TokenKind::Identifier);
    in_turn(names.map(|(place, token)| {
        let (receiver, is_called) = (line.text(place, -2), line.text(place, 1) == "(");
        let mut declared = match line.follows_dot(place) {
            true => line.scope.members(receiver),
            false => (line
                .scope
                .declared()
                .iter()
                .filter(|it| is_called && line.scope.reaches(it)))
            .cloned()
            .collect(),
        };
        declared.retain(|it| (it.kind == Kind::Function) == is_called);
        let mut others: Vec<&str> = declared.iter().map(|it| it.text.as_str()).collect();
        let uses = all
            .windows(4)
            .filter(|it| line.follows_dot(place) && it[..2] == [receiver, "."]);
        others.extend(
            uses.filter(|it| (it[3] == "(") == is_called)
                .map(|it| it[2]),
        );
        let mut seen = FxHashSet::from_iter([token.text]);
        others.retain(|it| seen.insert(it));
        others.sort_by_cached_key(|it| (-1e3 * strsim::sorensen_dice(it, token.text)) as i32);
        others
            .into_iter()
            .take(TRIED)
            .map(|it| Edit::new(token.span, it))
            .collect()
    }))
}

/// One more argument at a call's end.
pub(super) fn arguments(line: &Line<'_>) -> Vec<Edit> {
    let variables = nearest_variables(line);
    in_turn(line.nodes.iter().filter(|it| is_call(**it)).map(|&call| {
        let given = arguments_of(call);
        let closing = call.tokens().next_back().filter(|it| it.text == ")");
        let (end, comma) = match (given.last(), closing) {
            (Some(last), _) => (last.span().end, ", "),
            (None, Some(closing)) => (closing.span.start, ""),
            (None, None) => return Vec::new(),
        };
        let unused = variables
            .iter()
            .filter(|name| given.iter().all(|it| it.text() != name.text));
        let added = |name: &&Name| Edit::new(Span::new(end, end), [comma, &name.text].concat());
        unused.take(TRIED / 2).map(added).collect()
    }))
}

/// The variables in scope, those that were declared nearest first.
pub(super) fn nearest_variables<'a>(line: &'a Line<'_>) -> Vec<&'a Name> {
    let is_visible =
        |name: &&Name| name.kind.is_variable() && line.scope.visible(&name.text) == Some(name);
    let mut variables: Vec<_> = line.scope.declared().iter().filter(is_visible).collect();
    let start = line.site.span().unwrap_or_default().start;
    // A line ending counts as one byte, so that the order is the same however the file was saved.
    let source = line.file.source();
    let extra = u32::from(
        source
            .text()
            .split_once('\n')
            .is_some_and(|it| it.0.ends_with('\r')),
    );
    let place =
        |offset: u32| offset.saturating_sub(extra * source.position(offset).line.saturating_sub(1));
    variables.sort_by_cached_key(|it| place(it.span.start).abs_diff(place(start)));
    variables
}

fn fits(type_name: Option<&str>, other: &Name) -> bool {
    let family = |name| match name {
        "long" | "short" | "byte" | "float" | "double" | "number" | "Integer" => "int",
        name => name,
    };
    (type_name.zip(other.type_name.as_deref()))
        .is_none_or(|(own, other)| family(own) == family(other))
}
