//! Whether a hunk parses without the others of its file, told without parsing the file for each.

use std::cell::OnceCell;

use repairkit_core::{Edit, EditCheck, FrontEnd, ParsedFile, Role, SourceFile, Span};

/// A file without the bodies of the functions that no hunk touches.
///
/// Such a body parses both before and after all the hunks, so one hunk cannot break it.
pub(super) struct Excerpt<'a> {
    file: &'a ParsedFile,
    front_end: &'a dyn FrontEnd,
    /// What lies between the braces of those bodies, in order.
    omitted: Vec<Span>,
    /// Making it parses the excerpt, so it waits for the first hunk that needs it.
    check: OnceCell<Option<EditCheck<'a>>>,
}

impl<'a> Excerpt<'a> {
    /// `hunks` are in order.
    pub fn new(file: &'a ParsedFile, hunks: Vec<Span>, front_end: &'a dyn FrontEnd) -> Self {
        let mut omitted = Vec::<Span>::new();
        for body in file.nodes_with(Role::FUNCTION_BODY) {
            // A change to the head, such as `async`, decides what the body may hold.
            let (span, function) = (body.span(), body.parent().unwrap_or(body).span());
            let next = hunks.get(hunks.partition_point(|hunk| hunk.end < function.start));
            let text = body.text();
            if next.is_none_or(|hunk| hunk.start > function.end)
                && omitted.last().is_none_or(|last| last.end <= span.start)
                && text.starts_with('{')
                && text.ends_with('}')
            {
                omitted.push(Span::new(span.start + 1, span.end - 1));
            }
        }
        Self {
            file,
            front_end,
            omitted,
            check: OnceCell::new(),
        }
    }

    /// Whether the edit of a hunk adds no syntax error.
    pub fn allows(&self, edit: &Edit) -> bool {
        // A template that it opened or closed could end anywhere, even in an omitted body.
        let marks = |text: &str| text.matches('`').count() % 2;
        if marks(&self.file.slice(edit.span)) != marks(&edit.replacement) {
            return self.front_end.edit_check(self.file.source())(edit);
        }
        let before = (self.omitted.iter()).filter(|span| span.end <= edit.span.start);
        let shift: u32 = before.map(|span| span.len()).sum();
        let span = Span::new(edit.span.start - shift, edit.span.end - shift);
        let parse = || Some(self.front_end.edit_check(&self.source()?));
        let check = self.check.get_or_init(parse).as_ref();
        check.is_some_and(|allows| allows(&Edit::new(span, &edit.replacement)))
    }

    fn source(&self) -> Option<SourceFile> {
        let (mut text, mut next) = (String::new(), 0);
        for span in &self.omitted {
            text += &self.file.slice(Span::new(next, span.start));
            next = span.end;
        }
        text += &self.file.slice(Span::new(next, self.file.span().end));
        SourceFile::new(self.file.path(), text).ok()
    }
}
