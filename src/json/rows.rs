//! Copies of JSON values, in rows that share one allocation.

use super::{BYTES_PER_TOKEN, JsonRef, Token, first_value};
use crate::budget::{self, MemoryReservation, Work};

/// What the allocator adds to each string.
const BYTES_PER_ALLOCATION: usize = 16;

/// Rows of values, which outlive the documents that they were copied from.
#[derive(Default)]
pub(crate) struct ValueRows {
    tokens: Vec<Token<'static>>,
    /// Where each finished row ends in `tokens`.
    ends: Vec<u32>,
    memory: MemoryReservation,
}

impl ValueRows {
    /// Copies a value into the current row, unless the budget is exhausted.
    pub fn push(&mut self, value: JsonRef<'_>) {
        let count = value.token_count();
        budget::spend(Work::Values(10 * count));
        self.memory
            .grow(value.size() + BYTES_PER_ALLOCATION * count);
        if self
            .memory
            .try_reserve(&mut self.tokens, count, BYTES_PER_TOKEN)
        {
            self.tokens
                .extend(value.0.iter().cloned().map(Token::into_owned));
        }
    }

    /// Finishes the current row.
    pub fn end_row(&mut self) {
        budget::spend(Work::Values(2));
        if self.memory.try_reserve(&mut self.ends, 1, size_of::<u32>()) {
            self.ends.push(self.tokens.len() as u32);
        }
    }

    /// The number of finished rows.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The values in a row.
    pub fn row(&self, index: usize) -> impl Iterator<Item = JsonRef<'_>> {
        let end_of = |index: usize| self.ends.get(index).map_or(0, |end| *end as usize);
        let range = index.checked_sub(1).map_or(0, end_of)..end_of(index);
        let mut rest: &[Token<'_>] = self.tokens.get(range).unwrap_or_default();
        budget::spend(Work::Values(4));
        std::iter::from_fn(move || {
            let value;
            (value, rest) = first_value(rest)?;
            budget::try_spend(Work::Values(1)).then_some(value)
        })
    }
}
