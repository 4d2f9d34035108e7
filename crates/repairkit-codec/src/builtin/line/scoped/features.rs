//! What the source says about each of its words.

use repairkit_core::TokenKind;
use repairkit_core::semantic::{Kind, Name};
use repairkit_sequence::vocabulary::FEATURE_SEPARATOR;

use super::view::View;
use crate::builtin::line::names::is_name;

/// The line's first types are numbered, so that a model can match them without knowing them.
const TYPE_NUMBERS: usize = 4;
/// Types that mean the same in every project.
const COMMON_TYPES: [&str; 16] = [
    "int", "long", "double", "float", "boolean", "char", "byte", "void", "String", "Object",
    "List", "Map", "Set", "number", "string", "Array",
];
/// From this likeness on, a name counts as spelled like one of the line's.
const ALIKE: f32 = 0.5;

/// A token that is being written.
pub(super) struct Featured(pub String);

impl Featured {
    pub fn add(&mut self, feature: &str) {
        self.0.extend([FEATURE_SEPARATOR, '<']);
        self.0.extend([feature, ">"]);
    }

    pub fn add_if(&mut self, holds: bool, feature: &str) {
        if holds {
            self.add(feature);
        }
    }

    pub fn add_type(&mut self, view: &View<'_>, type_name: Option<&str>) {
        let Some(type_name) = type_name else {
            return;
        };
        let mut numbered = view.types.iter().take(TYPE_NUMBERS);
        match numbered.position(|known| known == type_name) {
            Some(number) => self.add(&format!("T{}", number + 1)),
            None => self.add("typed"),
        }
        self.add_if(type_name.ends_with("[]"), ":[]");
        if COMMON_TYPES.contains(&type_name) {
            self.add(&format!(":{type_name}"));
        }
    }

    /// For the token at a place of the index.
    pub fn describe_place(&mut self, view: &View<'_>, place: usize) {
        let (word, entry) = (view.index.tokens[place], view.index.word(place));
        if !is_name(entry.kind) {
            return;
        }
        if entry.kind == TokenKind::Identifier {
            self.describe_name(view, entry.text, Some(word), view.follows_dot(place));
        }
        if !view.index.own.contains(&place) {
            return self.relate(view, entry.text, Some(word));
        }
        self.add_if(entry.lines == 1, "once");
        self.add_if(view.strangers.contains(&place), "no-member");
        let Some(call) = view.calls.iter().find(|call| call.place == place) else {
            return;
        };
        let nearest = call
            .callees
            .first()
            .and_then(|callee| callee.parameters.as_ref());
        let fixed = nearest.filter(|wanted| wanted.last().is_none_or(|last| !last.is_rest));
        if let Some((wanted, given)) = fixed.zip(call.arguments) {
            self.add(match given.cmp(&wanted.len()) {
                std::cmp::Ordering::Less => "too-few",
                std::cmp::Ordering::Equal => "fits",
                std::cmp::Ordering::Greater => "too-many",
            });
        }
    }

    /// For a name of the list, which has no neighbours to show how it is used.
    pub fn describe_listed(&mut self, view: &View<'_>, text: &str, word: Option<usize>) {
        if word.is_none_or(|word| view.index.words[word].kind == TokenKind::Identifier) {
            let seen = word.map(|word| &view.evidence[word]);
            let is_member =
                seen.is_none_or(|it| !it.stands_alone) && view.scope.visible(text).is_none();
            self.describe_name(view, text, word, is_member);
            self.add_if(is_member, "dotted");
            self.add_if(seen.is_some_and(|it| it.is_called), "called");
            self.add_if(seen.is_some_and(|it| it.same_before), "same-before");
            self.add_if(seen.is_some_and(|it| it.same_after), "same-after");
            self.add_if(word.is_none(), "elsewhere");
        }
        self.relate(view, text, word);
    }

    fn describe_name(
        &mut self,
        view: &View<'_>,
        text: &str,
        word: Option<usize>,
        follows_dot: bool,
    ) {
        let member = view.member(text);
        let is_member = |name: &&Name| matches!(name.kind, Kind::Field | Kind::Function);
        let name = match follows_dot {
            true if let Some(member) = member => Some(&member.name),
            true => view.scope.named(text).find(is_member),
            false => view.scope.visible(text),
        };
        let is_used = word.is_some_and(|word| view.used_members.contains(&word));
        let is_of_receiver = member.is_some_and(|it| it.is_of_receiver);
        self.add_if(is_used || is_of_receiver, "member");
        let Some(name) = name else {
            self.add_if(member.is_some(), "field");
            return self.add_if(!follows_dot && view.scope.is_declared(text), "hidden");
        };
        self.add(match name.kind {
            Kind::Local => "local",
            Kind::Parameter => "parameter",
            Kind::Global => "global",
            Kind::Field => "field",
            Kind::Function => "function",
            Kind::Class => "class",
            Kind::Import => "import",
            _ => "declared",
        });
        self.add_type(view, name.type_name.as_deref());
        if let Some(parameters) = &name.parameters {
            self.add(&format!("takes-{}", parameters.len().min(3)));
        }
        let is_unused = |word| !name.span.is_empty() && view.is_unused(name, word);
        self.add_if(word.is_some_and(is_unused), "unused");
    }

    /// How a word outside the line is like those in it.
    pub fn relate(&mut self, view: &View<'_>, text: &str, word: Option<usize>) {
        if word.is_some_and(|word| view.own.contains(&word)) {
            self.add("own");
        } else {
            self.add_if(view.names.likeness(text).0 >= ALIKE, "alike");
        }
    }
}
