//! Writes every finished edit to a journal, on a thread of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use super::recovery::Session;
use crate::editor::Editor;
use crate::level::Fault;
use crate::level::Level;
use crate::level::versioning::hashes::Hashes;
use crate::storage::FileError;
use crate::storage::journal::{Entry, JournalFile, Mark};
use crate::storage::library::{AssetLibrary, locked};

/// The autosave puts one patch in place of all the edits. It comes after this long without an edit, or once
/// the journal has grown by this much, and only if it has doubled, so that its cost stays that of the edits.
const AUTOSAVE_IDLE: Duration = Duration::from_secs(30);
const AUTOSAVE_BYTES: u64 = 4 << 20;

enum Message {
    Edit(Box<Level>, String),
    /// The level as it is now is about to be written to this file.
    Saving(PathBuf),
    /// Whether it was.
    Saved(bool),
    /// The level's file now holds the first of these, and the editor the second.
    Rebase(Box<[Level; 2]>),
    /// Answered, or dropped, once all before it is on disk.
    Flush(Sender<()>),
    Close,
}

#[derive(Default)]
struct Status {
    waiting: usize,
    /// Why the last edit is not in the journal.
    failure: Option<Fault>,
}

struct Writer {
    session: Session,
    assets: Arc<AssetLibrary>,
    stored_imports: BTreeSet<String>,
    hashes: Hashes,
    /// The level as its file holds it, and that file.
    base: (Level, Option<PathBuf>),
    /// The level as the journal holds it, and the last step's name.
    written: (Level, String),
    saving: Option<(Level, Mark)>,
    file: Option<JournalFile>,
    compact_bytes: u64,
}

impl Writer {
    fn mark(&mut self, level: &Level, file: Option<PathBuf>) -> Mark {
        let identity = file.is_some().then(|| {
            self.hashes.update(level);
            self.hashes.identity(level)
        });
        Mark { file, identity: identity.unwrap_or_default(), name: level.name().to_owned() }
    }

    /// Starts the file anew, with one patch from the saved level. A level that is saved needs none.
    fn compact(&mut self, level: &Level, label: &str) -> Result<(), FileError> {
        let (base, path) = self.base.clone();
        if self.saving.is_none() && level.is_clone_of(&base) {
            self.file = None;
            std::fs::remove_file(self.session.journal()).ok();
            return Ok(());
        }
        let start = if path.is_some() { base.clone() } else { Level::nothing() };
        let mark = self.mark(&base, path);
        let mut entries = vec![Entry::Mark(&mark)];
        entries.extend(
            self.saving.iter().flat_map(|(saved, mark)| [Entry::Edit(&start, saved, label), Entry::Mark(mark)]),
        );
        entries.push(Entry::Edit(self.saving.as_ref().map_or(&start, |(saved, _)| saved), level, label));
        self.compact_bytes = self.file.insert(JournalFile::create(&self.session.journal(), &entries)?).length;
        Ok(())
    }

    fn edit(&mut self, level: Level, label: String) -> Result<(), FileError> {
        let old = &self.written.0;
        let changed = level.changed_entities(old).into_iter().filter_map(|id| level.entity(id));
        let imports: BTreeSet<_> = changed.flat_map(|entity| self.assets.imports_of(entity)).collect();
        if !imports.is_subset(&self.stored_imports) {
            self.assets.store(&self.session.content(), &level)?;
            self.stored_imports.extend(imports);
        }
        // The rest of an edited area must stay readable, whatever becomes of its file.
        for (id, terrain) in level.terrains() {
            if let Some((old, store)) = old.terrains().get(id).zip(terrain.store()) {
                terrain.areas_written_since(old).into_iter().for_each(|key| store.pin(key));
            }
        }
        match self.file.as_mut().filter(|_| !level.is_clone_of(&self.base.0)) {
            Some(file) => file.append(&Entry::Edit(old, &level, &label))?,
            None => self.compact(&level, &label)?,
        }
        self.written = (level, label);
        self.autosave(AUTOSAVE_BYTES);
        Ok(())
    }

    /// If it fails, the journal is still whole.
    fn autosave(&mut self, least_bytes: u64) {
        if self.file.as_ref().is_some_and(|file| file.length > 2 * self.compact_bytes + least_bytes) {
            let (level, label) = self.written.clone();
            self.compact(&level, &label).ok();
        }
    }

    fn saving(&mut self, level: Level, path: PathBuf) -> Result<(), FileError> {
        let mark = self.mark(&level, Some(path));
        let appended = self.file.as_mut().map_or(Ok(()), |file| file.append(&Entry::Mark(&mark)));
        self.saving = Some((level, mark));
        appended
    }

    fn saved(&mut self, is_written: bool) -> Result<(), FileError> {
        let Some((level, mark)) = self.saving.take().filter(|_| is_written) else { return Ok(()) };
        self.session.name_level(mark.file.as_deref());
        self.base = (level, mark.file);
        let (level, label) = self.written.clone();
        self.compact(&level, &label)
    }

