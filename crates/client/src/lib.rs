//! Reads from a live cluster, and makes dry-run writes to it.

pub mod cluster;
