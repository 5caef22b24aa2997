//! Tests that the manual is correct: its snippets are valid settings, its tables show the real
//! verdicts, and its links work.

mod page;
mod row;

use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, Native, payload};
use field_guard_testkit::files;
use field_guard_testkit::request::update;
use serde_json::json;

use crate::assert_valid;
use page::{Block, Page};

// Lower bounds that fail the tests if a change to the parser or the format makes it skip things.
const MIN_SNIPPETS: usize = 90;
const MIN_VERDICT_ROWS: usize = 170;

#[test]
fn every_settings_snippet_is_valid() {
    let mut count = 0;
    for page in Page::all() {
        for block in page.blocks() {
            if let Block::Settings(settings) = block {
                assert_valid(&settings, &format!("{page}: {settings}"));
                count += 1;
            }
        }
    }
    assert!(count >= MIN_SNIPPETS, "only {count} snippets were found");
}

/// A table with a `verdict` column describes the last snippet before it. `row.rs` lists the columns.
#[test]
fn every_table_shows_the_real_verdicts() {
    let mut count = 0;
    let mut failures = Vec::new();
    for page in Page::all() {
        let mut last_snippet = None;
        for block in page.blocks() {
            match block {
                Block::Settings(settings) => last_snippet = Some(settings),
                Block::Row(row) if row.has_verdict() => {
                    let settings = last_snippet.as_ref().expect("a snippet before the table");
                    if let Err(error) = row.run(settings) {
                        failures.push(format!("{page}:{}: {error}", row.line));
                    }
                    count += 1;
                }
                Block::Row(_) | Block::Heading(_) => {}
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    assert!(count >= MIN_VERDICT_ROWS, "only {count} rows were found");
}

#[test]
fn the_readme_shows_the_real_denial_of_its_first_rule() {
    let readme = Page::readme();
    let first_snippet = readme.blocks().into_iter().find_map(|block| match block {
        Block::Settings(settings) => Some(settings),
        Block::Row(_) | Block::Heading(_) => None,
    });
    let settings = first_snippet.expect("a snippet in the README");
    let deployment = |team: &str| {
        let metadata = json!({"labels": {"team": team}});
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata})
    };
    let request = update(deployment("shop"), deployment("search"));

    let response = Native.validate(&payload(&settings, &request), &FakeCluster::default());

    let denial = response["message"].as_str().expect("a denial");
    let is_shown = files::read("README.md").lines().any(|line| line == denial);
    assert!(is_shown, "{denial}");
}

#[test]
fn every_relative_link_points_to_an_existing_file_and_heading() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.links() {
            if !link.starts_with("https://") && !page.can_resolve(link) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::readme();
    for page in Page::all() {
        let path = page.to_string();
        let is_linked = readme.links().any(|link| link == path);
        assert!(is_linked || page.path == readme.path, "{page}");
    }
}
