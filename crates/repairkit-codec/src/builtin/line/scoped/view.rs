//! All that is known about a line before its source is written.

use std::collections::hash_map::Entry;

use repairkit_core::semantic::{Name, Scope};
use repairkit_core::{Site, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
use crate::builtin::line::index::Index;
use crate::builtin::line::names::{self, Evidence, LineNames};
use crate::lines::rows::Line;

/// How many of the line's names are asked for their members, and how many of its calls for their callees.
const ASKED: usize = 5;
/// Names past this many in a line are not compared with others.
const COMPARED: usize = 64;

pub(super) struct View<'a> {
    pub site: &'a Site,
    pub line: Line<'a>,
    pub index: Index<'a>,
    pub scope: Scope,
    pub similarities: Vec<f32>,
    /// For each word of the index.
    pub evidence: Vec<Evidence>,
    /// The line's distinct names and literals, as words of the index.
    pub own: Vec<usize>,
    pub names: LineNames,
    /// The types of the line's variables, in order.
    pub types: Vec<String>,
    /// The declared members of the line's names, and the place of each by its spelling.
    pub members: Vec<Member>,
    member_places: FxHashMap<String, usize>,
    /// The words that follow a dot after one of the line's receivers, or after a variable of its type.
    pub used_members: FxHashSet<usize>,
    /// The places in the line of names that their receiver's known members lack.
    pub strangers: Vec<usize>,
    pub calls: Vec<Call>,
}

pub(super) struct Member {
    pub name: Name,
    /// Whether a dot follows its owner in the line.
    pub is_of_receiver: bool,
}

pub(super) struct Call {
    /// That of the callee's name in the index.
    pub place: usize,
    /// Unless they go on past the line.
    pub arguments: Option<usize>,
    pub callees: Vec<Name>,
}

impl<'a> View<'a> {
    pub fn of(site: &'a Site) -> Result<Self, Error> {
        let (line, scope) = (Line::of(site)?, Scope::of(site).ok_or(Error::NeedsSource)?);
        let index = Index::new(&line);
        let similarities = index.similarities();
        let evidence = names::occurrences(site, &index, &similarities);
        let (mut own, mut types) = (Vec::new(), Vec::new());
        for &word in &index.tokens[index.own.clone()] {
            if own.len() < COMPARED
                && names::is_name(index.words[word].kind)
                && !own.contains(&word)
            {
                own.push(word);
                let type_name = scope.type_of(index.words[word].text).map(String::from);
                types.extend(type_name.filter(|written| !types.contains(written)));
            }
        }
        let names = LineNames::new(site, own.iter().map(|&word| &index.words[word]));
        let mut view = Self {
            site,
            line,
            index,
            scope,
            similarities,
            evidence,
            own,
            names,
            types,
            members: Vec::new(),
            member_places: FxHashMap::default(),
            used_members: FxHashSet::default(),
            strangers: Vec::new(),
            calls: Vec::new(),
        };
        view.find_members();
        view.find_used_members();
        view.find_calls();
        Ok(view)
    }

