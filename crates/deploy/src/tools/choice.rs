//! Works out which tool deploys each object.

use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::{ManagedFields, ManagedFieldsEntry, predict};
use field_guard_policy::names::LAST_APPLIED;
use serde_json::Value;

use super::annotations::annotation;
use super::plan::{Kept, ObjectState, Plan, Planner, RemovedObject};
use super::tool::{Deployment, Tool, ToolOptions};
use super::unknown::{self, UnknownTool};
use super::{TOOLS, kubectl};

/// The tools that may deploy a deployment's objects, each with its planner.
pub(crate) struct Tools<'a> {
    options: &'a ToolOptions,
    /// Only the named tool, or else all of them.
    known: Vec<(&'static Tool, Box<dyn Planner>)>,
    unknown_server_side: UnknownTool,
    unknown_client_side: UnknownTool,
}

/// A tool, and the field manager that it writes as.
#[derive(Clone)]
pub(crate) struct Deployer<'t> {
    /// The tool's name, which is empty if only its way of writing is known.
    name: &'static str,
    /// The tool's behaviour.
    pub planner: &'t dyn Planner,
    /// The field manager.
    pub manager: String,
}

impl Deployer<'_> {
    /// What the tool does with an object.
    pub fn plan(&self, object: &ObjectState<'_>) -> Plan {
        let manager = &self.manager;
        self.planner.plan(&ObjectState { manager, ..*object })
    }
}

/// Who deploys an object.
pub(crate) struct Choice<'t> {
    /// The deployer. If there is a `client_side` too, this one applies server-side.
    pub deployer: Deployer<'t>,
    /// The other possibility, if nothing says whether the apply is server-side or client-side.
    pub client_side: Option<Deployer<'t>>,
}

/// A tool, and its behaviour in this deployment.
type Candidate<'t> = (&'static Tool, &'t dyn Planner);

/// A field manager, and whether it applies server-side.
type Manager = (String, bool);

impl<'a> Tools<'a> {
    /// Prepares the tools for a deployment.
    pub fn new(options: &'a ToolOptions, deployment: &Deployment<'_>) -> Self {
        let tools = options.tool.as_slice();
        let tools = if tools.is_empty() { &TOOLS } else { tools };
        let with_planner = |tool: &&'static Tool| (*tool, (tool.planner)(deployment));
        Tools {
            options,
            known: tools.iter().map(with_planner).collect(),
            unknown_server_side: UnknownTool::server_side(deployment),
            unknown_client_side: UnknownTool::client_side(),
        }
    }

    /// The tool that deploys an incoming object. `object.manager` is not read.
    pub fn choose(&self, object: &ObjectState<'_>, kind: Option<&Kind>) -> Choice<'_> {
        let only = |deployer| Choice {
            deployer,
            client_side: None,
        };
        if let Some(deployer) = self.named() {
            return only(deployer);
        }
        let manager = self.manager(object.stored_or_null(), object.manifest, kind);
        if let Some((name, Some(is_server_side))) = manager {
            return only(self.deployer(object, (name, is_server_side)));
        }
        let [server_side, client_side] = [true, false].map(|is_server_side| {
            if let Some((name, _)) = &manager {
                return self.deployer(object, (name.clone(), is_server_side));
            }
            let tool = self.annotated(object, is_server_side);
            let name = tool.map_or(unknown::FIELD_MANAGER, |(tool, _)| tool.field_manager);
            self.with_tool(tool, (name.to_owned(), is_server_side))
        });
        let is_one_tool = !server_side.name.is_empty() && server_side.name == client_side.name;
        Choice {
            deployer: server_side,
            client_side: (!is_one_tool && !self.options.force_conflicts).then_some(client_side),
        }
    }

    /// The named tool under the name of the manager that has applied an object so far, if the tool's
    /// default manager has never written it. kubectl is often given a `--field-manager`, and the user
    /// may have forgotten to say so.
    pub fn under_stored_manager(
        &self,
        object: &ObjectState<'_>,
        kind: Option<&Kind>,
    ) -> Option<Deployer<'_>> {
        let (options, stored) = (self.options, object.stored?);
        let tool = options.tool.filter(|tool| !tool.deploys_alone)?;
        if options.field_manager.is_some() || annotation(stored, LAST_APPLIED).is_some() {
            return None;
        }
        let managers = ManagedFields::of(stored).ok()?;
        let is_a_tool = |entry: &ManagedFieldsEntry| {
            TOOLS
                .iter()
                .any(|tool| (tool.is_manager)(&entry.manager, entry.is_apply()))
        };
        if managers.entries().iter().any(is_a_tool) {
            return None;
        }
        let applier = predict::likely_deployer(stored, object.manifest, kind)?;
        let is_server_side = tool.field_manager == kubectl::SERVER_SIDE_MANAGER;
        applier
            .is_apply()
            .then(|| self.with_tool(None, (applier.manager, is_server_side)))
    }

