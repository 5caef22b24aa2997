//! `field-guard check`.

mod apply;
mod cel_limits;
mod crd_rules;
mod crd_schemas;
mod crd_upgrades;
mod data_loss;
mod invalid_objects;
mod kube_versions;
mod lists;
mod live;
mod missing_information;
mod output_formats;
mod recreated_objects;
mod redaction;
mod request_matching;
mod reverts;
mod server_rules;
mod stored_builtin;
mod stored_custom;
mod time;
mod tools;
mod verdicts;
mod write_methods;
