//! Turns a deployment into admission requests, and predicts their verdicts.

pub mod admission;
pub mod objects;
