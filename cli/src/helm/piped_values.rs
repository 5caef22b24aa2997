//! Values that can be read only once, as with `-f -` or `-f <(sops -d secrets.yaml)`.
//!
//! A chart may be rendered several times, and Helm would silently find a used pipe empty.

use std::io::{self, Read};
use std::{fs, mem};

use field_guard_manifests::error::{Origin, Result};

use super::upgrade::{Flag, Upgrade};

/// The file name by which Helm reads standard input.
const STDIN: &str = "-";

/// The values of an upgrade that come from pipes.
pub enum PipedValues {
    /// There are none.
    None,
    /// One pipe has been read, and Helm is given its content on standard input each time.
    Buffered(Vec<u8>),
    /// There are several pipes, which only one run of Helm can read.
    Several,
}

impl PipedValues {
    /// If the flags name one pipe, reads it, and makes them name standard input instead.
    pub fn take_from(upgrade: &mut Upgrade) -> Result<PipedValues> {
        let files = upgrade.flags.iter().flat_map(files_of);
        let mut pipes: Vec<_> = files
            .filter(|file| is_pipe(file))
            .map(str::to_owned)
            .collect();
        let pipe = match &mut pipes[..] {
            [] => return Ok(PipedValues::None),
            [only] => mem::take(only),
            _ => return Ok(PipedValues::Several),
        };
        for flag in &mut upgrade.flags {
            if files_of(flag).any(|file| file == pipe)
                && let Some(list) = &mut flag.value
            {
                let replace = |item: &str| match item.strip_suffix(&pipe) {
                    Some(key) if key.is_empty() || key.ends_with('=') => format!("{key}{STDIN}"),
                    _ => item.to_owned(),
                };
                *list = list.split(',').map(replace).collect::<Vec<_>>().join(",");
            }
        }
        let content = read(&pipe).map_err(|cause| Origin::of(&pipe).error(cause))?;
        Ok(PipedValues::Buffered(content))
    }
}

/// The files of values that a flag names.
fn files_of(flag: &Flag) -> impl Iterator<Item = &str> {
    let items = flag.value.iter().flat_map(|list| list.split(','));
    items.filter_map(|item| match &*flag.name {
        "values" => Some(item),
        "set-file" => item.split_once('=').map(|(_, file)| file),
        _ => None,
    })
}

fn is_pipe(file: &str) -> bool {
    let is_special = |found: fs::Metadata| !found.is_file() && !found.is_dir();
    // `/dev/stdin` is a plain file after `< values.yaml`, but Helm has another standard input.
    matches!(file, STDIN | "/dev/stdin" | "/dev/fd/0")
        || (file != "/dev/null" && fs::metadata(file).is_ok_and(is_special))
}

fn read(pipe: &str) -> io::Result<Vec<u8>> {
    if pipe != STDIN {
        return fs::read(pipe);
    }
    let mut content = Vec::new();
    io::stdin().read_to_end(&mut content)?;
    Ok(content)
}
