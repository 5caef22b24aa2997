//! As much of Markdown as the manual's tests need.

use std::fmt;
use std::path::{Path, PathBuf};

use field_guard_testkit::files;
use field_guard_testkit::request::one_rule;
use serde_json::Value;

use super::row::Row;

pub struct Page {
    pub path: PathBuf,
    text: String,
}

pub enum Block<'p> {
    Heading(&'p str),
    /// A YAML snippet, made into whole settings.
    Settings(Value),
    Row(Row<'p>),
    /// Anything else.
    Prose,
}

impl Page {
    /// The README, and all that is under `docs`.
    pub fn all() -> Vec<Page> {
        let mut paths = vec![files::root().join("README.md")];
        collect_pages(&files::root().join("docs"), &mut paths);
        paths.sort();
        paths.iter().map(|path| Page::read(path)).collect()
    }

    pub fn read(path: &Path) -> Page {
        Page {
            path: path.to_owned(),
            text: files::read(path),
        }
    }

    pub fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = Vec::new();
        let mut lines = self.text.lines().zip(1..).peekable();
        while let Some((line, _)) = lines.next() {
            if let Some(language) = line.strip_prefix("```") {
                let code = lines.by_ref().map(|(line, _)| line);
                let code = Vec::from_iter(code.take_while(|line| *line != "```"));
                blocks.push(snippet(language, &code.join("\n")));
            } else if line.starts_with('|') {
                let _dashes = lines.next();
                while let Some((row, number)) = lines.next_if(|(it, _)| it.starts_with('|')) {
                    blocks.push(Block::Row(Row::new(number, cells(line).zip(cells(row)))));
                }
            } else if line.starts_with('#') {
                blocks.push(Block::Heading(line.trim_start_matches('#').trim()));
            }
        }
        blocks
    }

    pub fn links(&self) -> impl Iterator<Item = &str> {
        let after_brackets = self.text.split("](").skip(1);
        after_brackets.filter_map(|rest| Some(rest.split_once(')')?.0))
    }

    /// The headings, as GitHub spells them in links.
    pub fn anchors(&self) -> Vec<String> {
        let anchor = |block| {
            let Block::Heading(heading) = block else {
                return None;
            };
            let mut anchor = heading.to_lowercase().replace(' ', "-");
            anchor.retain(|it| it.is_alphanumeric() || "-_".contains(it));
            Some(anchor)
        };
        self.blocks().into_iter().filter_map(anchor).collect()
    }
}

impl fmt::Display for Page {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.strip_prefix(files::root()).unwrap_or(&self.path);
        path.display().fmt(formatter)
    }
}

fn collect_pages(folder: &Path, pages: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            collect_pages(&path, pages);
        } else if path.extension().is_some_and(|it| it == "md") {
            pages.push(path);
        }
    }
}

/// YAML is a policy, settings, or the keys of one rule. A workflow or a test file opens with its name.
fn snippet(language: &str, code: &str) -> Block<'static> {
    let is_a_test_file = (code.lines().next()).is_some_and(|it| it.ends_with(".guard-test.yaml"));
    if language != "yaml" || code.starts_with("# .github/") || is_a_test_file {
        return Block::Prose;
    }
    let value = files::yaml(code);
    Block::Settings(match (value.get("spec"), value.get("rules")) {
        (Some(spec), _) => spec["settings"].clone(),
        (None, Some(_)) => value,
        (None, None) => one_rule(value),
    })
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.trim_matches('|').split('|').map(str::trim)
}
