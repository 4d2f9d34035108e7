use std::path::Path;
use std::{fs, ptr};

use repairkit_atomic::Staged;
use repairkit_core::{Edit, EditError, SourceFile, Span};

use crate::error::at;
use crate::{Error, diff};

/// An edit that fits its file.
#[derive(Clone, Debug)]
pub struct Patch {
    file: SourceFile,
    edit: Edit,
}

impl Patch {
    /// Fails if the edit lies outside the text or cuts a character in two.
    pub fn new(file: &SourceFile, edit: Edit) -> Result<Self, Error> {
        (file.text().get(edit.span.range())).ok_or(EditError(edit.span))?;
        let file = file.clone();
        Ok(Self { file, edit })
    }

    /// One patch that makes all the changes, if there are any. They must be to separate parts of
    /// the same file, and may come in any order.
    pub fn combine(patches: &[Patch]) -> Result<Option<Self>, Error> {
        let mut patches: Vec<_> = patches.iter().collect();
        patches.sort_by_key(|patch| patch.edit.span);
        let Some((Self { file, edit }, others)) = patches.split_first() else {
            return Ok(None);
        };
        let mut all = edit.clone();
        for next in others {
            let (text, other) = (file.text(), next.file.text());
            let same_file = file.path() == next.path() && (ptr::eq(text, other) || text == other);
            let between = Span::new(all.span.end, next.edit.span.start);
            let between = (file.text().get(between.range()))
                .filter(|_| same_file)
                .ok_or_else(|| Error::Conflict(file.path().to_owned()))?;
            all.replacement.extend([between, &next.edit.replacement]);
            all.span.end = next.edit.span.end;
        }
        Self::new(file, all).map(Some)
    }

    /// The unpatched file.
    pub fn file(&self) -> &SourceFile {
        &self.file
    }

    /// The file's path, as it was given.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// The change.
    pub fn edit(&self) -> &Edit {
        &self.edit
    }

    /// The line where the edit starts, counted from 1.
    pub fn line(&self) -> u32 {
        self.file.position(self.edit.span.start).line + u32::from(self.appended().is_some())
    }

    /// The last line that the edit replaces. For an edit that only inserts whole lines, that is the
    /// one before [`line`](Self::line).
    pub fn end_line(&self) -> u32 {
        self.file.position(self.edit.span.end).line - u32::from(self.ends_lines())
    }

    /// What takes the place of the lines from [`line`](Self::line) to [`end_line`](Self::end_line):
    /// whole lines, joined by LF and without a last line ending. It is empty if they are deleted.
    pub fn new_line(&self) -> String {
        let (before, after) = self.halves();
        let before = before.trim_start_matches('\u{feff}').rsplit('\n').next();
        let after = after
            .split_inclusive('\n')
            .next()
            .filter(|_| !self.ends_lines());
        let pieces = [before, Some(&self.edit.replacement), after];
        let text: String = pieces.into_iter().flatten().collect();
        let text = self.appended().unwrap_or(&text);
        text.lines().collect::<Vec<_>>().join("\n")
    }

    /// The whole file once patched.
    pub fn text(&self) -> String {
        let (before, after) = self.halves();
        [before, &self.edit.replacement, after].concat()
    }

    /// The unified diff, for `git apply` or `patch -p1` in the current folder.
    pub fn diff(&self) -> String {
        self.diff_in(Path::new("."))
    }

    /// The unified diff, for use in `folder`. A file outside it is named from the system's root.
    pub fn diff_in(&self, folder: &Path) -> String {
        self.header_and_hunks(folder).concat()
    }

    /// [`diff`](Self::diff) with the file's lines in the file's encoding, as `git apply` needs them.
    /// Git takes UTF-16 for binary, so that is given in UTF-8, to be read.
    pub fn diff_bytes(&self) -> Vec<u8> {
        let [header, hunks] = self.header_and_hunks(Path::new("."));
        let encoding = Some(self.file.encoding()).filter(|it| it.is_ascii_compatible());
        let encoded = encoding.and_then(|it| it.encode(&hunks));
        [
            header.as_bytes(),
            encoded.as_deref().unwrap_or(hunks.as_bytes()),
        ]
        .concat()
    }

