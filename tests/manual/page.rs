//! Parses the parts of Markdown that the manual's tests need.

use std::fmt;
use std::path::{Path, PathBuf};

use field_guard_testkit::files;
use field_guard_testkit::request::one_rule;
use serde_json::Value;

use super::row::Row;

/// One Markdown file.
pub struct Page {
    /// The file's absolute path.
    pub path: PathBuf,
    text: String,
}

/// A part of a page that a test looks at.
pub enum Block<'page> {
    /// A heading's text, without the `#` signs.
    Heading(&'page str),
    /// A YAML snippet, expanded into complete settings.
    Settings(Value),
    /// One row of a table.
    Row(Row<'page>),
}

impl Page {
    /// The pages at the top of the repository, and every page under `docs`.
    pub fn all() -> Vec<Page> {
        let mut paths = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"]
            .map(|name| files::root().join(name))
            .to_vec();
        collect_pages(&files::root().join("docs"), &mut paths);
        paths.sort();
        paths.iter().map(|path| Page::read(path)).collect()
    }

    /// The project's README.
    pub fn readme() -> Page {
        Page::read(&files::root().join("README.md"))
    }

    fn read(path: &Path) -> Page {
        Page {
            path: path.to_owned(),
            text: files::read(path),
        }
    }

    /// The page's headings, settings snippets and table rows, in order.
    pub fn blocks(&self) -> Vec<Block<'_>> {
        let mut blocks = Vec::new();
        let mut lines = self.text.lines().zip(1..).peekable();
        while let Some((line, _)) = lines.next() {
            if let Some(language) = line.strip_prefix("```") {
                let rest = lines.by_ref().map(|(line, _)| line);
                let code: Vec<&str> = rest.take_while(|line| *line != "```").collect();
                if language == "yaml" {
                    blocks.extend(parse_settings(&code.join("\n")).map(Block::Settings));
                }
            } else if line.starts_with('|') {
                let header = line;
                let _separator = lines.next();
                while let Some((row, number)) = lines.next_if(|(line, _)| line.starts_with('|')) {
                    blocks.push(Block::Row(Row::new(number, cells(header).zip(cells(row)))));
                }
            } else if line.starts_with('#') {
                blocks.push(Block::Heading(line.trim_start_matches('#').trim()));
            }
        }
        blocks
    }

    /// The targets of the page's inline links.
    pub fn links(&self) -> impl Iterator<Item = &str> {
        let after_link_texts = self.text.split("](").skip(1);
        after_link_texts.filter_map(|rest| Some(rest.split_once(')')?.0))
    }

    /// Whether a relative link on this page points to a file that exists, and that has the heading
    /// which the link names.
    pub fn can_resolve(&self, link: &str) -> bool {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = match file {
            "" => self.path.clone(),
            _ => self.path.with_file_name(file),
        };
        target.exists() && (anchor.is_empty() || Page::read(&target).has_anchor(anchor))
    }

    fn has_anchor(&self, anchor: &str) -> bool {
        self.blocks().iter().any(|block| match block {
            Block::Heading(heading) => github_anchor(heading) == anchor,
            Block::Settings(_) | Block::Row(_) => false,
        })
    }
}

/// Prints the page's path, relative to the repository.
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
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
}

/// The anchor that GitHub generates for a heading.
fn github_anchor(heading: &str) -> String {
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|character| character.is_alphanumeric() || "-_".contains(character));
    anchor
}

/// The settings in a YAML snippet, which is a policy document, complete settings, or the keys of
/// one rule. Workflows and test files have none. Their first line is a comment with their name.
fn parse_settings(code: &str) -> Option<Value> {
    let first_line = code.lines().next().unwrap_or_default();
    if first_line.starts_with("# .github/") || first_line.ends_with(".guard-test.yaml") {
        return None;
    }
    let snippet = files::yaml(code);
    Some(match (snippet.get("spec"), snippet.get("rules")) {
        (Some(spec), _) => spec["settings"].clone(),
        (None, Some(_)) => snippet,
        (None, None) => one_rule(snippet),
    })
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.trim_matches('|').split('|').map(str::trim)
}
