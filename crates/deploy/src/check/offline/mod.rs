//! Checks changes without a cluster.

mod checker;

use std::collections::BTreeSet;
use std::path::Path;

use field_guard_analysis::{policy, rule_facts};
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::request::{AdmissionRequest, Operation, RequestExt};
use field_guard_apiserver::server::{KnownApis, ServerRules};
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;

use super::change::{self, ChangeLocation, ObjectChange};
use super::crds::{self, IncomingCrds};
use super::data_loss::{DataLossCheck, KnownObjects};
use super::dependencies::NewDependencies;
use super::inputs::Inputs;
use super::options::DeploymentCheck;
use super::order::EarlyObjects;
use super::ownership::note_missing_owners;
use super::recorded;
use super::sender::Sender;
use super::unpaired::ForgottenNamespace;
use crate::admission::{Admission, Validation};
use crate::objects::{Inventory, Object};
use crate::request;
use crate::result::AdmissionResult;
use crate::tools::{Deployment, Plan, Tools};
use checker::{OfflineChecker, WriteInputs};

impl DeploymentCheck {
    /// Checks the change from `files.old` to `files.new`, without a cluster.
    pub fn run_offline(
        &self,
        notes: &mut Notes,
        mut on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> Result<()> {
        let (policies, options) = (&self.policies, &self.options);
        let mut inputs = Inputs::load(self, None, notes)?;
        let is_first = inputs.old.is_empty();
        inputs.pair_crds_from_objects_flag();
        if self.checks_server_rules() {
            inputs.pair_crds_from_crd_flag()?;
        }
        let inventory = inputs.inventory();
        let known = self
            .checks_server_rules()
            .then(|| KnownObjects::offline(&inputs));
        let existing = inputs.old.iter().chain(&inputs.others);
        let known_apis = KnownApis::in_use(existing.map(Object::api));
        let changes = change::between(inputs.old, inputs.new, notes)?;
        let tools = self.tools_for(&changes, &inputs.others, is_first);
        let keeps_order = self.files.keeps_order();
        let ordered = changes.iter().filter(|_| keeps_order);
        let early = EarlyObjects::find(
            ordered
                .filter_map(|change| Some((change.new_object()?, change.old_object().is_none()))),
        );
        let incoming_crds = install_crds(
            &changes,
            &tools,
            &early,
            &mut inputs.catalog,
            &inputs.given_kinds,
        );
        let mut forgotten_namespace = ForgottenNamespace::find(&changes);

        let server = self
            .server_rules(&inputs.catalog)?
            .with_known_apis(known_apis);
        let created = changes
            .iter()
            .filter(|change| change.old_object().is_none());
        let mut checker = OfflineChecker {
            sender: Sender {
                data_loss: known.map(|known| {
                    DataLossCheck::new(
                        known,
                        &tools,
                        &inputs.catalog,
                        None,
                        options.allow_data_loss,
                    )
                }),
                ..self.offline_sender(&server, &inputs.catalog, &inventory)
            },
            validation: self.validation(),
            tools: &tools,
            incoming_crds,
            early,
            new_dependencies: NewDependencies::among(created.filter_map(ObjectChange::new_object)),
        };
        checker.sender.admission.has_variables = tools.substitute_variables();
        let ownership_rules: Vec<_> = policies
            .iter()
            .flat_map(|policy| rule_facts::ownership_rules(&policy.settings))
            .collect();
        for change in changes {
            let change = change.unpacked();
            for mut result in checker.check(&change, notes)? {
                if let ObjectChange::Update { old, new } = &change {
                    note_missing_owners(&ownership_rules, old, new, &mut result, notes);
                }
                if let Some(forgotten) = forgotten_namespace.take() {
                    result.add_violation(forgotten.warning());
                }
                result.resolve_inconclusive(options.allow_inconclusive);
                on_result(result, &change.location());
            }
        }
        Ok(())
    }

    /// Checks the recorded AdmissionReviews in a file, without a cluster.
    pub fn run_recorded(
        &self,
        reviews: &Path,
        notes: &mut Notes,
        mut on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> Result<()> {
        let inputs = Inputs::load(self, None, notes)?;
        let (catalog, inventory) = (&inputs.catalog, inputs.inventory());
        let server = self.server_rules(catalog)?;
        let admission = Admission::new(
            &self.policies,
            &server,
            catalog,
            &inventory,
            self.options.clock(),
        );
        let is_evaluated =
            |request: &_| !self.policies.is_empty() || has_built_in_rules(request, catalog);
        for document in recorded::read(reviews)? {
            let document = document.unpacked();
            let mut request = recorded::parse(&document, &self.options, is_evaluated)?;
            let mut result =
                admission.admit(&mut request, None, &document.origin, self.validation())?;
            result.resolve_inconclusive(self.options.allow_inconclusive);
            on_result(result, &ChangeLocation::of_recorded(&document));
        }
        Ok(())
    }

    /// Whether the check includes what the API server and the tool refuse, and data loss.
    fn checks_server_rules(&self) -> bool {
        self.options.server_rules || self.policies.is_empty()
    }

    fn validation(&self) -> Validation {
        if self.checks_server_rules() {
            Validation::PoliciesAndServer
        } else {
            Validation::Policies
        }
    }

    fn server_rules<'a>(&'a self, catalog: &'a Catalog) -> Result<ServerRules<'a>> {
        let version = self.options.kube_version;
        ServerRules::new(catalog, version, policy::redactions(&self.policies))
    }

    fn offline_sender<'a>(
        &'a self,
        server: &'a ServerRules<'a>,
        catalog: &'a Catalog,
        inventory: &'a Inventory,
    ) -> Sender<'a> {
        let tool = &self.options.tool;
        let username = self.options.user.as_deref().unwrap_or_default();
        Sender {
            admission: Admission::new(
                &self.policies,
                server,
                catalog,
                inventory,
                self.options.clock(),
            ),
            server,
            catalog,
            user: request::user_info(username, &self.options.groups),
            dry_run: self.options.dry_run == Some(true),
            is_tool_named: tool.tool.is_some(),
            is_manager_known: tool.tool.is_some() || tool.field_manager.is_some(),
            data_loss: None,
        }
    }