    /// Replaces the file on disk in one step, keeping its permissions and any symbolic link to it.
    ///
    /// A file that no longer holds the text that the patch was made for is left alone. So is one
    /// that is read-only, has other hard links, or would change its owner.
    pub fn apply(&self) -> Result<(), Error> {
        let path = fs::canonicalize(self.path()).map_err(at(self.path()))?;
        let patched = self.write_beside(&path)?;
        // Checked last, to leave another writer the shortest time.
        self.check_unchanged(&path)?;
        patched.commit().map_err(at(&path))
    }

    /// `path` is the file or a copy of it.
    pub(crate) fn check_unchanged(&self, path: &Path) -> Result<(), Error> {
        let (bytes, encoding) = (fs::read(path).map_err(at(path))?, self.file.encoding());
        match SourceFile::decode(path, &bytes, encoding) {
            _ if bytes == self.encode(self.file.text())? => Ok(()),
            // Some encodings have two spellings of one character.
            Ok(now) if now.text() == self.file.text() => Err(Error::Protected {
                path: self.path().to_owned(),
                reason: "has bytes that its encoding would write back differently",
            }),
            _ => Err(Error::Changed(self.path().to_owned())),
        }
    }

    /// The whole file once patched, in the encoding that it was read in.
    pub(crate) fn bytes(&self) -> Result<Vec<u8>, Error> {
        self.encode(&self.text())
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>, Error> {
        let bytes = self.file.encoding().encode(text).ok_or(Error::Protected {
            path: self.path().to_owned(),
            reason: "would get a character that its encoding lacks",
        });
        Ok(bytes?.into())
    }

    fn header_and_hunks(&self, folder: &Path) -> [String; 2] {
        match diff::hunks(&self.file, &self.edit) {
            hunks if hunks.is_empty() => Default::default(),
            hunks => [diff::header(self.path(), folder), hunks],
        }
    }

    fn write_beside(&self, path: &Path) -> Result<Staged, Error> {
        let protected = |reason| Error::Protected {
            path: self.path().to_owned(),
            reason,
        };
        let original = fs::metadata(path).map_err(at(path))?;
        if original.permissions().readonly() {
            return Err(protected("is read-only"));
        }
        let staged = Staged::wait(path).map_err(at(path))?;
        fs::write(staged.path(), self.bytes()?).map_err(at(path))?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, chown};
            if original.nlink() > 1 {
                return Err(protected("has other hard links"));
            }
            chown(staged.path(), Some(original.uid()), Some(original.gid()))
                .map_err(|_| protected("belongs to another user or group"))?;
        }
        fs::set_permissions(staged.path(), original.permissions()).map_err(at(path))?;
        Ok(staged)
    }

    /// Whether both the old and the new text end where a line starts, so that this line is untouched.
    fn ends_lines(&self) -> bool {
        let is_line_start = |offset| self.file.position(offset).column == 1;
        let Edit { span, replacement } = &self.edit;
        let new_ends =
            replacement.ends_with('\n') || replacement.is_empty() && is_line_start(span.start);
        new_ends && is_line_start(span.end)
    }

    /// The lines that the edit adds after a last line that has no ending, if that is all it does.
    fn appended(&self) -> Option<&str> {
        let Edit { span, replacement } = &self.edit;
        let is_at_end = span.start as usize == self.file.text().len();
        let lines = replacement.trim_start_matches('\r').strip_prefix('\n')?;
        (is_at_end && self.file.position(span.start).column > 1).then_some(lines)
    }

    /// The text before and after the edit.
    fn halves(&self) -> (&str, &str) {
        let (text, span) = (self.file.text(), self.edit.span.range());
        (&text[..span.start], &text[span.end..])
    }
}
