//! Files, folders, processes and chance: between the program's values and the host.

use std::time::Duration;

use crate::list::List;
use crate::number::random_fraction;
use crate::number::text::NumberText;
use crate::outside::host::{Change, EntryKind, Input, Metadata};
use crate::paths::prefix_of_entries;
use crate::runtime::{Outcome, Runtime};
use crate::text::Text;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Longer times are cut to this, which every platform's clock can add.
const LONGEST_SECONDS: f64 = 1e9;
/// What a question about a file costs, and each byte of its path, which a sandbox follows part by part.
const STEPS_PER_PATH: usize = 100;
const STEPS_PER_PATH_BYTE: usize = 4;
const BYTES_READ_PER_STEP: usize = 256;

impl Runtime {
    /// The path for the host of something that the program reads.
    fn read_path(&mut self, path: Text) -> Outcome<String> {
        let path = self.utf8(&path)?.into_owned();
        self.charge(STEPS_PER_PATH + STEPS_PER_PATH_BYTE * path.len())?;
        let placed = self.placed(&path);
        self.outside.files_read.insert(path);
        Ok(placed)
    }

    fn read_file(&mut self, path: &str) -> Outcome<Vec<u8>> {
        let most = self.heap.room();
        let bytes = self.read_from_host(|host| host.read_file(path, most))?;
        self.charge(bytes.len() / BYTES_READ_PER_STEP)?;
        Ok(bytes)
    }

    /// The content, and where it starts after a byte order mark.
    fn read_file_content(&mut self, path: Text) -> Outcome<(String, usize)> {
        let path = self.read_path(path)?;
        let bytes = self.read_file(&path)?;
        let start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        Ok((self.decode_lines(bytes, start, 0, &path)?, start))
    }

    pub(crate) fn read_file_text(&mut self, path: Text) -> Outcome<Text> {
        let (content, start) = self.read_file_content(path)?;
        self.text_from(content, start)
    }

    pub(crate) fn read_file_lines(&mut self, path: Text) -> Outcome<List> {
        let (content, start) = self.read_file_content(path)?;
        self.lines_from(content, start)
    }

    pub(crate) fn read_file_bytes(&mut self, path: Text) -> Outcome<List> {
        let bytes = self.read_path(path).and_then(|path| self.read_file(&path))?;
        self.flat_bytes(&bytes)
    }

    pub(crate) fn exists(&mut self, path: Text, kind: EntryKind) -> Outcome<bool> {
        let path = self.read_path(path)?;
        Ok(self.read_from_host(|host| host.metadata(&path))?.is_some_and(|found| found.kind == kind))
    }

    pub(crate) fn file_metadata(&mut self, path: Text) -> Outcome<Metadata> {
        let path = self.read_path(path)?;
        match self.read_from_host(|host| host.metadata(&path))? {
            Some(metadata) if metadata.kind == EntryKind::File => Ok(metadata),
            Some(_) => Err(self.raise_named("NotAFile", &path)),
            None => Err(self.raise_named("FileNotFound", &path)),
        }
    }

    pub(crate) fn file_modified(&mut self, path: Text) -> Outcome<f64> {
        self.mark_unrepeatable();
        Ok(self.file_metadata(path)?.modified)
    }

    pub(crate) fn change(&mut self, path: Text, change: Change) -> Outcome<()> {
        let path = self.utf8(&path).map(|path| self.placed(&path))?;
        let target;
        let change = match change {
            Change::Rename(written) => {
                target = self.placed(written);
                Change::Rename(&target)
            }
            other => other,
        };
        // The path may be that of standard output.
        self.flush()?;
        self.ask_host(|host| host.change(&path, change))
    }

    /// The sorted paths of a folder's entries of one kind, whose names match the pattern unless it is empty.
    pub(crate) fn list_directory(&mut self, path: Text, kind: EntryKind, pattern: Text) -> Outcome<List> {
        let (placed, path) = (self.read_path(path)?, path.content());
        let entries = self.read_from_host(|host| host.list_directory(&placed))?;
        self.charge(entries.len() * (1 + pattern.length()))?;
        let prefix = prefix_of_entries(&path);
        let mut paths = Vec::new();
        for entry in entries.iter().filter(|entry| entry.kind == kind) {
            let name = entry.name.to_string_lossy();
            if pattern.length() > 0 && !name_matches(&name, pattern) {
                continue;
            }
            if entry.name.to_str().is_none() {
                let detail = format!("the name {:?} in {path} is not UTF-8", entry.name);
                return Err(self.raise_named("InvalidEncoding", &detail));
            }
            paths.push(format!("{prefix}{name}"));
        }
        paths.sort_unstable();
        self.texts_of(&paths)
    }

