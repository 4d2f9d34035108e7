use std::fs;
use std::io::Write;
use std::path::Path;

use repairkit_atomic::Staged;
use repairkit_core::{Edit, EditError, SourceFile};

use crate::diff::real_path;
use crate::error::at;
use crate::{Error, diff};

/// An edit that fits its file, or [one for each of several](Self::combine). The methods that speak
/// of one file or one edit then mean the first file, from its first change to its last.
#[derive(Clone, Debug)]
pub struct Patch {
    pub(crate) file: SourceFile,
    pub(crate) edit: Edit,
    pub(crate) effect: Effect,
    /// The mode that a diff gives the file. Only a scratch copy gets it.
    pub(crate) is_executable: Option<bool>,
    /// Those of further files.
    pub(crate) others: Vec<Patch>,
}

/// What a patch does to its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Effect {
    Change,
    Create,
    Delete,
}

impl Patch {
    /// Fails if the edit lies outside the text or cuts a character in two.
    pub fn new(file: &SourceFile, edit: Edit) -> Result<Self, Error> {
        (file.text().get(edit.span.range())).ok_or(EditError(edit.span))?;
        Ok(Self::unchecked(file, edit))
    }

    pub(crate) fn unchecked(file: &SourceFile, edit: Edit) -> Self {
        Self {
            file: file.clone(),
            edit,
            effect: Effect::Change,
            is_executable: None,
            others: Vec::new(),
        }
    }

    /// Whether it changes, creates or deletes the file. Only one that is [parsed](Self::parse) does the last two.
    pub fn effect(&self) -> Effect {
        self.effect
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
        let files = self.files().into_iter();
        files
            .flat_map(|patch| patch.header_and_hunks(folder))
            .collect()
    }

    /// [`diff`](Self::diff) with the file's lines in the file's encoding, as `git apply` needs them.
    /// Git takes UTF-16 for binary, so that is given in UTF-8, to be read.
    pub fn diff_bytes(&self) -> Vec<u8> {
        let bytes = |patch: &Self| {
            let [header, hunks] = patch.header_and_hunks(Path::new("."));
            let encoding =
                Some(patch.file.encoding()).filter(|encoding| encoding.is_ascii_compatible());
            let encoded = encoding.and_then(|encoding| encoding.encode(&hunks));
            [
                header.as_bytes(),
                encoded.as_deref().unwrap_or(hunks.as_bytes()),
            ]
            .concat()
        };
        self.files().iter().flat_map(bytes).collect()
    }

    /// Replaces each file on disk in one step, keeping its permissions and any symbolic link to it.
    ///
    /// All are left alone if one no longer holds the text that the patch was made for, is read-only,
    /// has other hard links, would change its owner, or is to be created or deleted.
    pub fn apply(&self) -> Result<(), Error> {
        let mut staged = Vec::new();
        for patch in self.files() {
            let path = real_path(patch.path()).map_err(at(patch.path()))?;
            staged.push((patch.write_beside(&path)?, path, patch));
        }
        // Checked last, to leave another writer the shortest time.
        (staged.iter()).try_for_each(|(_, path, patch)| patch.check_unchanged(path))?;
        (staged.into_iter()).try_for_each(|(file, path, _)| file.commit().map_err(at(&path)))
    }

    /// Patches a copy of its first file.
    pub(crate) fn apply_to(&self, copy: &Path) -> Result<(), Error> {
        let permissions = fs::metadata(copy).map(|file| file.permissions()).ok();
        if self.effect != Effect::Create {
            self.check_unchanged(copy)?;
            // A read-only file cannot be written, but it can be replaced.
            fs::remove_file(copy).map_err(at(copy))?;
        }
        #[cfg(unix)]
        let permissions = (self
            .is_executable
            .map(|is_set| if is_set { 0o755 } else { 0o644 }))
        .map(std::os::unix::fs::PermissionsExt::from_mode)
        .or(permissions);
        let bytes = self.bytes()?;
        let write = || {
            copy.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = fs::File::create_new(copy)?;
            file.write_all(&bytes)?;
            permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))
        };
        match self.effect {
            Effect::Delete => Ok(()),
            _ => write().map_err(at(copy)),
        }
    }

    /// `path` is the file or a copy of it.
    fn check_unchanged(&self, path: &Path) -> Result<(), Error> {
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
    fn bytes(&self) -> Result<Vec<u8>, Error> {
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
            hunks => [diff::header(self.path(), folder, self.effect), hunks],
        }
    }

    fn write_beside(&self, path: &Path) -> Result<Staged, Error> {
        let protected = |reason| Error::Protected {
            path: self.path().to_owned(),
            reason,
        };
        if self.effect != Effect::Change {
            return Err(protected("would be created or deleted"));
        }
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
