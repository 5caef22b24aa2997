//! The policies in `e2e-tests/baselines`.

use std::path::Path;
use std::{fs, io};

/// The compiled policies that field-guard is compared with.
pub struct Baselines {
    /// The policy that accepts every request.
    pub empty: Vec<u8>,
    /// The policy that freezes fields with Kubewarden's SDK.
    pub sdk: Vec<u8>,
}

impl Baselines {
    /// Reads both from the folder that cargo built them in.
    pub fn read(folder: &Path) -> io::Result<Self> {
        Ok(Baselines {
            empty: fs::read(folder.join("empty.wasm"))?,
            sdk: fs::read(folder.join("sdk.wasm"))?,
        })
    }
}