    pub(crate) fn list_files_read(&mut self) -> Outcome<List> {
        self.outside.touched = true;
        let paths: Vec<String> = self.outside.files_read.iter().cloned().collect();
        self.texts_of(&paths)
    }

    /// The exit code, the output and the error output, as three texts.
    pub(crate) fn run_tool(&mut self, name: Text, arguments: List, seconds: f64) -> Outcome<List> {
        let name = self.utf8(&name)?;
        // SAFETY: the elements are Texts.
        let arguments = arguments.words().iter().map(|&word| unsafe { Text::from_word(word) });
        let arguments: Outcome<Vec<_>> = arguments.map(|argument| self.utf8(&argument).map(String::from)).collect();
        let (arguments, most) = (arguments?, self.heap.room() / 2);
        self.flush()?;
        let folder = self.outside.place.folder.clone();
        let result =
            self.ask_host(|host| host.run_tool(&name, &arguments, folder.as_deref(), duration(seconds), most))?;
        let code = NumberText::new(f64::from(result.exit_code));
        self.texts_of(&[
            (*code).into(),
            String::from_utf8_lossy(&result.output),
            String::from_utf8_lossy(&result.error),
        ])
    }

    pub(crate) fn wait(&mut self, seconds: f64) -> Outcome<()> {
        self.flush()?;
        self.ask_host(|host| host.wait(duration(seconds)))
    }

    /// A line comes without its line break, and past the last one is the error `EndOfInput`.
    pub(crate) fn read_input(&mut self, amount: Input) -> Outcome<Text> {
        self.flush()?;
        let most = self.heap.room();
        let mut bytes = self.ask_host(|host| host.read_input(amount, most))?;
        let is_first = !std::mem::replace(&mut self.outside.has_read_input, true);
        let start = if is_first && bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let lines_before = self.outside.lines_read;
        self.outside.lines_read += usize::from(amount != Input::All && bytes.ends_with(b"\n"));
        if amount == Input::Line {
            if bytes.len() == start {
                return Err(self.raise_named("EndOfInput", ""));
            }
            bytes.truncate(bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(&bytes).len());
        }
        let content = self.decode_lines(bytes, start, lines_before, "standard input")?;
        self.text_from(content, start)
    }

    /// The error names the `source` of the bytes, and the line and the byte within it, both counted from 1 at `start`.
    fn decode_lines(&mut self, bytes: Vec<u8>, start: usize, lines_before: usize, source: &str) -> Outcome<String> {
        let error = match String::from_utf8(bytes) {
            Ok(content) => return Ok(content),
            Err(error) => error,
        };
        let valid = &error.as_bytes()[start..error.utf8_error().valid_up_to()];
        let line = lines_before + valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let place = valid.iter().rev().take_while(|&&byte| byte != b'\n').count() + 1;
        Err(self.raise_named("InvalidEncoding", &format!("byte {place} in line {line} of {source} is not UTF-8")))
    }

    pub(crate) fn variable(&mut self, name: Text) -> Outcome<Text> {
        let name = self.utf8(&name)?;
        match self.ask_host(|host| host.variable(&name))? {
            Some(content) => self.text_of(&content),
            None => Err(self.raise_named("VariableNotFound", &name)),
        }
    }

    pub(crate) fn random_below(&mut self, limit: f64) -> f64 {
        self.mark_unrepeatable();
        let (seed, drawn) = self.outside.random.get_or_insert_with(|| (self.outside.host.random_seed(), 0));
        *drawn += 1;
        random_fraction(*seed, *drawn) * limit
    }
}

pub(crate) fn operating_system() -> &'static str {
    match std::env::consts::OS {
        "linux" => "Linux",
        "macos" => "macOS",
        "windows" => "Windows",
        other => other,
    }
}

/// WebAssembly has no processes.
pub(crate) fn process_id() -> u32 {
    if cfg!(target_family = "wasm") { 0 } else { std::process::id() }
}

pub(crate) fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST_SECONDS)).unwrap_or_default()
}

/// In the pattern, `*` stands for any characters and `?` for one.
fn name_matches(name: &str, pattern: Text) -> bool {
    let name: Vec<char> = name.chars().collect();
    // For each length: whether the pattern so far matches that much of the name.
    let mut matched = vec![false; name.len() + 1];
    matched[0] = true;
    for wanted in pattern.characters() {
        if wanted == '*' {
            (1..matched.len()).for_each(|length| matched[length] |= matched[length - 1]);
            continue;
        }
        for (position, &character) in name.iter().enumerate().rev() {
            matched[position + 1] = matched[position] && (wanted == '?' || wanted == character);
        }
        matched[0] = false;
    }
    matched[name.len()]
}
