//! The YAML documents that Helm renders, each with the file of the chart that it comes from.

use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{self, SourceComment};
use field_guard_policy::names::split_api_version;
use serde_json::Value;

/// One rendered document.
#[derive(Clone)]
pub struct ChartDocument {
    /// Its file, which starts with the chart's name. A post-renderer may have removed that.
    pub source: Option<String>,
    /// Its YAML, without the comment that names the file.
    pub text: String,
    /// Its object, unless it has none, or is a list.
    pub object: Option<ObjectName>,
    /// Its type, as in `apps/v1/Deployment`. It is empty unless the document has one object.
    pub api_version_and_kind: String,
    /// The events on which it runs, if it is a hook.
    pub hook: Option<String>,
}

/// What makes two documents the same object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectName {
    group: String,
    kind: String,
    namespace: String,
    name: String,
}

impl ChartDocument {
    /// Reads a document. `namespace` is the release's.
    pub fn new(source: Option<String>, text: String, namespace: &str) -> Result<ChartDocument> {
        let mut document = ChartDocument {
            source,
            text,
            object: None,
            api_version_and_kind: String::new(),
            hook: None,
        };
        let origin = Origin::of(document.source.as_deref().unwrap_or("the rendered chart"));
        if let [only] = &input::parse_objects(&document.text, &origin)?.documents[..] {
            let only = only.unpacked();
            let text = |path: &[&str]| Some(only.at(path)?.tree.text()?.to_owned());
            let api_version = only.text("apiVersion").unwrap_or_default();
            let written = text(&["metadata", "namespace"]).filter(|name| !name.is_empty());
            let kind = only.text("kind").unwrap_or_default();
            document.api_version_and_kind = format!("{api_version}/{kind}");
            document.hook = text(&["metadata", "annotations", "helm.sh/hook"]);
            document.object = text(&["metadata", "name"]).map(|name| ObjectName {
                group: split_api_version(api_version).0.to_owned(),
                kind: kind.to_owned(),
                namespace: written.unwrap_or_else(|| namespace.to_owned()),
                name,
            });
        }
        Ok(document)
    }

    /// Whether it is a hook that runs before or after an `action`, such as `upgrade`.
    pub fn runs_on(&self, action: &str) -> bool {
        let events = self.hook.iter().flat_map(|events| events.split(','));
        let mut events = events.map(|event| event.trim().to_ascii_lowercase());
        events.any(|event| event.split_once('-').is_some_and(|(_, of)| of == action))
    }

    /// Whether its file is in the `crds/` folder of the chart or of a subchart.
    pub fn is_from_crds_folder(&self) -> bool {
        let mut folders = self.source.iter().flat_map(|path| path.split('/')).skip(1);
        while let Some(folder) = folders.next() {
            if folder != "charts" {
                return folder == "crds";
            }
            folders.next();
        }
        false
    }

    /// Whether it is a CustomResourceDefinition.
    pub fn is_crd(&self) -> bool {
        let object = self.object.as_ref();
        object.is_some_and(|object| object.kind == "CustomResourceDefinition")
    }

    /// Whether it is a Namespace.
    pub fn is_namespace(&self) -> bool {
        self.api_version_and_kind == "v1/Namespace"
    }

    /// Its content. That is null if it does not have exactly one object.
    pub fn to_json(&self) -> Value {
        let file = input::parse_objects(&self.text, &Origin::of(""));
        match file.as_ref().map(|file| &file.documents[..]) {
            Ok([only]) => only.tree.to_json(),
            _ => Value::Null,
        }
    }
}

/// Splits Helm's output into its documents. `namespace` is the release's.
pub fn split(output: &str, namespace: &str) -> Result<Vec<ChartDocument>> {
    let mut documents = Vec::new();
    let (mut source, mut text) = (None, String::new());
    for line in output.split_inclusive('\n').chain(["---"]) {
        if is_separator(line) {
            let (source, text) = (source.take(), std::mem::take(&mut text));
            if source.is_some() || !text.trim().is_empty() {
                documents.push(ChartDocument::new(source, text, namespace)?);
            }
        } else if let Some(path) = line.strip_prefix(SourceComment::PREFIX) {
            // Helm's comment is the first. A file that was itself rendered has another.
            source.get_or_insert_with(|| path.trim_end().to_owned());
        } else {
            text.push_str(line);
        }
    }
    Ok(documents)
}

fn is_separator(line: &str) -> bool {
    let rest = line.strip_prefix("---").map(str::trim);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}
