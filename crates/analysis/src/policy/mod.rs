//! Finds field-guard settings in documents, with how they are installed.

pub mod chosen;
pub mod conditions;
mod error;
mod installation;
pub mod webhook;

use std::path::Path;

use field_guard_apiserver::secrets;
use field_guard_policy::settings::{Redaction, Settings};

pub use error::{BadPolicy, BadRequest};
use field_guard_manifests::error::Result;
use field_guard_manifests::input::{self, Document, Texts};
pub use installation::{IGNORE, Installation, LABEL};

pub struct Policy {
    pub settings: Settings,
    /// The settings as written.
    pub source: Document,
    /// `None` for bare settings.
    pub installation: Option<Installation>,
}

impl Policy {
    pub fn bare(settings: Document) -> Result<Policy> {
        policy(settings, None)
    }

    pub fn is_mutating(&self) -> bool {
        let installation = self.installation.as_ref();
        installation.is_some_and(|it| it.spec.mutating)
    }
}

/// Every field-guard policy under a path. Other documents, such as its RBAC, are passed over.
///
/// Each hides what any of them redacts, since the command prints their messages together. Each also
/// hides containers' environment values, since that output often ends up in a pull request.
pub fn read(path: &Path) -> Result<Vec<Policy>> {
    let mut policies = among(&input::read(path)?, path)?;
    let own = policies
        .iter()
        .flat_map(|policy| &policy.settings.redactions);
    let all: Vec<Redaction> = own
        .cloned()
        .chain([secrets::environment_values()])
        .collect();
    for policy in &mut policies {
        policy.settings.redactions = all.clone();
    }
    Ok(policies)
}

/// What the policies that [`read`] gave hide.
pub fn redactions(policies: &[Policy]) -> &[Redaction] {
    policies
        .first()
        .map_or(&[], |policy| &policy.settings.redactions)
}

/// Every policy under a path as it is written, with the text of each file that has one.
pub fn read_with_texts(path: &Path) -> Result<(Vec<Policy>, Texts)> {
    let (documents, mut texts) = input::read_with_texts(path)?;
    let policies = among(&documents, path)?;
    texts.keep_only(|file| policies.iter().any(|it| *it.source.origin.file == *file));
    Ok((policies, texts))
}

/// The policies among the documents that were read from a path, as they are written.
pub fn among(documents: &[Document], path: &Path) -> Result<Vec<Policy>> {
    let policies = documents
        .iter()
        .cloned()
        .filter_map(|document| match document.text("kind") {
            Some("ClusterAdmissionPolicy" | "AdmissionPolicy") if is_ours(&document) => {
                Some(installed(document))
            }
            None if !document.is_from_folder || document.get("rules").is_some() => {
                Some(policy(document, None))
            }
            _ => None,
        });
    let policies = policies.collect::<Result<Vec<_>>>()?;
    if policies.is_empty() {
        Err(input::origin(path).error(BadPolicy::NotFound))
    } else {
        Ok(policies)
    }
}

/// A module can be published under any name, so the settings' shape tells too.
fn is_ours(document: &Document) -> bool {
    let module = document.at(&["spec", "module"]);
    let rules = document.at(&["spec", "settings", "rules"]);
    module.is_some_and(|it| {
        it.tree
            .text()
            .is_some_and(|url| url.contains("field-guard"))
    }) || rules.is_some_and(|it| {
        it.tree.items().iter().any(|rule| {
            ["kinds", "apiGroups"]
                .iter()
                .any(|key| rule.member(key).is_some())
        })
    })
}

fn installed(document: Document) -> Result<Policy> {
    let missing = |key: &str| document.origin.error(BadPolicy::Missing(key.to_string()));
    let settings = document
        .at(&["spec", "settings"])
        .ok_or_else(|| missing("spec.settings"))?;
    let spec = document.get("spec").ok_or_else(|| missing("spec"))?;
    policy(settings, Some(Installation::read(document, &spec)?))
}

fn policy(source: Document, installation: Option<Installation>) -> Result<Policy> {
    match Settings::parse(source.tree.to_json().to_string().as_bytes()) {
        Ok(settings) => Ok(Policy {
            settings,
            source,
            installation,
        }),
        Err(error) => Err(source
            .origin_of(&error.location)
            .error(BadPolicy::Settings(error))),
    }
}
