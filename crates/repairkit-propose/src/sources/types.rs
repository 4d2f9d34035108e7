//! The family of an expression's type, as far as its form, its declaration and its uses tell.

use repairkit_core::{Node, Role, TokenKind};

use super::ingredients::Place;
use crate::rules::{is_call, operator};
use crate::words::level;

const PRIMITIVES: [&str; 3] = ["number", "boolean", "char"];
/// Members whose names tell their type, in any language.
const RESULTS: [(&str, &str); 4] = [
    (
        "number",
        "length size indexOf lastIndexOf charCodeAt compareTo abs min max floor ceil round",
    ),
    (
        "boolean",
        "equals contains containsKey includes startsWith endsWith matches test",
    ),
    (
        "string",
        "toString substring substr trim toLowerCase toUpperCase join",
    ),
    ("array", "split"),
];
/// The uses that tell the type of a variable which has none written.
const USES: [(&str, &str); 3] = [
    (
        "array",
        "push forEach map filter join splice shift pop some every reduce",
    ),
    (
        "string",
        "charAt charCodeAt trim split replace substring substr toLowerCase startsWith match",
    ),
    ("map", "has size"),
];

/// Whether a value of one family may stand where another is wanted. An unknown one is empty.
pub(super) fn fits(wanted: &str, given: &str) -> bool {
    let is_class = |family: &str| family.starts_with(char::is_uppercase);
    match (wanted, given) {
        ("", _) | (_, "") => true,
        ("object", other) | (other, "object") => !PRIMITIVES.contains(&other),
        // Either may extend the other.
        _ => wanted == given || is_class(wanted) && is_class(given),
    }
}

impl<'a> Place<'a> {
    /// It is empty if nothing tells.
    pub(super) fn family(&self, node: Node) -> String {
        let node = node.without_parentheses();
        let mut tokens = node.tokens();
        let Some(first) = tokens.next() else {
            return String::new();
        };
        let known = match (operator(node), first.kind, first.text) {
            (Some("+"), ..) => {
                let sides = Vec::from_iter(node.children().take(2).map(|side| self.shallow(side)));
                let of = |family| sides.iter().any(|side| side == family).then_some(family);
                of("string").or(of("number")).unwrap_or_default()
            }
            (Some("||" | "??"), ..) if !self.is_typed => "",
            (Some(operator), ..) if matches!(level(operator), 1 | 2 | 4 | 5) => "boolean",
            (Some(_), ..) => "number",
            (_, _, "!") => "boolean",
            (_, _, "-") => "number",
            _ if node.kind() == "ArrayExpression" => "array",
            _ if tokens.len() > 0 => return self.family_of_member(node),
            (_, TokenKind::Number, _) => "number",
            (_, _, "true" | "false") => "boolean",
            (_, _, "null") => "object",
            (_, TokenKind::String, text) if self.is_typed && text.starts_with('\'') => "char",
            (_, TokenKind::String, _) => "string",
            (_, _, name) => return self.family_of_variable(name),
        };
        known.into()
    }

    /// It does not look into a sum, whose chain may be very long.
    fn shallow(&self, node: Node) -> String {
        match operator(node.without_parentheses()) {
            Some("+") => String::new(),
            _ => self.family(node),
        }
    }

    pub(super) fn family_of_variable(&self, name: &str) -> String {
        if let Some(written) = self.scope.type_of(name) {
            return self.library.family(written).into();
        }
        let used_as = |around: &[&str]| match around {
            [own, ".", member] if *own == name => listed(&USES, member),
            [
                own,
                "++" | "--" | "-" | "*" | "/" | "<" | "<=" | ">" | ">=" | "-=",
                _,
            ]
            | [_, "-" | "*" | "/" | "<" | "<=" | ">" | ">=", own]
                if *own == name =>
            {
                Some("number")
            }
            [own, "=", "true" | "false"] if *own == name => Some("boolean"),
            _ => None,
        };
        let mut uses = self.function_words.windows(3);
        uses.find_map(used_as).unwrap_or_default().into()
    }

    fn family_of_member(&self, node: Node) -> String {
        let Some((receiver, name)) = member_of(node) else {
            let array = node.child("array").map(|array| array.text());
            let element = array.and_then(|array| self.scope.type_of(&array)?.strip_suffix("[]"));
            return element.map_or("", |name| self.library.family(name)).into();
        };
        let receiver = receiver.map(|receiver| receiver.text());
        let declared = match (is_call(node), receiver.as_deref()) {
            (true, receiver) => self.scope.callees(receiver, name),
            (false, receiver) => self.scope.members(receiver.unwrap_or("this")),
        };
        let own = declared.iter().find(|member| member.text == name);
        let is_question = ["is", "has"].iter().any(|verb| {
            (name.strip_prefix(verb)).is_some_and(|rest| rest.starts_with(char::is_uppercase))
        });
        let family = match own.and_then(|member| member.type_name.as_deref()) {
            Some(written) => self.library.family(written),
            None if is_question => "boolean",
            None if name == "charAt" && self.is_typed => "char",
            None => listed(&RESULTS, name).unwrap_or_default(),
        };
        family.into()
    }
}

fn listed(table: &[(&'static str, &str)], member: &str) -> Option<&'static str> {
    let has = |names: &str| names.split(' ').any(|name| name == member);
    Some(table.iter().find(|(_, names)| has(names))?.0)
}

/// The receiver and the name of a call or a member that is not computed.
pub(super) fn member_of<'a>(node: Node<'a>) -> Option<(Option<Node<'a>>, &'a str)> {
    let holder = node.child("callee").unwrap_or(node);
    let name = match holder.kind() {
        "Identifier" if holder.id() != node.id() => Some(holder),
        "MemberExpression" => holder.child("property"),
        "field_access" => holder.child("field"),
        "method_invocation" => holder.child("name"),
        _ => None,
    }?;
    let is_computed =
        node.file().token_before(name.span().start)?.text == "[" && holder.id() != name.id();
    let text = name
        .tokens()
        .next()
        .filter(|_| !is_computed && !name.has(Role::FUNCTION))?;
    Some((holder.child("object"), text.text))
}
