use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use repairkit_core::semantic::{Kind, Scope};
use repairkit_core::{Node, ParsedFile, Role, Site, TokenKind};

use crate::run::is_java;
use crate::{Clue, Error, Localiser, Sources, Suspect, TestRun};

/// All that a line reads under one name is, together, this share as suspicious as the line.
const SHARE: f64 = 0.4;
/// The names of this many of the best suspects are followed.
const READERS: usize = 30;
/// A constant may be made of other constants.
const STEPS: usize = 2;

/// Suspects the constants, fields and tables that suspicious lines read. They run once, for all
/// tests alike, or as in Java not at all, so coverage cannot tell of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Declarations;

/// The lines that give each name its value, outside any function.
#[derive(Default)]
struct Values(HashMap<String, Vec<RangeInclusive<u32>>>);

impl Localiser for Declarations {
    fn clues(
        &self,
        run: &TestRun,
        sources: &Sources,
        suspects: &[Suspect],
    ) -> Result<Vec<Clue>, Error> {
        let loaded = run
            .failing()
            .flat_map(|test| test.lines.keys().chain(test.setup.keys()));
        let loaded: BTreeSet<_> = loaded.map(|file| file.as_path()).collect();
        let mut readers: Vec<_> = (suspects.iter().take(READERS))
            .map(|suspect| (suspect.file.as_path(), suspect.line, suspect.weight))
            .collect();
        let mut read = BTreeMap::<(&Path, u32), (f64, String)>::new();
        for _ in 0..STEPS {
            for (file, line, weight) in std::mem::take(&mut readers) {
                for name in names_in(file, line, sources) {
                    let places = declaring(&name, file, &loaded, sources);
                    let share = weight + (SHARE / places.len() as f64).ln();
                    for place in places.into_iter().filter(|place| *place != (file, line)) {
                        if read.get(&place).is_none_or(|known| known.0 < share) {
                            read.insert(place, (share, name.clone()));
                            readers.push((place.0, place.1, share));
                        }
                    }
                }
            }
            readers.sort_by(|a, b| b.2.total_cmp(&a.2));
            readers.truncate(READERS);
        }
        let known: HashMap<_, _> = (suspects.iter())
            .map(|suspect| ((suspect.file.as_path(), suspect.line), suspect.weight))
            .collect();
        let clue = |(place, (weight, name)): ((&Path, u32), (f64, String))| {
            let gain = known.get(&place).map_or(Some(weight), |known| {
                (weight > *known).then_some(weight - known)
            })?;
            Some(Clue::new(
                place.0,
                place.1,
                gain,
                format!("a suspicious line reads `{name}`"),
            ))
        };
        Ok(read.into_iter().filter_map(clue).collect())
    }
}

/// The names that a line may take from outside its function.
fn names_in(file: &Path, line: u32, sources: &Sources) -> BTreeSet<String> {
    let Some(site) = sources
        .parse(file)
        .and_then(|(parsed, _)| Site::line(&parsed, line).ok())
    else {
        return BTreeSet::new();
    };
    let scope = Scope::of(&site);
    let is_local = |name: &str| {
        let declared = scope.as_ref().and_then(|scope| scope.visible(name));
        declared.is_some_and(|declared| matches!(declared.kind, Kind::Local | Kind::Parameter))
    };
    let tokens: Vec<_> = site.tokens().into_iter().flatten().collect();
    let is_member = |index: usize| index > 0 && matches!(tokens[index - 1].text, "." | "?.");
    (tokens.iter().enumerate())
        .filter(|(index, token)| {
            token.kind == TokenKind::Identifier && (is_member(*index) || !is_local(token.text))
        })
        .map(|(_, token)| token.text.into())
        .collect()
}

/// In the reader's own file, or else in those that were loaded or that it names as a class.
fn declaring<'a>(
    name: &str,
    reader: &'a Path,
    loaded: &BTreeSet<&'a Path>,
    sources: &'a Sources,
) -> Vec<(&'a Path, u32)> {
    let lines_in = |file: &'a Path| {
        let values = sources
            .parse(file)
            .map(|(parsed, _)| parsed.memo(Values::of));
        let ranges = values.and_then(|values| values.0.get(name).cloned());
        ranges
            .into_iter()
            .flatten()
            .flatten()
            .map(move |line| (file, line))
    };
    let own: Vec<_> = lines_in(reader).collect();
    if !own.is_empty() {
        return own;
    }
    let classes = sources
        .parse(reader)
        .map(|(parsed, _)| parsed.memo(Classes::of));
    let named = classes
        .iter()
        .flat_map(|classes| &classes.0)
        .flat_map(|class| sources.by_name.get(class.as_os_str()));
    let files: BTreeSet<_> = named
        .flatten()
        .map(|file| file.as_path())
        .chain(loaded.iter().copied())
        .collect();
    files.into_iter().flat_map(lines_in).collect()
}

/// The files of the Java classes that a file names. The compiler copies their constants, so they may never be loaded.
struct Classes(BTreeSet<PathBuf>);

impl Classes {
    fn of(file: &ParsedFile) -> Self {
        let tokens = file.tokens(file.span()).filter(|_| is_java(file.path()));
        let classes = tokens.filter(|token| {
            token.kind == TokenKind::Identifier && token.text.starts_with(char::is_uppercase)
        });
        Self(
            classes
                .map(|token| format!("{}.java", token.text).into())
                .collect(),
        )
    }
}

impl Values {
    fn of(file: &ParsedFile) -> Self {
        let mut values = Self::default();
        for name in file.root().subtree().filter(|node| node.has(Role::NAME)) {
            let Some((owner, text)) = name.parent().zip(name.tokens().next_back()) else {
                continue;
            };
            let is_code = |node: Node| node.has(Role::FUNCTION | Role::CLASS);
            let value = owner
                .children()
                .last()
                .filter(|last| last.id() != name.id());
            let is_import = |value: Node| value.text().starts_with("require(");
            if value
                .is_some_and(|value| (!is_code(value) || is_java(file.path())) && !is_import(value))
                && !is_code(owner)
                && owner.around(Role::FUNCTION).is_none()
            {
                let line = |offset| file.position(offset).line;
                let lines = line(name.span().start)..=line(owner.span().end);
                values.0.entry(text.text.into()).or_default().push(lines);
            }
        }
        values
    }
}
