//! Finds field-guard settings in documents, together with the Kubewarden policy that installs them.

pub mod conditions;
mod error;
mod installation;
pub(crate) mod user_options;
pub mod webhook;

use std::path::Path;
use std::rc::Rc;

use field_guard_apiserver::secrets;
use field_guard_manifests::error::Result;
use field_guard_manifests::input::{self, Document, SourceTexts, Tree};
use field_guard_policy::settings::{Redaction, Settings};

use installation::text_at;

pub use error::{BadPolicy, BadRequest};
pub use installation::Installation;
pub(crate) use installation::{IGNORE, INSTALLATION_LABEL};

/// Valid settings, with where they were read and how they are installed.
pub struct Policy {
    /// The parsed settings.
    pub settings: Settings,
    /// The settings as they are written, with their lines.
    pub source: Document,
    /// The Kubewarden policy that holds the settings, or `None` if they stand alone.
    pub installation: Option<Installation>,
}

impl Policy {
    /// Parses settings that are not inside a Kubewarden policy.
    pub fn from_settings(settings: Document) -> Result<Policy> {
        Policy::new(settings, None)
    }

    /// Returns whether it is installed as a mutating policy.
    pub fn is_mutating(&self) -> bool {
        self.installation
            .as_ref()
            .is_some_and(|installation| installation.spec.mutating)
    }

    /// Parses a ClusterAdmissionPolicy or an AdmissionPolicy.
    fn installed(document: Document) -> Result<Policy> {
        let missing = |key: &str| document.origin.error(BadPolicy::Missing(key.to_owned()));
        let settings = document
            .at(&["spec", "settings"])
            .ok_or_else(|| missing("spec.settings"))?;
        let spec = document.get("spec").ok_or_else(|| missing("spec"))?;
        Policy::new(settings, Some(Installation::read(document, &spec)?))
    }

    fn new(source: Document, installation: Option<Installation>) -> Result<Policy> {
        let json = source.tree.to_json().to_string();
        let settings = Settings::parse(json.as_bytes()).map_err(|error| {
            let origin = source.origin_of(&error.location);
            origin.error(BadPolicy::Settings(error))
        })?;
        Ok(Policy {
            settings,
            source,
            installation,
        })
    }
}

/// Reads every field-guard policy under a path, and skips other documents, such as its RBAC.
///
/// Each policy redacts what any of them redacts, because the command prints their messages together.
/// Each also redacts containers' environment values, because that output often ends up in a pull request.
pub fn read(path: &Path) -> Result<Vec<Policy>> {
    let mut policies = from_documents(&input::read(path)?, path)?;
    let redactions: Vec<Redaction> = policies
        .iter()
        .flat_map(|policy| policy.settings.redactions.clone())
        .chain([secrets::environment_values()])
        .collect();
    for policy in &mut policies {
        policy.settings.redactions = redactions.clone();
    }
    Ok(policies)
}

/// Returns the redactions that the policies from [`read`] share.
pub fn redactions(policies: &[Policy]) -> &[Redaction] {
    policies
        .first()
        .map_or(&[], |policy| &policy.settings.redactions)
}

/// Reads every policy under a path with only its own redactions, and the text of each file that has one.
pub fn read_with_texts(path: &Path) -> Result<(Vec<Policy>, SourceTexts)> {
    let (documents, mut texts) = input::read_with_texts(path)?;
    let policies = from_documents(&documents, path)?;
    texts.keep_only(|file| {
        policies
            .iter()
            .any(|policy| *policy.source.origin.file == *file)
    });
    Ok((policies, texts))
}

/// Parses the policies among the documents that were read from `path`. There must be at least one.
pub(crate) fn from_documents(documents: &[Document], path: &Path) -> Result<Vec<Policy>> {
    let mut policies = Vec::new();
    for document in documents {
        match document.text("kind") {
            Some("ClusterAdmissionPolicy" | "AdmissionPolicy") if is_field_guard(document) => {
                policies.push(Policy::installed(document.clone())?);
            }
            None if !document.is_from_folder || document.get("rules").is_some() => {
                policies.push(Policy::from_settings(document.clone())?);
            }
            _ => {}
        }
    }
    if policies.is_empty() {
        return Err(input::origin(path).error(BadPolicy::NotFound));
    }
    let is_role = |document: &&Document| document.text("kind") == Some("ClusterRole");
    let roles: Vec<&Document> = documents.iter().filter(is_role).collect();
    for installation in policies
        .iter_mut()
        .filter_map(|policy| policy.installation.as_mut())
    {
        installation.add_roles(&roles);
    }
    Ok(policies)
}

/// Returns whether a Kubewarden policy runs field-guard. The module can be published under any name,
/// so the keys of the settings count too.
fn is_field_guard(policy: &Document) -> bool {
    let module = text_at(policy, &["spec", "module"]);
    let rules = policy.at(&["spec", "settings", "rules"]);
    let selects_kinds =
        |rule: &Rc<Tree>| rule.member("kinds").or(rule.member("apiGroups")).is_some();
    module.is_some_and(|url| url.contains("field-guard"))
        || rules.is_some_and(|rules| rules.tree.items().iter().any(selects_kinds))
}