    fn run(mut self, messages: Receiver<Message>, status: &Mutex<Status>, wake: impl Fn()) {
        let mut latest = self.written.0.clone();
        loop {
            let result = match messages.recv_timeout(AUTOSAVE_IDLE) {
                Ok(Message::Edit(level, label)) => {
                    latest.clone_from(&level);
                    let result = self.edit(*level, label);
                    locked(status).waiting -= 1;
                    result
                }
                Ok(Message::Saving(path)) => self.saving(latest.clone(), path),
                Ok(Message::Saved(is_written)) => self.saved(is_written),
                Ok(Message::Rebase(levels)) => {
                    [self.base.0, latest] = *levels;
                    // If this fails, the next edit starts the file anew.
                    self.written.0 = latest.clone();
                    self.file = None;
                    self.compact(&latest, "Merge")
                }
                Ok(Message::Flush(done)) => {
                    done.send(()).ok();
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.autosave(0);
                    continue;
                }
                Err(RecvTimeoutError::Disconnected) if self.session.journal().exists() => return,
                Ok(Message::Close) | Err(RecvTimeoutError::Disconnected) => return self.session.remove(),
            };
            locked(status).failure = result.err().map(Fault::new);
            wake();
        }
    }
}

/// Dropping it writes what is waiting, and leaves the journal for recovery.
pub(crate) struct Journal {
    sender: Option<Sender<Message>>,
    thread: Option<JoinHandle<()>>,
    status: Arc<Mutex<Status>>,
    sent: Level,
    file: PathBuf,
}

impl Journal {
    /// `file` holds the editor's saved level. `wake` runs whenever an edit has been written.
    pub(crate) fn start(
        session: Session,
        editor: &Editor,
        file: Option<&Path>,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let (sender, messages) = channel();
        let status = Arc::<Mutex<Status>>::default();
        let saved = editor.saved_level().clone();
        session.name_level(file);
        let journal_file = session.journal();
        let writer = Writer {
            session,
            assets: editor.assets.clone(),
            stored_imports: BTreeSet::new(),
            hashes: Hashes::default(),
            base: (saved.clone(), file.map(Path::to_owned)),
            written: (saved.clone(), String::new()),
            saving: None,
            file: None,
            compact_bytes: 0,
        };
        let shared = status.clone();
        let thread = Some(std::thread::spawn(move || writer.run(messages, &shared, wake)));
        Self { sender: Some(sender), thread, status, sent: saved, file: journal_file }
    }

    fn send(&self, message: Message) {
        if self.sender.as_ref().is_some_and(|sender| sender.send(message).is_err()) {
            *locked(&self.status) = Status { waiting: 0, failure: Some(Fault::new("its thread has stopped")) };
        }
    }

    /// Takes whatever has been finished since the last call. It costs a clone of the level.
    pub(crate) fn record(&mut self, editor: &Editor) {
        if !editor.settled_level().is_clone_of(&self.sent) {
            self.sent = editor.settled_level().clone();
            locked(&self.status).waiting += 1;
            self.send(Message::Edit(
                self.sent.clone().into(),
                editor.history().undo_label().unwrap_or("Undo").to_owned(),
            ));
        }
    }

    /// Gives nothing, or hangs up, once all so far is on disk.
    pub(crate) fn flushed(&self) -> Receiver<()> {
        let (done, flushed) = channel();
        self.send(Message::Flush(done));
        flushed
    }

    /// The save must wait for what this returns, so that a kill right after it finds the journal fit for the new file.
    pub(crate) fn saving(&mut self, editor: &Editor, path: &Path) -> Receiver<()> {
        self.record(editor);
        self.send(Message::Saving(path.to_owned()));
        self.flushed()
    }

    /// For when the editor has taken another saved level, from the same file.
    pub(crate) fn rebase(&mut self, editor: &Editor) {
        self.sent = editor.settled_level().clone();
        self.send(Message::Rebase([editor.saved_level().clone(), self.sent.clone()].into()));
    }

    pub(crate) fn saved(&self, is_written: bool) {
        self.send(Message::Saved(is_written));
    }

    /// Whether every edit so far is on disk, or why one cannot be.
    pub(crate) fn is_current(&self) -> Result<bool, Fault> {
        let status = locked(&self.status);
        status.failure.clone().map_or(Ok(status.waiting == 0), Err)
    }

    /// Whether there is anything to recover. It waits for the disk.
    pub(crate) fn has_work(&self) -> bool {
        self.flushed().recv().ok();
        self.file.exists()
    }

    /// The work was saved or given up.
    pub(crate) fn close(self) {
        self.send(Message::Close);
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.sender = None;
        self.thread.take().map(JoinHandle::join);
    }
}