    /// The tools that may deploy these changes.
    fn tools_for(&self, changes: &[ObjectChange], others: &[Object], is_first: bool) -> Tools<'_> {
        let objects: Vec<_> = changes
            .iter()
            .filter_map(ObjectChange::new_object)
            .collect();
        let stored_metadata = || {
            let metadata = |change: &ObjectChange| match change {
                ObjectChange::Update { old, .. } => old.document.unpacked().get("metadata"),
                _ => None,
            };
            let all = changes.iter().filter_map(metadata);
            all.map(|metadata| metadata.tree.to_json()).collect()
        };
        let deployment = Deployment {
            options: &self.options.tool,
            namespace: self.files.namespace.as_deref(),
            objects: &objects,
            others,
            stored_metadata: &stored_metadata,
            is_first,
        };
        Tools::new(&self.options.tool, &deployment)
    }
}

/// Whether Kubernetes' own rules, which are settings too, apply to a request.
fn has_built_in_rules(request: &AdmissionRequest, catalog: &Catalog) -> bool {
    let gvk = &request.kind;
    let kind = catalog.version(&gvk.group, &gvk.version, &gvk.kind);
    request.operation == Operation::Update
        && request.subresource().is_empty()
        && kind.is_some_and(Kind::is_built_in)
}

/// Makes the incoming CRDs that the tool writes define their kinds. A CRD is new if neither `--old`
/// nor the `given_kinds` have it.
fn install_crds(
    changes: &[ObjectChange],
    tools: &Tools<'_>,
    early: &EarlyObjects,
    catalog: &mut Catalog,
    given_kinds: &BTreeSet<(String, String)>,
) -> IncomingCrds {
    let (mut written, mut incoming_crds) = (Vec::new(), IncomingCrds::default());
    for change in changes {
        let Some(crd) = change.new_object().filter(|new| new.identity.is_crd()) else {
            continue;
        };
        let (new, old) = (crd.unpacked(), change.old_object().map(Object::unpacked));
        let inputs = WriteInputs::of(&new, old.as_ref());
        let deployer = tools.choose(&inputs.state(), new.kind_in(catalog)).deployer;
        let is_written = matches!(deployer.plan(&inputs.state()), Plan::Write(_));
        let is_given = crds::defined_kind(crd).is_some_and(|kind| given_kinds.contains(&kind));
        let is_installed = old.is_some() || is_given;
        incoming_crds.add(crd, is_written, is_installed, catalog);
        if is_written && !(is_installed && early.precede(crd, &deployer)) {
            written.push(crd);
        }
    }
    crds::install(catalog, &written);
    incoming_crds
}