    /// Why an object that is no longer deployed stays in the cluster. `None` if it is deleted.
    pub fn reason_to_keep(&self, object: &RemovedObject<'_>, kind: Option<&Kind>) -> Option<Kept> {
        let manager = self.manager(object.stored, object.stored, kind);
        let tool = manager.and_then(|(name, side)| self.of_manager(&(name, side.unwrap_or(true))));
        match tool.filter(|(tool, _)| tool.deploys_alone) {
            Some((_, planner)) => planner.reason_to_keep(object),
            None => self
                .all()
                .find_map(|(_, planner)| planner.reason_to_keep(object)),
        }
    }

    /// The annotations that stop the tools from deleting an object.
    pub fn keep_annotations(&self) -> Vec<&'static str> {
        let mut annotations: Vec<_> = self
            .all()
            .filter_map(|(tool, _)| tool.keep_annotation)
            .collect();
        annotations.dedup();
        annotations
    }

    /// Whether any of the tools may replace variables in the manifests.
    pub fn substitute_variables(&self) -> bool {
        self.all()
            .any(|(_, planner)| planner.substitutes_variables())
    }

    /// The tool that the user has named.
    fn named(&self) -> Option<Deployer<'_>> {
        let (tool, planner) = self.all().next().filter(|_| self.options.tool.is_some())?;
        let manager = self.options.field_manager.as_deref();
        Some(Deployer {
            name: tool.name,
            planner,
            manager: manager.unwrap_or(tool.field_manager).to_owned(),
        })
    }

    /// The field manager that the user has given, or else the one that the stored object shows.
    /// Also returns whether it applies server-side, if that is known.
    fn manager(
        &self,
        stored: &Value,
        manifest: &Value,
        kind: Option<&Kind>,
    ) -> Option<(String, Option<bool>)> {
        if let Some(given) = &self.options.field_manager {
            return Some((given.clone(), self.is_server_side(given, stored)));
        }
        match predict::likely_deployer(stored, manifest, kind) {
            Some(entry) => Some((entry.manager.clone(), Some(entry.is_apply()))),
            None => annotation(stored, LAST_APPLIED)
                .map(|_| (kubectl::CLIENT_SIDE_MANAGER.to_owned(), Some(false))),
        }
    }

    /// Whether a given field manager applies an object server-side. If it has never written the
    /// object, it is assumed to, unless it is a tool that has both ways.
    fn is_server_side(&self, manager: &str, stored: &Value) -> Option<bool> {
        let managers = ManagedFields::of(stored).unwrap_or_default();
        let entries = managers.entries().iter();
        let own = entries.filter(|entry| entry.manager == manager && entry.subresource.is_empty());
        let has_both_ways = self.of_manager(&(manager.to_owned(), false)).is_some();
        own.map(|entry| entry.is_apply())
            .max()
            .or((!has_both_ways).then_some(true))
    }

    /// The tool behind a field manager, unless that may be any tool and the object's annotations
    /// show which.
    fn deployer(&self, object: &ObjectState<'_>, manager: Manager) -> Deployer<'_> {
        let of_manager = self.of_manager(&manager);
        let (manager, is_server_side) = manager;
        let has_last_applied = annotation(object.stored_or_null(), LAST_APPLIED).is_some();
        let tool = of_manager
            .filter(|(tool, _)| tool.deploys_alone)
            .or_else(|| self.annotated(object, is_server_side))
            .or(of_manager)
            .or_else(|| {
                let kubectl = (kubectl::CLIENT_SIDE_MANAGER.to_owned(), false);
                let is_kubectl = has_last_applied && !is_server_side;
                self.of_manager(&kubectl).filter(|_| is_kubectl)
            });
        self.with_tool(tool, (manager, is_server_side))
    }

    /// The deployer that is this tool, or else an unknown one.
    fn with_tool<'t>(&'t self, tool: Option<Candidate<'t>>, manager: Manager) -> Deployer<'t> {
        let (manager, is_server_side) = manager;
        let (name, planner): (_, &dyn Planner) = match tool {
            Some((tool, planner)) => (tool.name, planner),
            None if is_server_side => ("", &self.unknown_server_side),
            None => ("", &self.unknown_client_side),
        };
        Deployer {
            name,
            planner,
            manager,
        }
    }

    fn all(&self) -> impl Iterator<Item = Candidate<'_>> {
        self.known.iter().map(|(tool, planner)| (*tool, &**planner))
    }

    fn of_manager(&self, (name, is_server_side): &Manager) -> Option<Candidate<'_>> {
        self.all()
            .find(|(tool, _)| (tool.is_manager)(name, *is_server_side))
    }

    /// The first tool that has annotations on an object, and can write in this way.
    fn annotated(&self, object: &ObjectState<'_>, is_server_side: bool) -> Option<Candidate<'_>> {
        self.all().find(|(tool, planner)| {
            (tool.is_manager)(tool.field_manager, is_server_side) && planner.is_annotated(object)
        })
    }
}
