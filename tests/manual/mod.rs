//! The manual's snippets load, its tables of verdicts are true, and its links lead somewhere.

mod page;
mod row;

use field_guard_testkit::files;

use crate::assert_valid;
use page::{Block, Page};

#[test]
fn every_settings_snippet_loads() {
    let mut loaded = 0;
    for page in Page::all() {
        for block in page.blocks() {
            if let Block::Settings(settings) = block {
                assert_valid(&settings, &format!("{page}: {settings}"));
                loaded += 1;
            }
        }
    }
    assert!(loaded >= 90, "only {loaded} snippets were found");
}

/// A table with a `verdict` column is about the last snippet before it. `row.rs` has its columns.
#[test]
fn every_table_of_verdicts_is_true() {
    let mut count = 0;
    let mut failures = Vec::new();
    for page in Page::all() {
        let mut last_snippet = None;
        for block in page.blocks() {
            match block {
                Block::Settings(settings) => last_snippet = Some(settings),
                Block::Row(row) if row.has_verdict() => {
                    let settings = last_snippet.as_ref().expect("a snippet before the table");
                    if let Err(fault) = row.run(settings) {
                        failures.push(format!("{page}:{}: {fault}", row.line));
                    }
                    count += 1;
                }
                Block::Row(_) | Block::Heading(_) | Block::Prose => {}
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    assert!(count >= 250, "only {count} rows were found");
    println!("{count} rows are true");
}

#[test]
fn every_relative_link_leads_to_a_file_and_its_heading() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.links().filter(|it| !it.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.path.clone(),
                _ => page.path.with_file_name(file),
            };
            let has_anchor = || Page::read(&target).anchors().iter().any(|it| it == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read(&files::root().join("README.md"));
    for page in Page::all().iter().filter(|it| it.path != readme.path) {
        assert!(readme.links().any(|it| it == page.to_string()), "{page}");
    }
}
