//! The resource name of a kind, known or guessed.

/// The endings of irregular nouns, in the singular and the plural.
const IRREGULAR_ENDINGS: [(&str, &str); 6] = [
    ("s", "s"),
    ("ex", "ices"),
    ("ix", "ices"),
    ("is", "es"),
    ("us", "i"),
    ("um", "a"),
];

/// The resource name of a kind, such as `deployments`.
#[derive(Clone)]
pub struct Plural {
    /// The name, or the likeliest one if it is a guess.
    pub text: String,
    /// The kind in lower case, if the name is a guess.
    guessed_from: Option<String>,
}

impl Plural {
    /// The name that a kind is known to have.
    pub fn known(name: &str) -> Plural {
        Plural {
            text: name.to_owned(),
            guessed_from: None,
        }
    }

    /// A guess for a kind whose CRD is not given, by the rules of English.
    pub fn guess(kind: &str) -> Plural {
        let singular = kind.to_lowercase();
        let mut sibilants = ["s", "x", "z", "ch", "sh"].into_iter();
        let plural = match singular.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
            _ if sibilants.any(|ending| singular.ends_with(ending)) => format!("{singular}es"),
            _ => format!("{singular}s"),
        };
        Plural {
            text: plural,
            guessed_from: Some(singular),
        }
    }

    /// Whether the name is a guess.
    pub fn is_guess(&self) -> bool {
        self.guessed_from.is_some()
    }

    /// Whether the kind's resource may have this name. A guess also matches irregular plurals.
    pub fn may_be(&self, resource: &str) -> bool {
        resource == self.text || self.irregular_forms().any(|form| form == resource)
    }

    /// Every name that the resource may have, with the likeliest first.
    pub fn forms(&self) -> Vec<String> {
        let regular = std::iter::once(self.text.clone());
        regular.chain(self.irregular_forms()).collect()
    }

    fn irregular_forms(&self) -> impl Iterator<Item = String> {
        IRREGULAR_ENDINGS.iter().filter_map(|(singular, plural)| {
            let stem = self.guessed_from.as_ref()?.strip_suffix(singular)?;
            Some(format!("{stem}{plural}"))
        })
    }
}
