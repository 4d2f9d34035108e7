//! Where the tokens of a fix come from.

use std::iter::{once, successors};

use repairkit_core::{Node, Role, Sample, Site};
use rustc_hash::FxHashSet;
use serde::Serialize;

/// The nearest place that holds a token of a fixed line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// The model's vocabulary, so that it need not be copied.
    Vocabulary,
    /// The buggy line.
    Line,
    /// The method around it.
    Method,
    /// The outermost class around it.
    Class,
    /// The rest of the file, such as its imports.
    File,
}

/// How much of the fixes that a model found has one origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OriginCounts {
    /// Fixes whose farthest token is from there.
    pub fixes: usize,
    /// Tokens from there, in all the fixes.
    pub tokens: usize,
}

impl Origin {
    /// That of each token of the fixed line, whatever part of it the model had to write.
    pub fn of_fix(sample: &Sample, is_in_vocabulary: impl Fn(&str) -> bool) -> Vec<Self> {
        let site = &sample.buggy;
        let class = successors(site.class(), |class| class.parent()?.enclosing(Role::CLASS)).last();
        let places = [
            (Self::Line, site.tokens()),
            (Self::Method, method_of(site).map(Node::tokens)),
            (Self::Class, class.map(Node::tokens)),
        ];
        let places = places.map(|(origin, tokens)| {
            let texts = tokens.into_iter().flatten().map(|token| token.text);
            (origin, texts.collect::<FxHashSet<_>>())
        });
        let origin = |text: &str| match places.iter().find(|(_, texts)| texts.contains(text)) {
            _ if is_in_vocabulary(text) => Self::Vocabulary,
            Some(&(origin, _)) => origin,
            None => Self::File,
        };
        let tokens = sample.fixed.tokens().into_iter().flatten();
        tokens.map(|token| origin(token.text)).collect()
    }
}

/// The nearest function with a name, since a lambda is part of the method that holds it.
pub(super) fn method_of(site: &Site) -> Option<Node<'_>> {
    let nearest = site.function()?;
    let is_method = |node: &Node| node.has(Role::FUNCTION) && node.name().is_some();
    let named = once(nearest).chain(nearest.ancestors()).find(is_method);
    named.or(Some(nearest))
}

#[cfg(test)]
mod tests {
    use repairkit_core::{Edit, FrontEnd, SourceFile};
    use repairkit_js::JavaScript;

    use super::*;

    #[test]
    fn a_token_comes_from_the_nearest_place_that_has_it() {
        let text = "let far;\nclass A { field; f(near) { g(() => {\nown;\n}); } }\n";
        let source = SourceFile::new("a.js", text).unwrap();
        let buggy = Site::line(&JavaScript.parse(source).unwrap(), 3).unwrap();
        let fix = Edit::new(buggy.span().unwrap(), "own + near + field + far");
        let fixed = JavaScript.edited(&buggy, &fix).unwrap();
        let sample = Sample::new("1", "one-line", buggy, fixed);

        use Origin::{Class, File, Line, Method, Vocabulary as Known};
        let origins = Origin::of_fix(&sample, |token| token == "+");
        assert_eq!(origins, [Line, Known, Method, Known, Class, Known, File]);
    }
}
