//! The unit and the user's headers.

use crate::clang::{Cursor, File, FileKey, Kind, Position, Unit};
use crate::text::FileText;
use itertools::Itertools;
use pcc_dialects::ir::{Build, Directives, FileId, Language, Location, SourceFile, Span, Table};
use std::path::Path;

pub struct UserFile<'u> {
    pub id: FileId,
    pub key: FileKey,
    /// None for a header that is read more than once: its text means something else each time.
    pub text: Option<FileText<'u>>,
}

pub struct Files<'u> {
    /// The unit comes first.
    by_key: Table<FileKey, UserFile<'u>>,
}

impl<'u> Files<'u> {
    /// Reads the files that `top_level` includes, and adds them to `sources`.
    pub fn read(unit: &'u Unit, top_level: &[Cursor<'u>], sources: &mut Table<FileId, SourceFile>) -> Self {
        let spans_of = |kind| {
            top_level.iter().filter(move |it| it.kind() == kind).filter_map(|it| Some((it, it.span()?)))
        };
        let times_read = unit.files_entered().into_iter().map(File::key).counts();
        let mut macro_uses =
            spans_of(Kind::MacroExpansion).map(|(_, (file, bytes))| (file.key(), bytes)).into_group_map();
        let mut hold = |files: &mut Self, file: File<'u>, included_at| {
            let (key, path, bytes) = (file.key(), file.path(), unit.contents(file));
            let id = files.unused_id(&path, sources);
            let text = (times_read.get(&key).is_none_or(|&times| times == 1)).then(|| {
                let mut uses = macro_uses.remove(&key).unwrap_or_default();
                uses.sort_by_key(|it| it.start);
                FileText::new(bytes, &unit.tokens(file), unit.skipped(file), &uses)
            });
            let lines = text.as_ref().map(FileText::pragma_lines).unwrap_or_default();
            let directives = Directives { lines, ..Directives::default() };
            files.by_key.insert(key, UserFile { id, key, text });
            let (language, build) = (Language::C, Build::default());
            sources.insert(
                id,
                SourceFile { id, path, language, bytes: bytes.into(), included_at, build, directives },
            );
        };

        let mut files = Self { by_key: Table::default() };
        hold(&mut files, unit.main_file(), None);
        for (directive, (includer, bytes)) in spans_of(Kind::Include) {
            if let Some(includer) = files.by_key.get(&includer.key())
                && let Some(header) = directive.included_file()
                && !files.by_key.contains_key(&header.key())
                && !unit.is_system_header(header)
            {
                let included_at = Span { file: includer.id, start: bytes.start, end: bytes.end };
                hold(&mut files, header, Some(included_at));
            }
        }
        files
    }

    /// A unit goes by its file name, and a header by both names: `heat.c.grid.h`.
    fn unused_id(&self, path: &str, sources: &Table<FileId, SourceFile>) -> FileId {
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        let mut id =
            if self.by_key.is_empty() { name.into_owned() } else { format!("{}.{name}", self.unit()) };
        while sources.contains_key(&FileId::new(&id)) {
            id.push('_');
        }
        FileId::new(&id)
    }

    pub fn unit(&self) -> FileId {
        self.by_key[0].id
    }

    pub fn holding(&self, position: Position) -> Option<&UserFile<'u>> {
        self.by_key.get(&position.in_file()?.0.key())
    }

    /// What is declared outside the user's files is placed at the start of the unit.
    pub fn location(&self, position: Position) -> Location {
        let Some(file) = self.holding(position) else {
            return Location { file: self.unit(), line: 1, column: 1 };
        };
        let (line, column) = position.line_and_column();
        Location { file: file.id, line, column }
    }

    pub fn iter(&self) -> impl Iterator<Item = &UserFile<'u>> {
        self.by_key.values()
    }
}
