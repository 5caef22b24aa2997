//! Reads Kubernetes objects from files, as kubectl does.

pub mod error;
pub mod excludes;
pub mod input;
pub mod kustomization;
pub mod notes;
pub mod search;