    /// The token at an offset from a place in the index, or `""`.
    pub fn text(&self, place: usize, offset: isize) -> &'a str {
        self.index.text(place, offset)
    }

    pub fn follows_dot(&self, place: usize) -> bool {
        is_dot(self.text(place, -1))
    }

    pub fn member(&self, text: &str) -> Option<&Member> {
        Some(&self.members[*self.member_places.get(text)?])
    }

    fn kind(&self, place: usize) -> TokenKind {
        self.index.word(place).kind
    }

    /// The places of the line's tokens that pass a test.
    fn own_places(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        self.index.own.clone().filter(|&at| test(at)).collect()
    }

    fn is_owner(&self, place: usize) -> bool {
        self.kind(place) == TokenKind::Identifier || matches!(self.text(place, 0), "this" | "super")
    }

    fn find_members(&mut self) {
        let mut places = self.own_places(|at| self.is_owner(at) && self.text(at, 1) != "(");
        places.sort_by_key(|&at| !is_dot(self.text(at, 1)));
        for place in places.into_iter().take(ASKED) {
            let is_of_receiver = is_dot(self.text(place, 1));
            let members = self.scope.members(self.text(place, 0));
            let is_known = members
                .iter()
                .any(|member| member.text == self.text(place, 2));
            if is_of_receiver && !members.is_empty() && !is_known {
                self.strangers.push(place + 2);
            }
            self.add_members(members, is_of_receiver);
        }
        if let Some(place) = self.index.own.clone().find(|&at| self.is_module(at)) {
            let module = self.text(place, 0).trim_matches(['\'', '"']);
            self.add_members(self.scope.exports(module), true);
        }
        self.add_members(self.scope.members("this"), false);
    }

    fn is_module(&self, place: usize) -> bool {
        let is_named = self.text(place, -1) == "from" || self.text(place, -2) == "require";
        is_named && self.kind(place) == TokenKind::String
    }

    fn add_members(&mut self, members: Vec<Name>, is_of_receiver: bool) {
        for name in members {
            if let Entry::Vacant(place) = self.member_places.entry(name.text.clone()) {
                place.insert(self.members.len());
                self.members.push(Member {
                    name,
                    is_of_receiver,
                });
            }
        }
    }

    fn find_used_members(&mut self) {
        let Index {
            tokens, words, own, ..
        } = &self.index;
        let places = self.own_places(|at| self.is_owner(at) && is_dot(self.text(at, 1)));
        let mut receivers: FxHashSet<&str> = places.iter().map(|&at| self.text(at, 0)).collect();
        let types = receivers.iter().filter_map(|name| self.scope.type_of(name));
        let types: FxHashSet<_> = types.map(Some).collect();
        let declared = self.scope.declared().iter();
        let alike = declared.filter(|name| types.contains(&name.type_name.as_deref()));
        receivers.extend(alike.map(|name| name.text.as_str()));
        let is_receiver = Vec::from_iter(words.iter().map(|word| receivers.contains(word.text)));
        let uses = (2..tokens.len()).filter(|&at| {
            is_receiver[tokens[at - 2]] && self.follows_dot(at) && !own.contains(&at)
        });
        self.used_members = uses.map(|at| tokens[at]).collect();
    }

    fn find_calls(&mut self) {
        let is_call = |at| self.kind(at) == TokenKind::Identifier && self.text(at, 1) == "(";
        let places = self.own_places(is_call);
        let call = |place| {
            let receiver = self.follows_dot(place).then(|| self.text(place, -2));
            let mut callees = self.scope.callees(receiver, self.text(place, 0));
            callees
                .retain(|callee| callee.span.is_empty() || !self.index.span.contains(callee.span));
            let arguments = self.arguments(place + 2);
            let distance = |callee: &Name| {
                let count = callee.parameters.as_ref().map_or(0, Vec::len);
                count.abs_diff(arguments.unwrap_or(count))
            };
            callees.sort_by_key(distance);
            Call {
                place,
                arguments,
                callees,
            }
        };
        self.calls = places.into_iter().take(ASKED).map(call).collect();
    }

    /// The number of arguments that start at a place.
    fn arguments(&self, first: usize) -> Option<usize> {
        let (mut depth, mut commas) = (0, 0);
        for place in first..self.index.own.end {
            match self.text(place, 0) {
                ")" if depth == 0 => return Some(commas + usize::from(place > first)),
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "," if depth == 0 => commas += 1,
                _ => {}
            }
        }
        None
    }

    /// Whether nothing within a declaration's reach uses it, apart from the line.
    pub fn is_unused(&self, name: &Name, word: usize) -> bool {
        let reach = self.index.places(name.reach);
        let is_use = |&place: &usize| {
            self.index.tokens[place] == word
                && self.index.offsets[place] != name.span.start
                && !self.index.own.contains(&place)
        };
        match name.reach.is_empty() || reach.len() == self.index.tokens.len() {
            true => self.index.words[word].lines <= 1 + u32::from(self.own.contains(&word)),
            false => !reach.into_iter().any(|place| is_use(&place)),
        }
    }
}

fn is_dot(text: &str) -> bool {
    matches!(text, "." | "?." | "::")
}
